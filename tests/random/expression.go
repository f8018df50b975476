package random

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

func (g *generator) expression(s scope, t *sqlType) string {
	switch {
	case t == boolType && g.chance(85):
		return g.condition(s)
	case s.affordsSubquery() && g.spend(7):
		return g.scalarSubquery(s, t)
	case g.spend(25):
		return g.operation(s, t)
	case g.spend(2):
		return g.wholeRow(s, t)
	}
	return g.leaf(s, t, false)
}

// wholeRow reads a table's row as one value.
func (g *generator) wholeRow(s scope, t *sqlType) string {
	c := g.columnOf(s.local, func(c column) bool { return c.stored })
	if c.typ == nil {
		return g.leaf(s, t, false)
	}
	row, _, _ := strings.Cut(c.sql, ".")
	switch t.name {
	case "bool":
		return "(" + row + g.oneOf(" IS NULL", " IS NOT NULL", " = "+row, " IS DISTINCT FROM NULL") + ")"
	case "text":
		return g.oneOf(row+"::text", "row_to_json("+row+")::text")
	case "jsonb":
		return "to_jsonb(" + row + ")"
	}
	return "(" + g.oneOf(row, "coalesce("+row+")") + ")." + t.column
}

func (g *generator) expressions(s scope, types []*sqlType) string {
	return strings.Join(mapped(types, func(t *sqlType) string { return g.expression(s, t) }), ", ")
}

func (g *generator) operation(s scope, t *sqlType) string {
	if len(t.forms) == 0 || g.chance(40) {
		return g.fill(s, t, genericForms)
	}
	return g.fill(s, t, t.forms)
}

func (g *generator) condition(s scope) string {
	switch {
	case s.affordsSubquery() && g.spend(22):
		return g.subqueryTest(s)
	case g.spend(25):
		return g.fill(s, boolType, logicForms)
	case g.spend(12):
		return g.operation(s, boolType)
	case g.chance(8):
		return g.leaf(s, boolType, false)
	case g.spend(2):
		return g.wholeRow(s, boolType)
	}
	return g.fill(s, boolType, testForms)
}

// leaf returns a column if there is one, and now and then a literal.
func (g *generator) leaf(s scope, t *sqlType, stored bool) string {
	places := [][]column{s.local, s.outer}
	if g.chance(15) {
		slices.Reverse(places)
	}
	for _, columns := range places {
		if c := g.columnOf(columns, func(c column) bool { return c.typ == t && (c.stored || !stored) }); c.typ != nil && g.chance(93) {
			return c.sql
		}
	}
	return g.literal(t)
}

// columnOf returns one of the columns that match, or the zero column.
func (g *generator) columnOf(columns []column, match func(column) bool) column {
	return weighted(g, columns, func(c column) int {
		if match(c) {
			return 1
		}
		return 0
	})
}

func (g *generator) literal(t *sqlType) string {
	value := t.common[g.literals.IntN(len(t.common))]
	switch {
	case g.chance(5):
		return "NULL::" + t.name
	case g.chance(12):
		value = t.edges[g.literals.IntN(len(t.edges))]
	}
	if t == intType || t.name == "decimal" {
		return "(" + value + ")"
	}
	return quoted(value) + "::" + t.name
}

// typeIn favours the types that the scope has columns of.
func (g *generator) typeIn(s scope) *sqlType {
	if len(s.local) == 0 {
		return g.anyType()
	}
	return weighted(g, s.local, func(c column) int { return c.typ.weight }).typ
}

var hole = regexp.MustCompile(`\{[^{}]*\}`)

// fill chooses one of the forms, which give type t, and fills its holes.
func (g *generator) fill(s scope, t *sqlType, forms []string) string {
	form, fallible := strings.CutPrefix(pick(g, forms), "!")
	if fallible && !g.risky {
		return g.leaf(s, t, false)
	}
	g.Fallible = g.Fallible || fallible
	other := g.typeIn(s)
	variables := map[string]*sqlType{"T": t, "U": other, "V": g.kin(other)}
	resolve := func(name string) *sqlType {
		if t, ok := variables[name]; ok {
			return t
		}
		return typeNamed(name)
	}
	var filled []string
	return hole.ReplaceAllStringFunc(form, func(h string) string {
		h = h[1 : len(h)-1]
		if earlier, err := strconv.Atoi(h); err == nil {
			return filled[earlier-1]
		}
		switch {
		case strings.Contains(h, "|"):
			return pick(g, list(h))
		case h[0] == '=':
			h = g.literal(resolve(h[1:]))
		case h[0] == '@':
			h = g.leaf(s, resolve(h[1:]), true)
		default:
			h = g.expression(s, resolve(h))
		}
		filled = append(filled, h)
		return h
	})
}

