package bind

import (
	"cmp"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/catalog/form"
	"pimento/planner/bind/overload"
	"pimento/planner/deparse"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/lists"
	"pimento/sql/types"
)

// notes records what the binder resolves in a definition that is to be stored.
// A binder has none otherwise, and the methods then do nothing.
type notes struct {
	deparse.Notes
	// unplaced has the values whose places have not asked for a type yet.
	unplaced map[*expr.Expr]*deparse.Value
	// view is set if the definition is a view's query, and database is then the view's.
	view     *catalog.ViewQuery
	database string
	needed   map[catalog.Reference]bool
}

// takeNotes makes the binder record what it resolves.
func (b *binder) takeNotes() *binder {
	b.notes = &notes{unplaced: map[*expr.Expr]*deparse.Value{}, needed: map[catalog.Reference]bool{}, Notes: deparse.Notes{
		Env: b.Env, Operands: b.operandTypes, TypeOf: b.typeName, RowTypes: map[*types.Type]catalog.OID{},
		MemberCalls: map[*pg_query.FuncCall]*function.Def{}, MemberOperators: map[deparse.OperatorUse]*function.Def{},
		Values: map[*pg_query.Node]*deparse.Value{}, Stars: map[*pg_query.ColumnRef][]deparse.Field{},
		Sources: map[*pg_query.Node]deparse.Source{}, Results: map[*pg_query.SelectStmt][]deparse.Field{},
	}}
	return b
}

// formOf returns the form of an expression that has been bound and converted to type t.
func (b *binder) formOf(node *pg_query.Node, t *types.Type) form.Form {
	f, err := deparse.Expression(&b.notes.Notes, node, t)
	if err != nil {
		fail(located(err, nowhere))
	}
	return f
}

func (b *binder) operandTypes(symbol string, args ...*types.Type) []*types.Type {
	args = lists.Map(args, (*types.Type).Base)
	def, _ := overload.Operator(function.Operators(symbol), args)
	if def = cmp.Or(b.notes.MemberOperators[deparse.OperatorUseOf(symbol, args...)], def); def == nil {
		return nil
	}
	deduced, _ := overload.Deduce(def, args)
	return lists.Map(def.Args, func(declared *types.Type) *types.Type {
		if overload.IsPolymorphic(declared) {
			if actual, err := deduced.Actual(declared); err == nil {
				return actual
			}
		}
		return declared
	})
}

func (n *notes) value(node *pg_query.Node, v value) value {
	if n != nil {
		noted := &deparse.Value{Expr: v.Expr, Mod: v.mod, Domain: v.declaredDomain()}
		n.Values[node], n.unplaced[v.Expr] = noted, noted
	}
	return v
}

// conversion records the first type that a value is asked for. Any later one is the binder's own affair.
func (n *notes) conversion(v value, t *types.Type) {
	if n != nil && n.unplaced[v.Expr] != nil {
		n.unplaced[v.Expr].Wanted = t
		delete(n.unplaced, v.Expr)
	}
}

func notedFields(fields []field) []deparse.Field {
	return lists.Map(fields, func(f field) deparse.Field {
		return deparse.Field{Value: deparse.Value{Expr: f.Expr, Mod: f.mod, Domain: f.declaredDomain()}, Name: f.name, Number: expr.ColumnID(f.number)}
	})
}

func (n *notes) star(node *pg_query.ColumnRef, fields []field) []field {
	if n != nil {
		n.Stars[node] = notedFields(fields)
	}
	return fields
}

func (n *notes) result(node *pg_query.SelectStmt, fields []field) {
	if n != nil {
		n.Results[node] = notedFields(fields)
	}
}

func (n *notes) source(node *pg_query.Node, item *fromItem) {
	if n == nil {
		return
	}
	n.Sources[node] = deparse.Source{Name: item.name, Table: item.table, Fields: notedFields(item.fields)}
	for _, f := range item.fields[:len(node.GetJoinExpr().GetAlias().GetColnames())] {
		n.column(f.value) // without it the aliases would move to other columns
	}
}

// column records the use of a value, if it is a relation's column.
func (n *notes) column(v value) {
	if n != nil && v.table != 0 {
		n.need(catalog.RelationClass, v.table, expr.ColumnID(max(v.number, 0)))
	}
}

func (n *notes) need(class catalog.ReferenceClass, oid catalog.OID, column expr.ColumnID) {
	reference := catalog.Reference{Class: class, OID: oid, Column: column}
	if n != nil && n.view != nil && oid >= catalog.FirstOID && !n.needed[reference] {
		n.needed[reference], n.view.Needs = true, append(n.view.Needs, reference)
	}
}

func (n *notes) oneSet(node *pg_query.SelectStmt) {
	if n == nil {
		return
	} else if n.OneSet == nil {
		n.OneSet = map[*pg_query.SelectStmt]bool{}
	}
	n.OneSet[node] = true
}
