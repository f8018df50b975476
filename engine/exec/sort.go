package exec

import (
	"math"
	"slices"

	"pimento/engine/exec/rowsort"
	"pimento/planner/plan"
	"pimento/sql/expr"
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
	bound := boundFilter{&topBound{key: n.Keys[0], typ: r.columns.Type(n.Keys[0].Column), hasMoreKeys: len(n.Keys) > 1}, n.Keys[0].Column}
	if wanted <= maxTopRows && !r.NoShortcuts {
		r.mu.Lock()
		r.routeBound(n.Input, bound)
		r.mu.Unlock()
		defer bound.worst.Store(nil) // SKIP LOCKED may scan again, for more rows
	}
	s, err := r.stream(n.Input)
	if err != nil {
		return nil, err
	}
	if wanted > maxTopRows {
		sorted, err := r.sortRows(s, r.sortKeys(n.Keys, s.columns), nil)
		return sorted.stream, err
	}
	t, err := r.collectTop(s, n.Keys, bound, wanted)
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
func (r *run) collectTop(s *stream, order []plan.SortKey, bound boundFilter, wanted int) (*table, error) {
	tops := make([]*topRows, r.workers)
	err := r.parallel(s, func(worker int) push {
		tops[worker] = &topRows{contends: boundTester{boundFilter: bound, run: r, columns: s.columns}, keys: r.sortKeys(order, s.columns),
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
	contends    boundTester
	keys        []rowsort.Key
	wanted      int
	rows, spare *vector.Batch
}

func (t *topRows) push(batch *vector.Batch) error {
	rows, err := t.contends.Select(batch)
	if err != nil {
		return err
	}
	const fewestDropped = 32
	if t.rows.AppendRows(batch, rows); t.rows.Rows < 2*t.wanted+fewestDropped {
		return nil
	}
	order, err := t.contends.run.order(t.keys, t.rows)
	if err != nil {
		return err
	}
	t.spare.Reset()
	t.spare.AppendRows(t.rows, order[:t.wanted])
	t.rows, t.spare = t.spare, t.rows
	t.contends.tighten(t.rows.Columns[t.keys[0].Column].Get(t.wanted - 1).Clone())
	return nil
}
