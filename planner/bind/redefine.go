package bind

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/catalog/form"
	"pimento/planner/bind/colname"
	"pimento/planner/bind/overload"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/extension"
	"pimento/sql/function"
	"pimento/sql/lists"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

var (
	inCheck      = &clause{name: "check constraints", standalone: "check constraint"}
	inConversion = &clause{name: "transform expressions", standalone: "transform expression"}
)

// Check binds a CHECK's condition. It names table's columns by their persistent IDs.
func Check(env *types.Env, node *pg_query.Node, table *catalog.Table) (_ *expr.Expr, _ form.Form, err error) {
	defer catch(&err)
	b := newTableBinder(env, table).takeNotes()
	return b.boolean(b.exprIn(inCheck, node), "CHECK"), b.formOf(node, types.Bool), nil
}

// Conversion binds the values that ALTER COLUMN TYPE gives to one of table's
// columns, which to describes as it will be. using may be nil.
func Conversion(env *types.Env, using *pg_query.Node, table *catalog.Table, to *catalog.Column) (_ *expr.Expr, err error) {
	defer catch(&err)
	b := newTableBinder(env, table)
	v := b.scope.visible[0].fields[table.Position(to.ID)].value
	if using != nil {
		v = b.exprIn(inConversion, using)
	}
	t, mod := to.Declared()
	converted, ok := b.coerce(v, t, mod, function.Assignment)
	switch {
	case ok:
		return converted.Expr, nil
	case using != nil:
		return nil, pgerror.New(pgerror.DatatypeMismatch, `result of USING clause for column "%s" cannot be cast automatically to type %s`, to.Name, t).
			WithHint("You might need to add an explicit cast.")
	}
	return nil, pgerror.New(pgerror.DatatypeMismatch, `column "%s" cannot be cast automatically to type %s`, to.Name, t).
		WithHint(`You might need to specify "USING %s::%s".`, parse.QuoteIdentifier(to.Name), t.Format(mod))
}

// A default is what was written, under the casts that fit it to its column. If
// what was written is a cast too, a cast to its own type marks where it begins.
func markWritten(v value) value {
	if v.Op == expr.OpCast {
		v.Expr = &expr.Expr{Op: expr.OpCast, Type: v.Type, Args: []*expr.Expr{v.Expr}}
	}
	return v
}

func isWrittenMark(e *expr.Expr) bool {
	return e.Op == expr.OpCast && e.Func == nil && e.Type == e.Args[0].Type
}

// Refit converts what was written as a column's default or generation
// expression, which kind names, to the column's new type.
func Refit(env *types.Env, e *expr.Expr, column *catalog.Column, kind string) (_ *expr.Expr, err error) {
	defer catch(&err)
	for e.Op == expr.OpCast && !isWrittenMark(e) {
		e = e.Args[0]
	}
	t, mod := column.Declared()
	v, ok := newBinder(Config{Env: env}).coerce(computed(e, nowhere), t, mod, function.Assignment)
	if !ok {
		return nil, pgerror.New(pgerror.DatatypeMismatch, `%s for column "%s" cannot be cast automatically to type %s`, kind, column.Name, column.Type)
	}
	return v.Expr, nil
}

// Retype chooses the operators and functions of a stored expression again, now
// that table's columns may have other types. As in PostgreSQL, which parses the
// expression's text again, its constants and casts keep their types.
func Retype(env *types.Env, e *expr.Expr, table *catalog.Table) (_ *expr.Expr, err error) {
	defer catch(&err)
	r := retyper{binder: newTableBinder(env, table), types: map[expr.ColumnID]*types.Type{}}
	for _, column := range table.Columns {
		r.types[column.ID] = column.Type
	}
	e.Any(func(n *expr.Expr) bool { // new stand-ins must differ from those in e
		for n.Op == expr.OpLet && len(r.columns) <= int(n.Column) {
			r.newColumn(colname.Anonymous, n.Type)
		}
		return false
	})
	return r.retype(e).Expr, nil
}

type retyper struct {
	*binder
	types map[expr.ColumnID]*types.Type
}

func (r retyper) retype(e *expr.Expr) value {
	switch {
	case e.Op == expr.OpColumn:
		return computed(expr.Column(e.Column, r.types[e.Column]), nowhere)
	case e.Op == expr.OpLet:
		shared := r.retype(e.Args[0])
		r.types[e.Column] = shared.Type
		body := r.retype(e.Args[1])
		return computed(&expr.Expr{Op: expr.OpLet, Type: body.Type, Column: e.Column, Args: []*expr.Expr{shared.Expr, body.Expr}}, nowhere)
	case e.Columns().IsEmpty():
		return computed(e, nowhere)
	case e.Op == expr.OpCompare:
		return r.operator(e.Comparison.String(), nowhere, r.operands(e)...)
	case e.Op == expr.OpCall && e.Func.Symbol != "":
		return r.operator(e.Func.Symbol, nowhere, r.operands(e)...)
	case e.Op == expr.OpNotDistinct:
		return computed(r.notDistinct(r.operands(e), nowhere), nowhere)
	case e.Op == expr.OpIn:
		list := r.operands(e)
		r.unify("IN", list[1:])
		return computed(r.compareWithList("=", false, nowhere, list[0], list[1:]), nowhere)
	}
	args := lists.Map(e.Args, r.retype)
	if slices.EqualFunc(args, e.Args, func(v value, old *expr.Expr) bool { return v.Type == old.Type }) {
		return computed(e.WithArgs(exprsOf(args)), nowhere)
	}
	return r.rebuild(e, args)
}

