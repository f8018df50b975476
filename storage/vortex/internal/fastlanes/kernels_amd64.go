//go:build amd64 && !purego

package fastlanes

import "golang.org/x/sys/cpu"

func accelerated() (sets []*kernels) {
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512DQ {
		sets = append(sets, &kernels{
			name:      "avx512",
			threshold: 32,
			unpackers: [4][4]unpackKernel{
				{nil, unpack8to16AVX512, unpack8to32AVX512, unpack8to64AVX512},
				{nil, unpack16to16AVX512, unpack16to32AVX512, unpack16to64AVX512},
				{nil, nil, unpack32to32AVX512, unpack32to64AVX512},
				{nil, nil, nil, unpack64to64AVX512},
			},
			comparers: [4]betweenKernel{between8AVX512, between16AVX512, between32AVX512, between64AVX512},
		})
	}
	if cpu.X86.HasAVX2 {
		sets = append(sets, &kernels{
			name:      "avx2",
			threshold: 48,
			unpackers: [4][4]unpackKernel{
				{nil, unpack8to16AVX2, unpack8to32AVX2, unpack8to64AVX2},
				{nil, unpack16to16AVX2, unpack16to32AVX2, unpack16to64AVX2},
				{nil, nil, unpack32to32AVX2, unpack32to64AVX2},
				{nil, nil, nil, unpack64to64AVX2},
			},
			comparers: [4]betweenKernel{between8AVX2, between16AVX2, between32AVX2, between64AVX2},
		})
	}
	return sets
}

func unpack8to16AVX512(dst, packed *byte, bits, base uint64)
func unpack8to32AVX512(dst, packed *byte, bits, base uint64)
func unpack8to64AVX512(dst, packed *byte, bits, base uint64)
func unpack16to16AVX512(dst, packed *byte, bits, base uint64)
func unpack16to32AVX512(dst, packed *byte, bits, base uint64)
func unpack16to64AVX512(dst, packed *byte, bits, base uint64)
func unpack32to32AVX512(dst, packed *byte, bits, base uint64)
func unpack32to64AVX512(dst, packed *byte, bits, base uint64)
func unpack64to64AVX512(dst, packed *byte, bits, base uint64)
func between8AVX512(hits *Mask, packed *byte, bits, lo, hi uint64)
func between16AVX512(hits *Mask, packed *byte, bits, lo, hi uint64)
func between32AVX512(hits *Mask, packed *byte, bits, lo, hi uint64)
func between64AVX512(hits *Mask, packed *byte, bits, lo, hi uint64)

func unpack8to16AVX2(dst, packed *byte, bits, base uint64)
func unpack8to32AVX2(dst, packed *byte, bits, base uint64)
func unpack8to64AVX2(dst, packed *byte, bits, base uint64)
func unpack16to16AVX2(dst, packed *byte, bits, base uint64)
func unpack16to32AVX2(dst, packed *byte, bits, base uint64)
func unpack16to64AVX2(dst, packed *byte, bits, base uint64)
func unpack32to32AVX2(dst, packed *byte, bits, base uint64)
func unpack32to64AVX2(dst, packed *byte, bits, base uint64)
func unpack64to64AVX2(dst, packed *byte, bits, base uint64)
func between8AVX2(hits *Mask, packed *byte, bits, lo, hi uint64)
func between16AVX2(hits *Mask, packed *byte, bits, lo, hi uint64)
func between32AVX2(hits *Mask, packed *byte, bits, lo, hi uint64)
func between64AVX2(hits *Mask, packed *byte, bits, lo, hi uint64)
