package implication

import (
	"math/rand/v2"
	"testing"

	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// condition makes one over the columns 1 and 2, with constants from 0 to 2.
func condition(r *rand.Rand, depth int) *expr.Expr {
	column, constant := expr.Column(expr.ColumnID(1+r.IntN(2)), types.Int8), expr.Int8(r.Int64N(3))
	if r.IntN(12) == 0 {
		constant = expr.Null(types.Int8)
	}
	switch kind := r.IntN(4 + 3*min(depth, 1)); kind {
	case 0:
		return expr.Compare(function.Comparison(1+r.IntN(6)), column, constant)
	case 1:
		return expr.Compare(function.Comparison(1+r.IntN(6)), constant, column)
	case 2:
		return expr.IsNull(column)
	case 3:
		return expr.Predicate(expr.OpIn, column, constant, expr.Int8(r.Int64N(3)))
	case 4:
		return expr.Not(condition(r, depth-1))
	case 5:
		return expr.And(condition(r, depth-1), condition(r, depth-1))
	}
	return expr.Or(condition(r, depth-1), condition(r, depth-1))
}

func TestEveryProofHolds(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	values := []vector.Value{{}}
	for x := range int64(5) {
		values = append(values, expr.Int8(x-1).Value)
	}
	p := &Prover{SameColumn: func(a, b expr.ColumnID) bool { return a == b }}
	proofs := 0
	for range 10_000 {
		known, wanted := condition(r, 3), condition(r, 3)
		if !p.Implies(known, wanted) {
			continue
		}
		proofs++
		for i := range len(values) * len(values) {
			row := map[expr.ColumnID]vector.Value{1: values[i/len(values)], 2: values[i%len(values)]}
			holds := func(e *expr.Expr) bool {
				value, err := expr.Evaluate(e, &expr.Scope{Env: types.DefaultEnv(), Outer: row})
				if err != nil {
					t.Fatal(err)
				}
				return expr.Const(types.Bool, value).IsTrue()
			}
			if holds(known) && !holds(wanted) {
				t.Fatalf("proof %d fails for the row %v", proofs, row)
			}
		}
	}
	if proofs < 500 {
		t.Errorf("only %d pairs were proved", proofs)
	}
}
