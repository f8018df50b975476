package deparse

import (
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog/form"
	"pimento/sql/expr"
	"pimento/sql/lists"
	"pimento/sql/parse"
	"pimento/sql/types"
)

func (d *deparser) functionCall(n *pg_query.FuncCall, v *Value) *term {
	if t := d.userRange(n, v); t != nil {
		return t
	}
	name := parse.LastName(n.Funcname)
	if n.Funcformat == pg_query.CoercionForm_COERCE_SQL_SYNTAX {
		if f := d.sqlSyntax(name, n.Args); f != nil {
			return newTerm(call, nil, f)
		}
	}
	if v != nil && len(n.Args) == 1 && name == v.Type.Name && (v.Op != expr.OpCall || v.Func.Name != name) {
		return d.cast(d.term(n.Args[0]), v.Type, types.NoMod)
	}
	callee, packed := d.callee(n)
	f, plain := cat(callee, "(", when(n.AggDistinct, "DISTINCT "), when(n.AggStar, "*")), len(n.Args)-packed
	for i, arg := range n.Args[:plain] {
		f = extend(f, when(i > 0, ", "), when(n.FuncVariadic && i == len(n.Args)-1, "VARIADIC "), d.withCasts(arg))
	}
	if packed > 0 {
		f = extend(f, when(plain > 0, ", "), "VARIADIC ARRAY[", list(n.Args[plain:], ", ", d.withCasts), "]")
	}
	if n.AggWithinGroup {
		f = extend(f, ") WITHIN GROUP (ORDER BY ", list(n.AggOrder, ", ", func(item *pg_query.Node) form.Form {
			return cat(d.orderingKey(d.placed(item.GetSortBy().Node)), direction(item.GetSortBy()))
		}))
	} else if len(n.AggOrder) > 0 {
		f = extend(f, " ORDER BY ", d.distinctKeys(n.AggOrder, d.ownKey))
	}
	return newTerm(call, nil, d.closeCall(f, n.AggFilter, n.Over))
}

// closeCall ends a call's arguments, and adds its FILTER and OVER.
func (d *deparser) closeCall(f form.Form, filter *pg_query.Node, over *pg_query.WindowDef) form.Form {
	if filter != nil {
		f = extend(f, ") FILTER (WHERE ", d.condition(filter).withoutCasts())
	}
	if f = extend(f, ")"); over.GetName() != "" {
		f = extend(f, " OVER ", parse.QuoteIdentifier(over.Name))
	} else if over != nil {
		f = extend(f, " OVER ", d.window(over))
	}
	return f
}

// sqlSyntax returns a call that SQL writes with keywords, or nil if it is printed as any other.
func (d *deparser) sqlSyntax(name string, nodes []*pg_query.Node) form.Form {
	terms := lists.Map(nodes, d.placed)
	args := lists.Map(terms, (*term).withoutCasts)
	optional := func(i int, before string) form.Form {
		if i >= len(args) {
			return nil
		}
		return cat(before, args[i])
	}
	word := func(i int, before string) string {
		if i >= len(nodes) {
			return ""
		}
		return before + nodes[i].GetAConst().GetSval().GetSval()
	}
	switch name {
	case "timezone":
		return cat("(", terms[1].operand(args[1]), " AT TIME ZONE ", terms[0].operand(args[0]), ")")
	case "overlaps":
		return cat("((", args[0], ", ", args[1], ") OVERLAPS (", args[2], ", ", args[3], "))")
	case "extract":
		return cat("EXTRACT(", word(0, ""), " FROM ", args[1], ")")
	case "is_normalized":
		return cat("(", terms[0].operand(args[0]), " IS", word(1, " "), " NORMALIZED)")
	case "normalize":
		return cat("NORMALIZE(", args[0], word(1, ", "), ")")
	case "pg_collation_for":
		return cat("COLLATION FOR (", args[0], ")")
	case "overlay":
		return cat("OVERLAY(", args[0], " PLACING ", args[1], " FROM ", args[2], optional(3, " FOR "), ")")
	case "position":
		return cat("POSITION((", args[1], ") IN (", args[0], "))")
	case "substring":
		if terms[1].typ != types.Text {
			return cat("SUBSTRING(", args[0], " FROM ", args[1], optional(2, " FOR "), ")")
		} else if len(args) == 3 {
			return cat("SUBSTRING(", args[0], " SIMILAR ", args[1], " ESCAPE ", args[2], ")")
		}
	case "btrim", "ltrim", "rtrim":
		return cat("TRIM(", trimmedSides[name], optional(1, " "), " FROM ", args[0], ")")
	case "system_user":
		return cat("SYSTEM_USER")
	}
	return nil
}

