package aggregate

import (
	"encoding/binary"
	"math"

	"pimento/sql/decimal"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// A value's spelling is bytes that give it back, and are the same in every shape
// of vector. Equal values may have different spellings, as 1.0 and 1.00 do.

// hasVariants reports whether equal values of a type can be spelled differently.
func hasVariants(t *types.Type) bool {
	return t.SortForm != nil || t.Kind.IsDecimal() || t.Kind == vector.Float32 || t.Kind == vector.Float64
}

// appendSpelling takes a row that is not NULL, of a flat vector.
func appendSpelling(dst []byte, v *vector.Vector, row int) []byte {
	switch {
	case v.Kind == vector.Bytes:
		return append(dst, v.Bytes(row)...)
	case v.Kind.IsDecimal():
		if x, scale, ok := v.Decimal128(row); ok {
			return x.AppendText(dst, scale)
		}
		return v.Number(row).AppendText(dst)
	case (v.Kind == vector.Float32 || v.Kind == vector.Float64) && math.IsNaN(floatAt(v, row)):
		return dst // storage need not keep the bits of a NaN
	}
	width := v.Kind.Width()
	return append(dst, v.Raw()[row*width:(row+1)*width]...)
}

func floatAt(v *vector.Vector, row int) float64 {
	if v.Kind == vector.Float32 {
		return float64(vector.Values[float32](v)[row])
	}
	return vector.Values[float64](v)[row]
}

func pushFloat(out *vector.Vector, x float64) {
	if out.Kind == vector.Float32 {
		vector.Push(out, float32(x))
	} else {
		vector.Push(out, x)
	}
}

// pushSpelled appends a value to a vector of its type.
func pushSpelled(out *vector.Vector, spelling string) {
	switch {
	case out.Kind == vector.Bytes:
		out.PushString(spelling)
	case out.Kind.IsDecimal():
		if x, scale, ok := decimal.ParsePlain([]byte(spelling)); ok {
			out.PushDecimal128(x, scale)
		} else {
			n, _ := decimal.Parse(spelling) // a number has printed it
			out.PushNumber(n)
		}
	case spelling == "":
		pushFloat(out, math.NaN())
	default:
		var slot [16]byte
		copy(slot[:], spelling)
		out.PushValue(vector.Value{Kind: out.Kind, Bits: [2]uint64{binary.LittleEndian.Uint64(slot[:]), binary.LittleEndian.Uint64(slot[8:])}})
	}
}

// A group's name has a mark and a sort key for each of its keys, so that leading keys
// can be looked up. Then comes a spelling for each, with its length after it.
const (
	nullMark byte = iota
	valueMark
	lengthBytes = 4
)

// appendName appends the name of the group of a row of flat vectors.
func appendName(dst []byte, keyTypes []*types.Type, keys []*vector.Vector, row int) []byte {
	for i, v := range keys {
		if v.IsNull(row) {
			dst = append(dst, nullMark)
		} else {
			dst = keyTypes[i].AppendKey(append(dst, valueMark), v, row)
		}
	}
	for _, v := range keys {
		start := len(dst)
		if !v.IsNull(row) {
			dst = appendSpelling(append(dst, valueMark), v, row)
		}
		dst = binary.LittleEndian.AppendUint32(dst, uint32(len(dst)-start))
	}
	return dst
}

// pushKey appends one of the keys in a group's name, which is so many from the last, to a vector.
func pushKey(out *vector.Vector, name string, fromLast int) {
	var marked string
	for range fromLast + 1 {
		end := len(name) - lengthBytes
		start := end - int(binary.LittleEndian.Uint32([]byte(name[end:])))
		name, marked = name[:start], name[start:end]
	}
	if marked == "" {
		out.PushNull()
	} else {
		pushSpelled(out, marked[1:])
	}
}

// isSpelledTwoWays reports whether a flat vector has equal values with different spellings.
func isSpelledTwoWays(t *types.Type, v *vector.Vector) bool {
	if !hasVariants(t) || v.Kind == vector.Decimal64 || v.Kind == vector.Decimal128 {
		return false
	}
	seen := map[string]string{}
	var key, spelling []byte
	for row := range v.Len() {
		if v.IsNull(row) {
			continue
		}
		key, spelling = t.AppendKey(key[:0], v, row), appendSpelling(spelling[:0], v, row)
		if earlier, found := seen[string(key)]; !found {
			seen[string(key)] = string(spelling)
		} else if earlier != string(spelling) {
			return true
		}
	}
	return false
}
