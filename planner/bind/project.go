package bind

import (
	"slices"

	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/lists"
)

// projection builds a Project.
type projection struct {
	b     *binder
	input plan.Node
	// passable holds the input's columns that are not in the output yet.
	passable expr.ColumnSet
	output   []expr.ColumnID
	exprs    []*expr.Expr
}

func (b *binder) project(input plan.Node) *projection {
	return &projection{b: b, input: input, passable: plan.ColumnSet(input)}
}

// extend starts a projection that passes on all of its input.
func (b *binder) extend(input plan.Node) *projection {
	p := b.project(input)
	p.keep(input.Columns())
	return p
}

// keep passes on those of the given columns that the input has.
func (p *projection) keep(columns []expr.ColumnID) {
	for _, id := range columns {
		if p.passable.Has(id) {
			p.add("", p.b.statement.Columns.Ref(id))
		}
	}
}

// add returns an output column for e that is e's alone.
func (p *projection) add(name string, e *expr.Expr) *expr.Expr {
	column := e
	if e.Op == expr.OpColumn && p.passable.Has(e.Column) {
		p.passable.Remove(e.Column)
	} else {
		column = p.b.derivedColumn(name, e.Type, e)
	}
	p.output, p.exprs = append(p.output, column.Column), append(p.exprs, e)
	return column
}

// share is add, but reuses a column that already has e's value.
func (p *projection) share(name string, e *expr.Expr) *expr.Expr {
	if i := slices.IndexFunc(p.exprs, e.Equal); i >= 0 && !e.IsVolatile() {
		return expr.Column(p.output[i], e.Type)
	}
	return p.add(name, e)
}

func (p *projection) node() plan.Node {
	for len(p.b.scope.series) > 0 && slices.ContainsFunc(p.exprs, hasSeries) {
		p.expandInnermostSeries()
	}
	if slices.Equal(p.output, p.input.Columns()) && !slices.ContainsFunc(p.exprs, func(e *expr.Expr) bool { return e.Op != expr.OpColumn }) {
		return p.input
	}
	return &plan.Project{Input: p.input, Output: p.output, Exprs: p.exprs}
}

func isSeries(e *expr.Expr) bool { return e.Op == expr.OpCall && e.Func.NewSeries != nil }

func hasSeries(e *expr.Expr) bool { return e.Any(isSeries) }

// expandInnermostSeries moves the set-returning calls that contain no others into an Expand.
func (p *projection) expandInnermostSeries() {
	expand := &plan.Expand{Input: p.input}
	var extract func(*expr.Expr) *expr.Expr
	extract = func(e *expr.Expr) *expr.Expr {
		if inner := e.MapArgs(extract); inner != e || !isSeries(e) {
			return inner
		}
		column := p.b.newColumn(e.Func.Name, e.Type)
		expand.Calls, expand.Output = append(expand.Calls, e), append(expand.Output, column.Column)
		return column
	}
	p.input, p.exprs = expand, lists.Map(p.exprs, extract)
}

// materialize computes fields over input.
func (b *binder) materialize(input plan.Node, fields []field) query {
	p := b.project(input)
	fields = slices.Clone(fields)
	for i, f := range fields {
		fields[i].Expr = p.add(f.name, f.Expr)
	}
	return query{node: p.node(), fields: fields}
}
