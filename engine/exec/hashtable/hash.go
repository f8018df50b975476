package hashtable

import (
	"math/bits"
	"unsafe"

	"github.com/zeebo/xxh3"

	"pimento/sql/types"
	"pimento/sql/vector"
)

const nullHash = 0x5851f42d4c957f2d

// mix spreads x over all 64 bits.
func mix(x uint64) uint64 {
	hi, lo := bits.Mul64(x^0x2d358dccaa6c78a5, 0x9e3779b97f4a7c15)
	return (hi ^ lo) * 0xd6e8feb86659fd93
}

// HashCode returns the hash of a join key's code.
func HashCode(code int64) uint64 { return mix(uint64(code)) }

func hashView(view *vector.View, buffers [][]byte) uint64 {
	if view.Len <= vector.InlineBytes {
		words := (*[2]uint64)(unsafe.Pointer(view))
		return mix(mix(words[0]) ^ words[1])
	}
	return xxh3.Hash(view.Bytes(buffers))
}

// Hasher hashes rows so that equal keys get equal hashes, whatever their vectors' forms.
type Hasher struct {
	forms  [2]vector.Vector
	wide   []int64
	hashes []uint64
}

// Hash returns a hash for each row, valid until the next call.
func (h *Hasher) Hash(keyTypes []*types.Type, keys []*vector.Vector, rows int) []uint64 {
	h.hashes = vector.Resize(h.hashes, rows)
	hashes := h.hashes
	clear(hashes)
	for i, key := range keys {
		form := keyTypes[i].EqualityForm(key, &h.forms)
		if form.Kind == vector.Bytes {
			views := vector.Values[vector.View](form)
			for row := range hashes {
				if form.IsNull(row) {
					hashes[row] = mix(hashes[row] ^ nullHash)
				} else {
					hashes[row] = mix(hashes[row] ^ hashView(&views[row], form.Buffers))
				}
			}
			continue
		}
		for row, x := range form.Integers(&h.wide)[:rows] {
			if form.Valid != nil && !form.Valid.Has(row) {
				x = nullHash
			}
			hashes[row] = mix(hashes[row] ^ uint64(x))
		}
	}
	return hashes
}
