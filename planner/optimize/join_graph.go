package optimize

import (
	"math"
	"math/bits"
	"slices"

	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/function"
)

// relationSet has a bit for each relation of a join graph.
type relationSet uint64

const maxRelations = 64

// maxRows bounds an estimate, so that costs stay finite.
const maxRows = 1e100

// joinGraph is a tree of inner joins taken apart, so that it can be put together in any order.
type joinGraph struct {
	*optimizer
	relations []relation
	// classes hold the expressions that equalities make interchangeable.
	classes    []equivalence
	conditions []joinCondition
	// reducers are the semi and anti joins that were found among the inner ones.
	reducers []*plan.Join
	// above holds the conditions that must be tested once per joined row.
	above       []*expr.Expr
	corrections []correction
}

type relation struct {
	node    plan.Node
	columns expr.ColumnSet
	rows    float64
}

type equivalence struct {
	members   []member
	relations relationSet
}

// member is an expression over one relation.
type member struct {
	expr     *expr.Expr
	relation int
	distinct float64
}

type joinCondition struct {
	expr      *expr.Expr
	relations relationSet
	share     float64
}

// correction undoes the assumption that the columns of a compound key are
// independent, when a relation is joined with one of the others that share it.
type correction struct {
	relation, with relationSet
	factor         float64
}

func (o *optimizer) newJoinGraph(root *plan.Join) *joinGraph {
	g := &joinGraph{optimizer: o}
	var conditions []*expr.Expr
	g.flatten(root, maxRelations, &conditions)
	g.reducers = slices.DeleteFunc(g.reducers, g.reduceOneRelation)
	for _, e := range conditions {
		g.addCondition(e)
	}
	g.correctCompoundKeys()
	return g
}

// flatten adds at most room relations.
func (g *joinGraph) flatten(n plan.Node, room int, conditions *[]*expr.Expr) {
	switch n := n.(type) {
	case *plan.Project:
		if n.OnlyPicks() {
			g.flatten(n.Input, room, conditions)
			return
		}
	case *plan.Join:
		if n.Kind == plan.SemiJoin || n.Kind == plan.AntiJoin {
			g.flatten(n.Left, room, conditions)
			g.reducers = append(g.reducers, &plan.Join{Kind: n.Kind, Right: g.orderJoins(n.Right), On: n.On})
			return
		}
		if n.Kind == plan.InnerJoin && room > 1 {
			before := len(g.relations)
			g.flatten(n.Left, room-1, conditions)
			g.flatten(n.Right, room-(len(g.relations)-before), conditions)
			*conditions = append(*conditions, conjuncts(n.On)...)
			return
		}
	}
	n = g.orderJoins(n)
	g.relations = append(g.relations, relation{node: n, columns: plan.ColumnSet(n), rows: g.estimator.rows(n)})
}

// reduceOneRelation applies a semi or anti join straight to the one relation
// that it tests, if its other side is much smaller. Otherwise it waits for the
// inner joins to leave fewer rows to test.
func (g *joinGraph) reduceOneRelation(reducer *plan.Join) bool {
	tested := g.relationsOf(expr.And(reducer.On...))
	if bits.OnesCount64(uint64(tested)) != 1 {
		return false
	}
	r := &g.relations[bits.TrailingZeros64(uint64(tested))]
	if 2*g.estimator.rows(reducer.Right) > r.rows {
		return false
	}
	reducer.Left = r.node
	r.node, r.rows = reducer, g.estimator.rows(reducer)
	return true
}

func (g *joinGraph) relationsOf(e *expr.Expr) relationSet {
	var set relationSet
	columns := e.Columns()
	for i, r := range g.relations {
		if columns.Overlaps(r.columns) {
			set |= 1 << i
		}
	}
	return set
}

func (g *joinGraph) addCondition(e *expr.Expr) {
	relations := g.relationsOf(e)
	if bits.OnesCount64(uint64(relations)) < 2 || runsPerRow(e) {
		g.above = append(g.above, e)
		return
	}
	if isEquality(e) {
		a, b := g.relationsOf(e.Args[0]), g.relationsOf(e.Args[1])
		if bits.OnesCount64(uint64(a)) == 1 && bits.OnesCount64(uint64(b)) == 1 && g.equate(e.Args[0], e.Args[1], a, b) {
			return
		}
	}
	g.conditions = append(g.conditions, joinCondition{expr: e, relations: relations, share: g.estimator.selectivity(e)})
}

// equate merges the classes of two expressions, unless that would put two of one relation into a class.
func (g *joinGraph) equate(a, b *expr.Expr, ofA, ofB relationSet) bool {
	i, j := g.classOf(a, ofA), g.classOf(b, ofB)
	if i == j {
		return true
	}
	if g.classes[i].relations&g.classes[j].relations != 0 {
		return false
	}
	g.classes[i] = equivalence{members: append(g.classes[i].members, g.classes[j].members...), relations: g.classes[i].relations | g.classes[j].relations}
	g.classes = slices.Delete(g.classes, j, j+1)
	return true
}

