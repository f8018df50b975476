package compress

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"
	"unsafe"

	"github.com/klauspost/compress/zstd"
	"github.com/zeebo/xxh3"

	"pimento/storage/vortex/internal/bitmap"
	"pimento/storage/vortex/internal/tokens"
	"pimento/storage/vortex/internal/wire"
)

// View is an Arrow string view: the length and prefix, then either the rest of
// an inline string or a buffer and an offset.
type View struct{ head, tail uint64 }

const maxInline = 12

func (v *View) len() int { return int(uint32(v.head)) }

// Strings are a chunk of strings, of which at least one is not null.
type Strings struct {
	Views    []View
	Buffers  [][]byte
	Validity []uint64
	// Scalar is the ScalarValue field that holds one of them.
	Scalar wire.FieldNumber
	// Zstd allows Zstandard.
	Zstd bool
}

func (s *Strings) valid(i int) bool { return s.Validity == nil || bitmap.Get(s.Validity, i) }

func (s *Strings) bytes(v *View) []byte {
	if v.len() <= maxInline {
		return (*[16]byte)(unsafe.Pointer(v))[4:][:v.len()]
	}
	return s.Buffers[uint32(v.tail)][v.tail>>32:][:v.len()]
}

// Compress returns the strings' array, in which nulls are arbitrary strings.
func (s Strings) Compress() *wire.Node {
	codes, entries := s.distinct()
	switch len(entries) {
	case 0:
		return s.text()
	case 1:
		return Constant(wire.Message{}.AddBytes(s.Scalar, s.bytes(&entries[0])))
	}
	FillNulls(codes, s.Validity)
	s.Views, s.Validity = entries, nil
	return dictNode(codes, len(entries), s.text(), allSchemes)
}

// distinct returns a dictionary of the strings, or none if they seldom repeat.
func (s *Strings) distinct() (codes []int64, entries []View) {
	// After this many rows, a dictionary that is still almost all new is dropped.
	const trialRows = 4096
	limit := min(max(bitmap.Count(s.Validity, 0, len(s.Views))/2, 1), maxEntries)
	slots, shift := hashTable(limit)
	codes = make([]int64, len(s.Views))
	// keys are the entries with a long string's place replaced by its hash.
	var keys []View
	for i, key := range s.Views {
		if !s.valid(i) {
			continue
		}
		v, long := &s.Views[i], key.len() > maxInline
		if long {
			key.tail = xxh3.Hash(s.bytes(v))
		}
		hi, lo := bits.Mul64(key.head^golden, key.tail^golden>>1)
		slot := int((hi ^ lo) * golden >> shift)
		for ; slots[slot] != 0; slot = (slot + 1) & (len(slots) - 1) {
			if code := slots[slot] - 1; keys[code] == key && (!long || bytes.Equal(s.bytes(&entries[code]), s.bytes(v))) {
				break
			}
		}
		if slots[slot] == 0 {
			if entries = append(entries, *v); len(entries) > limit || i >= trialRows && len(entries) > i-i/16 {
				return nil, nil
			}
			slots[slot], keys = uint16(len(entries)), append(keys, key)
		}
		codes[i] = int64(slots[slot] - 1)
	}
	return codes, entries
}

// concat copies the strings end to end, with nulls as empty ones.
func (s *Strings) concat() tokens.Strings {
	offsets := make([]uint32, len(s.Views)+1)
	for i := range s.Views {
		if offsets[i+1] = offsets[i]; s.valid(i) {
			offsets[i+1] += uint32(s.Views[i].len())
		}
	}
	data := make([]byte, 0, offsets[len(s.Views)]+tokens.MaxLen)
	for i := range s.Views {
		if s.valid(i) {
			data = append(data, s.bytes(&s.Views[i])...)
		}
	}
	return tokens.Strings{Data: data, Offsets: offsets}
}

const (
	// Below minFSSTBytes no table pays for itself, nor a large one below minOnPairBytes.
	minFSSTBytes   = 2 << 10
	minOnPairBytes = 64 << 10
	// goodTokenLen is the mean length at which OnPair is sure to beat FSST.
	goodTokenLen = 4
)

