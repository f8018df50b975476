package pushdown

import (
	"slices"

	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Translator turns a scan's conditions into the simple filters of the
// scan contract. It runs at execution, when parameters have values.
type Translator struct {
	Scan *plan.Scan
	// Evaluate gives the value of an operand that is the same for every row.
	Evaluate func(*expr.Expr) (vector.Value, error)
	// Contents, if set, is the table that gets the filters, which may take more kinds.
	Contents scan.Table
	// partitionValue, if set, is what filters are about in place of columns.
	partitionValue *expr.Expr
}

// Offer adds condition to filters if it can, and returns its place there or -1.
// The two ends of a range share one place.
func (t Translator) Offer(condition *expr.Expr, filters *[]scan.Filter) int {
	filter, ok := t.translate(condition)
	if !ok {
		return -1
	}
	for i := range *filters {
		other := &(*filters)[i]
		if other.Column != filter.Column || other.Kind != scan.Range || filter.Kind != scan.Range {
			continue
		}
		if other.Low.IsNull() && filter.High.IsNull() {
			other.Low, other.LowOpen = filter.Low, filter.LowOpen
			return i
		}
		if other.High.IsNull() && filter.Low.IsNull() {
			other.High, other.HighOpen = filter.High, filter.HighOpen
			return i
		}
	}
	*filters = append(*filters, filter)
	return len(*filters) - 1
}

// Alternatives translates what it can of each arm of an OR. It returns nil if some arm gives nothing.
func (t Translator) Alternatives(or *expr.Expr) [][]scan.Filter {
	arms := make([][]scan.Filter, len(or.Args))
	for i, arm := range or.Args {
		for _, term := range arm.Terms(expr.OpAnd) {
			t.Offer(term, &arms[i])
		}
		if len(arms[i]) == 0 {
			return nil
		}
	}
	return arms
}

func (t Translator) translate(e *expr.Expr) (scan.Filter, bool) {
	if filter, ok := t.isBool(e, true); ok {
		return filter, true
	} else if m, ok := t.matchOf(e); ok {
		return t.match(m)
	}
	switch e.Op {
	case expr.OpIsNull:
		column, ok := t.column(e.Args[0])
		return scan.Filter{Column: column, Kind: scan.IsNull}, ok && column < len(t.Scan.Table.Columns) // a hidden column has NULLs of its own
	case expr.OpNot:
		if filter, ok := t.isBool(e.Args[0], false); ok {
			return filter, true
		}
		filter, ok := t.translate(e.Args[0])
		return scan.Filter{Column: filter.Column}, ok && filter.Kind == scan.IsNull
	case expr.OpIn:
		return t.compare(e.Args[0], function.Equal, e.Args[1:])
	case expr.OpOr:
		return t.either(e.Args)
	case expr.OpAny:
		if e.IsMembership() {
			return t.among(e.Args[0], e.Args[1])
		}
	case expr.OpCompare:
		if filter, ok := t.compare(e.Args[0], e.Comparison, e.Args[1:]); ok {
			return filter, true
		}
		return t.compare(e.Args[1], e.Comparison.Mirrored(), e.Args[:1])
	}
	return scan.Filter{}, false
}

// either translates an OR of equalities on one column of a dataset, which may be an argument of its source.
func (t Translator) either(arms []*expr.Expr) (all scan.Filter, ok bool) {
	if !t.Scan.Table.IsRemote() || t.partitionValue != nil {
		return all, false
	}
	for i, arm := range arms {
		filter, ok := t.translate(arm)
		if !ok || filter.Kind != scan.In || i > 0 && filter.Column != all.Column || filter.Column >= len(t.Scan.Table.Columns) {
			return all, false
		}
		all = scan.Filter{Column: filter.Column, Kind: scan.In, Values: append(all.Values, filter.Values...)}
	}
	all.Values = SortedDistinct(t.Scan.Table.Columns[all.Column].Type, all.Values)
	return all, true
}

// among translates "subject = ANY (array)".
func (t Translator) among(subject, array *expr.Expr) (scan.Filter, bool) {
	if array.Columns().Overlaps(expr.SetOf(t.Scan.Output...)) || array.IsVolatile() {
		return scan.Filter{}, false
	}
	value, err := t.Evaluate(array)
	if err != nil {
		return scan.Filter{}, false
	}
	var operands []*expr.Expr
	for _, element := range array.Type.Elements(value) {
		operands = append(operands, expr.Const(array.Type.Element, element))
	}
	return t.compare(subject, function.Equal, operands)
}

// column returns the position in the table of the column that e is, or that an index keeps for it.
func (t Translator) column(e *expr.Expr) (int, bool) {
	if e = e.Unlabelled(); t.partitionValue != nil {
		return 0, e.Equal(t.partitionValue)
	}
	if i := slices.Index(t.Scan.Output, e.Column); e.Op == expr.OpColumn && i >= 0 {
		return t.Scan.Positions[i], t.Scan.Positions[i] != scan.RowID
	}
	return t.hiddenColumn(e)
}

// compare translates "subject comparison ANY (operands)". Only equality has several operands.
func (t Translator) compare(subject *expr.Expr, comparison function.Comparison, operands []*expr.Expr) (scan.Filter, bool) {
	column, ok := t.column(subject)
	var narrow func(vector.Value) (vector.Value, bool)
	if !ok {
		if narrow = narrowerOf(subject); narrow != nil {
			subject = subject.Args[0]
			column, ok = t.column(subject)
		}
	}
	if !ok || comparison == function.NotEqual {
		return scan.Filter{}, false
	}
	filter, own := scan.Filter{Column: column, Kind: scan.In}, expr.SetOf(t.Scan.Output...)
	for _, operand := range operands {
		if operand.Op != expr.OpConst && (operand.Columns().Overlaps(own) || operand.IsVolatile()) {
			return filter, false
		}
		// An operand that fails is left to the rows, of which there may be none.
		value, err := t.Evaluate(operand)
		if err != nil {
			return filter, false
		}
		if value.IsNull() {
			continue
		}
		if narrow != nil {
			if value, ok = narrow(value); !ok {
				return filter, false
			}
		}
		filter.Values = append(filter.Values, value)
	}
	if comparison == function.Equal || len(filter.Values) == 0 {
		filter.Values = SortedDistinct(subject.Type, filter.Values)
		return filter, true
	}
	bound, open := filter.Values[0], comparison&function.Equal == 0
	if comparison&function.Less != 0 {
		return scan.Filter{Column: column, High: bound, HighOpen: open}, true
	}
	return scan.Filter{Column: column, Low: bound, LowOpen: open}, true
}

// SortedDistinct puts values, in place, into the order that an In filter needs.
func SortedDistinct(t *types.Type, values []vector.Value) []vector.Value {
	slices.SortFunc(values, t.Compare)
	return slices.CompactFunc(values, func(a, b vector.Value) bool { return t.Compare(a, b) == 0 })
}

func isInteger(t *types.Type) bool { return t == types.Int2 || t == types.Int4 || t == types.Int8 }

// WidensInteger reports whether e is a cast from an integer type to a wider one.
func WidensInteger(e *expr.Expr) bool { return isInteger(e.Type) && narrowerOf(e) != nil }

// narrowerOf returns, if e widens an integer or a name, the function that finds the
// one which widens to a value, if there is one.
func narrowerOf(e *expr.Expr) func(vector.Value) (vector.Value, bool) {
	if e.Op == expr.OpCast && len(e.Args) == 1 && e.Args[0].Type == types.Name && e.Type == types.Text {
		return func(text vector.Value) (vector.Value, bool) { return text, true }
	}
	if e.Op != expr.OpCast || len(e.Args) != 1 || !isInteger(e.Args[0].Type) {
		return nil
	}
	kind := e.Args[0].Type.Kind
	if e.Type != types.Numeric && (!isInteger(e.Type) || e.Type.Kind < kind) {
		return nil
	}
	return func(wide vector.Value) (vector.Value, bool) {
		if wide.Kind > vector.Decimal64 || wide.Scale != 0 {
			return vector.Value{}, false
		}
		return vector.IntValue(kind, wide.Int())
	}
}
