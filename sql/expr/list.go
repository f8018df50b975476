package expr

import (
	"pimento/sql/function"
	"pimento/sql/vector"
)

// dependsOnOrder reports whether a node's results depend on the order in which it meets rows. Those of a volatile subquery may.
func (e *Expr) dependsOnOrder() bool {
	return e.Func != nil && e.Func.InRowOrder || e.Subquery != nil && e.Subquery.Volatility() == function.Volatile
}

// NeedsRowOrder reports whether e must meet its rows in their order, as nextval must.
func (e *Expr) NeedsRowOrder() bool { return e.Any((*Expr).dependsOnOrder) }

// needsRowByRow reports whether a call in list can see the effects of another,
// so that all must be evaluated for one row before any is for the next.
// Calls that advance different sequences cannot.
func needsRowByRow(list []*Expr) bool {
	var calls []*Expr
	for _, e := range list {
		e.Any(func(n *Expr) bool {
			if n.dependsOnOrder() {
				calls = append(calls, n)
			}
			return false
		})
	}
	if len(calls) < 2 {
		return false
	}
	subjects := map[int64]bool{}
	for _, call := range calls {
		if call.Func == nil || call.IsRoutineCall() || len(call.Args) == 0 || call.Args[0].Op != OpConst || call.Args[0].IsNullConst() || subjects[call.Args[0].Value.Int()] {
			return true
		}
		subjects[call.Args[0].Value.Int()] = true
	}
	return false
}

// List evaluates several expressions over the same batches, on one goroutine.
type List struct {
	programs []*Program
	out      vector.Batch
	// rows is nil unless the list goes row by row.
	rows *rowByRow
}

type rowByRow struct{ in, out vector.Batch }

// CompileList prepares expressions for evaluation, left to right.
func CompileList(list []*Expr, scope *Scope) *List {
	l := &List{programs: make([]*Program, len(list))}
	for i, e := range list {
		l.programs[i] = Compile(e, scope)
	}
	l.out.Columns = make([]*vector.Vector, len(list))
	if needsRowByRow(list) {
		l.rows = &rowByRow{}
	}
	return l
}

// Eval returns one column for each expression, valid until the next call and no longer than the batch.
func (l *List) Eval(batch *vector.Batch) (*vector.Batch, error) {
	if l.rows == nil || batch.Rows == 1 {
		return &l.out, l.evalColumns(batch)
	}
	l.rows.out.Reset()
	all := vector.Identity(batch.Rows)
	for row := range all {
		l.rows.in.Gather(batch, all[row:row+1])
		if err := l.evalColumns(&l.rows.in); err != nil {
			return nil, err
		}
		l.rows.out.Append(&l.out)
	}
	return &l.rows.out, nil
}

func (l *List) evalColumns(batch *vector.Batch) (err error) {
	l.out.Rows = batch.Rows
	for i, program := range l.programs {
		if l.out.Columns[i], err = program.Eval(batch); err != nil {
			return err
		}
	}
	return nil
}
