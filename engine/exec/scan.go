package exec

import (
	"slices"

	"pimento/planner/plan"
	"pimento/planner/pushdown"
	"pimento/sql/expr"
	"pimento/sql/scan"
	"pimento/sql/vector"
)

// tableScan is an opened Scan, with the filters that are left for the executor.
type tableScan struct {
	run  *run
	node *plan.Scan
	scan scan.Scan
	// residual holds the node's filters that the table does not apply exactly.
	residual   []*expr.Expr
	keyFilters []keyFilter
	// bound is zero unless a top-N above has one.
	bound boundFilter
}

func (r *run) scan(n *plan.Scan) *stream {
	if n.Table.FallsBack() {
		return r.scanOrSource(n)
	}
	return r.scanTable(n)
}

func (r *run) scanTable(n *plan.Scan) *stream {
	return newStream(n.Columns(), func() (source, error) {
		s, err := r.openScan(n, r.evaluate, true)
		if err != nil {
			return source{}, err
		}
		if repeated := r.repeated(n); repeated != nil {
			repeated.note(s.scan.Counters())
		}
		if r.Profile != nil {
			r.Profile.addScan(n, s.scan)
		}
		src := source{splits: s.scan.Splits(), newReader: func(emit push) reader {
			rd := s.newReader(emit)
			return reader{read: rd.read, close: rd.close}
		}}
		if src.splits > 1 {
			src.spans = s.spans
		}
		return src, nil
	})
}

func (s *tableScan) spans(column expr.ColumnID) []scan.Span {
	if spanned, ok := s.scan.(scan.Spanned); ok && slices.Contains(s.node.Output, column) {
		return spanned.Spans(slices.Index(s.node.Output, column))
	}
	return nil
}

func (r *run) contents(n *plan.Scan, evaluate func(*expr.Expr) (vector.Value, error)) (scan.Table, error) {
	if n.Pushed == nil {
		return r.Catalog.Contents(n.Table)
	}
	return r.remote(evaluate).Table(r.Env.Context, n.Pushed)
}

func (r *run) remote(evaluate func(*expr.Expr) (vector.Value, error)) *pushdown.Remote {
	return &pushdown.Remote{Checker: pushdown.Checker{View: r.Catalog, Columns: r.columns}, Env: r.Env, Evaluate: evaluate}
}

// openScan takes evaluate to give the value of an operand that is the same for every row.
// isRead is false for a scan that is only explained.
func (r *run) openScan(n *plan.Scan, evaluate func(*expr.Expr) (vector.Value, error), isRead bool) (*tableScan, error) {
	contents, err := r.contents(n, evaluate)
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	s := &tableScan{run: r, node: n, keyFilters: r.keyFilters[n], bound: r.bounds[n]}
	r.mu.Unlock()
	if n.Table.FallsBack() { // a join must not decide whether it does
		s.keyFilters = nil
	}
	request := scan.Request{Env: r.Env, Columns: n.Positions, Partition: r.partitions[n], NoPruning: r.NoPruning, NoIndexes: r.NoIndexes,
		NoPushdown: r.NoPushdown, Counted: isRead}
	translator := pushdown.Translator{Scan: n, Evaluate: evaluate, Contents: contents}
	offered := make([]int, len(n.Filters))
	request.Filters = make([]scan.Filter, 0, len(n.Filters))
	for i, condition := range n.Filters {
		offered[i] = translator.Offer(condition, &request.Filters)
		if condition.Op == expr.OpOr && request.Alternatives == nil {
			request.Alternatives = translator.Alternatives(condition)
		}
	}
	var byPartition []*expr.Expr
	if !r.NoPruning && !n.Table.IsRemote() && slices.Contains(offered, -1) {
		request.PartitionFilters, byPartition = translator.PartitionFilters(r.Env)
	}
	for _, f := range s.keyFilters {
		request.Filters = append(request.Filters, f.hints(n)...)
	}
	if s.scan, err = contents.Scan(r.Env.Context, request); err != nil {
		return nil, err
	}
	for i, condition := range n.Filters {
		if (offered[i] < 0 || !s.scan.Exact(offered[i])) && !slices.Contains(byPartition, condition) {
			s.residual = append(s.residual, condition)
		}
	}
	return s, nil
}
