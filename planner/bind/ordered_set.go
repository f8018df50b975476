package bind

import (
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/lists"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// argumentNodes returns a call's arguments, which include what it sorts WITHIN GROUP.
func argumentNodes(n *pg_query.FuncCall) []*pg_query.Node {
	if !n.AggWithinGroup {
		return n.Args
	}
	return slices.Concat(n.Args, lists.Map(n.AggOrder, func(node *pg_query.Node) *pg_query.Node { return node.GetSortBy().Node }))
}

// orderedSetCall binds a call that has WITHIN GROUP or needs it. An aggregate
// collects the sorted arguments, and a function of that and the direct arguments gives the result.
func (b *binder) orderedSetCall(n *pg_query.FuncCall, def *function.Def, args []value, filter *expr.Expr, series int) value {
	checkOrderedSet(n, def, args)
	direct, result := len(n.Args), def.Result
	if def.OrderedSet.Hypothetical {
		for i := range direct {
			pair := []value{args[direct+i], args[i]}
			b.unify("WITHIN GROUP", pair)
			args[direct+i], args[i] = pair[0], pair[1]
			if c := b.requireCollation("string comparison", exprsOf(pair)...); c.Linguistic {
				args[direct+i].Expr, args[i].Expr = b.keyOf(pair[0].Expr, c), b.keyOf(pair[1].Expr, c)
			}
		}
	} else {
		args = b.declaredArguments(def, args)
		result = resultType(def, args)
	}
	s := newSelection(nil, lists.Map(args[direct:], func(v value) field { return field{value: v} }))
	for i, node := range n.AggOrder {
		b.addOrderKey(s, i, node.GetSortBy(), args[direct+i].at)
	}
	a := &aggregate{def: def.OrderedSet.Collect, inputs: exprsOf(args[direct:]), arity: len(n.AggOrder), order: s.order, filter: filter}
	if unsorted := def.OrderedSet.Unsorted; unsorted != nil && unsorted(a.inputs[0].Type) != nil {
		a.def, a.order = unsorted(a.inputs[0].Type), nil
	}
	sorted := b.addAggregate(a, types.Bytea, series, n.Location)
	depth := b.columns[sorted.Column].depth
	b.rejectWindows(exprsOf(args[:direct]), pgerror.GroupingError, windowInAggregate)
	for _, arg := range args[:direct] {
		if use := b.findUse(arg.Expr, func(info columnInfo) bool { return info.item != nil && info.depth > depth }); use != nil {
			failAt(b.locate(use), pgerror.GroupingError, "outer-level aggregate cannot contain a lower-level variable in its direct arguments")
		}
		if use := b.findAggregate(arg.Expr, depth); use != nil {
			failAt(b.locate(use), pgerror.GroupingError, nestedAggregates)
		}
	}
	flags := expr.Const(types.Bytea, vector.Value{Kind: vector.Bytes, Data: lists.Map(s.order, orderKey.flags)})
	e := expr.Call(def.OrderedSet.Final, append([]*expr.Expr{sorted.Expr, flags}, exprsOf(args[:direct])...)...)
	e.Type = result
	if c := b.collationOf(a.inputs...).Collation; c != nil && isCollatable(result) {
		e.Collation = c.OID
	}
	return computed(e, n.Location)
}

func (k orderKey) flags() (flags function.SortFlags) {
	if k.descending {
		flags |= function.SortDescending
	}
	if k.nullsFirst {
		flags |= function.SortNullsFirst
	}
	return flags
}

func checkOrderedSet(n *pg_query.FuncCall, def *function.Def, args []value) {
	name, set, direct := dotted(n.Funcname), def.OrderedSet, len(n.Args)
	missing := func() *pgerror.Error {
		signature := strings.Join(lists.Map(typesOf(args), (*types.Type).String), ", ")
		return pgerror.New(pgerror.UndefinedFunction, "function %s(%s) does not exist", name, signature).At(n.Location)
	}
	switch {
	case def.Window != nil && n.Over == nil:
		failAt(n.Location, pgerror.WrongObjectType, missingOver, name)
	case def.Window != nil:
		failAt(n.Location, pgerror.WrongObjectType, "window function %s cannot have WITHIN GROUP", name)
	case def.NewAggregate == nil:
		rejectAggregateSyntax(n)
	case set == nil:
		failAt(n.Location, pgerror.WrongObjectType, "%s is not an ordered-set aggregate, so it cannot have WITHIN GROUP", name)
	case !n.AggWithinGroup:
		failAt(n.Location, pgerror.WrongObjectType, "WITHIN GROUP is required for ordered-set aggregate %s", name)
	case n.Over != nil:
		failAt(n.Location, pgerror.FeatureNotSupported, "OVER is not supported for ordered-set aggregate %s", name)
	case set.Hypothetical && direct != len(n.AggOrder):
		fail(missing().WithHint("To use the hypothetical-set aggregate %s, the number of hypothetical direct arguments (here %d) "+
			"must match the number of ordering columns (here %d).", name, direct, len(n.AggOrder)))
	case !set.Hypothetical && direct != set.Direct:
		noun := "arguments"
		if set.Direct == 1 {
			noun = "argument"
		}
		fail(missing().WithHint("There is an ordered-set aggregate %s, but it requires %d direct %s, not %d.", name, set.Direct, noun, direct))
	}
}
