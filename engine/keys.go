package engine

import (
	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/engine/exec"
	"pimento/engine/keys"
	"pimento/planner/bind"
	"pimento/planner/plan"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
	"pimento/sql/vector"
)

// keys returns what enforces foreign and deferrable keys for the statement.
func (x *execution) keys() *keys.Checker {
	return &keys.Checker{Txn: x.txn, Pending: x.pending, Env: x.env, Memory: x.engine.memory, SpillDir: x.engine.spillDir,
		Host: x, IsReplica: x.settings.Values().IsReplica,
		OpenWriter: func(table *catalog.Table, contents scan.Table) (exec.Writer, error) {
			return x.openCheckedWriter(table, contents)
		},
		OpenRouted: func(c *keys.Checker, table *catalog.Table, contents scan.Table) (exec.Writer, error) {
			return x.openRoutedWriter(table, routing{contents: contents, keys: c})
		}}
}

// findHolders implements exec.Context's. A proposed row must be valid even if it conflicts.
func (x *execution) findHolders(node *plan.OnConflict, contents scan.Table, proposed *vector.Batch, columns []int) (*exec.Holders, error) {
	checker, err := x.newRowChecker(node.Table)
	if err != nil {
		return nil, err
	}
	var part vector.Batch
	for from := 0; from < proposed.Rows; from += vector.BatchRows {
		part.Slice(proposed, from, min(from+vector.BatchRows, proposed.Rows))
		if _, err := checker.Check(&part); err != nil {
			return nil, err
		}
	}
	return x.keys().FindHolders(node, contents, proposed, columns)
}

func (x *execution) setConstraints(statement *pg_query.ConstraintsSetStmt) error {
	if x.block == noBlock {
		x.notify(pgerror.Warning(pgerror.NoActiveSQLTransaction, needsBlock, "SET CONSTRAINTS"))
	}
	names := make([]catalog.Name, len(statement.Constraints))
	for i, node := range statement.Constraints {
		names[i] = bind.TableName(node.GetRangeVar())
	}
	return x.keys().SetConstraints(&x.view().Scope, names, statement.Deferred)
}
