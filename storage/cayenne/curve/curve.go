// Package curve orders rows so that those near in all of several columns are
// near in the order, which keeps each zone's bounds narrow in every column.
//
// Each value is replaced by its rank among the rows, so any ordered type and
// any skew fill the space evenly, and the ranks are read along a Hilbert curve.
package curve

import (
	"bytes"

	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/cayenne/index"
)

// cellBits is the least number of bits in a place on the curve: many more cells than rows.
const cellBits = 28

// Order returns the rows of the columns in the order of the curve. One column
// is simply sorted. NULLs come last, and ties keep their order.
func Order(columnTypes []*types.Type, columns []*vector.Vector) []uint32 {
	if len(columns) == 1 {
		keys := keysOf(columnTypes[0], columns[0])
		return keys.Order()
	}
	bits := max((cellBits+len(columns)-1)/len(columns), 2)
	axes := make([][]uint16, len(columns))
	for i, column := range columns {
		axes[i] = ranks(keysOf(columnTypes[i], column), bits)
	}
	point := make([]uint32, len(axes))
	places := index.MakeKeys(columns[0].Len(), func(dst []byte, row int) []byte {
		for i, axis := range axes {
			point[i] = uint32(axis[row])
		}
		return appendHilbert(dst, point, bits)
	})
	return places.Order()
}

func keysOf(t *types.Type, v *vector.Vector) index.Keys {
	return index.MakeKeys(v.Len(), func(dst []byte, row int) []byte { return index.AppendKey(dst, t, v, row) })
}

// ranks scales the middle rank of each key's equals to the given number of bits.
func ranks(keys index.Keys, bits int) []uint16 {
	order := keys.Order()
	scaled := make([]uint16, len(order))
	for start, end := 0, 0; start < len(order); start = end {
		key := keys.Key(int(order[start]))
		for end = start + 1; end < len(order) && bytes.Equal(keys.Key(int(order[end])), key); {
			end++
		}
		rank := uint16((start + end) / 2 << bits / len(order))
		for _, row := range order[start:end] {
			scaled[row] = rank
		}
	}
	return scaled
}

// appendHilbert appends a point's distance along the curve, by Skilling's
// method, as big-endian bits. It overwrites the point.
func appendHilbert(dst []byte, point []uint32, bits int) []byte {
	first, rest := point[0], point[1:]
	for bit := uint(bits - 1); bit > 0; bit-- {
		lower := uint32(1)<<bit - 1
		first ^= lower & -(first >> bit & 1)
		for i, x := range rest {
			// Reflect the first axis if the bit is set, and else exchange it with this one.
			set := -(x >> bit & 1)
			exchanged := (first ^ x) & lower &^ set
			first ^= lower&set | exchanged
			rest[i] = x ^ exchanged
		}
	}
	point[0] = first
	// The interleaved bits are now the distance's Gray code.
	var decoded, octet uint32
	count := 0
	for bit := bits - 1; bit >= 0; bit-- {
		for _, x := range point {
			decoded ^= x >> uint(bit) & 1
			octet = octet<<1 | decoded
			if count++; count%8 == 0 {
				dst = append(dst, byte(octet))
			}
		}
	}
	if count%8 != 0 {
		dst = append(dst, byte(octet<<(8-count%8)))
	}
	return dst
}
