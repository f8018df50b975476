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
		if at >= 0 && isOneRow(n.Input) {
			return withInputs(n.Exprs[at], n.Input)
		}
	}
	return nil
}

func isOneRow(n Node) bool {
	if p, ok := n.(*Project); ok {
		return isOneRow(p.Input)
	}
	values, ok := n.(*Values)
	return ok && len(values.Rows) == 1
}

// withInputs returns e with what each column of input stands for, or nil if that would repeat a volatile call.
func withInputs(e *expr.Expr, input Node) *expr.Expr {
	values := map[expr.ColumnID]*expr.Expr{}
	fails := e.Any(func(n *expr.Expr) bool {
		if n.Op != expr.OpColumn || !slices.Contains(input.Columns(), n.Column) {
			return false
		} else if seen := values[n.Column]; seen != nil {
			return seen.IsVolatile()
		}
		values[n.Column] = soleValue(input, n.Column)
		return values[n.Column] == nil
	})
	if fails {
		return nil
	}
	return e.Substitute(values)
}

// RecordOf returns the type of a record of some fields.
func RecordOf(fields []Field) *types.Type {
	list := make([]types.Field, len(fields))
	for i, f := range fields {
		list[i] = types.Field{Name: f.Name, Type: f.Type, Mod: f.Mod}
	}
	return types.RecordOf(list)
}
