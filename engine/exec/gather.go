package exec

import (
	"slices"

	"pimento/catalog"
	"pimento/planner/plan"
	"pimento/planner/pushdown"
	"pimento/planner/shuffle"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Cluster runs the parts of a plan that are under a Gather or a Shuffle.
type Cluster interface {
	// Start returns nil if the fragment has to run here.
	Start(fragment *Fragment) (Gathering, error)
	// Stage gives writer the changes of a fragment that is a Write, and counts them. It reports false, having given none, if that has to run here.
	Stage(fragment *Fragment, writer Writer) (count int64, ok bool, err error)
	// Shuffle has Trino run a query over fragments, and says where it ran. It returns "", whatever it has emitted, if that has to run here.
	Shuffle(query *shuffle.Query, leaves []*Fragment, emit func(*vector.Batch) error) (ranOn string)
}

// Fragment is a part of a plan that needs nothing of its statement any more.
type Fragment struct {
	Root    plan.Node
	Columns *plan.Columns
	Env     *types.Env
	// Contents has the rows of each table, and Requests what each scan would ask of its own.
	Contents               map[*catalog.Table]scan.Table
	Requests               map[*plan.Scan]scan.Request
	NoIndexes, NoShortcuts bool
	// RanOn is set by Start and Stage, for EXPLAIN.
	RanOn string
}

// Gathering is a fragment that is running, in parts. It must be closed.
type Gathering interface {
	Parts() int
	// Read passes all the rows of a part to emit, or fails.
	Read(part int, emit func(*vector.Batch) error) error
	Close()
}

func (r *run) gather(n *plan.Gather) *stream {
	return &stream{columns: n.Columns(), stages: []stage{{nested: func() (s *stream, err error) {
		f := r.fragment(n.Input)
		if write, isWrite := n.Input.(*plan.Write); f != nil && isWrite {
			s, err = r.staged(write, f)
		} else if f != nil {
			s, err = r.gathered(f)
		}
		if err != nil {
			return nil, err
		} else if s != nil {
			r.Profile.noteRanOn(n, f.RanOn)
			return s, nil
		}
		r.Profile.noteRanOn(n, "the scheduler")
		if s, err = r.stream(n.Input); err != nil {
			return nil, err
		}
		return s.pick(n.Columns()), nil
	}}}}
}

func (r *run) gathered(f *Fragment) (*stream, error) {
	g, err := r.Cluster.Start(f)
	if g == nil {
		return nil, err
	}
	return newStream(f.Root.Columns(), func() (source, error) {
		return source{splits: g.Parts(), newReader: func(emit push) reader {
			return reader{read: func(part int) error { return g.Read(part, emit) }}
		}}, nil
	}).afterwards(g.Close), nil
}

func (r *run) staged(n *plan.Write, f *Fragment) (*stream, error) {
	writer, err := r.openWriter(n)
	if err != nil {
		return nil, err
	}
	count, ok, err := r.Cluster.Stage(f, writer)
	if err != nil {
		return nil, err
	} else if err := writer.Finish(); err != nil || !ok {
		return nil, err
	}
	r.written.Add(count)
	return &stream{columns: n.Columns()}, nil
}

// fragment returns nil if n has to run here. So it does if a fixed part fails, since the rows may never need it.
func (r *run) fragment(n plan.Node) *Fragment {
	if r.Cluster == nil {
		return nil
	}
	failed := false
	fix := func(e *expr.Expr) *expr.Expr {
		fixed, ok := pushdown.Fix(e, r.evaluate)
		failed = failed || !ok
		return fixed
	}
	var fixAll func(plan.Node) plan.Node
	fixAll = func(n plan.Node) plan.Node {
		fixed := n.Map(fixAll, fix)
		if s, ok := fixed.(*plan.Scan); ok {
			s.Filters = append(s.Filters, r.keyConditions(n.(*plan.Scan))...)
		}
		return fixed
	}
	f := &Fragment{Root: fixAll(n), Columns: r.columns, Env: r.Env, NoIndexes: r.NoIndexes, NoShortcuts: r.NoShortcuts,
		Contents: map[*catalog.Table]scan.Table{}, Requests: map[*plan.Scan]scan.Request{}}
	for _, s := range plan.Scans(f.Root) {
		contents, err := r.Catalog.Contents(s.Table)
		if failed || err != nil {
			return nil
		}
		request, translator := scan.Request{NoPruning: r.NoPruning}, pushdown.Translator{Scan: s, Evaluate: r.evaluate}
		for _, condition := range s.Filters {
			translator.Offer(condition, &request.Filters)
		}
		if !r.NoPruning {
			request.PartitionFilters, _ = translator.PartitionFilters(r.Env)
		}
		f.Contents[s.Table], f.Requests[s] = contents, request
	}
	return f
}

// keyConditions says what the joins above a scan know of its keys, so that executors send fewer rows.
func (r *run) keyConditions(n *plan.Scan) (conditions []*expr.Expr) {
	r.mu.Lock()
	filters := r.keyFilters[n]
	r.mu.Unlock()
	for _, f := range filters {
		for _, hint := range f.hints(n) {
			column := r.columns.Ref(n.Output[slices.Index(n.Positions, hint.Column)])
			if hint.Kind == scan.In && len(hint.Values) > 0 {
				list := []*expr.Expr{column}
				for _, value := range hint.Values {
					list = append(list, expr.Const(column.Type, value))
				}
				conditions = append(conditions, expr.Predicate(expr.OpIn, list...))
			} else if !hint.Low.IsNull() && !hint.High.IsNull() && hint.Low.Int() <= hint.High.Int() { // the bounds of no keys may be no values of the type
				conditions = append(conditions, expr.Compare(function.GreaterOrEqual, column, expr.Const(column.Type, hint.Low)),
					expr.Compare(function.LessOrEqual, column, expr.Const(column.Type, hint.High)))
			}
		}
	}
	return slices.DeleteFunc(conditions, func(e *expr.Expr) bool { return !pushdown.IsPortable(e) })
}
