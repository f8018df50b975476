package random

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// query returns a query whose columns c1, c2, … have the given types.
func (g *generator) query(s scope, types []*sqlType, top bool) relation {
	with := ""
	if g.spend(10) {
		with, s = g.with(s)
	}
	var q relation
	switch {
	case g.spend(12):
		q = g.setOperation(s, types)
	case g.spend(10):
		q = g.windowed(s, types)
	case g.chance(6):
		return g.distinctOn(s, types).prefixed(with)
	case top && g.chance(3):
		return g.roundedSums(s).prefixed(with)
	default:
		q = g.selection(s, types, pick(g, []shape{plainRows, plainRows, plainRows, plainRows, distinctRows, groups, groups, wholeAggregate}))
	}
	switch {
	case g.chance(12):
		q.sql += g.orderBy(types, len(types)) + g.oneOf(" LIMIT 1", " LIMIT 3", " LIMIT 10", " LIMIT 0", " LIMIT 5 OFFSET 2", " OFFSET 3", " LIMIT 4500", " LIMIT 7 OFFSET 4095")
		q.ordered = true
	case q.rows > 1 && g.chance(4): // PostgreSQL fails on a lone min or max WITH TIES
		q.sql += g.orderBy(types, 1) + " FETCH FIRST " + g.oneOf("1", "2", "5") + " ROWS WITH TIES"
	case top && g.chance(25):
		q.sql, q.ordered = q.sql+g.orderBy(types, len(types)), true
	}
	return q.prefixed(with)
}

func (r relation) prefixed(prefix string) relation {
	r.sql = prefix + r.sql
	return r
}

func (g *generator) with(s scope) (string, scope) {
	name, types := g.name("w"), append(g.someTypes(3), intType)
	var definition relation
	with := "WITH "
	if g.chance(30) {
		with, definition = "WITH RECURSIVE ", g.recursive(s, name, types)
	} else {
		definition = g.query(s, types, false)
	}
	s.ctes = append(slices.Clone(s.ctes), relation{sql: name, columns: outputs("", types), rows: definition.rows})
	return with + name + " AS " + g.oneOf("", "", "MATERIALIZED ", "NOT MATERIALIZED ") + "(" + definition.sql + ") ", s
}

func outputs(qualifier string, types []*sqlType) []column {
	columns := make([]column, len(types))
	for i, t := range types {
		columns[i] = column{sql: qualifier + "c" + strconv.Itoa(i+1), typ: t}
	}
	return columns
}

// orderBy orders by some of the output columns.
func (g *generator) orderBy(types []*sqlType, count int) string {
	g.merges(types...)
	return " ORDER BY " + strings.Join(mapped(g.Perm(len(types))[:count], g.sortKey), ", ")
}

func (g *generator) sortKey(index int) string {
	return strconv.Itoa(index+1) + g.direction()
}

func (g *generator) direction() string {
	return g.oneOf("", "", " DESC", " NULLS FIRST", " DESC NULLS LAST")
}

func (g *generator) setOperation(s scope, types []*sqlType) relation {
	g.merges(types...)
	left, right := g.query(s, types, false), g.query(s, types, false)
	operator := g.oneOf("UNION", "UNION ALL", "UNION ALL", "INTERSECT", "INTERSECT ALL", "EXCEPT", "EXCEPT ALL")
	return relation{sql: "(" + left.sql + ") " + operator + " (" + right.sql + ")", rows: left.rows + right.rows}
}

func (g *generator) distinctOn(s scope, types []*sqlType) relation {
	g.merges(types...)
	q, order := g.selection(s, types, plainRows), g.Perm(len(types))
	keys := mapped(order[:1+g.IntN(len(order))], func(i int) string { return strconv.Itoa(i + 1) })
	q.sql = "SELECT DISTINCT ON (" + strings.Join(keys, ", ") + ")" + strings.TrimPrefix(q.sql, "SELECT") +
		" ORDER BY " + strings.Join(mapped(order, g.sortKey), ", ")
	q.ordered = true
	return q
}

func (g *generator) roundedSums(s scope) relation {
	g.Blurred = true
	from, rows := g.filteredRows(s)
	return relation{sql: "SELECT " + g.fill(rows, nil, roundedAggregates) + from.sql, rows: 1}
}

