package deparse

import (
	"slices"
	"strconv"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog/form"
	"pimento/planner/bind/overload"
	"pimento/sql/expr"
	"pimento/sql/lists"
	"pimento/sql/parse"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// placed returns an expression with the conversion that the binder gave it for its place.
func (d *deparser) placed(node *pg_query.Node) *term {
	if v := d.Values[node]; v != nil {
		return d.coerce(d.term(node), v.Wanted)
	}
	return d.term(node)
}

// withCasts and withoutCasts return the form of an expression in a place that shows implicit casts, and one that does not.
func (d *deparser) withCasts(node *pg_query.Node) form.Form { return d.placed(node).form }

func (d *deparser) withoutCasts(node *pg_query.Node) form.Form { return d.placed(node).withoutCasts() }

// term returns an expression as it is before any conversion.
func (d *deparser) term(node *pg_query.Node) *term {
	t, v := d.construct(node), d.Values[node]
	if v != nil && v.Expr != nil && t.class != constant {
		typed := *t
		if typed.typ, typed.mod = v.Type, v.Mod; v.Domain != nil {
			typed.typ, typed.mod = v.Domain, types.NoMod
		}
		return &typed
	}
	return t
}

func (d *deparser) construct(node *pg_query.Node) *term {
	v := d.Values[node]
	switch n := node.Node.(type) {
	case *pg_query.Node_AConst:
		if v != nil {
			return d.constantOf(v.Type, types.NoMod, v.Value)
		}
	case *pg_query.Node_ColumnRef:
		if d.Parameters[n.ColumnRef] {
			return d.namedParameter(parse.Names(n.ColumnRef.Fields))
		}
		return d.columnRef(n.ColumnRef, v)
	case *pg_query.Node_ParamRef:
		return d.numberedParameter(int(n.ParamRef.Number))
	case *pg_query.Node_AExpr:
		return d.operatorExpr(n.AExpr)
	case *pg_query.Node_BoolExpr:
		return connect(connectives[n.BoolExpr.Boolop], lists.Map(n.BoolExpr.Args, d.condition)...)
	case *pg_query.Node_FuncCall:
		return d.functionCall(n.FuncCall, v)
	case *pg_query.Node_NamedArgExpr:
		return newTerm(loose, nil, parse.QuoteIdentifier(n.NamedArgExpr.Name), " => ", d.withCasts(n.NamedArgExpr.Arg))
	case *pg_query.Node_TypeCast:
		return d.typeCast(n.TypeCast)
	case *pg_query.Node_SubLink:
		return d.sublink(n.SubLink)
	case *pg_query.Node_CaseExpr:
		return d.caseExpr(n.CaseExpr, v.Type)
	case *pg_query.Node_CoalesceExpr:
		return d.choice("COALESCE", n.CoalesceExpr.Args, v.Type)
	case *pg_query.Node_MinMaxExpr:
		return d.choice(strings.TrimPrefix(n.MinMaxExpr.Op.String(), "IS_"), n.MinMaxExpr.Args, v.Type)
	case *pg_query.Node_GroupingFunc:
		return newTerm(bracketed, types.Int4, "GROUPING(", list(lists.Map(n.GroupingFunc.Args, d.term), ", ", shown), ")")
	case *pg_query.Node_NullTest:
		return nullTest(d.term(n.NullTest.Arg), n.NullTest.Nulltesttype == pg_query.NullTestType_IS_NOT_NULL)
	case *pg_query.Node_BooleanTest:
		arg := d.condition(n.BooleanTest.Arg)
		return infix(test, types.Bool, arg.operand(arg.withoutCasts()), " ", strings.ReplaceAll(n.BooleanTest.Booltesttype.String(), "_", " "))
	case *pg_query.Node_SqlvalueFunction:
		keyword, hasPrecision := strings.CutSuffix(strings.TrimPrefix(n.SqlvalueFunction.Op.String(), "SVFOP_"), "_N")
		return newTerm(bracketed, nil, keyword, when(hasPrecision, "("+strconv.Itoa(int(n.SqlvalueFunction.Typmod))+")"))
	case *pg_query.Node_CollateClause:
		return collate(d.term(n.CollateClause.Arg), parse.QuoteIdentifier(parse.LastName(n.CollateClause.Collname)))
	case *pg_query.Node_AArrayExpr:
		return d.arrayExpr(n.AArrayExpr, v)
	case *pg_query.Node_RowExpr:
		return rowOf(d.terms(n.RowExpr.Args))
	case *pg_query.Node_AIndirection:
		return d.indirection(n.AIndirection)
	}
	if t := d.sqlJSON(node, v); t != nil {
		return t
	}
	return asWritten(node)
}

// asWritten is the term for syntax that has no rule here.
func asWritten(node *pg_query.Node) *term {
	query := &pg_query.SelectStmt{TargetList: []*pg_query.Node{pg_query.MakeResTargetNodeWithVal(node, 0)},
		Op: pg_query.SetOperation_SETOP_NONE, LimitOption: pg_query.LimitOption_LIMIT_OPTION_DEFAULT}
	text, err := pg_query.Deparse(&pg_query.ParseResult{Stmts: []*pg_query.RawStmt{{Stmt: &pg_query.Node{Node: &pg_query.Node_SelectStmt{SelectStmt: query}}}}})
	if err != nil {
		text = "?"
	}
	return newTerm(loose, nil, strings.TrimPrefix(text, "SELECT "))
}

// terms returns a list in which name.* stands for several values.
func (d *deparser) terms(nodes []*pg_query.Node) (terms []*term) {
	for _, node := range nodes {
		if fields, isStar := d.Stars[node.GetColumnRef()]; isStar {
			terms = append(terms, lists.Map(fields, d.field)...)
		} else {
			terms = append(terms, d.term(node))
		}
	}
	return terms
}

var connectives = map[pg_query.BoolExprType]class{
	pg_query.BoolExprType_AND_EXPR: conjunction, pg_query.BoolExprType_OR_EXPR: disjunction, pg_query.BoolExprType_NOT_EXPR: negation,
}

func (d *deparser) condition(node *pg_query.Node) *term { return d.coerce(d.term(node), types.Bool) }

func nullTest(arg *term, negated bool) *term {
	return infix(test, types.Bool, arg.operand(arg.form), " IS ", when(negated, "NOT "), "NULL")
}

func (d *deparser) columnRef(n *pg_query.ColumnRef, v *Value) *term {
	names := parse.Names(n.Fields)
	name := names[len(names)-1]
	if v != nil && v.Op == expr.OpColumn && (d.level == nil || d.columns[v.Column].level != nil) {
		return d.field(Field{Value: *v, Name: name})
	}
	// What is left is a whole row, a system column, or a column that a join merges.
	if name == "" {
		names = names[:len(names)-1]
	}
	if item := d.findItem(names[len(names)-1]); item != 0 && (name == "" || len(names) == 1 && v != nil && v.Type.Fields != nil) {
		row := newTerm(variable, nil, form.Piece{Kind: form.ItemName, Item: item}, ".*")
		row.isWholeRow = true
		return row
	} else if name == "" {
		return newTerm(variable, nil, form.List(names[len(names)-1:]), ".*")
	}
	piece := form.Piece{Kind: form.Column, Text: name}
	if len(names) > 1 && d.level != nil {
		piece.Item = d.findItem(names[len(names)-2])
		piece.Flag = piece.Item != 0 && d.level.qualifies
	}
	return newTerm(variable, nil, piece)
}

// field returns a use of a FROM item's column.
func (d *deparser) field(f Field) *term {
	piece := form.Piece{Kind: form.Column, Text: f.Name}
	if d.level == nil {
		piece = form.Piece{Kind: form.Column, Column: f.Column}
	} else if c := d.columns[f.Column]; f.Op == expr.OpColumn && c.level != nil {
		piece, piece.Flag = c.piece, d.level.qualifies
		c.level.uses++
	}
	return &term{class: variable, typ: f.Type, mod: f.Mod, form: form.Form{piece}}
}

func (d *deparser) typeCast(n *pg_query.TypeCast) *term {
	to, mod := d.TypeOf(n.TypeName)
	if array := n.Arg.GetAArrayExpr(); array != nil && to.Element != nil {
		return d.cast(d.castArray(array, to, mod), to, mod)
	}
	return d.cast(d.term(n.Arg), to, mod)
}

// castArray casts an array constructor's elements.
func (d *deparser) castArray(n *pg_query.A_ArrayExpr, to *types.Type, mod int32) *term {
	t := array(to, lists.Map(n.Elements, func(element *pg_query.Node) *term {
		if inner := element.GetAArrayExpr(); inner != nil {
			return d.castArray(inner, to, mod)
		} else if t := d.term(element); t.typ == nil || t.typ.Element == nil {
			return d.cast(t, to.Element, mod)
		} else {
			return d.cast(t, to, mod)
		}
	}))
	if len(n.Elements) > 0 {
		t.mod = mod
	}
	return t
}

func (d *deparser) arrayExpr(n *pg_query.A_ArrayExpr, v *Value) *term {
	elements := lists.Map(n.Elements, d.term)
	common := sharedType(elements)
	t := common
	if v != nil {
		t = v.Type
	} else if t != nil && t.Element == nil {
		t = t.Array
	}
	return array(t, d.coerceAll(elements, common))
}

func array(t *types.Type, elements []*term) *term {
	if len(elements) == 0 && t != nil {
		return newTerm(bracketed, t, "ARRAY[]::", typeName(t, types.NoMod))
	}
	return newTerm(bracketed, t, "ARRAY[", list(elements, ", ", shown), "]")
}

// sharedType returns the common type of some terms, or nil. It is a domain only if they all have that type.
func sharedType(terms []*term) *types.Type {
	all := typesOf(terms)
	if slices.Contains(all, nil) {
		return nil
	} else if slices.ContainsFunc(all, func(t *types.Type) bool { return t != all[0] }) {
		all = lists.Map(all, (*types.Type).Base)
	}
	return overload.SharedType(all)
}

func typesOf(terms []*term) []*types.Type {
	return lists.Map(terms, func(t *term) *types.Type { return t.typ })
}

func (d *deparser) coerceAll(terms []*term, to *types.Type) []*term {
	return lists.Map(terms, func(t *term) *term { return d.coerce(t, to) })
}

func (d *deparser) choice(keyword string, args []*pg_query.Node, t *types.Type) *term {
	return newTerm(bracketed, t, keyword, "(", list(d.coerceAll(lists.Map(args, d.term), t), ", ", shown), ")")
}

func (d *deparser) caseExpr(n *pg_query.CaseExpr, t *types.Type) *term {
	f := cat(line("CASE", 0, form.ItemIndent, 0))
	var subject *term
	if n.Arg != nil {
		subject = d.resolved(d.term(n.Arg), types.Text)
		f = extend(f, " ", subject.form)
	}
	for _, node := range n.Args {
		arm := node.GetCaseWhen()
		condition := d.term(arm.Expr)
		if subject == nil {
			condition = d.coerce(condition, types.Bool)
		} else {
			_, condition = d.operands("=", subject, condition)
		}
		f = extend(f, line("WHEN ", 0, 0, 0), condition.withoutCasts(), " THEN ", d.coerce(d.term(arm.Result), t).form)
	}
	otherwise := d.constantOf(t, types.NoMod, vector.Value{})
	if n.Defresult != nil {
		otherwise = d.coerce(d.term(n.Defresult), t)
	}
	return newTerm(bracketed, t, f, line("ELSE ", 0, 0, 0), otherwise.form, line("END", -form.ItemIndent, 0, 0))
}

// resolved gives an untyped literal a type, and leaves any other term alone.
func (d *deparser) resolved(t *term, to *types.Type) *term {
	if t.typ == types.Unknown {
		return d.coerce(t, to)
	}
	return t
}

func (d *deparser) indirection(n *pg_query.A_Indirection) *term {
	t := d.term(n.Arg)
	for i, step := range n.Indirection {
		switch indices := step.GetAIndices(); {
		case indices != nil:
			f := t.form
			if t.class != variable && t.class != selected && (i == 0 || t.class != subscripted) {
				f = enclosed(form.Text, f)
			}
			t = newTerm(subscripted, nil, f, "[", d.bound(indices.Lidx), when(indices.IsSlice, ":"), d.bound(indices.Uidx), "]")
		case step.GetAStar() != nil:
			t = newTerm(selected, nil, enclosed(form.Text, t.form), ".*")
		default:
			t = d.member(t, step.GetString_().GetSval())
		}
	}
	return t
}

// member selects a field of a record. That of a FROM item's whole row is its column.
func (d *deparser) member(t *term, name string) *term {
	if t.isWholeRow && t.typ != nil {
		place := slices.IndexFunc(t.typ.Fields, func(f types.Field) bool { return f.Name == name })
		for id, c := range d.columns {
			if place >= 0 && c.piece.Item == t.form[0].Item && c.piece.Text == name {
				field := t.typ.Fields[place]
				return d.field(Field{Value: Value{Expr: expr.Column(id, field.Type), Mod: field.Mod}, Name: name})
			}
		}
	}
	f := t.form
	if t.class != subscripted && t.class != selected {
		f = enclosed(form.Text, f)
	}
	return newTerm(selected, nil, f, ".", parse.QuoteIdentifier(name))
}

// bound returns a subscript, which may be left out.
func (d *deparser) bound(node *pg_query.Node) form.Form {
	if node == nil {
		return nil
	}
	return d.withoutCasts(node)
}
