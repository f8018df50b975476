package exec

import (
	"sync"

	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/scan"
)

const (
	// maxFullScans is how much of a table a subquery reads, over all its runs, before hashing it is the better bet.
	maxFullScans = 16
	// skippedZoneCost is what ruling a zone out costs, against 1 for reading it.
	skippedZoneCost = 1.0 / 256
)

// repeatedScan is a scan that a subquery runs for each outer row, looking for
// equal values. If the table cannot narrow the search by itself, the rows are
// hashed once, which makes the whole linear instead of quadratic.
type repeatedScan struct {
	// join has the outer row's parameters on its left and the table on its right.
	join *plan.Join
	// rest is the scan's filters that must still be tested on each run.
	rest []*expr.Expr

	mu        sync.Mutex
	fullScans float64
	// hashed gives nil if the rows do not fit in memory.
	hashed func() (*builtSide, error)
}

// repeated returns what the runs of n share, or nil if n is not of that kind.
func (r *run) repeated(n *plan.Scan) *repeatedScan {
	if len(r.outer) == 0 || r.NoIndexes || r.partitions != nil || n.Table.FallsBack() {
		return nil
	}
	known, ok := r.repeatedScans.Load(n)
	if !ok {
		known, _ = r.repeatedScans.LoadOrStore(n, r.newRepeatedScan(n))
	}
	return known.(*repeatedScan)
}

func (r *run) newRepeatedScan(n *plan.Scan) *repeatedScan {
	var params expr.ColumnSet
	for id := range r.outer {
		params.Add(id)
	}
	s, all := &repeatedScan{}, &plan.Scan{Table: n.Table, Output: n.Output, Positions: n.Positions}
	var equalities []*expr.Expr
	for _, condition := range n.Filters {
		keys, _ := plan.SplitEqualities([]*expr.Expr{condition}, params, expr.SetOf(n.Output...))
		switch {
		case len(keys.Left) > 0 && !keys.Right[0].CanFail() && !condition.HasSubquery():
			equalities = append(equalities, condition)
		case condition.CanFail() || condition.Columns().Overlaps(params):
			s.rest = append(s.rest, condition)
		default:
			all.Filters = append(all.Filters, condition)
		}
	}
	if len(equalities) == 0 {
		return nil
	}
	outer := &plan.Values{Output: params.List(), Rows: [][]*expr.Expr{r.columns.Refs(params.List())}}
	s.join = &plan.Join{Left: outer, Right: all, On: equalities}
	// One worker keeps the rows in the table's order.
	builder := &run{statementRun: r.statementRun, workers: 1}
	s.hashed = sync.OnceValues(func() (*builtSide, error) {
		j := builder.newHashJoin(s.join, expr.SetOf(n.Output...))
		side, _, err := j.build(j.withCodes(builder.scan(all), j.keys.Right, j.rightKept), 0)
		return side, err
	})
	return s
}

// note counts the work of a run that no index served.
func (s *repeatedScan) note(counters scan.Counters) {
	if counters.Index != "" {
		return
	}
	share := 1.0
	if read, skipped := float64(counters.Zones.Read), float64(counters.Zones.Skipped); skipped > 0 {
		share = (read + skipped*skippedZoneCost) / (read + skipped)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fullScans += share
}

// lookUp returns the rows of n for r's outer row, or nil if it is for the table to find them.
func (s *repeatedScan) lookUp(r *run, n *plan.Scan) (*stream, error) {
	s.mu.Lock()
	pays := s.fullScans >= maxFullScans
	s.mu.Unlock()
	if !pays {
		return nil, nil
	}
	side, err := s.hashed()
	if side == nil || err != nil {
		return nil, err
	}
	outer := s.join.Left.(*plan.Values)
	found := r.values(outer).then(side.output, func(next push) push { return side.newProber(outer.Output, next).push })
	if len(s.rest) > 0 {
		found.then(side.output, r.filterOperator(s.rest, side.output))
	}
	return found.pick(n.Columns()), nil
}

// scanOrLookUp is scan, or its equivalent for a scan that has been repeated often.
func (r *run) scanOrLookUp(n *plan.Scan) (*stream, error) {
	if repeated := r.repeated(n); repeated != nil {
		if s, err := repeated.lookUp(r, n); s != nil || err != nil {
			return s, err
		}
	}
	return r.scan(n), nil
}
