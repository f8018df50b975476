package pushdown

import (
	"slices"

	"pimento/catalog"
	"pimento/planner/implication"
	"pimento/sql/expr"
	"pimento/sql/vector"
)

// hiddenColumn returns the position of a hidden column that has e's value in every row that the scan wants.
// In any other row it has that value or NULL.
func (t Translator) hiddenColumn(e *expr.Expr) (int, bool) {
	table := t.Scan.Table
	for i := range table.Indexes {
		index := &table.Indexes[i]
		for _, key := range index.Expressions {
			if key.Hidden == 0 || key.Value.Unlabelled().Op != e.Op {
				continue
			}
			if p := t.prover(); p.Same(e, key.Value) && (index.Predicate == nil || p.Implies(expr.And(t.Scan.Filters...), index.Predicate.Value)) {
				return len(table.Columns) + slices.IndexFunc(table.HiddenColumns(), func(c catalog.Column) bool { return c.ID == key.Hidden }), true
			}
		}
	}
	return 0, false
}

func (t Translator) prover() *implication.Prover {
	return &implication.Prover{
		SameColumn: func(known, wanted expr.ColumnID) bool {
			i := slices.Index(t.Scan.Output, known)
			return i >= 0 && t.Scan.Positions[i] >= 0 && t.Scan.Table.Columns[t.Scan.Positions[i]].ID == wanted
		},
		Constant: func(e *expr.Expr) (vector.Value, bool) {
			value, err := t.Evaluate(e)
			return value.Clone(), err == nil
		},
	}
}
