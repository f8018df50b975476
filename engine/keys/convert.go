package keys

import (
	"slices"

	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

var (
	integers = []*types.Type{types.Int2, types.Int4, types.Int8}
	texts    = []*types.Type{types.Text, types.Varchar}
	// families are the sets of types that PostgreSQL's indexes compare with each other.
	families = [][]*types.Type{integers, {types.Float4, types.Float8}, {types.Date, types.Timestamp, types.Timestamptz}}
)

func within(family []*types.Type, a, b *types.Type) bool {
	return slices.Contains(family, a) && slices.Contains(family, b)
}

func castsImplicitly(from, to *types.Type) bool {
	cast := function.FindCast(from, to)
	return from == to || cast != nil && cast.Context == function.Implicit
}

// CanReference reports whether a column of one type can refer to a key of another.
func CanReference(from, to *types.Type) bool {
	return castsImplicitly(from, to) || slices.ContainsFunc(families, func(family []*types.Type) bool { return within(family, from, to) })
}

// isReversible reports whether each value of one type equals at most one of the other, both ways.
func isReversible(a, b *types.Type) bool {
	return a == b || within(integers, a, b) || within(texts, a, b)
}

// conversion gives keys other types. A value that equals none of its new type becomes NULL.
type conversion struct {
	// programs has nil for a column that keeps its type.
	programs []*expr.Program
	narrows  []bool
	to       []*types.Type
	out      vector.Batch
}

func newConversion(env *types.Env, from, to []*types.Type) *conversion {
	c := &conversion{to: to, programs: make([]*expr.Program, len(from)), narrows: make([]bool, len(from))}
	cast := func(e *expr.Expr, to *types.Type) *expr.Expr {
		return &expr.Expr{Op: expr.OpCast, Type: to, Args: []*expr.Expr{e}, Func: function.FindCast(e.Type, to).Func}
	}
	for i := range from {
		if from[i] == to[i] {
			continue
		}
		value := expr.Column(1, from[i])
		e := cast(value, to[i])
		if c.narrows[i] = !castsImplicitly(from[i], to[i]); c.narrows[i] {
			e = expr.Case(expr.Compare(function.Equal, cast(e, from[i]), value), e, expr.Null(to[i]))
		}
		c.programs[i] = expr.Compile(e, &expr.Scope{Env: env, Columns: []expr.ColumnID{1}})
	}
	return c
}

// apply returns the leading columns of keys, which may be of any length, in their new types.
func (c *conversion) apply(keys *vector.Batch) (*vector.Batch, error) {
	c.out.Columns, c.out.Rows = append(c.out.Columns[:0], keys.Columns[:len(c.programs)]...), keys.Rows
	for i, program := range c.programs {
		if program == nil {
			continue
		}
		c.out.Columns[i] = vector.New(c.to[i].Kind)
		for from := 0; from < keys.Rows; from += vector.BatchRows {
			if err := c.convert(i, keys.Columns[i], from, min(from+vector.BatchRows, keys.Rows)); err != nil {
				return nil, err
			}
		}
	}
	return &c.out, nil
}

// convert appends a range of a column. It halves a range that fails until it has the values that do not fit.
func (c *conversion) convert(column int, values *vector.Vector, from, to int) error {
	var part vector.Vector
	part.Slice(values, from, to)
	converted, err := c.programs[column].Eval(&vector.Batch{Columns: []*vector.Vector{&part}, Rows: to - from})
	switch {
	case err == nil:
		c.out.Columns[column].Append(converted)
	case !c.narrows[column]:
		return err
	case to-from == 1:
		c.out.Columns[column].PushNull()
	default:
		if err := c.convert(column, values, from, (from+to)/2); err != nil {
			return err
		}
		return c.convert(column, values, (from+to)/2, to)
	}
	return nil
}
