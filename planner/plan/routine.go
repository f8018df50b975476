package plan

import (
	"slices"

	"pimento/sql/expr"
	"pimento/sql/types"
)

// SoleValue returns the expression that is the statement's first field, if it has one row and needs no executor, or else nil.
func (s *Statement) SoleValue() *expr.Expr {
	if e := soleValue(s.Root, s.Fields[0].Column); e != nil && !e.HasSubquery() && e.Columns().IsEmpty() {
		return e
	}
	return nil
}

func soleValue(n Node, column expr.ColumnID) *expr.Expr {
	at := slices.Index(n.Columns(), column)
	switch n := n.(type) {
	case *Values:
		if len(n.Rows) == 1 && at >= 0 {
			return n.Rows[0][at]
		}
	case *Project:
		if input, ok := n.Input.(*Values); ok && len(input.Rows) == 1 && at >= 0 {
			return n.Exprs[at]
		}
	}
	return nil
}

// RecordOf returns the type of a record of some fields.
func RecordOf(fields []Field) *types.Type {
	list := make([]types.Field, len(fields))
	for i, f := range fields {
		list[i] = types.Field{Name: f.Name, Type: f.Type, Mod: f.Mod}
	}
	return types.RecordOf(list)
}
