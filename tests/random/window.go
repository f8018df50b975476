package random

import (
	"fmt"
	"slices"
	"strings"
)

// maxWindowRows keeps PostgreSQL, which may add up each frame anew, from taking too long.
const maxWindowRows = 5_000

// peerForms give equal results to peers, by result type. The others need a total order.
var (
	peerForms = map[string][]string{
		"bool":     {"{bool_and|bool_or}({bool})"},
		"int8":     {"rank()", "dense_rank()", "count(*)", "count({U})", "sum({int4})", "sum({int2})", "count(*) FILTER (WHERE {bool})"},
		"float8":   {"percent_rank()", "cume_dist()"},
		"numeric":  {"sum({numeric})", "sum({int8})", "avg({int4})", "sum({numeric}) FILTER (WHERE {bool})"},
		"decimal":  {"sum({decimal})"},
		"interval": {"sum({interval})"},
	}
	positionForms = map[string][]string{
		"int4": {"ntile({1|2|3|100})"},
		"int8": {"row_number()"},
	}
	valueForms = []string{"{lag|lead}({T})", "{lag|lead}({T}, {0|2|-1|5000})", "{lag|lead}({T}, {int4} % 3, {T})",
		"{first_value|last_value}({T})", "nth_value({T}, {1|2|9})"}
)

// rangeOffsets lists offsets by the name of the key's type.
var rangeOffsets = map[string]string{
	"int2": "0|1|40000", "int4": "0|1|3|2147483647", "int8": "0|2|9223372036854775807",
	"numeric": "0|0.5|1|'Infinity'", "decimal": "0|0.07|1.005", "float4": "0|1.5", "float8": "0|0.1|1|'Infinity'",
	"date": "'1 day'|'36 hours'", "time": "'0'|'12 hours'", "timestamp": "'12 hours'|'1 day'", "timestamptz": "'1 day'", "interval": "'0'|'1 day'",
}

// windowed selects window functions over a subquery. One window orders by all of
// its columns, so only rows that look alike are peers; the rest treat peers alike.
func (g *generator) windowed(s scope, types []*sqlType) relation {
	s.budget = min(s.budget, maxWindowRows)
	alias, inner := g.name("t"), append(slices.Concat(types, g.someTypes(2)), intType)
	g.merges(inner...)
	source := g.selection(s, inner, plainRows)
	source.columns = outputs(alias+".", inner)
	rows, total := s.over(source), g.name("w")
	items := make([]string, len(types))
	for i, t := range types {
		items[i] = fmt.Sprintf("%s AS c%d", g.windowItem(rows, t, total), i+1)
	}
	order := mapped(g.Perm(len(inner)), func(i int) string { return source.columns[i].sql + g.direction() })
	return relation{rows: source.rows, sql: fmt.Sprintf("SELECT %s FROM (%s) %s WINDOW %s AS (%sORDER BY %s)",
		strings.Join(items, ", "), source.sql, alias, total, g.partitionBy(rows), strings.Join(order, ", "))}
}

func (g *generator) windowItem(rows scope, t *sqlType, total string) string {
	if g.chance(25) {
		return g.expression(rows, t)
	}
	forms := peerForms[t.name]
	if !slices.Contains(withoutExtremes, t.name) {
		forms = append(slices.Clip(forms), "{min|max}({T})")
	}
	if forms != nil && g.chance(50) {
		return g.fill(rows, t, forms) + " OVER (" + g.peerWindow(rows) + ")"
	}
	return g.fill(rows, t, slices.Concat(forms, positionForms[t.name], valueForms)) + " OVER (" + total + g.frame("ROWS", "0|1|2|20|5000") + ")"
}

func (g *generator) partitionBy(rows scope) string {
	if g.chance(35) {
		return ""
	}
	return "PARTITION BY " + pick(g, rows.local).sql + g.oneOf(" ", " ", ", "+pick(g, rows.local).sql+" ")
}

func (g *generator) peerWindow(rows scope) string {
	sql, key := g.partitionBy(rows), pick(g, rows.local)
	if g.chance(20) {
		return sql
	}
	sql += "ORDER BY " + key.sql + g.direction()
	if offsets := rangeOffsets[key.typ.name]; offsets != "" && g.chance(60) {
		return sql + g.frame("RANGE", offsets)
	}
	return sql + g.frame("GROUPS", "0|1|2|20")
}

func (g *generator) frame(unit, offsets string) string {
	if g.chance(25) {
		return ""
	}
	bound := func(kind int) string {
		offset := pick(g, list(offsets))
		return []string{"UNBOUNDED PRECEDING", offset + " PRECEDING", "CURRENT ROW", offset + " FOLLOWING", "UNBOUNDED FOLLOWING"}[kind]
	}
	start := g.IntN(4)
	return " " + unit + " BETWEEN " + bound(start) + " AND " + bound(max(start, 1+g.IntN(4))) +
		g.oneOf("", "", "", "", " EXCLUDE CURRENT ROW", " EXCLUDE GROUP", " EXCLUDE TIES")
}
