package bind

import (
	"cmp"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/planner/bind/colname"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/function/nested"
	"pimento/sql/lists"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// functionSource binds a function or ROWS FROM, which is lateral without saying so.
func (b *binder) functionSource(n *pg_query.RangeFunction) source {
	calls := b.fromCalls(n)
	item := &fromItem{name: calls[0].name}
	if t := calls[0].Type; len(calls) == 1 && !n.Ordinality {
		if item.isScalar = t.Fields == nil; !item.isScalar && !t.IsAnonymous() {
			item.rowType = t
		}
	}
	if len(calls) == 1 && n.Alias != nil {
		calls[0].name = n.Alias.Aliasname
	}
	exprs := exprsOf(valuesOf(calls))
	returnsSet := slices.ContainsFunc(exprs, isSeries)
	for i, call := range calls {
		if call.Func != nil {
			calls[i].name = cmp.Or(call.Func.ResultName, call.name)
		}
		if returnsSet && !isSeries(call.Expr) {
			exprs[i] = callAs(call.Type, nested.Once, call.Expr)
		}
		calls[i].Expr = b.derivedColumn(calls[i].name, call.Type, call.Expr)
	}
	expand := &plan.Expand{Input: oneRow(), Calls: exprs, Output: columnsOf(calls)}
	if n.Ordinality {
		ordinality := b.newColumn("ordinality", types.Int8)
		calls = append(calls, field{value: computed(ordinality, nowhere), name: "ordinality"})
		expand.Ordinality, exprs = ordinality.Column, append(exprs, expr.Int8(1))
	}
	q := query{node: expand, fields: calls}
	if !returnsSet {
		q.node = &plan.Values{Output: columnsOf(calls), Rows: [][]*expr.Expr{exprs}}
	}
	q = b.spreadRecords(q)
	item.fields = q.fields
	return sourceOf(q.node, b.addItem(item, n.Alias, "table"))
}

// spreadRecords gives each field of a record a column of its own.
func (b *binder) spreadRecords(q query) query {
	var fields []field
	for _, f := range q.fields {
		if f.Type.Fields != nil {
			fields = append(fields, b.fieldsOf(f.value)...)
		} else {
			fields = append(fields, field{value: b.asBase(f.value), name: f.name})
		}
	}
	return b.materialize(q.node, fields)
}

// fromCalls returns the calls of a function source, each under its own name.
func (b *binder) fromCalls(n *pg_query.RangeFunction) (calls []field) {
	for _, function := range n.Functions {
		parts := function.GetList().Items
		definitions := parts[1].GetList().GetItems()
		if len(definitions) > 0 && len(n.Coldeflist) > 0 {
			failAt(n.Coldeflist[0].GetColumnDef().Location, pgerror.SyntaxError, "multiple column definition lists are not allowed for the same function")
		}
		for _, node := range separateUnnests(parts[0], definitions) {
			call := field{value: b.fromFunction(node), name: colname.Of(node, b.scalarNames)}
			if len(n.Coldeflist) == 0 {
				call.value = b.defineColumns(call.value, definitions)
			}
			calls = append(calls, call)
		}
	}
	if len(n.Coldeflist) > 0 {
		const hint = "Put the column definition list inside ROWS FROM()."
		if at := n.Coldeflist[0].GetColumnDef().Location; len(calls) > 1 {
			fail(pgerror.New(pgerror.SyntaxError, "ROWS FROM() with multiple functions cannot have a column definition list").WithHint(hint).At(at))
		} else if n.Ordinality {
			fail(pgerror.New(pgerror.SyntaxError, "WITH ORDINALITY cannot be used with a column definition list").WithHint(hint).At(at))
		}
		calls[0].value = b.defineColumns(calls[0].value, n.Coldeflist)
	}
	return calls
}

// separateUnnests returns a call for each argument of unnest(a, b, …), and any other call as it is.
func separateUnnests(node *pg_query.Node, definitions []*pg_query.Node) []*pg_query.Node {
	n := node.GetFuncCall()
	if n == nil || len(n.Args) < 2 || dotted(n.Funcname) != "unnest" || len(definitions) > 0 ||
		n.AggOrder != nil || n.AggFilter != nil || n.Over != nil || n.AggDistinct || n.FuncVariadic {
		return []*pg_query.Node{node}
	}
	return lists.Map(n.Args, func(arg *pg_query.Node) *pg_query.Node {
		return pg_query.MakeFuncCallNode(n.Funcname, []*pg_query.Node{arg}, n.Location)
	})
}

// defineColumns applies a column definition list, which may be empty, to a call.
func (b *binder) defineColumns(call value, definitions []*pg_query.Node) value {
	hasOutputs := call.Func != nil && call.Func.Result.Fields != nil
	needed := call.Type.IsAnonymous() && !hasOutputs
	if len(definitions) == 0 {
		if needed {
			failAt(call.at, pgerror.SyntaxError, `a column definition list is required for functions returning "record"`)
		}
		return call
	}
	switch at := definitions[0].GetColumnDef().Location; {
	case hasOutputs && call.Type.IsAnonymous():
		failAt(at, pgerror.SyntaxError, "a column definition list is redundant for a function with OUT parameters")
	case call.Type.IsRecord() && !needed:
		failAt(at, pgerror.SyntaxError, "a column definition list is redundant for a function returning a named composite type")
	case !needed:
		failAt(at, pgerror.SyntaxError, `a column definition list is only allowed for functions returning "record"`)
	}
	var fields []types.Field
	for _, node := range definitions {
		column := node.GetColumnDef()
		if slices.ContainsFunc(fields, func(f types.Field) bool { return f.Name == column.Colname }) {
			failAt(nowhere, pgerror.DuplicateColumn, `column name "%s" specified more than once`, column.Colname)
		}
		t, mod := b.typeName(column.TypeName)
		fields = append(fields, types.Field{Name: column.Colname, Type: t, Mod: mod})
	}
	if call.Type.Fields != nil {
		checkReturnedRow(call.Type.Fields, fields)
	}
	defined := *call.Expr
	defined.Type = types.RecordOf(fields)
	return computed(&defined, call.at)
}

func checkReturnedRow(returned, defined []types.Field) {
	mismatch := func(detail string, args ...any) {
		fail(pgerror.New(pgerror.DatatypeMismatch, "function return row and query-specified return row do not match").WithDetail(detail, args...))
	}
	if len(returned) == 1 && len(defined) != 1 {
		mismatch("Returned row contains 1 attribute, but query expects %d.", len(defined))
	} else if len(returned) != len(defined) {
		mismatch("Returned row contains %d attributes, but query expects %d.", len(returned), len(defined))
	}
	for i, f := range returned {
		if wanted := defined[i].Type; f.Type.Base() != wanted.Base() && (f.Type != types.Unknown || wanted != types.Text) {
			mismatch("Returned type %s at ordinal position %d, but query expects %s.", f.Type, i+1, wanted)
		}
	}
}

func (b *binder) fromFunction(n *pg_query.Node) value {
	s, before := b.scope, len(b.scope.series)
	s.lateral = true
	call := b.resolved(b.exprIn(inFromFunction, n))
	if s.lateral = false; call.declaredDomain() != nil && call.Op == expr.OpCast && isSeries(call.Args[0]) {
		call.Expr = call.Args[0]
	}
	if series := s.series[before:]; len(series) > 1 || len(series) == 1 && !isSeries(call.Expr) {
		failAt(series[0], pgerror.FeatureNotSupported, "set-returning functions must appear at top level of FROM")
	}
	s.series = s.series[:before]
	return call
}
