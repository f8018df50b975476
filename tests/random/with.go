package random

import (
	"slices"
	"strconv"
	"strings"
)

// recursive returns a WITH RECURSIVE item whose last column counts its rounds.
// A row has at most one successor, and one query in five runs long enough for its join to be built once.
func (g *generator) recursive(s scope, name string, types []*sqlType) relation {
	rounds, own := pick(g, []int{1, 2, 3, 4, 20}), types[:len(types)-1]
	s.budget /= rounds + 1
	seed := g.query(s, own, false)
	alias := g.name("t")
	last := relation{sql: name + " " + alias, columns: outputs(alias+".", types), rows: seed.rows}
	round, from := last.columns[len(own)], last
	if g.chance(60) {
		from = g.joinByID(s, last, g.oneOf(" JOIN ", " LEFT JOIN "), round)
	}
	rows := s.over(from)
	// Both terms must have one modifier, which a cast removes.
	cast := func(sql string, t *sqlType) string { return "(" + sql + ")::" + t.name }
	first := mapped(outputs("seed.", own), func(c column) string { return cast(c.sql, c.typ) + " AS " + strings.TrimPrefix(c.sql, "seed.") })
	next := mapped(own, func(t *sqlType) string { return cast(g.expression(scope{local: last.columns, outer: s.outer}, t), t) })
	where := round.sql + " < " + strconv.Itoa(rounds)
	if g.spend(30) {
		where += " AND " + g.condition(rows)
	}
	if rounds > 4 { // values that feed themselves could grow without bound
		next = mapped(last.columns[:len(own)], func(c column) string { return c.sql })
	}
	union := g.oneOf(" UNION ", " UNION ALL ")
	g.merges(types...)
	g.Fallible = true
	return relation{rows: seed.rows * (rounds + 1), sql: "SELECT " + strings.Join(first, ", ") + ", 0 AS c" + strconv.Itoa(len(types)) + " FROM (" + seed.sql + ") seed" +
		union + "SELECT " + strings.Join(next, ", ") + ", " + round.sql + " + 1 FROM " + from.sql + " WHERE " + where}
}

// changeInWith makes the case's change a WITH item, and reads it beside the tables as they were.
func (g *generator) changeInWith(s scope, target relation) {
	name, types := g.name("w"), append(g.someTypes(3), intType)
	returning := g.expressions(s.over(target), types)
	columns := outputs("", types)
	s.ctes = append(slices.Clone(s.ctes), relation{sql: name, columns: columns, rows: target.rows})
	g.SQL = "WITH " + name + " (" + strings.Join(mapped(columns, func(c column) string { return c.sql }), ", ") + ") AS (" +
		g.SQL + " RETURNING " + returning + ") SELECT * FROM (" + g.query(s, g.someTypes(3), false).sql + ") result"
}
