package bigquery

import (
	"context"
	"slices"
	"sync/atomic"

	"pimento/catalog/source"
	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

func init() {
	source.Register("bigquery", func(dataset *spicepod.Dataset, params *spicepod.ParamReader) (source.Source, error) {
		return open(dataset, params, settings{})
	})
	source.Register("adbc", func(dataset *spicepod.Dataset, params *spicepod.ParamReader) (source.Source, error) {
		given, err := readADBC(params)
		if err != nil {
			return nil, err
		}
		return open(dataset, params, given)
	})
}

type connector struct {
	link
	last atomic.Pointer[table]
}

func open(dataset *spicepod.Dataset, params *spicepod.ParamReader, given settings) (source.Source, error) {
	c := &connector{link: link{settings: given}}
	if err := c.read(dataset, params); err != nil {
		return nil, err
	}
	return c, nil
}

// Matches implements source.Matcher.
func (*connector) Matches() {}

func (c *connector) Plan(ctx context.Context, request *source.Request) (*source.Plan, error) {
	write := func(t *table) (*query, error) { return t.selection(request) }
	if known := c.last.Load(); known != nil {
		if plan, err := c.plan(known, write); err == nil {
			return plan, nil
		}
	}
	current, err := c.describe(ctx)
	if err != nil {
		return nil, err
	}
	return c.plan(current, write)
}

// PlanSummary implements source.Summarizer.
func (c *connector) PlanSummary(_ context.Context, summary *source.Summary) (*source.Plan, error) {
	known := c.last.Load()
	if known == nil || summary.Joined != nil {
		return nil, nil
	}
	return c.plan(known, func(t *table) (*query, error) { return t.summary(summary) })
}

// plan returns nil if write does.
func (c *connector) plan(known *table, write func(*table) (*query, error)) (*source.Plan, error) {
	planned, err := write(known)
	if planned == nil {
		return nil, err
	}
	read := func(ctx context.Context, _ int, emit func(*vector.Batch) error) error {
		// A result does not show a new collation or scale, which would change the answer.
		t, err := c.describe(ctx)
		if err != nil {
			return err
		}
		current, err := write(t)
		if err != nil {
			return err
		} else if current == nil || !slices.Equal(current.exact, planned.exact) {
			return t.errChanged()
		}
		return c.run(ctx, t, current, emit)
	}
	return &source.Plan{Exact: planned.exact, Text: planned.explain(), Splits: 1, Read: read}, nil
}

func (t *table) errChanged() error {
	return pgerror.New(pgerror.ObjectNotInPrerequisiteState, "the columns of %s have changed at the source", t.name).WithHint("Run the query again.")
}
