package bind

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/planner/bind/colname"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/lists"
	"pimento/sql/pgerror"
)

// orderKey is one item of ORDER BY.
type orderKey struct {
	target                 int
	descending, nullsFirst bool
}

func (k orderKey) on(column expr.ColumnID) plan.SortKey {
	return plan.SortKey{Column: column, Descending: k.descending, NullsFirst: k.nullsFirst}
}

func (s *selection) sortsOn(target int) bool {
	return slices.ContainsFunc(s.order, func(k orderKey) bool { return k.target == target })
}

func (b *binder) orderBy(s *selection, list []*pg_query.Node) {
	for _, node := range list {
		n := node.GetSortBy()
		target, at := b.findTarget(s, inOrderBy, n.Node)
		b.addOrderKey(s, target, n, at)
	}
}

func (b *binder) addOrderKey(s *selection, target int, n *pg_query.SortBy, at int32) {
	key := orderKey{target: target, descending: n.SortbyDir == pg_query.SortByDir_SORTBY_DESC}
	v := b.resolved(s.targets[target].value)
	s.targets[target].value = v
	b.checkCollation(v.Expr)
	if n.SortbyDir == pg_query.SortByDir_SORTBY_USING {
		symbol := operatorName(n.UseOp, n.Location)
		b.findOperator(symbol, n.Location, v, v)
		if key.descending = symbol == ">"; symbol != "<" && symbol != ">" {
			fail(pgerror.New(pgerror.WrongObjectType, "operator %s is not a valid ordering operator", symbol).
				WithHint(`Ordering operators must be "<" or ">" members of btree operator families.`).At(n.Location))
		}
	}
	if v.Type.Unordered {
		fail(pgerror.New(pgerror.UndefinedFunction, "could not identify an ordering operator for type %s", v.Type).
			WithHint("Use an explicit ordering operator or modify the query.").At(at))
	}
	key.nullsFirst = n.SortbyNulls == pg_query.SortByNulls_SORTBY_NULLS_FIRST ||
		key.descending && n.SortbyNulls != pg_query.SortByNulls_SORTBY_NULLS_LAST
	if !s.sortsOn(target) {
		s.order = append(s.order, key)
	}
}

// findTarget resolves an item of ORDER BY, GROUP BY or DISTINCT ON: an output
// column's name, a position, or an expression. It also returns the item's location.
func (b *binder) findTarget(s *selection, c *clause, node *pg_query.Node) (int, int32) {
	if ref := node.GetColumnRef(); len(ref.GetFields()) == 1 {
		name := ref.Fields[0].GetString_().GetSval()
		// GROUP BY alone prefers an input column to an output column.
		if c != inGroupBy || b.findColumn(b.scope, name, ref.Location) == nil {
			if target := b.namedTarget(s, c, name, ref.Location); target >= 0 {
				return target, ref.Location
			}
		}
	}
	if constant := node.GetAConst(); constant != nil {
		if constant.GetIval() == nil {
			failAt(constant.Location, pgerror.SyntaxError, "non-integer constant in %s", c.name)
		}
		position := int(constant.GetIval().Ival)
		if position < 1 || position > s.visible {
			failAt(constant.Location, pgerror.InvalidColumnReference, "%s position %d is not in select list", c.name, position)
		}
		return position - 1, constant.Location
	}
	v := b.exprIn(c, node)
	return b.targetFor(s, v), v.at
}

func (b *binder) namedTarget(s *selection, c *clause, name string, at int32) int {
	found := -1
	for i, target := range s.targets[:s.visible] {
		switch {
		case target.name != name:
		case found < 0:
			found = i
		case !b.equal(target.Expr, s.targets[found].Expr):
			failAt(at, pgerror.AmbiguousColumn, `%s "%s" is ambiguous`, c.name, name)
		}
	}
	return found
}

// targetFor returns the target that computes v, adding a hidden one if there is none.
func (b *binder) targetFor(s *selection, v value) int {
	if i := slices.IndexFunc(s.targets, func(f field) bool { return b.equal(f.Expr, v.Expr) }); i >= 0 {
		return i
	}
	s.targets = append(s.targets, field{value: v, name: colname.Anonymous})
	checkWidth(len(s.targets))
	return len(s.targets) - 1
}

// groupable prepares a target for being compared for equality.
func (b *binder) groupable(target *field, at int32) {
	b.checkCollation(target.Expr)
	if target.value = b.resolved(target.value); target.Type.Unordered {
		failAt(at, pgerror.UndefinedFunction, "could not identify an equality operator for type %s", target.Type)
	}
}

func (b *binder) distinct(s *selection, list []*pg_query.Node) {
	switch {
	case len(list) == 0:
	case list[0].GetNode() == nil:
		b.distinctTargets(s, "for SELECT DISTINCT, ORDER BY expressions must appear in select list")
		if s.visible == 0 {
			failAt(nowhere, pgerror.SyntaxError, "SELECT DISTINCT must have at least one column")
		}
	default:
		b.distinctOn(s, list)
	}
}

// distinctTargets makes the visible targets distinct. complaint is the error for sorting on others.
func (b *binder) distinctTargets(s *selection, complaint string) {
	if len(s.targets) > s.visible {
		failAt(s.targets[s.visible].at, pgerror.InvalidColumnReference, "%s", complaint)
	}
	for i := range s.targets {
		b.groupable(&s.targets[i], s.targets[i].at)
		s.distinct = append(s.distinct, i)
	}
}

func (b *binder) distinctOn(s *selection, list []*pg_query.Node) {
	s.distinctOn = true
	places := map[int]int32{}
	for _, node := range list {
		if target, at := b.findTarget(s, inDistinctOn, node); !slices.Contains(s.distinct, target) {
			b.groupable(&s.targets[target], at)
			s.distinct, places[target] = append(s.distinct, target), at
		}
	}
	// Once ORDER BY has a key outside DISTINCT ON, none of those may be still to come.
	other := slices.IndexFunc(s.order, func(k orderKey) bool { return !slices.Contains(s.distinct, k.target) })
	if other < 0 {
		return
	}
	sorted := lists.Map(s.order, func(k orderKey) int { return k.target })
	for _, target := range slices.Concat(sorted[other:], s.distinct) {
		if at, isDistinct := places[target]; isDistinct && !slices.Contains(sorted[:other], target) {
			failAt(at, pgerror.InvalidColumnReference, "SELECT DISTINCT ON expressions must match initial ORDER BY expressions")
		}
	}
}
