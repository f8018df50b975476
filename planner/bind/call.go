package bind

import (
	"cmp"
	"slices"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/catalog/system"
	"pimento/planner/bind/overload"
	"pimento/planner/bind/unbuilt"
	"pimento/sql/expr"
	"pimento/sql/function"
	_ "pimento/sql/function/builtin" // the functions that names resolve to
	"pimento/sql/lists"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// maxArguments is PostgreSQL's limit on a function call.
const maxArguments = 100

// typeOf is pg_typeof, the one function that sees an untyped literal as unknown.
var typeOf = &function.Def{Name: "pg_typeof", Args: function.Args(types.Any), Result: types.Regtype, Volatility: function.Stable,
	Kernel: func(c *function.Call) error {
		for range c.Rows {
			vector.Push(c.Out, int64(c.ArgTypes[0].OID))
		}
		return nil
	}}

func init() { function.Register(typeOf) }

func dotted(name []*pg_query.Node) string { return strings.Join(parse.Names(name), ".") }

// builtinName returns the last part of a name, and whether the rest allows it to be in pg_catalog.
func builtinName(nodes []*pg_query.Node, at int32) (string, bool) {
	last := nodes[len(nodes)-1].GetString_().Sval
	if len(nodes) == 1 {
		return last, true
	}
	if len(nodes) > 3 {
		failAt(at, pgerror.SyntaxError, tooManyNames, dotted(nodes))
	}
	return last, nodes[len(nodes)-2].GetString_().Sval == "pg_catalog"
}

// checkSchema fails if a name is qualified by a schema or a database that does not exist.
func (b *binder) checkSchema(nodes []*pg_query.Node, at int32) {
	if len(nodes) == 1 || len(nodes) > 3 || b.Catalog == nil || b.views.current() != nil {
		return
	}
	parts := append(make([]string, 3-len(nodes)), parse.Names(nodes)...)
	if parts[0] == "" && parts[1] == "pg_catalog" {
		return
	}
	if err := b.Catalog.CheckSchema(catalog.Name{Database: parts[0], Schema: parts[1]}); err != nil {
		fail(located(err, at))
	}
}

func (b *binder) functionCall(n *pg_query.FuncCall) value {
	b.checkSchema(n.Funcname, n.Location)
	name, isBuiltin := builtinName(n.Funcname, n.Location)
	switch {
	case len(n.Args) > maxArguments:
		failAt(n.Location, pgerror.TooManyArguments, "cannot pass more than %d arguments to a function", maxArguments)
	case isBuiltin && name == "pg_collation_for" && len(n.Args) == 1:
		return b.collationFor(b.expr(n.Args[0]))
	case isBuiltin && name == "merge_action" && len(n.Args) == 0 && b.mergeAction != nil:
		b.correlations++
		return computed(b.mergeAction, n.Location)
	}
	defs, routines := function.Named(name), b.routinesNamed(n)
	if !isBuiltin { // the few functions of other schemas have that in their names
		defs = function.Named(dotted(n.Funcname[len(n.Funcname)-2:]))
	} else if len(defs)+len(routines) == 0 && unbuilt.IsFunction(name) && types.ByName(name) == nil {
		unsupported(n.Location, "function %s", name)
	}
	defs = append(slices.Clip(defs), b.extensionFunctions(n.Funcname, n.Location)...)

	if len(defs) == 0 {
		defs = b.rangeConstructors(n)
	}

	series := len(b.scope.series)
	args, names := b.callArguments(argumentNodes(n))
	if c := chooseRoutine(n, routines, defs, args, names, false); c != nil && c.Aggregate != nil {
		return b.userAggregateCall(c, n, args, names, series)
	} else if c != nil {
		return b.routineCall(c, n, args, names)
	}
	if n.FuncVariadic && slices.ContainsFunc(defs, func(def *function.Def) bool { return def.Spread() != nil }) {
		return b.spreadCall(n, defs, args, names)
	}
	filter := expr.And(b.conditions(inFilter, "FILTER", n.AggFilter)...)
	defs = overload.Shaped(defs, names)
	chosen := cmp.Or(overload.Exact(defs, lists.Map(args, value.declared)), overload.Exact(defs, typesOf(args)))
	if chosen == nil && slices.Equal(names, []string{""}) {
		t := types.ByName(name)
		if len(defs) == 0 {
			t = b.findType(n.Funcname, n.Location)
		}
		if isCastCall(args[0], t) {
			rejectAggregateSyntax(n)
			return b.cast(args[0], t)
		}
	}
	if chosen == nil && len(args) == 1 && len(n.Funcname) == 1 && fieldPlace(args[0].Type, name) >= 0 {
		if def, _ := overload.Function(defs, typesOf(args)); def == nil {
			return b.selectField(args[0], name)
		}
	}
	if chosen == nil {
		chosen = chooseFunction(n, defs, typesOf(args), names)
	}
	b.notes.memberCall(n, chosen.Via)
	at := leftmost(n.Location, firstLocation(args))
	args = arrange(chosen.Via, args, names)
	if n.AggWithinGroup || chosen.Via.OrderedSet != nil {
		return b.orderedSetCall(n, chosen.Via, args, filter, series)
	}
	v := b.call(chosen.Via, args, at)
	collated := b.collateAggregate(&v)
	if n.Over != nil || chosen.Via.Window != nil {
		return collated(b.windowCall(n, v, filter, series))
	}
	if v.Op == expr.OpCall && v.Func.NewAggregate != nil {
		return collated(b.aggregateCall(n, args, v.Expr, filter, series))
	}
	rejectAggregateSyntax(n)
	b.noteSeries(v, n.Location)
	return v
}

// noteSeries records a call if it returns a set.
func (b *binder) noteSeries(call value, at int32) {
	if isSeries(call.Expr) {
		if !b.scope.clause.series {
			failAt(at, pgerror.FeatureNotSupported, "set-returning functions are not allowed in %s", b.scope.clause.name)
		}
		b.scope.series = append(b.scope.series, at)
	}
}

// callArguments returns a call's arguments and their names, which are empty for positional ones.
func (b *binder) callArguments(nodes []*pg_query.Node) (args []value, names []string) {
	for i, node := range nodes {
		named := node.GetNamedArgExpr()
		if named != nil {
			if node = named.Arg; slices.Contains(names, named.Name) {
				failAt(named.Location, pgerror.SyntaxError, `argument name "%s" used more than once`, named.Name)
			}
		}
		args, names = append(args, b.expr(node)), append(names, named.GetName())
		if named == nil && i > 0 && names[i-1] != "" {
			failAt(args[i].at, pgerror.SyntaxError, "positional argument cannot follow named argument")
		}
	}
	return args, names
}

// arrange puts a call's arguments in the order of def's signature, with defaults for the rest.
func arrange(def *function.Def, args []value, names []string) []value {
	arranged := make([]value, max(len(args), len(def.Args)))
	for i, v := range def.Defaults {
		place := len(def.Args) - len(def.Defaults) + i
		arranged[place] = computed(expr.Const(def.Args[place], v), nowhere)
	}
	places, _ := overload.Places(def, names)
	for i, place := range places {
		arranged[place] = args[i]
	}
	return arranged
}

// isCastCall reports whether a call of the function named like t, which may be nil, is a cast.
func isCastCall(arg value, t *types.Type) bool {
	isUntypedParam := arg.Op == expr.OpParam && arg.Type == types.Unknown
	if t == nil || arg.Type.IsRecord() && t.Category == types.CategoryString { // name(row) selects a field
		return false
	}
	return t.Category != types.CategoryPseudo && !isUntypedParam && overload.CanCast(arg.Type, t, function.Explicit)
}

func chooseFunction(n *pg_query.FuncCall, defs []*function.Def, args []*types.Type, names []string) *function.Def {
	def, ambiguous := overload.Function(defs, args)
	if def != nil {
		return def
	}
	signature := callSignature(n, args, names)
	if ambiguous {
		fail(pgerror.New(pgerror.AmbiguousFunction, "function %s is not unique", signature).
			WithHint("Could not choose a best candidate function. You might need to add explicit type casts.").At(n.Location))
	}
	if isUnbuiltOverload(n, args, names) {
		unsupported(n.Location, "function %s", signature)
	}
	hint := "No function matches the given name and argument types. You might need to add explicit type casts."
	if len(n.AggOrder) > 1 && !n.AggWithinGroup {
		hint = "No aggregate function matches the given name and argument types. Perhaps you misplaced ORDER BY; " +
			"ORDER BY must appear after all regular arguments of the aggregate."
	}
	fail(pgerror.New(pgerror.UndefinedFunction, "function %s does not exist", signature).WithHint("%s", hint).At(n.Location))
	return nil
}

// isUnbuiltOverload goes by types alone, so it leaves out calls that may fail for their names or for lack of VARIADIC.
func isUnbuiltOverload(n *pg_query.FuncCall, args []*types.Type, names []string) bool {
	name, isBuiltin := builtinName(n.Funcname, n.Location)
	isPositional := strings.Join(names, "") == "" && !slices.ContainsFunc(function.Named(name), func(def *function.Def) bool { return def.Variadic })
	return isBuiltin && isPositional && system.PostgresHasFunction(name, args)
}

func rejectAggregateSyntax(n *pg_query.FuncCall) {
	var syntax string
	switch {
	case n.AggStar:
		syntax = dotted(n.Funcname) + "(*)"
	case n.AggDistinct:
		syntax = "DISTINCT"
	case n.AggWithinGroup:
		syntax = "WITHIN GROUP"
	case len(n.AggOrder) > 0:
		syntax = "ORDER BY"
	case n.AggFilter != nil:
		syntax = "FILTER"
	case n.Over != nil:
		failAt(n.Location, pgerror.WrongObjectType, "OVER specified, but %s is not a window function nor an aggregate function", dotted(n.Funcname))
	default:
		return
	}
	failAt(n.Location, pgerror.WrongObjectType, "%s specified, but %s is not an aggregate function", syntax, dotted(n.Funcname))
}

// call applies an overload that fits args.
func (b *binder) call(def *function.Def, args []value, at int32) value {
	declared := def.Result
	def, args = b.arguments(def, args)
	if def.Comparison != 0 {
		return computed(b.comparison(def.Comparison, args[0].Expr, args[1].Expr), at)
	}
	e := expr.Call(def, exprsOf(args)...)
	if e.Type = resultType(def, args); e.Type == types.Any { // one function serves all types
		e.Type = declared
	}
	return computed(b.collatedCall(e, at), at)
}

// valueFunctions describes the functions that SQL calls without parentheses.
var valueFunctions = map[pg_query.SQLValueFunctionOp]struct {
	function string
	result   *types.Type
}{
	pg_query.SQLValueFunctionOp_SVFOP_CURRENT_DATE:        {"now", types.Date},
	pg_query.SQLValueFunctionOp_SVFOP_CURRENT_TIMESTAMP:   {"now", types.Timestamptz},
	pg_query.SQLValueFunctionOp_SVFOP_CURRENT_TIMESTAMP_N: {"now", types.Timestamptz},
	pg_query.SQLValueFunctionOp_SVFOP_CURRENT_TIME:        {"now", types.Timetz},
	pg_query.SQLValueFunctionOp_SVFOP_CURRENT_TIME_N:      {"now", types.Timetz},
	pg_query.SQLValueFunctionOp_SVFOP_LOCALTIME:           {"now", types.Time},
	pg_query.SQLValueFunctionOp_SVFOP_LOCALTIME_N:         {"now", types.Time},
	pg_query.SQLValueFunctionOp_SVFOP_LOCALTIMESTAMP:      {"now", types.Timestamp},
	pg_query.SQLValueFunctionOp_SVFOP_LOCALTIMESTAMP_N:    {"now", types.Timestamp},
	pg_query.SQLValueFunctionOp_SVFOP_CURRENT_ROLE:        {"current_user", types.Name},
	pg_query.SQLValueFunctionOp_SVFOP_CURRENT_USER:        {"current_user", types.Name},
	pg_query.SQLValueFunctionOp_SVFOP_USER:                {"current_user", types.Name},
	pg_query.SQLValueFunctionOp_SVFOP_SESSION_USER:        {"session_user", types.Name},
	pg_query.SQLValueFunctionOp_SVFOP_CURRENT_CATALOG:     {"current_database", types.Name},
	pg_query.SQLValueFunctionOp_SVFOP_CURRENT_SCHEMA:      {"current_schema", types.Name},
}

func (b *binder) valueFunction(n *pg_query.SQLValueFunction) value {
	f, mod := valueFunctions[n.Op], types.NoMod
	if n.Typmod >= 0 {
		mod = parseMod(f.result, []int32{n.Typmod}, nowhere)
	}
	return b.explicitCast(b.call(function.Find(f.function), nil, n.Location), f.result, mod, n.Location)
}
