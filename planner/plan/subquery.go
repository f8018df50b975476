package plan

import (
	"pimento/sql/expr"
	"pimento/sql/function"
)

// SubqueryKind says what value a subquery gives.
type SubqueryKind uint8

// The kinds of subquery. x op ALL (…) is NOT (Any with the test negated).
const (
	// Scalar is Output of the only row, NULL if there is none, and 21000 if there are more.
	Scalar SubqueryKind = iota
	Exists
	// Any is the three-valued OR of Test over the rows.
	Any
	// Array is the array of Output, in the order of the rows.
	Array
)

// Subquery is the plan in an expr.OpSubquery node. It is closed: Params[i]
// takes the value of the node's Args[i], and nothing in Root or Test names
// another outer column. A reference to a query two levels up is thus a
// parameter at both levels, and the left side of IN is a parameter that only
// Test reads. A CTERef may reach a With outside.
type Subquery struct {
	Kind   SubqueryKind
	Root   Node
	Params []expr.ColumnID
	Output expr.ColumnID
	// Test reads Params and Root's columns.
	Test *expr.Expr
}

// Volatility returns the greatest volatility in the subquery, which is at least Stable.
func (s *Subquery) Volatility() function.Volatility {
	volatility := max(function.Stable, Volatility(s.Root))
	if s.Test != nil {
		volatility = max(volatility, s.Test.Volatility())
	}
	return volatility
}

// Reads returns the columns that the subquery's value is made from.
func (s *Subquery) Reads() expr.ColumnSet {
	set := expr.SetOf(optional(s.Output)...)
	if s.Test != nil {
		s.Test.AddColumns(&set)
	}
	return set
}

// IsCorrelated reports whether the subquery's rows depend on the outer row.
func (s *Subquery) IsCorrelated() bool { return Reads(s.Root).Overlaps(expr.SetOf(s.Params...)) }
