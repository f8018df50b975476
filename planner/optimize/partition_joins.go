package optimize

import (
	"slices"

	"pimento/planner/plan"
	"pimento/sql/expr"
	cayenne "pimento/storage/cayenne/partition"
	"pimento/storage/cayenne/schema"
)

// minPartitionedRows is the smallest side of a query's join for which a small table per partition pays.
const minPartitionedRows = 1 << 18

// partitionJoins marks the joins of two tables that are partitioned alike, on
// their partition columns, to run partition by partition.
func partitionJoins(o *optimizer, root plan.Node, _ func() expr.ColumnSet) plan.Node {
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
	if s == nil || key.Op != expr.OpColumn || partitionColumn(s) != key.Column {
		return nil
	}
	return s.Table.PartitionBy.Substitute(map[expr.ColumnID]*expr.Expr{s.Table.PartitionBy.Columns().List()[0]: expr.Column(0, key.Type)})
}

// partitionColumn returns the column of a scan whose equal values are sure to share a partition, or 0.
func partitionColumn(s *plan.Scan) expr.ColumnID {
	if s.Table.PartitionBy == nil {
		return 0
	}
	stored := &schema.Table{PartitionBy: s.Table.PartitionBy}
	for _, c := range s.Table.Columns {
		stored.Columns = append(stored.Columns, schema.Column{ID: c.ID, Type: c.Type})
	}
	if column := cayenne.DecidingColumn(stored); column != nil && slices.Contains(s.Positions, s.Table.Position(column.ID)) {
		return s.Output[slices.Index(s.Positions, s.Table.Position(column.ID))]
	}
	return 0
}
