package deparse

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog/form"
	"pimento/sql/lists"
	"pimento/sql/parse"
)

// change returns the form of an INSERT, an UPDATE or a DELETE whose target is Notes.Target.
func (d *deparser) change(node *pg_query.Node) form.Form {
	l := &level{parent: d.level, qualifies: true}
	d.level = l
	defer func() { d.level = l.parent }()
	var f form.Form
	var returning []*pg_query.Node
	switch n := node.Node.(type) {
	case *pg_query.Node_InsertStmt:
		f, returning = d.insert(n.InsertStmt), n.InsertStmt.ReturningList
	case *pg_query.Node_UpdateStmt:
		f, returning = d.update(n.UpdateStmt), n.UpdateStmt.ReturningList
	case *pg_query.Node_DeleteStmt:
		s := n.DeleteStmt
		f = cat(d.with(s.WithClause), shift(form.ClauseIndent), " DELETE FROM ", d.named(s.Relation, d.Target), d.sources(" USING ", s.UsingClause), d.where(s.WhereClause))
		returning = s.ReturningList
	}
	if len(returning) > 0 {
		list := &pg_query.SelectStmt{TargetList: returning}
		d.Results[list] = d.Returned
		d.readTargets(list, outputs{fields: d.Returned})
		f = extend(f, clause(" RETURNING", 1), d.selectList(outputs{}))
	}
	return form.Form{{Kind: form.Query, Body: f, Items: lists.Map(l.items, func(i *item) form.Item { return i.Item })}}
}

func (d *deparser) targetField(assigned *pg_query.Node) Field {
	return d.Target.Fields[slices.IndexFunc(d.Target.Fields, func(f Field) bool { return f.Name == assigned.GetResTarget().Name })]
}

func (d *deparser) assignedColumn(f Field) form.Form { return cat(d.columns[f.Column].piece) }

var overridings = map[pg_query.OverridingKind]string{
	pg_query.OverridingKind_OVERRIDING_USER_VALUE: "OVERRIDING USER VALUE ", pg_query.OverridingKind_OVERRIDING_SYSTEM_VALUE: "OVERRIDING SYSTEM VALUE ",
}

func (d *deparser) insert(n *pg_query.InsertStmt) form.Form {
	f := cat(d.with(n.WithClause), shift(form.ClauseIndent), " INSERT INTO ")
	d.named(n.Relation, d.Target)
	f = extend(f, form.Piece{Kind: form.Relation, OID: uint32(d.Target.Table.OID)}, " ")
	if alias := n.Relation.Alias; alias != nil {
		f = extend(f, "AS ", parse.QuoteIdentifier(alias.Aliasname), " ")
	}
	source, columns := n.SelectStmt.GetSelectStmt(), lists.Map(n.Cols, d.targetField)
	if source == nil {
		return extend(f, "DEFAULT VALUES")
	}
	results, isQuery := d.Results[source]
	row := func(values *pg_query.Node) (terms []*term) { return d.terms(values.GetList().Items) }
	if len(columns) == 0 && isQuery {
		columns = d.Target.Fields[:len(results)]
	} else if len(columns) == 0 {
		columns = d.Target.Fields[:len(row(source.ValuesLists[0]))]
	}
	f = extend(f, "(", list(columns, ", ", d.assignedColumn), ") ", overridings[n.Override])
	if isQuery {
		return extend(f, d.query(source, outputs{untyped: true}))
	}
	assigned := func(values *pg_query.Node, separator string) form.Form {
		terms := row(values)
		for i, column := range columns {
			terms[i] = d.coerce(terms[i], column.Type)
		}
		return list(terms, separator, (*term).withoutCasts)
	}
	if len(source.ValuesLists) == 1 {
		return extend(f, clause("VALUES (", 2), assigned(source.ValuesLists[0], ", "), ")")
	}
	return extend(f, "VALUES ", list(source.ValuesLists, ", ", func(values *pg_query.Node) form.Form { return enclosed(form.Text, assigned(values, ",")) }))
}

func (d *deparser) update(n *pg_query.UpdateStmt) form.Form {
	f := cat(d.with(n.WithClause), shift(form.ClauseIndent), " UPDATE ", d.named(n.Relation, d.Target), " SET ")
	from := d.sources(" FROM ", n.FromClause)
	return extend(f, list(n.TargetList, ", ", func(node *pg_query.Node) form.Form {
		column := d.targetField(node)
		return cat(d.assignedColumn(column), " = ", d.coerce(d.term(node.GetResTarget().Val), column.Type).withoutCasts())
	}), from, d.where(n.WhereClause))
}
