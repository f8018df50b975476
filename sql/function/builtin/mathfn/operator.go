package mathfn

import (
	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	registerIntegers[int16](types.Int2)
	registerIntegers[int32](types.Int4)
	registerIntegers[int64](types.Int8)
	registerFloats[float32](types.Float4)
	registerFloats[float64](types.Float8)
	registerMixed("int", types.Int2, types.Int4, types.Int8)
	registerMixed("float", types.Float4, types.Float8)
}

// registerMixed adds the operators, such as int48pl, between types of one family, narrowest first.
func registerMixed(family string, members ...*types.Type) {
	for i, left := range members {
		for j, right := range members {
			if i == j {
				continue
			}
			prefix, common := left.Name+right.Name[len(family):], members[max(i, j)]
			for _, op := range operators {
				function.RegisterVia(prefix+op.suffix, string(op.symbol), left, right, common)
			}
			for _, c := range function.ComparisonSuffixes {
				function.RegisterVia(prefix+c.Suffix, c.Comparison.String(), left, right, common)
			}
		}
	}
}

// operator is one of + - * /.
type operator byte

// operators gives each the ending of its name in pg_proc.
var operators = []struct {
	symbol operator
	suffix string
}{{'+', "pl"}, {'-', "mi"}, {'*', "mul"}, {'/', "div"}}

// unary and binary declare strict, immutable functions within one type.
func unary(name string, t *types.Type, kernel function.Kernel) *function.Def {
	return function.Strict(name, function.Immutable, function.Args(t), t, kernel)
}

func binary(name string, t *types.Type, kernel function.Kernel) *function.Def {
	return function.Strict(name, function.Immutable, function.Args(t, t), t, kernel)
}

// slots returns a fixed-width argument's values and the mask that turns a row into its slot.
func slots[T any](v *vector.Vector) ([]T, int) { return vector.Values[T](v), v.Mask() }
