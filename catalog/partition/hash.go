package partition

import (
	"encoding/binary"
	"math"
	"math/bits"

	"pimento/sql/types"
	"pimento/sql/vector"
)

// A dump loads each partition directly, so rows must hash as they do in
// PostgreSQL: by Bob Jenkins's lookup3, with these constants.
const (
	hashSeed    = 0x7A5B22367996DCFD
	combineBias = 0x49a0f4dd15e5a8e3
	initialBias = 0x9e3779b9 + 3923095
)

type jenkins struct{ a, b, c uint32 }

func newJenkins(length int) jenkins {
	x := initialBias + uint32(length)
	return jenkins{x + hashSeed>>32, x + hashSeed&math.MaxUint32, x}.mix()
}

func (j jenkins) mix() jenkins {
	for _, shift := range [...]int{4, 6, 8, 16, 19, 4} {
		j = jenkins{j.b, j.c + j.b, (j.a - j.c) ^ bits.RotateLeft32(j.c, shift)}
	}
	return j
}

func (j jenkins) finish() uint64 {
	for _, shift := range [...]int{14, 11, 25, 16, 4, 14, 24} {
		j = jenkins{j.b, (j.c ^ j.b) - bits.RotateLeft32(j.b, shift), j.a}
	}
	return uint64(j.a)<<32 | uint64(j.b)
}

func hashWord(x uint32) uint64 {
	j := newJenkins(4)
	j.a += x
	return j.finish()
}

func hashBytes(data []byte) uint64 {
	j, word := newJenkins(len(data)), binary.LittleEndian.Uint32
	for ; len(data) >= 12; data = data[12:] {
		j = jenkins{j.a + word(data), j.b + word(data[4:]), j.c + word(data[8:])}.mix()
	}
	var tail [12]byte
	copy(tail[:], data)
	return jenkins{j.a + word(tail[:]), j.b + word(tail[4:]), j.c + word(tail[8:])<<8}.finish()
}

func combine(sum, hash uint64) uint64 { return sum ^ (hash + combineBias + sum<<54 + sum>>7) }

// hasher hashes the values of one type.
type hasher struct {
	t       *types.Type
	env     *types.Env
	hasEnum bool
	scratch []byte
}

func newHasher(t *types.Type, env *types.Env) *hasher {
	return &hasher{t: t, env: env, hasEnum: t.Contains(func(part *types.Type) bool { return part.Category == types.CategoryEnum })}
}

// hash takes a row of a flat vector, which is not NULL.
func (h *hasher) hash(v *vector.Vector, row int) uint64 {
	switch t := h.t; {
	case v.Kind == vector.Bool:
		return hashWord(uint32(v.Raw()[row]))
	case v.Kind == vector.Int16:
		return hashWord(uint32(vector.Values[int16](v)[row]))
	case v.Kind == vector.Int32:
		return hashWord(vector.Values[uint32](v)[row])
	case v.Kind == vector.Int64: // it hashes as an int4 of the same value does
		x := vector.Values[int64](v)[row]
		return hashWord(uint32(x) ^ uint32(x>>32) ^ uint32(x>>63))
	case v.Kind == vector.Float32:
		return hashFloat(float64(vector.Values[float32](v)[row]))
	case v.Kind == vector.Float64:
		return hashFloat(vector.Values[float64](v)[row])
	case v.Kind.IsDecimal():
		h.scratch = t.AppendBinary(h.env, h.scratch[:0], v, row)
		return hashNumeric(h.scratch)
	case v.Kind == vector.Bytes && (t.SortForm == nil || h.hasEnum): // a new label changes an enum's sort keys
		return hashBytes(v.Bytes(row))
	case v.Kind == vector.Bytes:
		h.scratch = t.SortForm(h.scratch[:0], v.Bytes(row))
	default:
		h.scratch = t.AppendKey(h.scratch[:0], v, row)
	}
	return hashBytes(h.scratch)
}

func hashFloat(x float64) uint64 {
	const plainNaN = 0x7FF8 << 48
	word := math.Float64bits(x)
	if x == 0 {
		return hashSeed
	} else if math.IsNaN(x) {
		word = plainNaN
	}
	var data [8]byte
	binary.LittleEndian.PutUint64(data[:], word)
	return hashBytes(data[:])
}

// hashNumeric takes the binary form, which it overwrites: a header, and then digits in base 10,000 with no zero at either end.
func hashNumeric(wire []byte) uint64 {
	const headerBytes, specialSign = 8, 0xC0
	weight, digits := int16(binary.BigEndian.Uint16(wire[2:])), wire[headerBytes:]
	if wire[4] >= specialSign {
		return hashSeed
	} else if len(digits) == 0 {
		return hashSeed - 1
	}
	for i := 0; i < len(digits); i += 2 {
		digits[i], digits[i+1] = digits[i+1], digits[i]
	}
	return hashBytes(digits) ^ uint64(weight)
}
