package plan

import (
	"slices"

	"pimento/sql/expr"
	"pimento/sql/lists"
)

// GroupingSets is an Aggregate for each of several sets of keys, over one
// reading of its input. An empty set returns a row even if the input has none.
type GroupingSets struct {
	Input Node
	// Output[i] is the input's Keys[i] in the rows of the sets that hold i, and NULL in the others.
	Keys, Output []expr.ColumnID
	Sets         [][]int
	// Labels starts with one that tells every set from the others.
	Labels []SetLabel
	Calls  []AggregateCall
}

// SetLabel is an integer column that holds Values[i] in the rows of set i.
type SetLabel struct {
	Output expr.ColumnID
	Values []int32
}

// GroupColumns returns the columns that identify a row: Output, and then the labels.
func (n *GroupingSets) GroupColumns() []expr.ColumnID {
	return slices.Concat(n.Output, lists.MapOrNil(n.Labels, func(l SetLabel) expr.ColumnID { return l.Output }))
}

func (n *GroupingSets) Columns() []expr.ColumnID {
	return (&Aggregate{Keys: n.GroupColumns(), Calls: n.Calls}).Columns()
}

func (n *GroupingSets) Inputs() []Node { return []Node{n.Input} }

func (n *GroupingSets) Map(input func(Node) Node, _ func(*expr.Expr) *expr.Expr) Node {
	c := *n
	c.Input = input(n.Input)
	return &c
}

// Finest returns the aggregation by all of the keys.
func (n *GroupingSets) Finest() *Aggregate {
	return &Aggregate{Input: n.Input, Keys: n.Keys, Calls: n.Calls}
}

// InEverySet reports whether every set holds a key.
func InEverySet(sets [][]int, key int) bool {
	return !slices.ContainsFunc(sets, func(set []int) bool { return !slices.Contains(set, key) })
}
