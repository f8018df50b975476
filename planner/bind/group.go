package bind

import (
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"pimento/catalog"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/lists"
	"pimento/sql/pgerror"
)

func (s *scope) isAggregated() bool { return len(s.aggregates)+len(s.groupings) > 0 }

// grouping rewrites one level's expressions to read the output of its Aggregate.
type grouping struct {
	*binder
	below *projection
	// keys[i] is computed as inputs[i], and comes out of the grouping as outputs[i].
	keys, outputs []*expr.Expr
	inputs        []expr.ColumnID
	// sets is nil unless there are several grouping sets.
	sets [][]int
}

// group puts the level's Aggregate and HAVING on s's input.
func (b *binder) group(s *selection, c groupClause, having []*expr.Expr) {
	aggregates := b.scope.aggregates
	g := grouping{binder: b, below: b.project(b.computeFilters(s.input, aggregates)), sets: c.sets}
	for _, key := range c.keys {
		column := g.addKey(key.name, key.Expr)
		// Other sets make even a constant NULL, in the target that it was named by.
		if i := slices.IndexFunc(s.targets, func(f field) bool { return f.Expr == key.Expr }); i >= 0 && g.sets != nil {
			s.targets[i].Expr = column
		}
	}
	labels := g.groupingLabels(c.sets)
	rewrite := func(e *expr.Expr) *expr.Expr { return g.rewrite(e, false) }
	for i := range s.targets {
		s.targets[i].Expr = rewrite(s.targets[i].Expr)
	}
	b.scope.windows.rewrite(rewrite)
	having = lists.Map(having, rewrite)
	node := &plan.Aggregate{Keys: g.inputs}
	for _, a := range aggregates {
		node.Calls = append(node.Calls, a.plan(g.below))
	}
	node.Input = g.below.node()
	s.input = plan.Filtered(g.withLabels(node, labels), having)
}

func (g *grouping) addKey(name string, key *expr.Expr) *expr.Expr {
	column := g.below.add(name, key)
	if g.inputs = append(g.inputs, column.Column); g.sets != nil {
		column = g.derivedColumn(g.nameOf(column), key.Type, key)
	}
	g.keys, g.outputs = append(g.keys, key), append(g.outputs, column)
	return column
}

// keyNumber returns the place of e among the keys, or -1.
func (g *grouping) keyNumber(e *expr.Expr) int {
	return slices.IndexFunc(g.keys, func(key *expr.Expr) bool { return g.equal(key, e) })
}

func (g *grouping) rewrite(e *expr.Expr, inSubquery bool) *expr.Expr {
	if e.Op == expr.OpConst || e.Op == expr.OpParam {
		return e
	}
	if key := g.keyNumber(e); key >= 0 {
		return g.outputs[key]
	}
	switch e.Op {
	case expr.OpColumn:
		return g.ungrouped(e, inSubquery)
	case expr.OpSubquery:
		args, operands := slices.Clone(e.Args), g.subqueries[e.Subquery].operands
		for i, arg := range args {
			args[i] = g.rewrite(arg, i >= operands)
		}
		return e.WithArgs(args)
	}
	return e.MapArgs(func(arg *expr.Expr) *expr.Expr { return g.rewrite(arg, inSubquery) })
}

// ungrouped handles a column that is not a key.
func (g *grouping) ungrouped(use *expr.Expr, inSubquery bool) *expr.Expr {
	info := g.columns[use.Column]
	switch {
	case info.item == nil || info.depth != g.scope.depth:
	case g.hasPrimaryKeyOf(info.item):
		// The key decides the column, so grouping by it too changes no group.
		for i, set := range g.sets {
			g.sets[i] = append(set, len(g.keys))
		}
		g.notes.need(catalog.ConstraintClass, info.item.table.PrimaryKey().Constraint, 0)
		return g.addKey(info.name, use)
	case inSubquery:
		failAt(g.locate(use), pgerror.GroupingError, `subquery uses ungrouped column "%s.%s" from outer query`, info.item.name, info.name)
	default:
		failAt(g.locate(use), pgerror.GroupingError,
			`column "%s.%s" must appear in the GROUP BY clause or be used in an aggregate function`, info.item.name, info.name)
	}
	return use
}

func (g *grouping) hasPrimaryKeyOf(item *fromItem) bool {
	if item.table == nil || item.table.PrimaryKey() == nil || item.table.PrimaryKey().Deferrable {
		return false
	}
	return !slices.ContainsFunc(item.table.PrimaryKey().Columns, func(id expr.ColumnID) bool {
		key := g.keyNumber(item.columns()[item.table.Position(id)].Expr)
		return key < 0 || !plan.InEverySet(g.sets, key)
	})
}

// equal reports whether two expressions of one level are written alike. Unlike
// Expr.Equal, it sees past the columns that each binding of the text makes for itself.
func (b *binder) equal(x, y *expr.Expr) bool {
	switch {
	case x.Op != y.Op || len(x.Args) != len(y.Args):
		return false
	case x.Op == expr.OpLet:
		renamed := y.Args[1].Substitute(map[expr.ColumnID]*expr.Expr{y.Column: expr.Column(x.Column, x.Args[0].Type)})
		return b.equal(x.Args[0], y.Args[0]) && b.equal(x.Args[1], renamed)
	case x.Op == expr.OpSubquery:
		sx, sy := b.subqueries[x.Subquery], b.subqueries[y.Subquery]
		return sx.symbol == sy.symbol && sx.link.SubLinkType == sy.link.SubLinkType && slices.EqualFunc(x.Args, y.Args, b.equal) &&
			sameSyntax(sx.link.Subselect.ProtoReflect(), sy.link.Subselect.ProtoReflect())
	case len(x.Args) == 0:
		return x.Equal(y)
	}
	return x.Type == y.Type && x.Func == y.Func && x.Collation == y.Collation && x.Comparison == y.Comparison && slices.EqualFunc(x.Args, y.Args, b.equal)
}

// sameSyntax reports whether two parse nodes differ only in their locations.
func sameSyntax(x, y protoreflect.Message) bool {
	fields := x.Descriptor().Fields()
	for i := range fields.Len() {
		f := fields.Get(i)
		if f.Name() != "location" && (x.Has(f) != y.Has(f) || x.Has(f) && !sameField(f, x.Get(f), y.Get(f))) {
			return false
		}
	}
	return true
}

func sameField(f protoreflect.FieldDescriptor, x, y protoreflect.Value) bool {
	switch {
	case f.Message() == nil:
		return x.Equal(y)
	case !f.IsList():
		return sameSyntax(x.Message(), y.Message())
	}
	same := x.List().Len() == y.List().Len()
	for i := 0; same && i < x.List().Len(); i++ {
		same = sameSyntax(x.List().Get(i).Message(), y.List().Get(i).Message())
	}
	return same
}
