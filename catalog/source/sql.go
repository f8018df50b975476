package source

import (
	"context"

	"pimento/sql/types"
	"pimento/sql/vector"
)

// SQL is a Source that is PostgreSQL, and so can run parts of a plan with the same outcome.
// The Text of its Plan is a SELECT whose columns have the request's types.
type SQL interface {
	// Server is equal for sources whose tables one query can name. It is empty if queries
	// must not be pushed, as when text is not in UTF-8 or that is not known yet.
	Server() string
	// Literal returns a constant of a type, or NULL.
	Literal(t *types.Type, v vector.Value) string
	// PlanQuery plans the read of any query that has the given columns.
	PlanQuery(sql string, columns []Column) *Plan
}

// queried is a Source that is one planned query.
type queried struct {
	Source
	plan *Plan
}

func (q queried) Plan(context.Context, *Request) (*Plan, error) { return q.plan, nil }

// Of returns a table of the rows of a query that t's source, which is SQL, runs. A scan of it must ask for all columns, in order.
func (t *Table) Of(sql string, columns []Column) *Table {
	return &Table{Source: queried{t.Source, t.Source.(SQL).PlanQuery(sql, columns)}, Columns: columns, Explain: t.Explain, Count: t.Count}
}
