package bind

import (
	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/planner/bind/colname"
	"pimento/planner/bind/overload"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/lists"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// userAggregateCall binds a call of an aggregate that a user has defined. series counts the set-returning calls before its arguments.
func (b *binder) userAggregateCall(c *candidate, n *pg_query.FuncCall, args []value, names []string, series int) value {
	if n.AggWithinGroup {
		failAt(n.Location, pgerror.WrongObjectType, "%s is not an ordered-set aggregate, so it cannot have WITHIN GROUP", c.Name)
	} else if len(names) > 0 && names[len(names)-1] != "" {
		failAt(n.Location, pgerror.FeatureNotSupported, "aggregates cannot use named arguments")
	}
	filter := expr.And(b.conditions(inFilter, "FILTER", n.AggFilter)...)
	v, _ := b.apply(c, n, args, names)
	fold := newBinder(Config{Catalog: b.Catalog, Env: b.Env}).fold(c.Signature, v.ArgTypes())
	b.statement.AggregateSteps = append(b.statement.AggregateSteps, fold.Step, fold.Final)
	if initial := c.Aggregate.Initial; initial != nil && fold.Inputs[0].Type.Contains(isTemporal) {
		b.noteTemporal(*initial)
	}
	v.Expr = callAs(v.Type, fold.Def(c.Name), v.Args...)
	if n.Over != nil {
		return b.windowCall(n, v, filter, series)
	}
	return b.aggregateCall(n, args, v.Expr, filter, series)
}

// fold binds an aggregate's functions for some types of argument.
func (b *binder) fold(s *catalog.Signature, args []*types.Type) *expr.Fold {
	definition, f := s.Aggregate, &expr.Fold{Routine: uint32(s.OID)}
	deduced, _ := overload.Deduce(s.Def, args)
	state, undecided := deduced.Actual(b.routineScope().TypeByOID(uint32(definition.State)))
	if undecided != nil {
		fail(undecided)
	} else if definition.Initial != nil {
		initial, err := state.Base().Parse(b.Env, *definition.Initial, types.NoMod)
		if err != nil {
			fail(located(err, nowhere))
		}
		f.Initial = initial
	}
	inputs := lists.Map(append([]*types.Type{state.Base()}, args...), func(t *types.Type) value { return computed(b.newColumn(colname.Anonymous, t), nowhere) })
	step, isStrict := b.supportCall(definition.Step, inputs)
	f.Inputs, f.Step, f.Final, f.IsStrict = exprsOf(inputs), b.cast(step, state.Base()).Expr, inputs[0].Expr, isStrict
	if isStrict && definition.Initial == nil && (len(args) == 0 || args[0].Kind != state.Kind) {
		failAt(nowhere, pgerror.InvalidFunctionDefinition, "aggregate %s needs to have compatible input type and transition type", s.Name)
	}
	if definition.Final != nil {
		if !definition.FinalExtra {
			inputs = inputs[:1]
		}
		final, _ := b.supportCall(definition.Final, inputs)
		f.Final = final.Expr
	}
	return f
}

func (b *binder) supportCall(use *catalog.FunctionUse, args []value) (_ value, isStrict bool) {
	def, err := b.routineScope().Function(use)
	if err != nil {
		fail(located(err, nowhere))
	} else if def.Routine != 0 {
		return b.recall(expr.Call(def), args), def.Strict
	}
	return b.call(def, args, nowhere), def.Strict
}

// SupportFunction returns the function of a name that a new aggregate can pass values of some types without a cast, and what it then returns.
func SupportFunction(scope *catalog.Scope, name catalog.Name, args []*types.Type) (*function.Def, *types.Type, error) {
	routines, err := scope.Overloads(name)
	if err != nil {
		return nil, nil, err
	}
	var defs []*function.Def
	if name.Schema == "" || name.Schema == catalog.PgCatalog.Name {
		defs = append(defs, function.Named(name.Object)...)
	}
	for _, r := range routines {
		if r.Kind == catalog.FunctionKind {
			defs = append(defs, r.Def)
		}
	}
	var found *function.Def
	var result *types.Type
	for _, def := range defs {
		if len(def.Args) != len(args) || def.NewAggregate != nil || def.Window != nil || def.Variadic {
			continue
		}
		deduced, fits := overload.Deduce(def, args)
		isExact := true
		for i, t := range def.Args {
			isExact = isExact && t == args[i]
			fits = fits && (t == args[i] || t == args[i].Base() || overload.IsPolymorphic(t) || t == types.Any || t == types.Text && args[i] == types.Varchar)
		}
		if isExact {
			return def, def.Result, nil
		} else if fits && found == nil {
			if actual, err := deduced.Actual(def.Result); err == nil {
				found, result = def, actual
			}
		} else if found == nil && isSamePolymorphism(def.Args, args) {
			found, result = def, otherFamily(def.Result)
		}
	}
	if found == nil {
		n := &pg_query.FuncCall{Funcname: []*pg_query.Node{pg_query.MakeStrNode(name.String())}}
		return nil, nil, pgerror.New(pgerror.UndefinedFunction, "function %s does not exist", callSignature(n, args, nil))
	}
	return found, result, nil
}

// otherFamily gives anyarray for anycompatiblearray, and so on, and any other type as it is.
func otherFamily(t *types.Type) *types.Type {
	switch t {
	case types.AnyCompatible:
		return types.AnyElement
	case types.AnyCompatibleArray:
		return types.AnyArray
	}
	return t
}

func isSamePolymorphism(declared, args []*types.Type) bool {
	for i, t := range declared {
		if otherFamily(t) != args[i] {
			return false
		}
	}
	return true
}
