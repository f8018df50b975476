package deparse

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog/form"
	"pimento/sql/expr"
	"pimento/sql/parse"
)

// item is an item of a FROM clause.
type item struct {
	form.Item
	// written is the name that the query knows it by.
	written  string
	fields   []Field
	lockable bool
}

// column is how a column of a FROM item is printed.
type column struct {
	level *level
	piece form.Piece
}

func (i *item) alias() form.Piece { return form.Piece{Kind: form.Alias, Item: i.ID} }

// fix makes a relation's column keep the name that it has in the query.
func (i *item) fix(f Field) {
	if i.Relation == 0 {
		return
	} else if i.Fixed == nil {
		i.Fixed = map[expr.ColumnID]string{}
	}
	i.Fixed[f.Number] = f.Name
}

// addItem adds an item to the current level, and makes it the way to name its columns.
func (d *deparser) addItem(named form.Item, s Source) *item {
	d.lastItem++
	named.ID = d.lastItem
	i := &item{Item: named, written: s.Name, fields: slices.Clone(s.Fields)}
	taken := map[string]bool{}
	for at, f := range s.Fields {
		i.fields[at].Name = form.Unique(f.Name, taken)
		piece := form.Piece{Kind: form.Column, Item: i.ID, Text: i.fields[at].Name}
		if i.Relation != 0 {
			piece.Column = f.Number
		}
		if f.Op == expr.OpColumn {
			d.columns[f.Column] = column{d.level, piece}
		}
	}
	if i.Relation == 0 && !slices.Equal(fieldNames(i.fields), fieldNames(s.Fields)) {
		i.listColumns()
	}
	d.level.items = append(d.level.items, i)
	return i
}

func (i *item) listColumns() { i.Columns = fieldNames(i.fields) }

// addAliased is addItem for an item that is no relation, and may have an alias.
func (d *deparser) addAliased(s Source, alias *pg_query.Alias, showsName bool) *item {
	i := d.addItem(form.Item{Name: s.Name, Aliased: showsName || alias != nil}, s)
	if len(alias.GetColnames()) > 0 {
		i.listColumns()
	}
	return i
}

// findItem returns the ID of the nearest item that the query knows by a name, or 0.
func (d *deparser) findItem(name string) int32 {
	for l := d.level; l != nil; l = l.parent {
		if at := slices.IndexFunc(l.items, func(i *item) bool { return i.written == name }); at >= 0 {
			l.uses++
			return l.items[at].ID
		}
	}
	return 0
}

func (d *deparser) sources(keyword string, nodes []*pg_query.Node) (f form.Form) {
	for i, node := range nodes {
		if i == 0 {
			f = cat(clause(keyword, 2), d.source(node))
		} else {
			f = extend(f, ", ", form.Piece{Kind: form.Wrapped, Body: d.source(node)})
		}
	}
	for _, i := range d.level.items {
		if d.level.mergedBare && i.Relation != 0 {
			i.Reserved = d.level.merged
		}
	}
	return f
}

func (d *deparser) source(node *pg_query.Node) form.Form {
	s := d.Sources[node]
	switch n := node.Node.(type) {
	case *pg_query.Node_RangeVar:
		return d.named(n.RangeVar, s)
	case *pg_query.Node_RangeTableSample:
		sample := n.RangeTableSample
		f := cat(d.named(sample.Relation.GetRangeVar(), s), " TABLESAMPLE ", parse.QuoteIdentifier(parse.LastName(sample.Method)),
			" (", list(sample.Args, ", ", d.withoutCasts), ")")
		if sample.Repeatable != nil {
			f = extend(f, " REPEATABLE (", d.withoutCasts(sample.Repeatable), ")")
		}
		return f
	case *pg_query.Node_RangeSubselect:
		return d.subselect(n.RangeSubselect, s)
	case *pg_query.Node_RangeFunction:
		return d.functions(n.RangeFunction, s)
	}
	return d.join(node.GetJoinExpr(), s)
}

func (d *deparser) named(n *pg_query.RangeVar, s Source) form.Form {
	if s.Table == nil {
		return cat(parse.QuoteIdentifier(n.Relname), d.addAliased(s, n.Alias, false).alias())
	}
	i := d.addItem(form.Item{Name: n.Alias.GetAliasname(), Aliased: n.Alias != nil, Relation: uint32(s.Table.OID)}, s)
	for _, f := range i.fields[:len(n.Alias.GetColnames())] {
		i.fix(f)
	}
	i.lockable = true
	return cat(when(!n.Inh, "ONLY "), form.Piece{Kind: form.Relation, OID: i.Relation}, i.alias())
}

