package optimize

import (
	"math"

	"pimento/catalog"
	"pimento/planner/plan"
)

// rowCost puts costs on PostgreSQL's scale, where handling a row costs a hundredth.
const rowCost = 0.01

// Costs estimates the nodes of a finished plan, for EXPLAIN.
type Costs struct {
	estimator *estimator
	known     map[plan.Node][2]float64
}

// NewCosts returns the estimates for the plan under root.
func NewCosts(view catalog.View, root plan.Node) *Costs {
	return &Costs{estimator: newEstimator(view, root), known: map[plan.Node][2]float64{}}
}

// Rows returns how many rows a run of n gives.
func (c *Costs) Rows(n plan.Node) float64 { return c.estimator.rows(n) }

// Cost returns the work in and under n before its first row, and in all.
func (c *Costs) Cost(n plan.Node) (startup, total float64) {
	if known, ok := c.known[n]; ok {
		return known[0], known[1]
	}
	for i, input := range n.Inputs() {
		first, all := c.Cost(input)
		if i > 0 && plan.Is[*plan.Join](n) {
			all += buildCost * c.Rows(input) * rowCost
			startup += all
		} else if i == 0 {
			startup = first
		}
		total += all
	}
	for _, q := range plan.Subqueries(n) {
		_, all := c.Cost(q.Root)
		total += all
	}
	switch n := n.(type) {
	case *plan.Scan:
		total += c.estimator.tableRows(n) * probeCost * rowCost
	case *plan.Apply:
		_, right := c.Cost(n.Right)
		total += (c.Rows(n.Left) - 1) * right
	case *plan.Aggregate:
		total += c.Rows(n.Input) * probeCost * rowCost
		startup = total
	case *plan.Sort:
		total += c.Rows(n) * math.Log2(c.Rows(n)) * probeCost * rowCost
		startup = total
	}
	total += c.Rows(n) * rowCost
	c.known[n] = [2]float64{startup, total}
	return startup, total
}
