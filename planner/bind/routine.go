package bind

import (
	"slices"
	"strconv"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/planner/bind/overload"
	"pimento/planner/deparse"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/function/nested"
	"pimento/sql/lists"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// routineScope returns nil where no user's routine can be named.
func (b *binder) routineScope() *catalog.Scope {
	scoped, ok := b.Catalog.(catalog.Scoped)
	if !ok && b.Env != nil {
		scoped, ok = b.Env.Session.(catalog.Scoped)
	}
	if !ok {
		return nil
	}
	return scoped.NameScope()
}

// routinesNamed returns the users' routines that a call may mean. In a view's query that is the one that it first meant.
func (b *binder) routinesNamed(n *pg_query.FuncCall) []catalog.Overload {
	scope := b.routineScope()
	if scope == nil {
		return nil
	}
	name, _ := catalog.NameOf(parse.Names(n.Funcname)) // the caller has counted the parts
	var found []catalog.Overload
	var err error
	if view := b.views.current(); view == nil {
		found, err = scope.Overloads(name)
	} else if oid := view.View.Pins.Routines[pinKey(n)]; oid != 0 {
		found = []catalog.Overload{{Distance: -1}}
		found[0].Signature, err = scope.Signature(oid)
	}
	if err != nil {
		fail(located(err, n.Location))
	}
	return found
}

func pinKey(n *pg_query.FuncCall) string {
	return strconv.Itoa(int(n.Location)) + " " + dotted(n.Funcname)
}

// candidate is a routine in the shape of one call.
type candidate struct {
	catalog.Overload
	// shape has the parameters that the call may give, and places the index of each among all.
	shape  *function.Def
	places []int
}

// shapeOf returns a routine's parameters as a call sees them. CALL gives a procedure its output parameters too.
func shapeOf(o catalog.Overload, n *pg_query.FuncCall, names []string, isCall bool) candidate {
	c := candidate{Overload: o, shape: &function.Def{}}
	for i, p := range o.Parameters {
		if !p.Mode.IsInput() && (!isCall || o.Kind != catalog.ProcedureKind) {
			continue
		}
		t := o.Types[i]
		if p.Mode == catalog.VariadicMode && !n.FuncVariadic && len(names) > len(c.places) && names[len(names)-1] == "" {
			t, c.shape.Variadic = overload.ElementOf(t), true
		}
		c.places, c.shape.Args, c.shape.ArgNames = append(c.places, i), append(c.shape.Args, t), append(c.shape.ArgNames, p.Name)
		if o.Defaults[i] != nil {
			c.shape.Defaults = append(c.shape.Defaults, expr.Null(t).Value)
		}
	}
	return c
}

// chooseRoutine returns the routine that fits a call better than the others and than any of builtins, or nil.
func chooseRoutine(n *pg_query.FuncCall, routines []catalog.Overload, builtins []*function.Def, args []value, names []string, isCall bool) *candidate {
	if len(routines) == 0 {
		return nil
	}
	standIns, owners := overload.Shaped(builtins, names), map[*function.Def]*candidate{}
	tied := map[*function.Def]bool{}
	for _, o := range routines { // nearest first
		c := shapeOf(o, n, names, isCall)
		for _, standIn := range overload.Shaped([]*function.Def{c.shape}, names) {
			at := slices.IndexFunc(standIns, func(other *function.Def) bool { return slices.Equal(other.Args, standIn.Args) })
			if owners[standIn] = &c; at < 0 {
				standIns = append(standIns, standIn)
			} else if rival := owners[standIns[at]]; rival == nil && c.Distance < 0 || rival != nil && rival.Distance == c.Distance && rival.shape.Variadic && !c.shape.Variadic {
				standIns[at] = standIn
			} else if rival != nil && rival.Distance == c.Distance && rival.shape.Variadic == c.shape.Variadic {
				tied[standIns[at]] = true
			}
		}
	}
	chosen, ambiguous := overload.Exact(standIns, lists.Map(args, value.declared)), false
	if chosen == nil {
		chosen, ambiguous = overload.Function(standIns, typesOf(args))
	}
	if ambiguous || tied[chosen] {
		noun := map[bool]string{false: "function", true: "procedure"}[isCall]
		fail(pgerror.New(pgerror.AmbiguousFunction, "%s %s is not unique", noun, callSignature(n, lists.Map(args, value.declared), names)).
			WithHint("Could not choose a best candidate %s. You might need to add explicit type casts.", noun).At(n.Location))
	}
	return owners[chosen]
}

// callSignature spells a call with its arguments' types.
func callSignature(n *pg_query.FuncCall, args []*types.Type, names []string) string {
	written := lists.Map(args, (*types.Type).String)
	for i, name := range names {
		if name != "" {
			written[i] = name + " => " + written[i]
		}
	}
	return dotted(n.Funcname) + "(" + strings.Join(written, ", ") + ")"
}

// apply returns the call of a routine, and the value given for each parameter of its shape.
func (b *binder) apply(c *candidate, n *pg_query.FuncCall, args []value, names []string) (_ value, given []value) {
	given = make([]value, max(len(args), len(c.places)))
	places, _ := overload.Places(c.shape, names)
	for i, place := range places {
		given[place] = args[i]
	}
	for i, parameter := range c.places {
		if given[i].Expr == nil {
			given[i] = computed(b.adopt(c.Defaults[parameter], nil), nowhere)
		}
	}
	if _, agree := overload.Deduce(c.shape, typesOf(given)); !agree {
		failAt(nowhere, pgerror.DatatypeMismatch, "the arguments of %s do not agree on its polymorphic types", c.Name)
	}
	actual := deduce(c.shape, given)
	converted := make([]value, len(given))
	for i, arg := range given {
		converted[i] = b.cast(arg, actual(overload.ArgType(c.shape, i)))
	}
	parameters := lists.Map(c.Types, actual)
	noted := deparse.RoutineCall{OID: c.OID}
	if last := len(c.places) - 1; c.shape.Variadic {
		noted.Packed = len(args) - last
		converted = append(converted[:last:last], computed(callAs(parameters[c.places[last]].Base(), nested.Array, exprsOf(converted[last:])...), nowhere))
	}
	result := actual(c.ResultOf(parameters))
	call := callAs(result.Base(), c.Def)
	for i, parameter := range c.places {
		if c.Parameters[parameter].Mode.IsInput() {
			call.Args = append(call.Args, converted[i].Expr)
		}
	}
	b.statement.CallsRoutines = true
	b.notes.routineCall(n, noted)
	v := computed(call, leftmost(n.Location, firstLocation(args)))
	if result.Domain != nil {
		v.domain, v.mod = result, result.Domain.Mod
	}
	return v, given
}

// routineCall binds a call in an expression.
func (b *binder) routineCall(c *candidate, n *pg_query.FuncCall, args []value, names []string) value {
	if c.Kind == catalog.ProcedureKind {
		fail(pgerror.New(pgerror.WrongObjectType, "%s is a procedure", callSignature(n, typesOf(args), names)).
			WithHint("To call a procedure, use CALL.").At(n.Location))
	}
	rejectAggregateSyntax(n)
	v, _ := b.apply(c, n, args, names)
	if v.Type == types.Record && slices.ContainsFunc(b.topTargets, func(target *pg_query.Node) bool { return target.GetResTarget().Val.GetFuncCall() == n }) {
		v.Type = types.OpenRecord
	}
	b.noteSeries(v, n.Location)
	return v
}

// routineCall records which routine a call in a stored definition means.
func (n *notes) routineCall(call *pg_query.FuncCall, r deparse.RoutineCall) {
	if n == nil {
		return
	}
	if n.Routines == nil {
		n.Routines = map[*pg_query.FuncCall]deparse.RoutineCall{}
	}
	if n.Routines[call] = r; n.view != nil {
		if n.view.Pins.Routines == nil {
			n.view.Pins.Routines = map[string]catalog.OID{}
		}
		n.view.Pins.Routines[pinKey(call)] = r.OID
		n.need(catalog.RoutineClass, r.OID, 0)
	}
}

// attributeRoutine is attributeCall for the users' functions.
func (b *binder) attributeRoutine(name string, v value) (value, bool) {
	n := &pg_query.FuncCall{Funcname: []*pg_query.Node{pg_query.MakeStrNode(name)}, Location: v.at}
	args, names := []value{v}, []string{""}
	if c := chooseRoutine(n, b.routinesNamed(n), function.Named(name), args, names, false); c != nil && c.Kind == catalog.FunctionKind {
		return b.routineCall(c, n, args, names), true
	}
	return v, false
}

// renewed returns a stored call with the function as it is defined now.
func (b *binder) renewed(call *expr.Expr) *expr.Expr {
	b.statement.CallsRoutines = true
	if scope := b.routineScope(); scope != nil {
		if s, err := scope.Signature(catalog.OID(call.Func.Routine)); err == nil { // if it fails, so does the call
			call = call.WithArgs(call.Args)
			call.Func = s.Def
		}
	}
	return call
}

var inCall = &clause{name: "CALL arguments", standalone: "CALL argument"}

// procedureCall binds CALL. Its fields are the output parameters.
func (b *binder) procedureCall(n *pg_query.FuncCall) query {
	defer b.enter(inCall)()
	b.checkSchema(n.Funcname, n.Location)
	name, isBuiltin := builtinName(n.Funcname, n.Location)
	args, names := b.callArguments(n.Args)
	var builtins []*function.Def
	if isBuiltin {
		builtins = function.Named(name)
	}
	signature := callSignature(n, typesOf(args), names)
	c := chooseRoutine(n, b.routinesNamed(n), builtins, args, names, true)
	if builtin, _ := overload.Function(overload.Shaped(builtins, names), typesOf(args)); c == nil && builtin == nil {
		fail(pgerror.New(pgerror.UndefinedFunction, "procedure %s does not exist", signature).
			WithHint("No procedure matches the given name and argument types. You might need to add explicit type casts.").At(n.Location))
	} else if c == nil || c.Kind != catalog.ProcedureKind {
		fail(pgerror.New(pgerror.WrongObjectType, "%s is not a procedure", signature).WithHint("To call a function, use SELECT.").At(n.Location))
	}
	rejectAggregateSyntax(n)
	call, given := b.apply(c, n, args, names)
	s, q := b.statement, query{node: oneRow()}
	s.Procedure = call.Expr
	for i, parameter := range c.places {
		if !c.Parameters[parameter].Mode.IsOutput() {
			continue
		}
		f, variable := call.Type.Fields[len(q.fields)], -1
		if given[i].Op == expr.OpParam && b.seesVariables() {
			variable = s.Variables[given[i].Param]
		}
		s.Outputs = append(s.Outputs, variable)
		q.fields = append(q.fields, field{name: f.Name, value: computed(b.newColumn(f.Name, f.Type.Base()), nowhere)})
	}
	return q
}

// recall returns a stored call with arguments of other types.
func (b *binder) recall(call *expr.Expr, args []value) value {
	n := &pg_query.FuncCall{Funcname: []*pg_query.Node{pg_query.MakeStrNode(call.Func.Name)}, FuncVariadic: true, Location: nowhere}
	s, err := b.routineScope().Signature(catalog.OID(call.Func.Routine))
	if err != nil {
		fail(located(err, nowhere))
	}
	names := make([]string, len(args))
	c := chooseRoutine(n, []catalog.Overload{{Signature: s}}, nil, args, names, false)
	if c == nil {
		chooseFunction(n, nil, typesOf(args), names) // which fails
	}
	v, _ := b.apply(c, n, args, names)
	return v
}