func (d *deparser) subselect(n *pg_query.RangeSubselect, s Source) form.Form {
	query := d.query(n.Subquery.GetSelectStmt(), outputs{visible: true})
	i := d.addAliased(s, n.Alias, true)
	i.lockable = true
	return cat(when(n.Lateral, "LATERAL "), "(", query, ")", i.alias())
}

func (d *deparser) functions(n *pg_query.RangeFunction, s Source) form.Form {
	before, fields := d.level.uses, s.Fields
	definitions := func(count int) form.Form {
		return enclosed(form.Text, list(fields[:min(count, len(fields))], ", ", func(f Field) form.Form {
			return cat(parse.QuoteIdentifier(f.Name), " ", typeName(f.Type, f.Mod))
		}))
	}
	f := list(n.Functions, ", ", func(function *pg_query.Node) form.Form {
		parts := function.GetList().Items
		if defined := parts[1].GetList().GetItems(); len(defined) > 0 {
			return cat(d.fromFunction(parts[0]), " AS (", list(defined, ", ", d.columnDefinition), ")")
		}
		return d.fromFunction(parts[0])
	})
	if len(n.Functions) > 1 || len(n.Functions[0].GetList().Items[1].GetList().GetItems()) > 0 {
		f = cat("ROWS FROM(", f, ")")
	}
	f = cat(when(n.Lateral || d.level.uses != before, "LATERAL "), f, when(n.Ordinality, " WITH ORDINALITY"))
	i := d.addAliased(s, nil, true)
	if len(n.Coldeflist) > 0 {
		return extend(f, i.alias(), definitions(len(n.Coldeflist)))
	}
	i.listColumns()
	return extend(f, i.alias())
}

func (d *deparser) columnDefinition(node *pg_query.Node) form.Form {
	n := node.GetColumnDef()
	return cat(parse.QuoteIdentifier(n.Colname), " ", typeName(d.TypeOf(n.TypeName)))
}

func (d *deparser) fromFunction(node *pg_query.Node) form.Form {
	if n := node.GetFuncCall(); len(n.GetArgs()) > 1 && len(n.Funcname) == 1 && parse.LastName(n.Funcname) == "unnest" {
		return cat("UNNEST(", list(n.Args, ", ", d.withCasts), ")")
	}
	t := d.term(node)
	if node.GetTypeCast() != nil && t.typ != nil {
		return cat("CAST(", t.withoutCasts(), " AS ", typeName(t.typ, t.mod), ")")
	}
	return t.form
}

var joinWords = map[pg_query.JoinType]string{
	pg_query.JoinType_JOIN_LEFT: " LEFT", pg_query.JoinType_JOIN_RIGHT: " RIGHT", pg_query.JoinType_JOIN_FULL: " FULL",
}

func (d *deparser) join(n *pg_query.JoinExpr, s Source) form.Form {
	first := len(d.level.items)
	left, right := d.source(n.Larg), d.source(n.Rarg)
	if inner := n.Rarg.GetJoinExpr(); inner != nil && inner.Alias == nil {
		right = enclosed(form.PrettyText, right)
	}
	using := parse.Names(n.UsingClause)
	if n.IsNatural {
		inRight := fieldNames(d.Sources[n.Rarg].Fields)
		using = slices.DeleteFunc(fieldNames(d.Sources[n.Larg].Fields), func(name string) bool { return !slices.Contains(inRight, name) })
	}
	isCross := n.Jointype == pg_query.JoinType_JOIN_INNER && n.Quals == nil && len(using) == 0
	f := cat(left, clause(joinWords[n.Jointype]+when(isCross, " CROSS")+" JOIN ", form.ItemIndent), right)
	switch {
	case len(using) > 0:
		f = extend(f, " USING (", form.List(using), ")")
		if n.JoinUsingAlias != nil {
			f = extend(f, " AS ", parse.QuoteIdentifier(n.JoinUsingAlias.Aliasname))
		}
	case n.Quals != nil:
		f = extend(f, " ON ", enclosed(form.PlainText, d.condition(n.Quals).withoutCasts()))
	case !isCross:
		f = extend(f, " ON TRUE")
	}
	// The columns that are merged, or that an alias of the join shows, keep their names.
	for _, i := range d.level.items[first:] {
		for _, field := range i.fields {
			if n.Alias != nil || slices.Contains(using, field.Name) {
				i.fix(field)
			}
		}
		if i.Relation != 0 {
			i.Reserved = append(i.Reserved, using...)
		}
	}
	if n.Alias == nil {
		d.level.merged = append(d.level.merged, using...)
		d.level.mergedBare = d.level.mergedBare || slices.ContainsFunc(s.Fields[:len(using)], func(f Field) bool { return f.Op != expr.OpColumn })
		return enclosed(form.PlainText, f)
	}
	return cat("(", f, ")", d.addAliased(s, n.Alias, true).alias())
}
