package exec

import (
	"maps"
	"sync"

	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/function/nested"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// maxRemembered bounds the results that one worker keeps of a correlated subquery.
const maxRemembered = 1 << 16

// sharedSubquery is what all workers know of a subquery that the optimizer left in an expression.
type sharedSubquery struct {
	correlated bool
	// value and rows run an uncorrelated subquery, once.
	value func() (vector.Value, error)
	rows  func() (*sharedRows, error)
}

// child returns the run of a subplan. Its caller is one of several workers already.
func (r *run) child(params []expr.ColumnID, args *vector.Batch, row int) *run {
	outer := make(map[expr.ColumnID]vector.Value, len(r.outer)+len(params))
	// The right side of an Apply also reads the parameters of the plans around it.
	maps.Copy(outer, r.outer)
	for i, id := range params {
		outer[id] = args.Columns[i].Get(row)
	}
	return &run{statementRun: r.statementRun, workers: 1, parent: r, outer: outer}
}

func (r *run) shared(q *plan.Subquery) *sharedSubquery {
	// A subquery that reads no CTE gives the same rows wherever in the statement it runs.
	owner := r
	if r.parent != nil && !plan.ReadsCTE(q.Root) {
		for owner.parent != nil {
			owner = owner.parent
		}
	}
	owner.mu.Lock()
	defer owner.mu.Unlock()
	if shared := owner.subqueries[q]; shared != nil {
		return shared
	}
	once := &run{statementRun: r.statementRun, workers: owner.workers, parent: owner}
	shared := &sharedSubquery{
		correlated: q.IsCorrelated(),
		value:      sync.OnceValues(func() (vector.Value, error) { return once.subqueryValue(q) }),
		rows:       sync.OnceValues(func() (*sharedRows, error) { return once.materialize(q.Root) }),
	}
	if owner.subqueries == nil {
		owner.subqueries = map[*plan.Subquery]*sharedSubquery{}
	}
	owner.subqueries[q] = shared
	return shared
}

func (r *run) subquery(e *expr.Expr) expr.SubqueryFunc {
	q := e.Subquery.(*plan.Subquery)
	switch shared := r.shared(q); {
	case shared.correlated:
		return r.perRow(q)
	case q.Kind == plan.Any:
		return (&anyTester{run: r, query: q, load: shared.rows}).test
	default:
		return func(args *vector.Batch, out *vector.Vector) error {
			value, err := shared.value()
			out.SetConstant(e.Type.Kind, value, args.Rows)
			return err
		}
	}
}

// perRow runs a correlated subquery for each row whose parameters it has not met before.
func (r *run) perRow(q *plan.Subquery) expr.SubqueryFunc {
	var remembered map[string]vector.Value
	if q.Volatility() != function.Volatile {
		remembered = map[string]vector.Value{}
	}
	var key []byte
	return func(args *vector.Batch, out *vector.Vector) error {
		for row := range args.Rows {
			key = key[:0]
			for _, column := range args.Columns {
				key = column.Get(row).AppendIdentity(key)
			}
			value, known := remembered[string(key)]
			if !known {
				var err error
				if value, err = r.child(q.Params, args, row).subqueryValue(q); err != nil {
					return err
				}
				if remembered != nil && len(remembered) < maxRemembered {
					remembered[string(key)] = value
				}
			}
			out.PushValue(value)
		}
		return nil
	}
}

// subqueryValue runs q, whose parameters r holds.
func (r *run) subqueryValue(q *plan.Subquery) (vector.Value, error) {
	s, err := r.streamFor(q.Root, q.Reads().Union(nil))
	if err != nil {
		return vector.Value{}, err
	}
	result := vector.BoolValue(false)
	switch q.Kind {
	case plan.Exists:
		err = r.untilEnough(s, func(*vector.Batch) (bool, error) {
			result = vector.BoolValue(true)
			return true, nil
		})
	case plan.Any:
		test := expr.Compile(q.Test, r.scope(s.columns))
		err = r.untilEnough(s, func(batch *vector.Batch) (bool, error) { return foldAny(test, batch, &result) })
	case plan.Array:
		return r.collect(s, q.Output)
	default:
		rows := 0
		result = vector.Value{}
		err = r.ordered(s.pick([]expr.ColumnID{q.Output}), func(batch *vector.Batch) error {
			if rows += batch.Rows; rows > 1 {
				return errTooManyRows()
			}
			result = batch.Columns[0].Get(0).Clone()
			return nil
		})
	}
	return result, err
}

func (r *run) collect(s *stream, column expr.ColumnID) (vector.Value, error) {
	collector, held := nested.NewCollector(r.columns.Type(column)), r.memory.Reserve()
	defer held.Release()
	err := r.ordered(s.pick([]expr.ColumnID{column}), func(batch *vector.Batch) error {
		if err := collector.Add(batch.Columns[0]); err != nil {
			return err
		}
		return held.Hold(collector.Size(), "ARRAY(subquery)")
	})
	return collector.Value(), err
}

func errTooManyRows() error {
	return pgerror.New(pgerror.CardinalityViolation, "more than one row returned by a subquery used as an expression")
}

// foldAny ORs test over batch into result, and reports whether that is now true.
func foldAny(test *expr.Program, batch *vector.Batch, result *vector.Value) (bool, error) {
	results, err := test.Eval(batch)
	if err != nil {
		return false, err
	}
	for row := range batch.Rows {
		if results.IsNull(row) {
			*result = vector.Value{}
		} else if slot[bool](results, row) {
			*result = vector.BoolValue(true)
			return true, nil
		}
	}
	return false, nil
}
