package plan

import (
	"pimento/sql/expr"
	"pimento/sql/function"
)

// Same is the identity, for the half of Map that a caller does not need.
func Same[T any](x T) T { return x }

// Exprs returns a node's own expressions.
func Exprs(n Node) []*expr.Expr {
	var list []*expr.Expr
	n.Map(Same, func(e *expr.Expr) *expr.Expr {
		list = append(list, e)
		return e
	})
	return list
}

// Subqueries returns the subqueries in a node's own expressions.
func Subqueries(n Node) []*Subquery {
	var list []*Subquery
	for _, e := range Exprs(n) {
		e.Any(func(e *expr.Expr) bool {
			if e.Op == expr.OpSubquery {
				list = append(list, e.Subquery.(*Subquery))
			}
			return false
		})
	}
	return list
}

// Walk visits n and every node under it, those of subqueries too.
func Walk(n Node, visit func(Node)) {
	visit(n)
	for _, input := range n.Inputs() {
		Walk(input, visit)
	}
	for _, subquery := range Subqueries(n) {
		Walk(subquery.Root, visit)
	}
}

// Volatility returns the greatest volatility in or under n. A Write is volatile.
func Volatility(n Node) function.Volatility {
	if _, writes := n.(*Write); writes {
		return function.Volatile
	}
	volatility := function.Immutable
	for _, e := range Exprs(n) {
		volatility = max(volatility, e.Volatility())
	}
	for _, input := range n.Inputs() {
		volatility = max(volatility, Volatility(input))
	}
	return volatility
}

// ColumnSet returns a node's output as a set.
func ColumnSet(n Node) expr.ColumnSet { return expr.SetOf(n.Columns()...) }

// Reads returns the columns that the expressions in and under n read, outside their subqueries.
func Reads(n Node) expr.ColumnSet {
	var set expr.ColumnSet
	var add func(Node)
	add = func(n Node) {
		for _, e := range Exprs(n) {
			e.AddColumns(&set)
		}
		for _, input := range n.Inputs() {
			add(input)
		}
	}
	add(n)
	return set
}

// ReadsCTE reports whether there is a CTERef in or under n.
func ReadsCTE(n Node) bool { return Contains(n, Is[*CTERef]) }

// Contains reports whether match holds for n or a node under it, those of subqueries too.
func Contains(n Node, match func(Node) bool) (found bool) {
	Walk(n, func(n Node) { found = found || match(n) })
	return found
}

// Is reports whether n is an N.
func Is[N Node](n Node) bool {
	_, ok := n.(N)
	return ok
}

// OnlyScan returns the scan whose rows n filters and projects, or nil if n does more.
func OnlyScan(n Node) *Scan {
	switch n := n.(type) {
	case *Scan:
		return n
	case *Filter, *Project:
		return OnlyScan(n.Inputs()[0])
	}
	return nil
}
