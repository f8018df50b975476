package random

import (
	"math/rand/v2"
	"slices"
	"strconv"
)

// Case is a statement, and how exactly its result is defined.
type Case struct {
	SQL string
	// Check reads the table that SQL changes. It is empty for a query.
	Check string
	// Ordered means that the order of the rows is defined.
	Ordered bool
	// Blurred means that a value may be any of several equal ones, or a rounded sum.
	Blurred bool
	// Fallible means that some order of evaluation may meet a data error.
	Fallible bool
}

// A statement's work is the rows that it would visit with nested loops.
const (
	usualWork = 3_000
	maxWork   = 300_000
	// maxNestedRuns bounds how often a subquery inside another may have to start.
	maxNestedRuns = 3_000
)

// The last case of each group is the one before with other literals, which may meet its cached plan.
const groupSize = 4

// Generate returns the case with the given number. It does not depend on other cases.
// Only largeShare percent of the cases may use the tables of thousands of rows, which take most of a run's time.
func Generate(seed uint64, number, largeShare int) Case {
	form := number
	if number%groupSize == groupSize-1 {
		form--
	}
	g := &generator{Rand: rand.New(rand.NewPCG(seed, ^uint64(form))), literals: rand.New(rand.NewPCG(^seed, uint64(number)))}
	g.fuel, g.risky, g.large = 2+g.IntN(6)*g.IntN(6), g.chance(10), g.chance(largeShare)
	top := scope{budget: usualWork}
	if g.large && g.chance(25) {
		top.budget = maxWork
	}
	if g.chance(12) {
		g.change(top)
	} else {
		q := g.query(top, g.someTypes(4), true)
		g.SQL, g.Ordered = q.sql, q.ordered
	}
	return g.Case
}

type generator struct {
	*rand.Rand
	Case
	literals *rand.Rand
	// fuel is how many more joins, subqueries and operators the statement may have.
	fuel int
	// risky allows expressions that can fail.
	risky bool
	// large allows the tables that have more than usualWork rows.
	large bool
	names int
}

// column is something that an expression can read.
type column struct {
	sql string
	typ *sqlType
	// stored columns come straight from a table; key ones have many distinct values.
	stored, key bool
	// private ones, such as aggregates, would mean something else in a subquery.
	private bool
}

// scope is what a part of a statement can see.
type scope struct {
	local, outer []column
	ctes         []relation
	// budget is how many rows a query here may visit.
	budget int
	// runs is how often an expression here may be evaluated, if it is more than once.
	runs int
}

// relation is a query or a FROM item, with a bound on its rows.
type relation struct {
	sql     string
	columns []column
	rows    int
	ordered bool
}

// inner returns the scope of a subquery.
func (s scope) inner() scope {
	visible := slices.DeleteFunc(slices.Concat(s.local, s.outer), func(c column) bool { return c.private })
	return scope{outer: visible, ctes: s.ctes, budget: s.budget, runs: s.runs}
}

// over returns the scope of an expression that is evaluated for each row of r.
func (s scope) over(r relation) scope {
	s.local, s.budget, s.runs = r.columns, s.budget/max(r.rows, 1), max(s.runs, 1)*max(r.rows, 1)
	return s
}

// affordsSubquery reports whether one could be run for every row.
func (s scope) affordsSubquery() bool {
	return s.budget > 0 && (len(s.outer) == 0 || s.runs <= maxNestedRuns)
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

// spend is chance for a choice that makes the statement larger.
func (g *generator) spend(percent int) bool {
	if g.fuel <= 0 || !g.chance(percent) {
		return false
	}
	g.fuel--
	return true
}

func (g *generator) name(prefix string) string {
	g.names++
	return prefix + strconv.Itoa(g.names)
}

func pick[T any](g *generator, items []T) T { return items[g.IntN(len(items))] }

func (g *generator) oneOf(choices ...string) string { return pick(g, choices) }

func weighted[T any](g *generator, items []T, weight func(T) int) T {
	var chosen T
	total := 0
	for _, item := range items {
		if w := weight(item); w > 0 {
			if total += w; g.IntN(total) < w {
				chosen = item
			}
		}
	}
	return chosen
}

func (g *generator) anyType() *sqlType {
	return weighted(g, sqlTypes, func(t *sqlType) int { return t.weight })
}

func (g *generator) someTypes(most int) []*sqlType {
	types := make([]*sqlType, 1+g.IntN(most))
	for i := range types {
		types[i] = g.anyType()
	}
	return types
}

// kin returns a type that compares with t.
func (g *generator) kin(t *sqlType) *sqlType {
	if g.chance(60) {
		return t
	}
	return weighted(g, sqlTypes, func(other *sqlType) int {
		if other.family != t.family {
			return 0
		}
		return other.weight
	})
}

// merges notes that one value of a type will stand for all that equal it.
func (g *generator) merges(types ...*sqlType) {
	g.Blurred = g.Blurred || slices.ContainsFunc(types, func(t *sqlType) bool { return t.blurred })
}

func mapped[A, B any](items []A, f func(A) B) []B {
	out := make([]B, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}
