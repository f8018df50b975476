package aggregate

import (
	"slices"

	"pimento/sql/expr"
	"pimento/sql/types"
	"pimento/storage/cayenne/schema"
)

// Definition says what to keep. Its expressions are immutable, and name the table's columns by their IDs.
type Definition struct {
	// Filter has the conditions that a row must meet, in the order to test them.
	Filter, Keys []*expr.Expr
	Measures     []Measure
}

// Measure is what each group keeps of an expression's values. Every kind counts those that are not NULL.
type Measure struct {
	Kind Kind
	Arg  *expr.Expr
}

// Kind is a kind of Measure or Part. The catalog stores those of measures.
type Kind string

// The kinds. Key and Rows are only those of parts.
const (
	Count Kind = "count"
	Sum   Kind = "sum"
	Min   Kind = "min"
	Max   Kind = "max"
	Key   Kind = "key"
	Rows  Kind = "rows"
)

// CanSum reports whether a Sum can have an argument of a type.
func CanSum(t *types.Type) bool {
	return slices.Contains([]*types.Type{types.Int2, types.Int4, types.Int8, types.Numeric, types.Float4, types.Float8, types.Money, types.Interval}, t)
}

// operands returns the keys and then the measures' arguments.
func (d *Definition) operands() []*expr.Expr {
	list := slices.Clone(d.Keys)
	for _, m := range d.Measures {
		list = append(list, m.Arg)
	}
	return list
}

// Exprs returns all the expressions.
func (d *Definition) Exprs() []*expr.Expr { return append(d.operands(), d.Filter...) }

// Map returns a copy with each expression replaced.
func (d *Definition) Map(f func(*expr.Expr) *expr.Expr) *Definition {
	mapped := &Definition{}
	for _, e := range d.Filter {
		mapped.Filter = append(mapped.Filter, f(e))
	}
	for _, e := range d.Keys {
		mapped.Keys = append(mapped.Keys, f(e))
	}
	for _, m := range d.Measures {
		mapped.Measures = append(mapped.Measures, Measure{m.Kind, f(m.Arg)})
	}
	return mapped
}

// Columns returns the columns that it reads, in ascending order.
func (d *Definition) Columns() []expr.ColumnID {
	var set expr.ColumnSet
	for _, e := range d.Exprs() {
		e.AddColumns(&set)
	}
	return set.List()
}

// Equal reports whether two definitions are written alike.
func (d *Definition) Equal(o *Definition) bool {
	return d == o || slices.EqualFunc(d.Filter, o.Filter, (*expr.Expr).Equal) && slices.EqualFunc(d.Keys, o.Keys, (*expr.Expr).Equal) &&
		slices.EqualFunc(d.Measures, o.Measures, func(a, b Measure) bool { return a.Kind == b.Kind && a.Arg.Equal(b.Arg) })
}

// Fits reports whether a table has the columns that it reads, with their types.
func (d *Definition) Fits(table *schema.Table) bool {
	isForeign := func(e *expr.Expr) bool {
		if e.Op != expr.OpColumn {
			return false
		}
		at := table.Position(e.Column)
		return at < 0 || table.Columns[at].Type.OID != e.Type.OID
	}
	return !slices.ContainsFunc(d.Exprs(), func(e *expr.Expr) bool { return e.Any(isForeign) })
}