func (g *joinGraph) classOf(e *expr.Expr, of relationSet) int {
	for i, class := range g.classes {
		if class.relations&of != 0 && class.memberIn(of).expr.Equal(e) {
			return i
		}
	}
	index := bits.TrailingZeros64(uint64(of))
	distinct := g.estimator.distinct(g.estimator.describe(e), g.relations[index].rows)
	g.classes = append(g.classes, equivalence{members: []member{{expr: e, relation: index, distinct: distinct}}, relations: of})
	return len(g.classes) - 1
}

// correctCompoundKeys caps the combinations of a compound key at the rows of the smaller table.
func (g *joinGraph) correctCompoundKeys() {
	for j := range g.relations {
		c := correction{relation: 1 << j}
		for i := range j {
			product, largest, tableRows, shared := 1.0, 1.0, 0.0, 0
			for _, class := range g.classes {
				if pair := relationSet(1<<i | 1<<j); class.relations&pair == pair {
					a, b := class.memberIn(1<<i), class.memberIn(1<<j)
					domain := max(a.distinct, b.distinct)
					product, largest, shared = product*domain, max(largest, domain), shared+1
					tableRows = max(tableRows, min(g.estimator.describe(a.expr).rows, g.estimator.describe(b.expr).rows))
				}
			}
			if shared > 1 {
				c.with, c.factor = c.with|1<<i, max(c.factor, product/max(largest, min(product, tableRows)))
			}
		}
		if c.with != 0 {
			g.corrections = append(g.corrections, c)
		}
	}
}

// memberIn returns the class's first member in one of the relations.
func (c equivalence) memberIn(set relationSet) member {
	return c.members[slices.IndexFunc(c.members, func(m member) bool { return set>>m.relation&1 != 0 })]
}

// rows estimates the join of a set of relations, the same for every order.
func (g *joinGraph) rows(set relationSet) float64 {
	// The product of many tables' sizes overflows before their conditions bring it down, so its exponent is kept apart.
	rows, exponent := 1.0, 0
	scale := func(factor float64) {
		var shift int
		rows, shift = math.Frexp(rows * factor)
		exponent += shift
	}
	for rest := uint64(set); rest != 0; rest &= rest - 1 {
		scale(g.relations[bits.TrailingZeros64(rest)].rows)
	}
	for _, class := range g.classes {
		if bits.OnesCount64(uint64(class.relations&set)) < 2 {
			continue
		}
		smallest := class.memberIn(set).distinct
		for _, m := range class.members {
			if set>>m.relation&1 != 0 {
				rows, smallest = rows/m.distinct, min(smallest, m.distinct)
				scale(1)
			}
		}
		scale(smallest)
	}
	for _, c := range g.conditions {
		if c.relations&^set == 0 {
			scale(c.share)
		}
	}
	for _, c := range g.corrections {
		if c.relation&set != 0 && c.with&set != 0 {
			scale(c.factor)
		}
	}
	return min(max(math.Ldexp(rows, exponent), 1), maxRows)
}

func spans(relations, a, b relationSet) bool { return relations&a != 0 && relations&b != 0 }

// equated reports whether an equality joins the two sets.
func (g *joinGraph) equated(a, b relationSet) bool {
	return slices.ContainsFunc(g.classes, func(c equivalence) bool { return spans(c.relations, a, b) }) ||
		slices.ContainsFunc(g.conditions, func(c joinCondition) bool { return isEquality(c.expr) && c.joins(a, b) })
}

// related reports whether any condition joins the two sets.
func (g *joinGraph) related(a, b relationSet) bool {
	return g.equated(a, b) || slices.ContainsFunc(g.conditions, func(c joinCondition) bool { return c.joins(a, b) })
}

func (c joinCondition) joins(a, b relationSet) bool {
	return spans(c.relations, a, b) && c.relations&^(a|b) == 0
}

// plan returns the graph's cheapest plan.
func (g *joinGraph) plan() plan.Node {
	search := g.greedy
	if len(g.relations) <= maxExhaustive {
		search = g.exhaustive
	}
	n := plan.Filtered(g.build(search()), g.above)
	for _, reducer := range g.reducers {
		reducer.Left = n
		n = g.smallerOnTheRight(reducer)
	}
	return n
}

func (g *joinGraph) build(tree *joinTree) plan.Node {
	if tree.left == nil {
		return g.relations[bits.TrailingZeros64(uint64(tree.members))].node
	}
	left, right := tree.left.members, tree.right.members
	join := &plan.Join{Left: g.build(tree.left), Right: g.build(tree.right)}
	for _, class := range g.classes {
		if spans(class.relations, left, right) {
			join.On = append(join.On, expr.Compare(function.Equal, class.memberIn(left).expr, class.memberIn(right).expr))
		}
	}
	for _, c := range g.conditions {
		if c.joins(left, right) {
			join.On = append(join.On, c.expr)
		}
	}
	g.estimator.known[join] = tree.rows
	return join
}
