package exec

import (
	"math"
	"slices"

	"pimento/engine/exec/rowsort"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/vector"
)

// maxTopRows is the largest limit for which trimming as rows arrive beats one sort.
const maxTopRows = 1 << 16

func (r *run) sortKeys(order []plan.SortKey, columns []expr.ColumnID) []rowsort.Key {
	keys := make([]rowsort.Key, len(order))
	for i, key := range order {
		keys[i] = rowsort.Key{Column: slices.Index(columns, key.Column), Type: r.columns.Type(key.Column),
			Descending: key.Descending, NullsFirst: key.NullsFirst}
	}
	return keys
}

func (r *run) order(keys []rowsort.Key, rows *vector.Batch) (order []uint32, err error) {
	err = r.withWorkers(func(parallel func(int, func(int))) { order = rowsort.Order(keys, rows, parallel) })
	return order, err
}

func (r *run) sort(n *plan.Sort) (*stream, error) {
	wanted, err := r.rowsWanted(n.Bounds)
	if err != nil {
		return nil, err
	}
	s, err := r.stream(n.Input)
	if err != nil {
		return nil, err
	}
	if wanted > maxTopRows {
		sorted, err := r.sortRows(s, r.sortKeys(n.Keys, s.columns), nil)
		return sorted.stream, err
	}
	t, err := r.collectTop(s, n.Keys, wanted)
	if err != nil {
		return nil, err
	}
	order, err := r.order(r.sortKeys(n.Keys, t.columns), t.rows)
	return t.streamRows(order[:min(len(order), wanted)]), err
}

// rowsWanted adds up a sort's bounds. The Limit above has refused negative ones.
func (r *run) rowsWanted(bounds []*expr.Expr) (int, error) {
	const unbounded = math.MaxInt32
	if len(bounds) == 0 {
		return unbounded, nil
	}
	var sum int64
	for _, e := range bounds {
		bound, err := r.bound(e, unbounded)
		if err != nil {
			return 0, err
		}
		sum = min(sum+min(max(bound, 0), unbounded), unbounded)
	}
	return int(max(sum, 1)), nil
}

// collectTop drains s into a table that holds at least the first wanted rows of the ordering.
func (r *run) collectTop(s *stream, order []plan.SortKey, wanted int) (*table, error) {
	tops := make([]*topRows, r.workers)
	err := r.parallel(s, func(worker int) push {
		tops[worker] = &topRows{run: r, columns: s.columns, first: order[0], keys: r.sortKeys(order, s.columns),
			wanted: wanted, rows: r.newBatch(s.columns), spare: r.newBatch(s.columns)}
		return tops[worker].push
	})
	t := &table{columns: s.columns, rows: r.newBatch(s.columns)}
	for _, top := range tops {
		if top != nil && err == nil {
			t.rows.Append(top.rows)
		}
	}
	return t, err
}

// topRows keeps one worker's best rows. Once it has enough, the worst of them
// gives a bound on the first sort column that most later rows fail.
type topRows struct {
	run         *run
	columns     []expr.ColumnID
	first       plan.SortKey
	keys        []rowsort.Key
	wanted      int
	rows, spare *vector.Batch
	contends    *expr.Program
}

func (t *topRows) push(batch *vector.Batch) error {
	rows := vector.Identity(batch.Rows)
	if t.contends != nil {
		var err error
		if rows, err = t.contends.Select(batch); err != nil {
			return err
		}
	}
	t.rows.AppendRows(batch, rows)
	if t.rows.Rows < 2*t.wanted+vector.BatchRows/4 {
		return nil
	}
	order, err := t.run.order(t.keys, t.rows)
	if err != nil {
		return err
	}
	t.spare.Reset()
	t.spare.AppendRows(t.rows, order[:t.wanted])
	t.rows, t.spare = t.spare, t.rows
	t.contends = expr.Compile(t.contention(t.rows.Columns[t.keys[0].Column].Get(t.wanted-1).Clone()), t.run.scope(t.columns))
	return nil
}

// contention is true of the rows that may sort before one whose first column is worst.
func (t *topRows) contention(worst vector.Value) *expr.Expr {
	column := t.run.columns.Ref(t.first.Column)
	comparison := function.Less
	if t.first.Descending {
		comparison = function.Greater
	}
	if len(t.keys) > 1 {
		comparison |= function.Equal
	}
	better := expr.Compare(comparison, column, expr.Const(column.Type, worst))
	switch {
	case t.first.NullsFirst:
		return expr.Or(better, expr.IsNull(column))
	case worst.IsNull():
		return expr.True
	}
	return better
}