// text compresses strings that do not repeat.
func (s *Strings) text() *wire.Node {
	flat := s.concat()
	var best *wire.Node
	consider := func(node *wire.Node) {
		if best == nil || node.Size() < best.Size() {
			best = node
		}
	}
	if len(flat.Data) >= minFSSTBytes && compressible(flat.Data) {
		lengths := make([]int64, len(s.Views))
		for i := range lengths {
			lengths[i] = int64(flat.Offsets[i+1] - flat.Offsets[i])
		}
		settled := len(flat.Data) >= minOnPairBytes && tokens.IsNoise(flat)
		if settled {
			consider(fsstNode(tokens.EncodePairs(flat), lengths))
		} else if len(flat.Data) >= minOnPairBytes {
			encoded := tokens.EncodeOnPair(flat)
			consider(onPairNode(encoded, lengths))
			settled = len(encoded.Codes)*goodTokenLen <= len(flat.Data)
		}
		if !settled {
			consider(fsstNode(tokens.EncodeFSST(flat), lengths))
		}
	}
	if s.Zstd {
		if node := zstdNode(flat); node != nil {
			consider(node)
		}
	}
	if best != nil && worthwhile(best.Size(), len(flat.Data)) {
		return best
	}
	offsets, t := offsetsNode(flat.Offsets)
	return Smaller(&wire.Node{
		Encoding: wire.VarBin, Metadata: wire.Message{}.AddInt(1, int(t)),
		Buffers: []wire.Buffer{{Data: flat.Data, Align: 1}}, Children: []*wire.Node{offsets},
	}, best)
}

// compressible reports false for bytes that look random, to save training on them.
func compressible(data []byte) bool {
	var counts [256]int
	sampled, collisions := sample(data, 2*sampleSize), 0
	for _, b := range sampled {
		collisions += counts[b]
		counts[b]++
	}
	const alphabet = 200
	return 2*collisions*alphabet > len(sampled)*len(sampled)
}

func offsetsNode(offsets []uint32) (*wire.Node, wire.PType) {
	return indexes(convert[int64](offsets), runScheme)
}

func fsstNode(f tokens.FSST, lengths []int64) *wire.Node {
	sizes, sizeType := Indexes(lengths)
	offsets, offsetType := offsetsNode(f.Offsets)
	return &wire.Node{
		Encoding: wire.FSST, Metadata: wire.Message{}.AddInt(1, int(sizeType)).AddInt(2, int(offsetType)),
		Buffers:  []wire.Buffer{{Data: f.Symbols, Align: 8}, {Data: f.SymbolLens, Align: 1}, {Data: f.Codes, Align: 1}},
		Children: []*wire.Node{sizes, offsets},
	}
}

func onPairNode(o tokens.OnPair, lengths []int64) *wire.Node {
	sizes, sizeType := Indexes(lengths)
	offsets, offsetType := offsetsNode(o.Offsets)
	cuts, cutType := offsetsNode(o.TokenOffsets)
	return &wire.Node{
		Encoding: wire.OnPair,
		Metadata: wire.Message{}.AddInt(1, int(sizeType)).AddInt(3, len(o.TokenOffsets)-1).AddInt(4, len(o.Codes)).
			AddInt(5, int(cutType)).AddInt(6, int(wire.U16)).AddInt(7, int(offsetType)),
		Buffers:  []wire.Buffer{{Data: o.Tokens, Align: 8}},
		Children: []*wire.Node{cuts, profile(convert[int64](o.Codes)).compress(wire.U16, 0), offsets, sizes},
	}
}

const zstdFrameRows = 8192

var zstdEncoder = sync.OnceValues(func() (*zstd.Encoder, error) {
	return zstd.NewWriter(nil, zstd.WithEncoderCRC(false))
})

// zstdNode returns nil if there is no encoder.
func zstdNode(s tokens.Strings) *wire.Node {
	encoder, err := zstdEncoder()
	if err != nil {
		return nil
	}
	node, start := &wire.Node{Encoding: wire.Zstd}, s.Offsets[0]
	var raw []byte
	for ends := range slices.Chunk(s.Offsets[1:], zstdFrameRows) {
		raw = raw[:0]
		for _, end := range ends {
			raw, start = append(binary.LittleEndian.AppendUint32(raw, end-start), s.Data[start:end]...), end
		}
		node.Metadata = node.Metadata.AddBytes(2, wire.Message{}.AddInt(1, len(raw)).AddInt(2, len(ends)))
		node.Buffers = append(node.Buffers, wire.Buffer{Data: encoder.EncodeAll(raw, nil), Align: 1})
	}
	return node
}
