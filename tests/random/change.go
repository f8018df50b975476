package random

import (
	"slices"
	"strings"
)

// maxChangedRows keeps the reading of a changed table quick.
const maxChangedRows = 10_000

// change makes the case an INSERT, UPDATE, DELETE or MERGE.
func (g *generator) change(s scope) {
	t := g.table(maxChangedRows)
	target := g.aliased(t)
	target.sql = strings.Replace(target.sql, " ", " AS ", 1)
	g.Check = "SELECT * FROM " + t.name
	if g.chance(25) {
		g.SQL = g.merge(s, target)
		return
	}
	g.SQL = pick(g, []func(scope, relation) string{g.insert, g.update, g.delete})(s, target)
	if g.chance(25) {
		g.changeInWith(s, target)
	} else if g.chance(40) {
		g.SQL += " RETURNING " + g.expressions(s.over(target), g.someTypes(3))
	}
}

// assignable returns some of the target's columns, other than id, by their bare names.
func (g *generator) assignable(target relation) (names []string, types []*sqlType) {
	for _, i := range g.Perm(len(target.columns) - 1)[:1+g.IntN(3)] {
		c := target.columns[i+1]
		_, name, _ := strings.Cut(c.sql, ".")
		names, types = append(names, name), append(types, c.typ)
		// A value may not fit a column's modifier.
		g.Fallible = g.Fallible || c.typ.stored != ""
	}
	return names, types
}

func (g *generator) insert(s scope, target relation) string {
	names, types := g.assignable(target)
	s.budget = maxChangedRows
	source := g.query(s, append(types, intType), false).sql
	// The id may be NULL or taken.
	g.Fallible = true
	return "INSERT INTO " + target.sql + " (" + strings.Join(names, ", ") + ", id) " + source
}

func (g *generator) assignments(s scope, target relation) string {
	names, types := g.assignable(target)
	for i, t := range types {
		names[i] += " = " + g.expression(s, t)
	}
	return " SET " + strings.Join(names, ", ")
}

func (g *generator) update(s scope, target relation) string {
	if g.chance(25) {
		source := g.aliased(g.table(s.budget))
		both := s.over(relation{columns: slices.Concat(target.columns, source.columns), rows: target.rows})
		return "UPDATE " + target.sql + g.assignments(both, target) + " FROM " + source.sql + " WHERE " + target.columns[1].sql + " = " + source.columns[0].sql
	}
	return "UPDATE " + target.sql + g.assignments(s.over(target), target) + g.targets(s, target, " FROM ")
}

func (g *generator) delete(s scope, target relation) string {
	return "DELETE FROM " + target.sql + g.targets(s, target, " USING ")
}

// targets returns the clauses that choose the rows to change.
func (g *generator) targets(s scope, target relation, joinWord string) string {
	switch {
	case g.chance(10):
		return ""
	case g.chance(70):
		return " WHERE " + g.condition(s.over(target))
	}
	source := g.from(scope{budget: s.over(target).budget})
	both := s.over(relation{columns: slices.Concat(target.columns, source.columns), rows: target.rows * source.rows})
	return joinWord + source.sql + " WHERE " + g.linked(both, target.columns, source.columns)
}

func (g *generator) merge(s scope, target relation) string {
	source := g.aliased(g.table(maxChangedRows))
	both := s.over(relation{columns: slices.Concat(target.columns, source.columns), rows: target.rows + source.rows})
	sql := "MERGE INTO " + target.sql + " USING " + source.sql + " ON " + target.columns[g.IntN(2)].sql + " = " + source.columns[0].sql
	if g.spend(30) {
		sql += " AND " + g.condition(both)
	}
	unmatched := both
	unmatched.local = source.columns
	for clauses := 1 + g.IntN(3); clauses > 0; clauses-- {
		when, visible := " WHEN MATCHED", both
		action := g.oneOf("UPDATE", "UPDATE", "DELETE", "DO NOTHING")
		if g.chance(40) {
			when, visible, action = " WHEN NOT MATCHED", unmatched, "INSERT"
		}
		if clauses > 1 || g.chance(30) {
			when += " AND " + g.condition(visible)
		}
		switch action {
		case "UPDATE":
			action += g.assignments(visible, target)
		case "INSERT":
			names, types := g.assignable(target)
			action += " (id, " + strings.Join(names, ", ") + ") VALUES (-1 - " + source.columns[0].sql + ", " + g.expressions(visible, types) + ")"
		}
		sql += when + " THEN " + action
	}
	return sql
}