var trimmedSides = map[string]string{"btrim": "BOTH", "ltrim": "LEADING", "rtrim": "TRAILING"}

// key returns a term as an item of ORDER BY, GROUP BY or the like, where a bare constant would be a position.
func (d *deparser) key(t *term) form.Form {
	switch t = d.resolved(t, types.Text); t.class {
	case variable:
		return t.form
	case constant:
		literal, _ := d.literal(t)
		return extend(literal, "::", typeName(t.typ, t.mod))
	case call:
		return enclosed(form.Text, t.form)
	}
	return enclosed(form.PrettyText, t.form)
}

func (d *deparser) ownKey(node *pg_query.Node) form.Form { return d.orderingKey(d.term(node)) }

// direction returns what follows the key in an item of ORDER BY, which may be nil.
func direction(n *pg_query.SortBy) string {
	if n.GetSortbyDir() == pg_query.SortByDir_SORTBY_DESC || n.GetSortbyDir() == pg_query.SortByDir_SORTBY_USING && parse.LastName(n.UseOp) == ">" {
		return " DESC" + when(n.SortbyNulls == pg_query.SortByNulls_SORTBY_NULLS_LAST, " NULLS LAST")
	}
	return when(n.GetSortbyNulls() == pg_query.SortByNulls_SORTBY_NULLS_FIRST, " NULLS FIRST")
}

// The bits of a window's frame options.
const (
	frameGiven = 1 << iota
	frameRange
	frameRows
	frameGroups
	frameBetween
	startUnbounded
	_
	_
	endUnbounded
	startCurrentRow
	endCurrentRow
	startPreceding
	endPreceding
	startFollowing
	endFollowing
	excludeCurrentRow
	excludeGroup
	excludeTies
)

// frameWords has the words of a frame in their order.
var frameWords = []struct {
	bit   int32
	words string
}{
	{frameRange, "RANGE"}, {frameRows, "ROWS"}, {frameGroups, "GROUPS"}, {frameBetween, "BETWEEN"},
	{startUnbounded, "UNBOUNDED PRECEDING"}, {startCurrentRow, "CURRENT ROW"}, {startPreceding, "PRECEDING"}, {startFollowing, "FOLLOWING"},
	{endUnbounded, "AND UNBOUNDED FOLLOWING"}, {endCurrentRow, "AND CURRENT ROW"}, {endPreceding, "PRECEDING"}, {endFollowing, "FOLLOWING"},
	{excludeCurrentRow, "EXCLUDE CURRENT ROW"}, {excludeGroup, "EXCLUDE GROUP"}, {excludeTies, "EXCLUDE TIES"},
}

func (d *deparser) window(n *pg_query.WindowDef) form.Form {
	var parts []form.Form
	if n.Refname != "" {
		parts = append(parts, cat(parse.QuoteIdentifier(n.Refname)))
	}
	if len(n.PartitionClause) > 0 {
		parts = append(parts, cat("PARTITION BY ", d.distinctKeys(n.PartitionClause, d.ownKey)))
	}
	if len(n.OrderClause) > 0 {
		parts = append(parts, cat("ORDER BY ", d.distinctKeys(n.OrderClause, d.ownKey)))
	}
	for _, w := range frameWords {
		switch has := n.FrameOptions & w.bit; {
		case has == 0, n.FrameOptions&frameGiven == 0, n.FrameOptions&frameBetween == 0 && strings.HasPrefix(w.words, "AND"):
		case has&(startPreceding|startFollowing) != 0:
			parts = append(parts, cat(d.withoutCasts(n.StartOffset), " ", w.words))
		case has&(endPreceding|endFollowing) != 0:
			parts = append(parts, cat("AND ", d.withoutCasts(n.EndOffset), " ", w.words))
		default:
			parts = append(parts, cat(w.words))
		}
	}
	return enclosed(form.Text, list(parts, " ", func(f form.Form) form.Form { return f }))
}
