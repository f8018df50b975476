package random

import (
	"slices"
	"strings"
)

// minBudget leaves every place some tables to choose from.
const minBudget = 12

func (g *generator) table(budget int) table {
	return weighted(g, tables, func(t table) int {
		if t.rows > max(budget, minBudget) || t.rows > usualWork && !g.large {
			return 0
		}
		return t.weight
	})
}

func (g *generator) aliased(t table) relation {
	alias := g.name("t")
	return relation{sql: t.name + " " + alias, columns: t.columns(alias), rows: t.rows}
}

func (g *generator) from(s scope) relation {
	var from relation
	switch {
	case g.spend(4):
		from = g.joinUsing(s)
	case s.budget >= usualWork && g.spend(4):
		return g.manyTables(s)
	default:
		from = g.fromItem(s)
	}
	for from.rows <= s.budget && g.spend(38) {
		from = g.join(s, from)
	}
	return from
}

func (g *generator) fromItem(s scope) relation {
	if len(s.ctes) > 0 && g.chance(60) {
		if cte := pick(g, s.ctes); cte.rows <= max(s.budget, minBudget) {
			alias := g.name("t")
			return relation{sql: cte.sql + " " + alias, rows: cte.rows, columns: outputs(alias+".", mapped(cte.columns, func(c column) *sqlType { return c.typ }))}
		}
	}
	switch {
	case g.spend(18):
		return g.derived(s)
	case g.chance(3):
		return g.values(s)
	case g.chance(4):
		return g.view(s)
	case g.chance(1):
		alias := g.name("t")
		return relation{sql: "unnest(" + g.leaf(s, typeNamed("int4[]"), true) + ") WITH ORDINALITY " + alias + "(c1, c2)",
			columns: outputs(alias+".", []*sqlType{intType, typeNamed("int8")}), rows: 5}
	case g.chance(2):
		alias := g.name("t")
		bound := g.leaf(s, intType, false)
		return relation{sql: "generate_series(0, " + bound + " % 5) " + alias + "(c1)", columns: outputs(alias+".", []*sqlType{intType}), rows: 5}
	}
	return g.aliased(g.table(s.budget))
}

func (g *generator) view(s scope) relation {
	t := g.table(s.budget)
	t.name += viewSuffix
	return g.aliased(t)
}

func (g *generator) derived(s scope) relation {
	alias, types := g.name("t"), append(g.someTypes(3), intType)
	q := g.query(s, types, false)
	return relation{sql: "(" + q.sql + ") " + alias, columns: outputs(alias+".", types), rows: q.rows}
}

func (g *generator) values(s scope) relation {
	alias, types := g.name("t"), append(g.someTypes(2), intType)
	rows := make([]string, 1+g.IntN(4))
	for i := range rows {
		rows[i] = "(" + g.expressions(s, types) + ")"
	}
	names := mapped(outputs("", types), func(c column) string { return c.sql })
	return relation{sql: "(VALUES " + strings.Join(rows, ", ") + ") " + alias + "(" + strings.Join(names, ", ") + ")",
		columns: outputs(alias+".", types), rows: len(rows)}
}

func (g *generator) join(s scope, left relation) relation {
	kind := g.joinKind()
	if key := g.columnOf(left.columns, func(c column) bool { return c.key }); key.typ != nil && g.chance(30) {
		return g.joinByID(s, left, kind, key)
	}
	each := s.over(left)
	each.local = nil
	var right relation
	switch {
	case each.affordsSubquery() && g.chance(20):
		kind, right = g.oneOf(" JOIN LATERAL ", " LEFT JOIN LATERAL "), g.derived(s.over(left).inner())
	case g.spend(12):
		right = g.join(each, g.fromItem(each))
		right.sql = "(" + right.sql + ")"
	default:
		right = g.fromItem(each)
	}
	joined := relation{columns: slices.Concat(left.columns, right.columns), rows: max(left.rows, 1) * max(right.rows, 1)}
	on := "true"
	switch {
	case g.chance(10), strings.Contains(kind, "LATERAL") && g.chance(60):
	case g.chance(12):
		on = g.condition(s.over(joined))
	default:
		on = g.linked(s.over(joined), left.columns, right.columns)
	}
	joined.sql = left.sql + kind + right.sql + " ON " + on
	return joined
}

// joinByID finds at most one match for each left row, so both sides may be large.
func (g *generator) joinByID(s scope, left relation, kind string, key column) relation {
	right := g.aliased(g.table(s.budget))
	joined := relation{columns: slices.Concat(left.columns, right.columns), rows: left.rows + right.rows}
	joined.sql = left.sql + kind + right.sql + " ON " + key.sql + " = " + right.columns[0].sql
	if g.spend(35) {
		joined.sql += " AND " + g.condition(s.over(joined))
	}
	return joined
}

func (g *generator) joinKind() string {
	return g.oneOf(" JOIN ", " JOIN ", " JOIN ", " LEFT JOIN ", " LEFT JOIN ", " RIGHT JOIN ", " FULL JOIN ")
}

func (g *generator) joinUsing(s scope) relation {
	left := g.aliased(g.table(s.budget))
	right, t, alias := g.aliased(g.table(s.over(left).budget)), g.anyType(), g.name("t")
	g.merges(t)
	return relation{sql: left.sql + g.joinKind() + right.sql + " USING (" + t.column + ") AS " + alias, rows: max(left.rows, 1) * max(right.rows, 1),
		columns: slices.Concat(left.columns, right.columns, slices.Repeat([]column{{sql: alias + "." + t.column, typ: t}}, 4))}
}

// manyTables gives the search for a join order something to do.
func (g *generator) manyTables(s scope) relation {
	from := g.aliased(g.table(s.budget))
	s.budget = min(s.budget, usualWork)
	for range 2 + g.IntN(10) {
		key := g.columnOf(from.columns, func(c column) bool { return c.key })
		from = g.joinByID(s, from, g.oneOf(" JOIN ", " JOIN ", " JOIN ", " LEFT JOIN "), key)
	}
	return from
}