// aggregate returns a call over the scope's own columns, so that it belongs to that query.
func (g *generator) aggregate(s scope, t *sqlType) string {
	forms := aggregateForms[t.name]
	if !slices.Contains(withoutExtremes, t.name) && (forms == nil || g.chance(30)) {
		forms = []string{"{min|max}({T})"}
	}
	if forms == nil || g.chance(8) {
		forms = orderedSetForms
	}
	g.merges(t)
	call := g.fill(s, t, forms)
	switch {
	case slices.ContainsFunc(s.outer, func(c column) bool { return strings.Contains(call, c.sql) }):
		own := pick(g, s.local).sql
		return call + " FILTER (WHERE " + own + " IS NOT NULL)"
	case g.spend(15):
		s.outer = nil
		return call + " FILTER (WHERE " + g.condition(s) + ")"
	}
	return call
}

func (g *generator) subquery(s scope, types ...*sqlType) string {
	return "(" + g.query(g.subqueryScope(s), types, false).sql + ")"
}

func (g *generator) subqueryScope(s scope) scope {
	if s = s.inner(); g.chance(25) {
		s.outer, s.runs = nil, 1
	}
	return s
}

func (g *generator) scalarSubquery(s scope, t *sqlType) string {
	types := []*sqlType{t}
	element, isArray := strings.CutSuffix(t.name, "[]")
	switch {
	case isArray && g.chance(60):
		types[0] = typeNamed(element)
		return "ARRAY(" + g.selection(g.subqueryScope(s), types, pick(g, []shape{plainRows, distinctRows, groups})).sql + g.orderBy(types, 1) + " LIMIT 20)"
	case g.risky && g.chance(30):
		g.Fallible = true
		return g.subquery(s, t)
	case g.chance(55):
		return "(" + g.selection(g.subqueryScope(s), types, wholeAggregate).sql + ")"
	case g.chance(50):
		source := g.aliased(g.table(s.budget))
		key, value := g.leaf(s.inner(), intType, false), g.expression(s.inner().over(source), t)
		return "(SELECT " + value + " FROM " + source.sql + " WHERE " + source.columns[0].sql + " = " + key + ")"
	}
	return "(" + g.selection(g.subqueryScope(s), types, plainRows).sql + g.orderBy(types, 1) + " LIMIT 1)"
}

func (g *generator) subqueryTest(s scope) string {
	t := g.typeIn(s)
	switch g.IntN(8) {
	case 0, 1, 2:
		return "(" + g.oneOf("", "NOT ") + "EXISTS " + g.subquery(s, g.anyType()) + ")"
	case 3, 4, 5:
		return "(" + g.expression(s, t) + g.oneOf(" IN ", " NOT IN ") + g.subquery(s, g.kin(t)) + ")"
	case 6:
		return "(" + g.expression(s, t) + g.oneOf(" =", " <>", " <", " <=", " >", " >=") + g.oneOf(" ANY ", " ALL ") + g.subquery(s, g.kin(t)) + ")"
	}
	row := []*sqlType{t, g.typeIn(s)}
	return "((" + g.expressions(s, row) + ")" + g.oneOf(" IN ", " NOT IN ", " NOT IN ", " < ANY ", " <> ALL ", " >= ALL ") + g.subquery(s, mapped(row, g.kin)...) + ")"
}

// link returns a comparison between a column of each list, mostly an equality.
func (g *generator) link(s scope, left, right []column) string {
	a := weighted(g, right, func(c column) int { return c.typ.weight })
	t := g.kin(a.typ)
	b := g.columnOf(left, func(c column) bool { return c.typ == t })
	if b.typ == nil {
		return g.condition(s)
	}
	if g.spend(12) {
		a.sql = g.operation(scope{local: right}, a.typ)
	}
	if g.chance(50) {
		a, b = b, a
	}
	return a.sql + g.oneOf(" = ", " = ", " = ", " = ", " = ", " = ", " = ", " < ", " >= ", " <> ", " IS NOT DISTINCT FROM ") + b.sql
}

// linked returns a condition that relates two lists of columns.
func (g *generator) linked(s scope, left, right []column) string {
	sql := g.link(s, left, right)
	switch {
	case g.chance(15):
		return sql + " AND " + g.link(s, left, right)
	case g.chance(8):
		return "(" + sql + " OR " + g.link(s, left, right) + ")"
	case g.spend(30):
		return sql + " AND " + g.condition(s)
	}
	return sql
}
