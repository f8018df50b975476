package mysql

import (
	"context"
	"slices"
	"sync/atomic"

	"pimento/catalog/source"
	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

func init() { source.Register("mysql", open) }

type connector struct {
	*config
	replication
	pool *pool
	last atomic.Pointer[table]
	// checked is the layout that Check has last accepted.
	checked atomic.Pointer[layout]
	// knowsOfFilter is set once its user has been warned that the log leaves out databases.
	knowsOfFilter atomic.Bool
}

func open(dataset *spicepod.Dataset, params *spicepod.ParamReader) (source.Source, error) {
	c, err := readConfig(dataset, params)
	if err != nil {
		return nil, err
	}
	return &connector{config: c, replication: readReplication(params), pool: newPool(c)}, nil
}

func (c *connector) Close() { c.pool.close() }

func (c *connector) Plan(ctx context.Context, request *source.Request) (*source.Plan, error) {
	if known := c.last.Load(); known == nil || !known.has(request.Columns) {
		if _, err := c.Describe(ctx); err != nil {
			return nil, err
		}
	}
	return c.plan(nil, func(t *table) (*selection, error) { return t.selection(request) })
}

// plan reads a table that has been described, or its product with others. It returns nil if write does.
func (c *connector) plan(others []*connector, write func(*table) (*selection, error)) (*source.Plan, error) {
	all := append([]*connector{c}, others...)
	planned, err := write(product(all))
	if planned == nil {
		return nil, err
	}
	read := func(ctx context.Context, _ int, emit func(*vector.Batch) error) error {
		session, err := c.pool.acquire(ctx)
		if err != nil {
			return err
		}
		current, err := replan(ctx, session, all, write, planned)
		if err != nil {
			c.pool.release(session)
			return err
		}
		return stream(ctx, c.pool, session, current, emit)
	}
	return &source.Plan{Exact: planned.exact, Text: planned.sql, Splits: 1, Read: read}, nil
}

// replan writes a query for the columns as they are now. It must apply the filters that the plan has promised.
func replan(ctx context.Context, s *session, all []*connector, write func(*table) (*selection, error), planned *selection) (_ *selection, err error) {
	for _, c := range all {
		t := *c.last.Load()
		if t.columns, err = c.readColumns(ctx, s); err != nil {
			return nil, err
		}
		c.last.Store(&t)
	}
	t := product(all)
	current, err := write(t)
	if err == nil && (current == nil || !slices.Equal(current.exact, planned.exact)) {
		return nil, pgerror.New(pgerror.ObjectNotInPrerequisiteState, "the columns of %s have changed at the source", t.name).WithHint("Run the query again.")
	}
	return current, err
}
