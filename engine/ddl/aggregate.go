package ddl

import (
	"slices"
	"strconv"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/planner/bind"
	"pimento/planner/bind/overload"
	"pimento/sql/function"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// aggregateOptions has those that are built.
var aggregateOptions = []string{"basetype", "sfunc", "stype", "sspace", "initcond", "finalfunc", "finalfunc_extra", "combinefunc", "parallel"}

// aggregateDraft is an aggregate that a statement puts together.
type aggregateDraft struct {
	*routineDraft
	options map[string]*pg_query.DefElem
	state   *types.Type
}

func (c *Context) createAggregate(statement *pg_query.DefineStmt) error {
	r, err := c.newRoutine(statement.Defnames, catalog.AggregateKind)
	if err != nil {
		return err
	}
	r.Language, r.Volatility, r.Cost, r.Aggregate = "internal", function.Immutable, 1, &catalog.AggregateDefinition{}
	a := &aggregateDraft{routineDraft: r, options: map[string]*pg_query.DefElem{}}
	return runSteps(&[]step{
		func() error { return a.takeOptions(statement.Definition) },
		func() error { return a.takeArguments(statement) },
		a.takeState, a.takeStep, a.takeFinal,
		func() error { return a.store(statement.Replace) },
	})
}

func (a *aggregateDraft) takeOptions(options []*pg_query.Node) (err error) {
	for _, node := range options {
		option := node.GetDefElem()
		name := strings.TrimSuffix(strings.ToLower(option.Defname), "1") // sfunc1 and its kin are old spellings
		if !slices.Contains(aggregateOptions, name) {
			return pgerror.Unsupported("an aggregate with %s", strings.ToUpper(name))
		}
		a.options[name] = option
	}
	for _, name := range []string{"stype", "sfunc"} {
		if a.options[name] == nil {
			return invalidRoutine("aggregate %s must be specified", name)
		}
	}
	if option := a.options["finalfunc_extra"]; option != nil {
		if a.Aggregate.FinalExtra, err = strconv.ParseBool(OptionText(option)); err != nil {
			return pgerror.New(pgerror.SyntaxError, "finalfunc_extra requires a Boolean value")
		}
	}
	if option := a.options["sspace"]; option != nil {
		if a.Aggregate.StateBytes = int(option.Arg.GetInteger().GetIval()); option.Arg.GetInteger() == nil {
			return pgerror.New(pgerror.SyntaxError, "sspace requires an integer value")
		}
	}
	if option := a.options["parallel"]; option != nil {
		return a.setRoutineOption(a.Routine, option)
	}
	return nil
}

func (a *aggregateDraft) takeArguments(statement *pg_query.DefineStmt) error {
	switch base := a.options["basetype"]; {
	case !statement.Oldstyle && base != nil:
		return invalidRoutine("basetype is redundant with aggregate input type specification")
	case !statement.Oldstyle && statement.Args[1].GetInteger().GetIval() >= 0:
		return pgerror.Unsupported("creating an ordered-set aggregate")
	case !statement.Oldstyle:
		return a.takeParameters(statement.Args[0].GetList().GetItems())
	case base == nil:
		return invalidRoutine("aggregate input type must be specified")
	case strings.EqualFold(OptionText(base), "any"):
		return nil
	default:
		only := &pg_query.FunctionParameter{ArgType: optionName(base), Mode: pg_query.FunctionParameterMode_FUNC_PARAM_IN}
		return a.takeParameters([]*pg_query.Node{{Node: &pg_query.Node_FunctionParameter{FunctionParameter: only}}})
	}
}

func (a *aggregateDraft) takeState() (err error) {
	if a.state, err = a.useType(optionName(a.options["stype"])); err != nil {
		return err
	}
	isPolymorphic := overload.IsPolymorphic(a.state)
	if a.state.Category == types.CategoryPseudo && !isPolymorphic {
		return pgerror.Unsupported("an aggregate whose state has type %s", a.state)
	} else if detail := overload.WhyUndecided(a.state, a.types); detail != "" {
		return invalidRoutine("cannot determine transition data type").WithDetail("%s", detail)
	}
	a.Aggregate.State = catalog.OID(a.state.OID)
	if option := a.options["initcond"]; option != nil {
		initial := OptionText(option)
		if a.Aggregate.Initial = &initial; !isPolymorphic {
			_, err = a.state.Base().Parse(a.Env, initial, types.NoMod)
		}
	}
	return err
}

// useFunction resolves the function that an option names, and returns the type of its result too.
func (a *aggregateDraft) useFunction(option string, args ...*types.Type) (*function.Def, *types.Type, error) {
	name, err := catalog.NameOf(parse.Names(optionName(a.options[option]).Names))
	if err != nil {
		return nil, nil, err
	}
	def, result, err := bind.SupportFunction(a.Scope, name, args)
	if err != nil {
		return nil, nil, err
	} else if def.NewSeries != nil {
		return nil, nil, pgerror.New(pgerror.DatatypeMismatch, "function %s returns a set", name)
	} else if option != "finalfunc" && result != a.state {
		return nil, nil, pgerror.New(pgerror.DatatypeMismatch, "return type of transition function %s is not %s", name, a.state)
	} else if used := a.place.mount.Catalog.Routine(catalog.OID(def.Routine)); used != nil {
		a.need(catalog.Reference{Class: catalog.RoutineClass, OID: used.OID})
		err = a.ActorFor(used).Check(used, catalog.Execute)
	}
	return def, result, err
}

func (a *aggregateDraft) takeStep() error {
	step, _, err := a.useFunction("sfunc", append([]*types.Type{a.state}, a.types...)...)
	if err != nil {
		return err
	} else if step.Strict && a.Aggregate.Initial == nil && (len(a.types) == 0 || a.types[0].Base() != a.state.Base()) {
		return invalidRoutine("must not omit initial value when transition function is strict and transition type is not compatible with input type")
	}
	if a.Aggregate.Step = catalog.UseOf(step); a.options["combinefunc"] != nil {
		combine, _, err := a.useFunction("combinefunc", a.state, a.state)
		if err != nil {
			return err
		}
		a.Aggregate.Combine = catalog.UseOf(combine)
	}
	return nil
}

func (a *aggregateDraft) takeFinal() error {
	if a.Result = a.Aggregate.State; a.options["finalfunc"] == nil {
		return nil
	}
	args := []*types.Type{a.state}
	if a.Aggregate.FinalExtra {
		args = append(args, a.types...)
	}
	final, result, err := a.useFunction("finalfunc", args...)
	if err != nil {
		return err
	} else if final.Strict && a.Aggregate.FinalExtra {
		return invalidRoutine("final function with extra arguments must not be declared STRICT")
	} else if detail := overload.WhyUndecided(result, a.types); detail != "" {
		return pgerror.New(pgerror.DatatypeMismatch, "cannot determine result data type").WithDetail("%s", detail)
	} else if result.OID == types.Record.OID || result == types.Any {
		return pgerror.Unsupported("an aggregate whose result has type %s", result)
	}
	a.needType(result)
	a.Aggregate.Final, a.Result = catalog.UseOf(final), catalog.OID(result.OID)
	return nil
}
