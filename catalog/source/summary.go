package source

import (
	"context"
	"fmt"

	"pimento/sql/types"
)

// Summarizer is a Source that is not SQL, but can join, group or limit the rows of a request.
type Summarizer interface {
	// PlanSummary returns nil unless it can apply every filter exactly, and give PostgreSQL's answer.
	// The plan's rows have the request's columns, and then the results of the calls.
	PlanSummary(ctx context.Context, summary *Summary) (*Plan, error)
}

// NoLimit is the Limit of a Summary that has none.
const NoLimit = -1

// JoinedName is what a Summary calls a column of one of its Joined sources.
func JoinedName(place int, name string) string { return fmt.Sprint(place, "\x00", name) }

// Summary is a Request that may be grouped by its columns, or else limited.
type Summary struct {
	Request
	// Joined has the other sources of an inner join, whose rows must be equal in each pair of Equal.
	Joined    []Source
	Equal     [][2]Column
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

// Direction returns what follows the key in standard SQL.
func (o Order) Direction() (sql string) {
	if o.Descending {
		sql = " DESC"
	}
	if o.NullsFirst {
		return sql + " NULLS FIRST"
	}
	return sql + " NULLS LAST"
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
