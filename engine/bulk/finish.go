package bulk

import (
	"slices"

	"pimento/catalog"
	"pimento/engine/exec"
	"pimento/engine/rowcheck"
	"pimento/sql/expr"
	"pimento/sql/vector"
)

// rowPlaces says where in the input the rows of the current batch are.
type rowPlaces interface {
	Line(row int) int64
	RowError(err error, row int) error
}

// rowFinisher is one worker's means to make checked rows of the table out of the input's.
type rowFinisher struct {
	*Load
	places   rowPlaces
	values   *expr.List
	filter   *expr.Program
	checker  rowcheck.Interface
	keys     *keyNoter
	generate *expr.List
	matched  vector.Batch
}

func (l *Load) newFinisher(places rowPlaces) *rowFinisher {
	w := &rowFinisher{Load: l, places: places}
	w.keys = l.keyLines.newNoter(l.Env)
	w.values = expr.CompileList(l.row, &expr.Scope{Env: l.Env, Columns: l.parsed})
	tableScope := &expr.Scope{Env: l.Env, Columns: l.table.ColumnIDs()}
	if l.where != nil {
		w.filter = expr.Compile(l.where, tableScope)
	}
	w.generate = exec.Regenerate(l.table, l.Env)
	return w
}

func (w *rowFinisher) finish(parsed *vector.Batch, emit func(*vector.Batch) error) error {
	rows, err := w.complete(parsed)
	if err != nil || rows.Rows == 0 {
		return err
	}
	return emit(rows)
}

// complete adds defaults, applies WHERE, computes generated columns, and checks the rows while their lines are known.
func (w *rowFinisher) complete(parsed *vector.Batch) (*vector.Batch, error) {
	rows, err := w.values.Eval(parsed)
	if err != nil {
		return nil, w.locate(err, w.row, w.parsed, parsed, vector.Identity(parsed.Rows))
	}
	kept := vector.Identity(rows.Rows)
	if w.filter != nil {
		if kept, err = w.filter.Select(rows); err != nil {
			return nil, w.locate(err, []*expr.Expr{w.where}, w.table.ColumnIDs(), rows, vector.Identity(rows.Rows))
		}
		w.progress.Excluded.Add(int64(rows.Rows - len(kept)))
		w.matched.Gather(rows, kept)
		rows = &w.matched
	}
	if rows.Rows == 0 || w.table.InterceptsRows() || w.table.IsRemoteTarget() { // the rest then follows the triggers, or is the source's
		return rows, nil
	}
	given := rows
	if rows, err = w.generate.Eval(given); err != nil {
		return nil, w.locate(err, generationsOf(w.table), w.table.ColumnIDs(), given, kept)
	}
	if w.checker == nil {
		if w.checker, err = w.target.NewChecker(w.table); err != nil {
			return nil, err
		}
	}
	if bad, err := w.checker.Check(rows); err != nil {
		return nil, w.places.RowError(err, int(kept[bad]))
	}
	return rows, w.keys.note(rows, w.places, kept)
}

func generationsOf(table *catalog.Table) (list []*expr.Expr) {
	for _, column := range table.Columns {
		if column.Generated != nil {
			list = append(list, column.Generated)
		}
	}
	return list
}

// locate gives the error of some expressions the line of the first row on which
// one fails. The batch has the kept rows of the parser's. Volatile ones cannot be tried again.
func (w *rowFinisher) locate(err error, list []*expr.Expr, columns []expr.ColumnID, batch *vector.Batch, kept []uint32) error {
	repeatable := expr.CompileList(slices.DeleteFunc(slices.Clone(list), (*expr.Expr).IsVolatile), &expr.Scope{Env: w.Env, Columns: columns})
	var one vector.Batch
	for row := 0; row < batch.Rows && w.Env.Context.Err() == nil; row++ {
		one.Slice(batch, row, row+1)
		if _, rowErr := repeatable.Eval(&one); rowErr != nil {
			return w.places.RowError(rowErr, int(kept[row]))
		}
	}
	return err
}
