package exec

import (
	"slices"
	"sync/atomic"

	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// topBound is the worst value of a top-N's first column that may still be among its rows. All its workers tighten it.
type topBound struct {
	key plan.SortKey
	typ *types.Type
	// hasMoreKeys lets rows that equal the bound contend.
	hasMoreKeys bool
	// worst is nil until one worker has enough rows.
	worst atomic.Pointer[vector.Value]
}

// boundFilter lets a scan drop rows by a column that becomes a topBound's, before it decodes the others.
type boundFilter struct {
	*topBound
	column expr.ColumnID
}

func (b *topBound) tighten(worst vector.Value) {
	for old := b.worst.Load(); old == nil || b.precedes(worst, *old); old = b.worst.Load() {
		if b.worst.CompareAndSwap(old, &worst) {
			return
		}
	}
}

func (b *topBound) precedes(x, y vector.Value) bool {
	if x.IsNull() || y.IsNull() {
		return x.IsNull() != y.IsNull() && x.IsNull() == b.key.NullsFirst
	}
	order := b.typ.Compare(x, y)
	return order != 0 && order > 0 == b.key.Descending
}

// contention is true of the rows that may sort before one whose first column is worst.
func (b *topBound) contention(column *expr.Expr, worst vector.Value) *expr.Expr {
	comparison := function.Less
	if b.key.Descending {
		comparison = function.Greater
	}
	if b.hasMoreKeys {
		comparison |= function.Equal
	}
	better := expr.Compare(comparison, column, expr.Const(column.Type, worst))
	switch {
	case b.key.NullsFirst:
		return expr.Or(better, expr.IsNull(column))
	case worst.IsNull():
		return expr.True
	}
	return better
}

// boundTester is one worker's instance of a boundFilter, for batches of some columns.
type boundTester struct {
	boundFilter
	run      *run
	columns  []expr.ColumnID
	compiled *vector.Value
	program  *expr.Program
}

func (t *boundTester) Select(batch *vector.Batch) ([]uint32, error) {
	worst := t.worst.Load()
	if worst == nil {
		return vector.Identity(batch.Rows), nil
	} else if worst != t.compiled {
		t.compiled, t.program = worst, expr.Compile(t.contention(t.run.columns.Ref(t.column), *worst), t.run.scope(t.columns))
	}
	return t.program.Select(batch)
}

// routeBound follows a column down to its scan, through the nodes that lose only those results that hold a row which is dropped. It needs mu.
func (r *run) routeBound(n plan.Node, f boundFilter) {
	if !slices.Contains(n.Columns(), f.column) {
		return
	}
	switch n := n.(type) {
	case *plan.Scan:
		if r.bounds == nil {
			r.bounds = map[*plan.Scan]boundFilter{}
		}
		if !n.Table.FallsBack() && r.columns.Type(f.column) == f.typ {
			r.bounds[n] = f
		}
	case *plan.Filter:
		r.routeBound(n.Input, f)
	case *plan.Project:
		if !slices.ContainsFunc(n.Exprs, (*expr.Expr).IsVolatile) {
			r.routeBound(n.Input, boundFilter{f.topBound, sourceColumns(n)[slices.Index(n.Output, f.column)]})
		}
	case *plan.Union:
		for i, arm := range n.Arms {
			r.routeBound(arm, boundFilter{f.topBound, n.Sources[i][slices.Index(n.Output, f.column)]})
		}
	case *plan.Join:
		if !n.ByPartition && !n.Kind.KeepsUnmatchedRight() && n.Kind != plan.SingleJoin {
			r.routeBound(n.Left, f)
		}
	}
}