// operands retypes an operator's arguments. A widening cast there may stand in
// for one of PostgreSQL's operators on two types, so it stays only while it widens.
func (r retyper) operands(e *expr.Expr) []value {
	return lists.Map(e.Args, func(arg *expr.Expr) value {
		if arg.Op != expr.OpCast || !widensInFamily(arg.Args[0].Type, arg.Type) {
			return r.retype(arg)
		}
		v := r.retype(arg.Args[0])
		if e.Op == expr.OpCall && widensInFamily(v.Type, arg.Type) {
			return r.cast(v, arg.Type)
		}
		return v
	})
}

func widensInFamily(from, to *types.Type) bool {
	return slices.ContainsFunc(operatorFamilies, func(family []*types.Type) bool {
		return slices.Contains(family, from) && slices.Index(family, from) < slices.Index(family, to)
	})
}

var operatorFamilies = [][]*types.Type{
	{types.Int2, types.Int4, types.Int8}, {types.Float4, types.Float8}, {types.Date, types.Timestamp, types.Timestamptz},
}

// rebuild returns a node like e over arguments of other types.
func (r retyper) rebuild(e *expr.Expr, args []value) value {
	n := e.WithArgs(nil)
	switch e.Op {
	case expr.OpAny, expr.OpAll:
		return r.overArray(e.Symbol(), e.Op == expr.OpAll, nowhere, args[0], args[1])
	case expr.OpCall:
		if e.IsRoutineCall() {
			return r.recall(e, args)
		}
		defs := function.Named(e.Func.Name)
		if owner := extension.OfFunction(e.Func); owner != nil {
			defs = slices.Concat(defs, owner.Spelled(e.Func.Name))
		}
		if len(defs) == 0 {
			unsupported(nowhere, "changing the type of a column that a stored constructor, subscript or field selection uses")
		}
		positional := make([]string, len(args))
		call := &pg_query.FuncCall{Funcname: []*pg_query.Node{pg_query.MakeStrNode(e.Func.Name)}, Location: nowhere}
		def := chooseFunction(call, overload.Shaped(defs, positional), typesOf(args), positional).Via
		return r.call(def, arrange(def, args, positional), nowhere)
	case expr.OpCast:
		args[0] = r.explicitCast(args[0], e.Type, types.NoMod, nowhere)
		if len(args) == 1 {
			return args[0]
		}
	case expr.OpAnd, expr.OpOr, expr.OpNot:
		construct := map[expr.Op]string{expr.OpAnd: "AND", expr.OpOr: "OR", expr.OpNot: "NOT"}[e.Op]
		for i := range args {
			args[i].Expr = r.boolean(args[i], construct)
		}
	case expr.OpCase:
		var results []value
		for i := 1; i <= len(args); i += 2 {
			results = append(results, args[min(i, len(args)-1)])
		}
		n.Type, _ = r.unify("CASE", results)
		for i := range args {
			if i%2 == 0 && i+1 < len(args) {
				args[i].Expr = r.boolean(args[i], "CASE/WHEN")
			} else {
				args[i] = results[i/2]
			}
		}
	case expr.OpCoalesce:
		n.Type, _ = r.unify("COALESCE", args)
	case expr.OpNullIf, expr.OpExtreme:
		r.findOperator("=", nowhere, args[0], args[len(args)-1])
		n.Type, _ = r.unify("NULLIF, GREATEST or LEAST", args)
	}
	n.Args = exprsOf(args)
	return computed(n, nowhere)
}

// Rows plans a query for the given columns of each row of a table. A column
// that has an entry in values is computed from the table's columns, one that is
// generated and new to the table from the others, and any other is read.
func Rows(table *catalog.Table, columns []catalog.Column, values map[expr.ColumnID]*expr.Expr) *plan.Statement {
	b := newBinder(Config{})
	scan, stored := &plan.Scan{Table: table}, map[expr.ColumnID]*expr.Expr{}
	read := func(id expr.ColumnID) *expr.Expr {
		if position := table.Position(id); stored[id] == nil {
			stored[id] = b.newColumn(table.Columns[position].Name, table.Columns[position].Type)
			scan.Output, scan.Positions = append(scan.Output, stored[id].Column), append(scan.Positions, position)
		}
		return stored[id]
	}
	s, made := b.statement, map[expr.ColumnID]*expr.Expr{}
	project := func(p *plan.Project, column *catalog.Column, e *expr.Expr) *expr.Expr {
		out := b.newColumn(column.Name, column.Type)
		p.Output, p.Exprs = append(p.Output, out.Column), append(p.Exprs, e)
		return out
	}
	plain := &plan.Project{Input: scan}
	for _, column := range columns {
		if e := values[column.ID]; e != nil {
			for _, id := range e.Columns().List() {
				read(id)
			}
			made[column.ID] = project(plain, &column, b.adopt(e, stored))
		} else if table.Position(column.ID) >= 0 {
			made[column.ID] = project(plain, &column, read(column.ID))
		}
	}
	whole := &plan.Project{Input: plain}
	for _, column := range columns {
		e := made[column.ID]
		if e == nil {
			e = b.adopt(column.Generated, made)
		}
		s.Fields = append(s.Fields, plan.Field{Name: column.Name, Column: project(whole, &column, e).Column, Type: column.Type, Mod: column.Mod})
	}
	s.Root, s.Command, s.ReturnsRows, s.Reads = whole, "SELECT", true, []*catalog.Table{table}
	return s
}