// shape is what a SELECT does with its rows.
type shape int

const (
	plainRows shape = iota
	distinctRows
	groups
	wholeAggregate
)

func (g *generator) selection(s scope, types []*sqlType, shape shape) relation {
	q, rows := g.filteredRows(s)
	head, visible := "SELECT ", rows
	switch shape {
	case distinctRows:
		g.merges(types...)
		head += "DISTINCT "
	case groups, wholeAggregate:
		clauses, sets, grouped := g.grouping(rows, types, shape)
		q.sql, q.rows, visible = q.sql+clauses, sets*max(q.rows, 1), grouped
	}
	items := make([]string, len(types))
	for i, t := range types {
		items[i] = fmt.Sprintf("%s AS c%d", g.expression(visible, t), i+1)
	}
	// Only an aggregate makes it one row, and the other items may happen to have none.
	if shape == wholeAggregate {
		items[0] = visible.local[0].sql + " AS c1"
		if g.spend(25) {
			items[0] = "coalesce(" + visible.local[0].sql + ", " + g.expression(visible, types[0]) + ") AS c1"
		}
		q.rows = 1
	}
	return q.prefixed(head + strings.Join(items, ", "))
}

// filteredRows returns FROM and WHERE, and the scope of their rows.
func (g *generator) filteredRows(s scope) (relation, scope) {
	from := g.from(s)
	rows := s.over(from)
	switch {
	case len(s.outer) > 0 && g.chance(80):
		from.sql += " WHERE " + g.linked(rows, s.outer, rows.local)
	case g.chance(55):
		from.sql += " WHERE " + g.condition(rows)
		for g.spend(20) {
			from.sql += " AND " + g.condition(rows)
		}
	}
	return from.prefixed(" FROM "), rows
}

// grouping returns GROUP BY and HAVING, a bound on the number of grouping
// sets, and a scope of the keys and of aggregates of the wanted types.
func (g *generator) grouping(rows scope, wanted []*sqlType, shape shape) (string, int, scope) {
	grouped, sql, sets := rows, "", 1
	grouped.local = nil
	if shape == groups {
		plain := true
		for range 1 + g.IntN(2)*g.IntN(3) {
			t := pick(g, []*sqlType{pick(g, wanted), g.typeIn(rows)})
			key := g.columnOf(rows.local, func(c column) bool { return c.typ == t })
			if key.typ == nil || g.spend(15) {
				key = column{sql: "coalesce(" + g.expression(scope{local: rows.local}, t) + ")", typ: t, private: true}
			}
			g.merges(t)
			plain, key.stored = plain && key.stored, false
			grouped.local = append(grouped.local, key)
		}
		keys := mapped(grouped.local, func(c column) string { return c.sql })
		// PostgreSQL 16 may take a key that it can fold to a constant, or to another key, for that even where a set leaves it out.
		if sql = " GROUP BY " + strings.Join(keys, ", "); plain && g.spend(35) {
			sql, sets = g.groupingSets(keys)
			grouped.local = append(grouped.local, column{sql: "GROUPING(" + pick(g, keys) + ", " + pick(g, keys) + ")", typ: intType, private: true})
		}
	}
	for _, t := range append(slices.Clone(wanted), typeNamed("int8")) {
		grouped.local = append(grouped.local, column{sql: g.aggregate(rows, t), typ: t, private: true})
	}
	if g.spend(20) {
		sql += " HAVING " + g.condition(grouped)
	}
	return sql, sets, grouped
}

// groupingSets returns a GROUP BY in which every key appears, and a bound on its sets.
func (g *generator) groupingSets(keys []string) (string, int) {
	all, one := strings.Join(keys, ", "), pick(g, keys)
	return " GROUP BY " + g.oneOf("", "", "DISTINCT ") + g.oneOf("ROLLUP ("+all+")", "CUBE ("+all+")", one+", ROLLUP ("+all+")",
		"GROUPING SETS (("+all+"), "+one+", ())", "GROUPING SETS ("+all+")"), 1<<len(keys) + 1
}
