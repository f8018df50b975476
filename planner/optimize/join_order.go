package optimize

import (
	"math"
	"math/bits"

	"pimento/planner/plan"
	"pimento/sql/expr"
)

const (
	// maxExhaustive is the most relations for which every join tree is costed.
	maxExhaustive = 10
	// Below trivialRows a join keeps its written sides, and with them the order of rows that people expect.
	trivialRows = 256
	// leftFirstRatio is how many times larger a join's right side must be to repay holding its left in memory.
	leftFirstRatio = 16
	// What a row costs to put into a hash table and to look up, against 1 to pass on.
	buildCost = 2
	probeCost = 0.25
)

// orderJoins chooses the order of inner joins, and the side that every join builds its table from.
func orderJoins(o *optimizer, root plan.Node, _ func() expr.ColumnSet) plan.Node {
	return o.orderJoins(root)
}

func (o *optimizer) orderJoins(n plan.Node) plan.Node {
	join, ok := n.(*plan.Join)
	if !ok {
		return mapInputs(n, o.orderJoins)
	}
	if join.Kind == plan.InnerJoin || join.Kind == plan.SemiJoin || join.Kind == plan.AntiJoin {
		return o.newJoinGraph(join).plan()
	}
	return o.smallerOnTheRight(mapInputs(n, o.orderJoins).(*plan.Join))
}

var mirroredKinds = map[plan.JoinKind]plan.JoinKind{
	plan.LeftJoin: plan.RightJoin, plan.RightJoin: plan.LeftJoin, plan.FullJoin: plan.FullJoin,
	plan.SemiJoin: plan.RightSemiJoin, plan.AntiJoin: plan.RightAntiJoin,
}

func (o *optimizer) smallerOnTheRight(n *plan.Join) plan.Node {
	leftRows, rightRows := o.estimator.rows(n.Left), o.estimator.rows(n.Right)
	if !swaps(leftRows, rightRows) {
		return n
	}
	if kind, ok := mirroredKinds[n.Kind]; ok {
		return &plan.Join{Kind: kind, Left: n.Right, Right: n.Left, On: n.On}
	}
	marked := *n
	marked.LeftFirst = (n.Kind == plan.SingleJoin || n.Kind == plan.MarkJoin) && rightRows > leftFirstRatio*leftRows
	return &marked
}

func swaps(leftRows, rightRows float64) bool { return rightRows > max(leftRows, trivialRows) }

// joinTree is a way to join a set of a graph's relations.
type joinTree struct {
	members     relationSet
	left, right *joinTree
	rows, cost  float64
}

// joined takes a to hold the relation that was written first.
func joined(a, b *joinTree, rows float64) joinTree {
	if swaps(a.rows, b.rows) {
		a, b = b, a
	}
	return joinTree{members: a.members | b.members, left: a, right: b, rows: rows,
		cost: a.cost + b.cost + rows + probeCost*a.rows + buildCost*b.rows}
}

func (g *joinGraph) leaves() []*joinTree {
	leaves := make([]*joinTree, len(g.relations))
	for i, r := range g.relations {
		leaves[i] = &joinTree{members: 1 << i, rows: r.rows}
	}
	return leaves
}

// exhaustive finds the cheapest tree by dynamic programming over subsets.
func (g *joinGraph) exhaustive() *joinTree {
	best := make([]joinTree, 1<<len(g.relations))
	for _, leaf := range g.leaves() {
		best[leaf.members] = *leaf
	}
	for set := relationSet(1); int(set) < len(best); set++ {
		if bits.OnesCount64(uint64(set)) == 1 {
			continue
		}
		rows, first := g.rows(set), set&-set
		best[set].cost = math.Inf(1)
		for a := (set - 1) & set; a != 0; a = (a - 1) & set {
			if a&first == 0 {
				continue
			}
			if tree := g.costed(&best[a], &best[set&^a], rows); tree.cost < best[set].cost || best[set].left == nil {
				best[set] = tree
			}
		}
	}
	return &best[len(best)-1]
}

// costed charges a join that has no equality for every pair that it must look at.
func (g *joinGraph) costed(a, b *joinTree, rows float64) joinTree {
	tree := joined(a, b, rows)
	if !g.equated(a.members, b.members) {
		tree.cost += a.rows * b.rows
	}
	return tree
}

// greedy joins, again and again, the two trees that are cheapest to join.
func (g *joinGraph) greedy() *joinTree {
	trees := g.leaves()
	// Each step makes one new tree, so all other pairs keep their cost.
	pairs := map[[2]*joinTree]joinTree{}
	for len(trees) > 1 {
		g.stopIfCancelled()
		var best joinTree
		var bestCost float64
		var first, second int
		for i, a := range trees {
			for j := i + 1; j < len(trees); j++ {
				b := trees[j]
				tree, known := pairs[[2]*joinTree{a, b}]
				if !known {
					rows := min(a.rows*b.rows, maxRows)
					if g.related(a.members, b.members) {
						rows = g.rows(a.members | b.members)
					}
					tree = g.costed(a, b, rows)
					pairs[[2]*joinTree{a, b}] = tree
				}
				if best.left == nil || tree.cost-a.cost-b.cost < bestCost {
					best, bestCost, first, second = tree, tree.cost-a.cost-b.cost, i, j
				}
			}
		}
		trees[first] = &best
		trees = append(trees[:second], trees[second+1:]...)
	}
	return trees[0]
}
