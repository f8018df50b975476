package hashtable

import (
	"slices"

	"pimento/sql/types"
	"pimento/sql/vector"
)

// Coder reduces each row's join key to one word, its code. Equal keys have equal codes.
type Coder struct {
	types  []*types.Type
	exact  bool
	hasher Hasher
	flat   vector.Vector
	wide   []int64
	codes  []int64
}

// NewCoder returns a coder for one worker. nullsMatch says that NULL is a key like any other.
func NewCoder(keyTypes []*types.Type, nullsMatch bool) *Coder {
	width := 0
	for _, t := range keyTypes {
		if t.Kind > vector.Int64 {
			return &Coder{types: keyTypes}
		}
		width += t.Kind.Width()
	}
	return &Coder{types: keyTypes, exact: width <= 8 && !nullsMatch}
}

// Exact reports whether equal codes also mean equal keys. A single integer is then its own code.
func (c *Coder) Exact() bool { return c.exact }

// Codes returns each row's code, valid until the next call and no longer than keys.
func (c *Coder) Codes(keys []*vector.Vector, rows int) []int64 {
	if c.exact && len(keys) == 1 {
		return keys[0].Flat(&c.flat).Integers(&c.wide)
	}
	c.codes = vector.Resize(c.codes, rows)
	codes := c.codes
	if !c.exact {
		for row, hash := range c.hasher.Hash(c.types, keys, rows) {
			codes[row] = int64(hash)
		}
		return codes
	}
	clear(codes)
	for _, key := range keys {
		width := uint(8 * key.Kind.Width())
		for row, x := range key.Flat(&c.flat).Integers(&c.wide)[:rows] {
			codes[row] = codes[row]<<(width&63) | x&(1<<(width&63)-1)
		}
	}
	return codes
}

// Decode returns the keys that exact codes were made from.
func (c *Coder) Decode(codes []int64) *vector.Batch {
	keys := vector.NewBatch(types.Kinds(c.types))
	keys.Rows = len(codes)
	for _, code := range codes {
		for _, column := range slices.Backward(keys.Columns) {
			width := 8 * column.Kind.Width()
			column.PushValue(vector.Value{Kind: column.Kind, Bits: [2]uint64{uint64(code)}})
			code >>= width
		}
	}
	return keys
}
