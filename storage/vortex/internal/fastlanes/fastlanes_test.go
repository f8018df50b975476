package fastlanes

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"testing"
)

// Every kernel set, the portable one included, must give what was packed.
func TestKernels(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for word := 1; word <= 8; word *= 2 {
		for bits := 1; bits < word*8; bits++ {
			f, mask := Format{word, bits}, uint64(1)<<bits-1
			values := make([]int64, BlockLen)
			for i := range values {
				values[i] = int64(rng.Uint64() & mask)
			}
			values[3], values[900] = 0, int64(mask)
			packed := f.Pack(values, 0)
			for i, want := range values {
				var got [1]int64
				if f.Take(got[:], packed, i, []uint32{0}, 0); got[0] != want {
					t.Fatalf("%v: value %d is %d, want %d", f, i, got[0], want)
				}
			}
			a, b := uint64(values[1]), uint64(values[2])
			for _, k := range available {
				for size := word; size <= 8; size *= 2 {
					checkUnpack(t, k, f, size, packed, values, rng.Uint64())
				}
				for _, r := range [][2]uint64{{min(a, b), max(a, b)}, {a, a}, {0, a}, {a, mask}, {0, mask}} {
					var hits Mask
					k.between(f, &hits, packed, r[0], r[1])
					for i, v := range values {
						if want := r[0] <= uint64(v) && uint64(v) <= r[1]; (hits[i/64]>>(i%64)&1 == 1) != want {
							t.Fatalf("%s %v: value %d (%d) in %v is not %v", k.name, f, i, v, r, want)
						}
					}
				}
			}
		}
	}
}

func checkUnpack(t *testing.T, k *kernels, f Format, size int, packed []byte, values []int64, base uint64) {
	t.Helper()
	out := make([]byte, BlockLen*size+8)
	k.unpack(f, out[:BlockLen*size], size, packed, base)
	for i, v := range values {
		if (binary.LittleEndian.Uint64(out[i*size:])^(uint64(v)+base))<<(64-8*size) != 0 {
			t.Fatalf("%s %v to %d bytes: value %d is wrong", k.name, f, size, i)
		}
	}
	if binary.LittleEndian.Uint64(out[BlockLen*size:]) != 0 {
		t.Fatalf("%s %v to %d bytes: wrote past the block", k.name, f, size)
	}
}

func BenchmarkKernels(b *testing.B) {
	out, hits := make([]byte, BlockLen*8), new(Mask)
	for _, k := range available {
		for _, f := range []Format{{1, 4}, {2, 12}, {4, 12}, {8, 21}} {
			packed := f.Pack(make([]int64, BlockLen), 0)
			b.Run(fmt.Sprintf("%s/unpack/%dof%d", k.name, f.Bits, f.Word*8), func(b *testing.B) {
				for b.Loop() {
					k.unpack(f, out, 8, packed, 1)
				}
			})
			b.Run(fmt.Sprintf("%s/between/%dof%d", k.name, f.Bits, f.Word*8), func(b *testing.B) {
				for b.Loop() {
					k.between(f, hits, packed, 1, 5)
				}
			})
		}
	}
}
