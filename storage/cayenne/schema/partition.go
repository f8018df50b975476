package schema

import (
	"pimento/sql/expr"
	"pimento/sql/function/nested"
)

// PartitionParts returns the expressions of a table's PartitionBy: the fields of a row of several, or else itself, or none.
func PartitionParts(key *expr.Expr) []*expr.Expr {
	if key == nil {
		return nil
	} else if row := key.Unlabelled(); row.Op == expr.OpCall && row.Func == nested.Row && len(row.Args) > 1 {
		return row.Args
	}
	return []*expr.Expr{key}
}
