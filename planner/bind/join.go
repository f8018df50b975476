package bind

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/lists"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

var joinKinds = map[pg_query.JoinType]plan.JoinKind{
	pg_query.JoinType_JOIN_INNER: plan.InnerJoin,
	pg_query.JoinType_JOIN_LEFT:  plan.LeftJoin,
	pg_query.JoinType_JOIN_RIGHT: plan.RightJoin,
	pg_query.JoinType_JOIN_FULL:  plan.FullJoin,
}

func (b *binder) join(n *pg_query.JoinExpr) source {
	s, kind := b.scope, joinKinds[n.Jointype]
	outside := slices.Clip(s.visible)

	left := b.source(n.Larg)
	restrictToLateral(left.names, true, kind == plan.RightJoin || kind == plan.FullJoin)
	s.visible = append(outside, left.names...)
	right := b.source(n.Rarg)
	checkDistinctNames(left.names, right.names)
	inside := append(left.names, right.names...)

	restrictToLateral(inside, false, false)
	s.visible = inside
	on := b.conditions(inJoin, "JOIN/ON", n.Quals)
	s.visible = outside

	for i, item := range inside {
		isLeft := i < len(left.names)
		item.nullable = item.nullable || isLeft && kind.KeepsUnmatchedRight() || !isLeft && kind.KeepsUnmatchedLeft()
	}

	using := parse.Names(n.UsingClause)
	if n.IsNatural {
		using = commonNames(left.item.fields, right.item.fields)
	}
	merged, equalities := b.joinUsing(kind, using, left.item.fields, right.item.fields)
	others := slices.Concat(unmerged(left.item.fields, using), unmerged(right.item.fields, using))
	item := &fromItem{name: "unnamed_join", fields: slices.Concat(merged, others), isJoin: true, nameHidden: n.Alias == nil}
	if len(item.fields) > maxJoinColumns {
		failAt(nowhere, pgerror.ProgramLimitExceeded, "joins can have at most %d columns", maxJoinColumns)
	}
	b.addItem(item, n.Alias, "join expression")

	if n.JoinUsingAlias != nil {
		alias := []*fromItem{{name: n.JoinUsingAlias.Aliasname, fields: merged, isJoin: true}}
		checkDistinctNames(inside, alias)
		inside = append(inside, alias...)
	}
	if n.Alias != nil {
		inside = nil
	}
	inside = slices.DeleteFunc(inside, func(item *fromItem) bool { return item.nameHidden })
	for _, item := range inside {
		item.fieldsHidden = true
	}
	return source{node: b.joinNode(kind, left.node, right, append(on, equalities...)), item: item, names: append(inside, item)}
}

// unmerged returns the fields of one side that USING does not name.
func unmerged(fields []field, using []string) []field {
	spelled := lists.Map(using, func(name string) string { return respell(fields, name) })
	return slices.DeleteFunc(slices.Clone(fields), func(f field) bool { return slices.Contains(spelled, f.name) })
}

// maxJoinColumns is PostgreSQL's limit.
const maxJoinColumns = 32767

// joinNode returns a Join, or an Apply if right reads columns of left. An
// Apply's right side is closed: all that it reads from outside are parameters.
func (b *binder) joinNode(kind plan.JoinKind, left plan.Node, right source, on []*expr.Expr) plan.Node {
	if right.correlated {
		isOuter := func(id expr.ColumnID) bool { return id < right.firstColumn || b.columns[id].depth < b.scope.depth }
		node, params, args := b.parameterize(right.node, isOuter)
		if inLeft := plan.ColumnSet(left); slices.ContainsFunc(args, func(arg *expr.Expr) bool { return inLeft.Has(arg.Column) }) {
			return &plan.Apply{Kind: kind, Left: left, Right: node, Params: params, Args: args, On: on}
		}
	}
	return &plan.Join{Kind: kind, Left: left, Right: right.node, On: on}
}

func commonNames(left, right []field) (names []string) {
	for _, l := range left {
		if slices.ContainsFunc(right, func(r field) bool { return r.name == l.name }) {
			names = append(names, l.name)
		}
	}
	return names
}

// joinUsing returns the columns that USING merges, and its conditions. A merged
// column is an expression that is NULL when its inputs are, so it may be
// evaluated above any later outer join.
func (b *binder) joinUsing(kind plan.JoinKind, names []string, left, right []field) (merged []field, on []*expr.Expr) {
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			failAt(nowhere, pgerror.DuplicateColumn, `column name "%s" appears more than once in USING clause`, name)
		}
		l, r := b.usingColumn(left, name, "left"), b.usingColumn(right, name, "right")
		on = append(on, b.boolean(b.operator("=", nowhere, l, r), "JOIN/USING"))
		pair := []value{l, r}
		t, mod := b.unify("JOIN/USING", pair)

		v := pair[0]
		switch {
		case kind == plan.FullJoin:
			both := &expr.Expr{Op: expr.OpCoalesce, Type: t, Args: exprsOf(pair)}
			v = computed(both.WithArgs(both.Terms(expr.OpCoalesce)), nowhere)
		case kind == plan.RightJoin, kind == plan.InnerJoin && (l.Type != t || l.mod != mod) && r.Type == t && r.mod == mod:
			v = pair[1]
		}
		if v.mod != mod {
			v = value{Expr: v.Expr, mod: mod}
		}
		merged = append(merged, field{value: v, name: name})
	}
	return merged, on
}

func (b *binder) usingColumn(fields []field, name, side string) value {
	spelled := respell(fields, name)
	named := func(f field) bool { return f.name == spelled }
	i := slices.IndexFunc(fields, named)
	if i < 0 {
		failAt(nowhere, pgerror.UndefinedColumn, `column "%s" specified in USING clause does not exist in %s table`, name, side)
	}
	if slices.ContainsFunc(fields[i+1:], named) {
		failAt(nowhere, pgerror.AmbiguousColumn, `common column name "%s" appears more than once in %s table`, name, side)
	}
	return b.use(fields[i], nowhere).value
}
