package catalog

import (
	"encoding/json"
	"fmt"
	"slices"

	"pimento/sql/expr"
	"pimento/sql/types"
)

// IsBuiltIn reports whether another process knows a type by its OID alone, and needs no catalog to read or show its values.
func IsBuiltIn(t *types.Type) bool {
	return types.ByOID(t.OID) == t && t.Category != types.CategoryPseudo && !t.IsRecord() && !t.Contains(namesObjects)
}

func namesObjects(t *types.Type) bool { return t.Names != 0 || t == types.ACLItem }

// MarshalExpr writes an expression of built-in types for another process. It may be nil.
func MarshalExpr(e *expr.Expr) ([]byte, error) {
	if e == nil {
		return nil, nil
	}
	return json.Marshal(storedExpr{}.add(e, types.DefaultEnv()))
}

// UnmarshalExpr undoes MarshalExpr.
func UnmarshalExpr(data []byte) (*expr.Expr, error) {
	var stored storedExpr
	if len(data) == 0 {
		return nil, nil
	} else if err := json.Unmarshal(data, &stored); err != nil {
		return nil, err
	}
	return stored.load(types.ByOID)
}

// IsKnownByName reports whether UnmarshalExpr would find the function of one node.
func IsKnownByName(e *expr.Expr) bool {
	node := storedNode{Function: e.Func.Name}
	for _, t := range e.Func.Args {
		node.Signature = append(node.Signature, t.OID)
	}
	found, err := node.function(e)
	return err == nil && found == e.Func
}

// Distribution is equal for the tables whose partitions a cluster keeps together: those with the same PartitionBy, whatever its columns' names.
func (t *Table) Distribution() string {
	if t.PartitionBy == nil {
		return fmt.Sprint("table ", t.OID)
	}
	var columns []expr.ColumnID
	nameless, _ := MarshalExpr(t.PartitionBy.Rewrite(func(e *expr.Expr) *expr.Expr { // it has been stored
		if e.Op != expr.OpColumn {
			return e
		} else if !slices.Contains(columns, e.Column) {
			columns = append(columns, e.Column)
		}
		return expr.Column(expr.ColumnID(slices.Index(columns, e.Column)+1), e.Type)
	}))
	return string(nameless)
}
