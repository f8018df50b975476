package plan

import "pimento/sql/expr"

// Gather has each executor run Input on its own partitions, with the whole of any table that has none, and returns
// the rows of all. It is only put where the nodes above give the same result if Input is run once, on all partitions.
// If Input is a Write, the executors stage its changes and no row returns.
type Gather struct{ Input Node }

func (n *Gather) Columns() []expr.ColumnID { return n.Input.Columns() }

func (n *Gather) Inputs() []Node { return []Node{n.Input} }

func (n *Gather) Map(input func(Node) Node, _ func(*expr.Expr) *expr.Expr) Node {
	return &Gather{Input: input(n.Input)}
}

// Scans returns those in and under n, outside its subqueries.
func Scans(n Node) (scans []*Scan) {
	if s, ok := n.(*Scan); ok {
		return []*Scan{s}
	}
	for _, input := range n.Inputs() {
		scans = append(scans, Scans(input)...)
	}
	return scans
}
