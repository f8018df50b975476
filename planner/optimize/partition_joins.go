package optimize

import (
	"slices"

	"pimento/planner/plan"
	"pimento/sql/expr"
)

// minPartitionedRows is the smallest side of a query's join for which a small table per partition pays.
const minPartitionedRows = 1 << 18

// partitionJoins marks the joins of two tables that are partitioned alike, on
// their partition columns, to run partition by partition.
func partitionJoins(o *optimizer, root plan.Node, _ expr.ColumnSet) plan.Node {
	writes := plan.Contains(root, plan.Is[*plan.Write])
	return bottomUp(root, func(n plan.Node) plan.Node {
		join, ok := n.(*plan.Join)
		if !ok || !partitionedAlike(join) || !writes && o.estimator.rows(join.Right) < minPartitionedRows {
			return n
		}
		marked := *join
		marked.ByPartition = true
		return &marked
	})
}

func partitionedAlike(n *plan.Join) bool {
	keys, _ := plan.SplitEqualities(n.On, plan.ColumnSet(n.Left), plan.ColumnSet(n.Right))
	for i := range keys.Left {
		if left, right := partitioning(n.Left, keys.Left[i]), partitioning(n.Right, keys.Right[i]); left != nil && right != nil && left.Equal(right) {
			return true
		}
	}
	return false
}

// partitioning returns, if key is the partition column of the one table that n
// reads, that table's partition expression over a nameless column.
func partitioning(n plan.Node, key *expr.Expr) *expr.Expr {
	s, key := plan.OnlyScan(n), key.Unlabelled()
	if s == nil || s.Table.PartitionBy == nil || len(s.Table.PartitionBy.Columns().List()) > 1 || key.Op != expr.OpColumn {
		return nil
	}
	column := s.Table.PartitionBy.Columns().List()[0]
	if i := slices.Index(s.Output, key.Column); i < 0 || s.Positions[i] != s.Table.Position(column) {
		return nil
	}
	return s.Table.PartitionBy.Substitute(map[expr.ColumnID]*expr.Expr{column: expr.Column(0, key.Type)})
}
