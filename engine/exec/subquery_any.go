package exec

import (
	"cmp"
	"slices"

	"pimento/engine/exec/hashtable"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/vector"
)

// anyTester answers x op ANY (subquery) where the subquery's rows do not depend
// on the outer row. Equality is a hash lookup, as far as NULLs allow; anything
// else tests all of the rows.
type anyTester struct {
	run   *run
	query *plan.Subquery
	load  func() (*sharedRows, error)

	rows *sharedRows
	// operands computes the outer side of a test that is all equalities, and values holds the inner sides.
	operands *expr.List
	values   *hashtable.Groups
	hasNull  bool
}

func (a *anyTester) prepare() (err error) {
	if a.rows, err = a.load(); err != nil {
		return err
	}
	keys, rest := plan.SplitEqualities(a.query.Test.Terms(expr.OpAnd), expr.SetOf(a.query.Params...), expr.SetOf(a.rows.columns...))
	if len(rest) > 0 || keys.NullsMatch {
		return nil
	}
	a.operands, a.values = a.run.newEvaluator(keys.Left, a.query.Params), hashtable.NewGroups(keys.Types())
	inner := a.run.newEvaluator(keys.Right, a.rows.columns)
	held := a.run.memory.Reserve()
	return a.rows.Replay(func(batch *vector.Batch) error {
		values, err := inner.Eval(batch)
		if err != nil {
			return err
		}
		a.values.Add(values)
		a.hasNull = a.hasNull || slices.ContainsFunc(values.Columns, func(v *vector.Vector) bool { return v.NullCount() > 0 })
		return cmp.Or(a.run.cancelled(), held.Hold(a.values.Size(), "the values of an IN subquery"))
	})
}

func (a *anyTester) test(args *vector.Batch, out *vector.Vector) error {
	if a.rows == nil {
		if err := a.prepare(); err != nil {
			return err
		}
	}
	if a.rows.Len() == 0 {
		out.SetConstant(vector.Bool, vector.BoolValue(false), args.Rows)
		return nil
	}
	if a.values == nil {
		for row := range args.Rows {
			if err := a.testAll(args, row, out); err != nil {
				return err
			}
		}
		return nil
	}
	operands, err := a.operands.Eval(args)
	if err != nil {
		return err
	}
	for row, group := range a.values.Find(operands) {
		isNull := slices.ContainsFunc(operands.Columns, func(v *vector.Vector) bool { return v.IsNull(row) })
		switch found := group != vector.NoRow; {
		case !isNull && (found || !a.hasNull):
			vector.Push(out, found)
		case len(operands.Columns) == 1:
			out.PushNull()
		default:
			// A row with some NULLs may still differ from every other in the rest.
			if err := a.testAll(args, row, out); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *anyTester) testAll(args *vector.Batch, row int, out *vector.Vector) error {
	test := expr.Compile(a.query.Test, a.run.child(a.query.Params, args, row).scope(a.rows.columns))
	result := vector.BoolValue(false)
	for i, found := 0, false; i < a.rows.Len() && !found; i++ {
		batch, err := a.rows.Read(i)
		if err == nil {
			found, err = foldAny(test, batch, &result)
		}
		if err != nil {
			return err
		}
	}
	out.PushValue(result)
	return a.run.cancelled()
}
