package source

import (
	"context"
	"errors"
	"iter"
	"slices"

	"pimento/sql/pgerror"
	"pimento/sql/scan"
	"pimento/sql/vector"
)

// unknownRows is the planner's guess at a table of which the source gives no estimate.
const unknownRows = 100_000

// Table presents some columns of a source as a scan.Table.
type Table struct {
	Source  Source
	Columns []Column
	// Rows is an estimate, or 0.
	Rows float64
	// Described, if set, may have statistics of the columns.
	Described *Schema
	// Explain rewrites the source's errors, which are not nil, for a client.
	Explain func(error) error
	// Count, if set, is told of each batch that is read.
	Count func(*vector.Batch)
	// InKeyOrder is that of its requests.
	InKeyOrder bool
	// IsTarget is set if a statement changes the table, and so may ask for addresses. Wrote, if set, is told of each change.
	IsTarget bool
	Wrote    func(w *Write, stored *vector.Batch) error
}

// Statistics implements scan.Table.
func (t *Table) Statistics() *scan.Statistics {
	if t.Rows <= 0 {
		return &scan.Statistics{Rows: unknownRows}
	}
	s := &scan.Statistics{Rows: t.Rows}
	if t.Described != nil && len(t.Described.Statistics) > 0 {
		s.Columns = make([]scan.ColumnStatistics, len(t.Columns))
		for _, described := range t.Described.Columns {
			// Bounds are of no use if the source has changed a column's type.
			if at := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == described.Name && c.Type == described.Type }); at >= 0 {
				s.Columns[at] = t.Described.Statistics[described.Name]
			}
		}
	}
	return s
}

// Scan implements scan.Table.
func (t *Table) Scan(ctx context.Context, request scan.Request) (scan.Scan, error) {
	asked := &Request{Env: request.Env, InKeyOrder: t.InKeyOrder}
	for _, position := range request.Columns {
		switch {
		case position != scan.RowID:
			asked.Columns = append(asked.Columns, t.Columns[position])
		case t.IsTarget:
			asked.Columns = append(asked.Columns, Address)
		default:
			return nil, pgerror.Unsupported("ctid or TABLESAMPLE on a dataset that is read from its source")
		}
	}
	s := &remoteScan{table: t, ctx: ctx, passed: make([]int, len(request.Filters))}
	for i, filter := range request.Filters {
		if s.passed[i] = -1; filter.Column < len(t.Columns) && (!request.NoPushdown || t.isArgument(filter)) {
			s.passed[i] = len(asked.Filters)
			asked.Filters = append(asked.Filters, Filter{filter, t.Columns[filter.Column]})
		}
	}
	for _, filter := range slices.Concat(request.Alternatives...) {
		isFixed := func(other scan.Filter) bool { return other.Column == filter.Column && t.isArgument(other) }
		if t.isArgument(filter) && !slices.ContainsFunc(request.Filters, isFixed) {
			return nil, pgerror.Unsupported("OR between a filter on %s and another kind of filter", t.Columns[filter.Column].Name).WithHint("Use IN or UNION ALL.")
		}
	}
	var err error
	if s.plan, err = t.Source.Plan(ctx, asked); err != nil {
		return nil, s.explain(err)
	}
	return s, nil
}

// isArgument reports whether a filter tells a Parameterized source what to read.
func (t *Table) isArgument(filter scan.Filter) bool {
	source, ok := t.Source.(Parameterized)
	return ok && filter.Kind == scan.In && !filter.Optional && filter.Column < len(t.Columns) && source.IsArgument(t.Columns[filter.Column].Name)
}

type remoteScan struct {
	table *Table
	ctx   context.Context
	plan  *Plan
	// passed has the place of each of the scan's filters among the source's, or -1.
	passed []int
}

func (s *remoteScan) explain(err error) error {
	if s.ctx.Err() != nil { // whatever a driver has made of it
		return context.Cause(s.ctx)
	}
	return s.table.Explain(err)
}

func (s *remoteScan) Exact(filter int) bool {
	at := s.passed[filter]
	return at >= 0 && at < len(s.plan.Exact) && s.plan.Exact[at]
}

func (s *remoteScan) Splits() int             { return s.plan.Splits }
func (s *remoteScan) Counters() scan.Counters { return scan.Counters{Remote: s.plan.Text} }
func (s *remoteScan) NewReader() scan.Reader  { return &reader{remoteScan: s} }

// reader pulls the batches that a source pushes.
type reader struct {
	*remoteScan
	next func() (*vector.Batch, error, bool)
	stop func()
	// batch is the source's, and block is its rows up to end.
	batch *vector.Batch
	block vector.Batch
	end   int
}

var errStopped = errors.New("the scan wants no more rows")

func (r *reader) Open(split int) error {
	r.Close()
	ctx, cancel := context.WithCancel(r.ctx)
	next, stop := iter.Pull2(func(yield func(*vector.Batch, error) bool) {
		stopped := false
		err := r.plan.Read(ctx, split, func(batch *vector.Batch) error {
			if stopped = stopped || batch.Rows > 0 && !yield(batch, nil); stopped {
				return errStopped
			}
			return nil
		})
		if err != nil && !stopped {
			yield(nil, err)
		}
	})
	// The cancellation keeps a driver from draining a result that nobody wants.
	r.next, r.stop = next, func() { cancel(); stop() }
	return nil
}

func (r *reader) Next() ([]uint32, error) {
	if r.batch == nil || r.end == r.batch.Rows {
		batch, err, ok := r.next()
		if r.batch, r.end = batch, 0; err != nil {
			return nil, r.explain(err)
		} else if !ok {
			return nil, nil
		} else if r.table.Count != nil {
			r.table.Count(batch)
		}
	}
	start := r.end
	r.end = min(start+vector.BatchRows, r.batch.Rows)
	r.block.Slice(r.batch, start, r.end)
	return vector.Identity(r.end - start), nil
}

func (r *reader) Read(column int, rows []uint32, out *vector.Vector) error {
	if len(rows) == r.block.Rows {
		out.Share(r.block.Columns[column])
	} else {
		out.Gather(r.block.Columns[column], rows)
	}
	return nil
}

func (r *reader) Close() {
	if r.stop != nil {
		r.stop()
	}
	r.stop, r.batch = nil, nil
}
