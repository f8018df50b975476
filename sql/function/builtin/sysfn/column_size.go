package sysfn

import (
	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	function.Register(function.Strict("pg_column_size", function.Stable, function.Args(types.Any), types.Int4,
		function.PerRow(func(c *function.Call, row int) (int32, error) {
			return int32(plainSize(c.Env, c.ArgTypes[0], c.Args[0], row)), nil
		})))
}

// plainSize returns the bytes that PostgreSQL gives a value in memory. Columns here are compressed
// as a whole, so a value has no stored size. For other types than those named, it goes by the binary form.
func plainSize(env *types.Env, t *types.Type, v *vector.Vector, row int) int {
	const header = 4
	switch {
	case t.Size > 0:
		return int(t.Size)
	case t.Element != nil:
		return arraySize(env, t, v.Bytes(row))
	case t == types.Numeric:
		const binaryHeader, shortHeader = 8, 2
		return header + shortHeader + len(t.AppendBinary(env, nil, v, row)) - binaryHeader
	case t.Category == types.CategoryNetwork:
		const omitted = 2
		return header + len(t.AppendBinary(env, nil, v, row)) - omitted
	}
	return header + len(t.AppendBinary(env, nil, v, row))
}

func arraySize(env *types.Env, t *types.Type, data []byte) int {
	const header, perDimension = 16, 8
	align := func(size, to int) int { return (size + to - 1) / to * to }
	var a types.ArrayValue
	a.Decode(t, data)
	size := header + perDimension*len(a.Dims)
	if a.Elements.Valid != nil {
		size = align(size+(a.Elements.Len()+7)/8, 8)
	}
	for i := range a.Elements.Len() {
		if a.Elements.IsNull(i) {
			continue
		}
		if size += plainSize(env, t.Element, &a.Elements, i); t.Element.Size < 0 {
			size = align(size, 4)
		}
	}
	return size
}
