package source

import (
	"context"

	"pimento/sql/types"
)

// Summarizer is a Source that is not SQL, but can group or limit the rows of a request.
type Summarizer interface {
	// PlanSummary returns nil unless it can apply every filter exactly, and give PostgreSQL's answer.
	// The plan's rows have the request's columns, and then the results of the calls.
	PlanSummary(ctx context.Context, summary *Summary) (*Plan, error)
}

// Summary is a Request that is either grouped by its columns, or limited.
type Summary struct {
	Request
	IsGrouped bool
	Calls     []Call
	// Order, which may be nil, decides which rows Offset and Limit keep.
	Order         []Order
	Offset, Limit int64
}

// Call is one of count, sum, min and max. On is nil in count(*).
type Call struct {
	Func     string
	On       *Column
	Distinct bool
	Type     *types.Type
}

// Order is one key of an ordering.
type Order struct {
	On                     Column
	Descending, NullsFirst bool
}

// Summarize returns a table of a summary's rows, or nil. A scan of it must ask for all columns, in order.
func (t *Table) Summarize(ctx context.Context, summary *Summary) (*Table, error) {
	plan, err := t.Source.(Summarizer).PlanSummary(ctx, summary)
	if err != nil {
		return nil, t.Explain(err)
	} else if plan == nil {
		return nil, nil
	}
	plan.Exact = nil // the scan's filters are other ones
	return &Table{Source: queried{t.Source, plan}, Columns: summary.Results(), Explain: t.Explain, Count: t.Count}, nil
}

// Results returns the columns of the summary's rows.
func (s *Summary) Results() []Column {
	columns := append([]Column(nil), s.Columns...)
	for _, call := range s.Calls {
		columns = append(columns, Column{Name: call.Func, Type: call.Type, Mod: types.NoMod})
	}
	return columns
}
