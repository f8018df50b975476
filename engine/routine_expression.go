package engine

import (
	"slices"

	"pimento/catalog"
	"pimento/engine/routine"
	"pimento/engine/settings"
	"pimento/planner/bind"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func (h *host) Evaluate(s routine.Statement, frame routine.Frame) (v routine.Value, err error) {
	source := s.(*routineStatement)
	q, outer := source.statements[0].query, h.statement
	h.statement = source
	defer func() { h.statement = outer }()
	x := execution{Session: h.Session, env: h.Env(), frame: frame}
	if err := x.bind(q); err != nil {
		return v, source.describeError(err)
	} else if len(q.plan.Fields) != 1 {
		return v, pgerror.New(pgerror.SyntaxError, "query returned %d columns", len(q.plan.Fields)).Within("query: " + source.Text)
	}
	if source.simpleOf != q.plan {
		source.simple = nil
		if len(q.plan.Reads) == 0 && !q.plan.TakesLocks() {
			if _, err := x.optimize(q); err != nil {
				return v, source.describeError(err)
			} else if e := q.plan.SoleValue(); e != nil {
				source.simple = newEvaluator(e, q.plan.Params)
			}
		}
		source.simpleOf = q.plan
	}
	if v.Type = q.plan.Fields[0].Type; source.simple != nil {
		x.follow(q)
		if q.plan.CallsRoutines {
			h.advance()
			h.granted.Store(nil)
		}
		if v.Value, err = source.simple.evaluate(h, x.params); err != nil && source.IsConstant() {
			return v, source.describeError(err)
		} else if v.Type == types.OpenRecord {
			v.Type, v.Value = h.recordShapes.Unwrap(v.Value)
		}
		return v, err
	}
	result, err := h.Run(s, frame, 2, func(fields []plan.Field, row []vector.Value) error {
		v = routine.Value{Value: row[0], Type: fields[0].Type}
		return nil
	})
	if err == nil && result.Count > 1 {
		err = pgerror.New(pgerror.CardinalityViolation, "query returned more than one row").Within("query: " + source.Text)
	}
	return v, err
}

// evaluator computes an expression of some parameters, without a plan.
type evaluator struct {
	// expr reads the parameters as columns.
	expr    *expr.Expr
	columns []expr.ColumnID
	kinds   []vector.Kind
	// idle has the programs that are not running. There are several only after recursion.
	idle []*evaluation
}

type evaluation struct {
	env     types.Env
	values  *settings.Values
	program *expr.Program
	row     *vector.Batch
}

func newEvaluator(e *expr.Expr, params []*types.Type) *evaluator {
	first := expr.ColumnID(1)
	e.Any(func(n *expr.Expr) bool {
		first = max(first, n.Column+1)
		return false
	})
	v := &evaluator{kinds: types.Kinds(params), expr: e.Rewrite(func(n *expr.Expr) *expr.Expr {
		if n.Op == expr.OpParam {
			return expr.Column(first+expr.ColumnID(n.Param), n.Type)
		}
		return n
	})}
	for i := range params {
		v.columns = append(v.columns, first+expr.ColumnID(i))
	}
	return v
}

func (e *evaluator) evaluate(h *host, params []vector.Value) (vector.Value, error) {
	switch e.expr.Op {
	case expr.OpConst:
		return e.expr.Value, nil
	case expr.OpColumn:
		return params[slices.Index(e.columns, e.expr.Column)], nil
	}
	env := h.Env()
	var run *evaluation
	if last := len(e.idle) - 1; last >= 0 {
		run, e.idle = e.idle[last], e.idle[:last]
	}
	if run == nil || run.values != h.envValues {
		run = &evaluation{env: *env, values: h.envValues, row: vector.NewBatch(e.kinds)}
		run.program = expr.Compile(e.expr, &expr.Scope{Env: &run.env, Columns: e.columns})
	}
	run.env, run.row.Rows = *env, 1
	for i, column := range run.row.Columns {
		column.Reset(e.kinds[i])
		column.PushValue(params[i])
	}
	result, err := run.program.Eval(run.row)
	if err != nil {
		return vector.Value{}, err
	}
	e.idle = append(e.idle, run)
	return result.Get(0).Clone(), nil
}

// inliner returns what gives the optimizer the expression that a call of a routine stands for.
func (x *execution) inliner(view catalog.View) func(*expr.Expr, *plan.Columns) *expr.Expr {
	return func(call *expr.Expr, columns *plan.Columns) *expr.Expr {
		s, err := x.view().Signature(catalog.OID(call.Func.Routine))
		if err != nil || x.checkExecute(s.Routine) != nil { // the call reports it
			return nil
		}
		return bind.Inline(bind.Config{Catalog: view, Env: x.env}, s, call, columns)
	}
}

type conversion struct {
	from, to *types.Type
	mod      int32
}

func (h *host) Convert(v routine.Value, to *types.Type, mod int32) (vector.Value, error) {
	if to.Domain == nil && (v.IsNull() || v.Type.Base() == to && mod == types.NoMod) {
		return v.Value, nil
	}
	if h.footprint != nil && to.ChecksVary() {
		h.unrepeatable.Store(true)
	}
	key := conversion{v.Type.Base(), to, mod}
	if key.from == types.Unknown {
		key.from = types.Text
	}
	e := h.conversions[key]
	if e == nil {
		converted, err := bind.Convert(h.Env(), &expr.Expr{Op: expr.OpParam, Type: key.from}, to, mod)
		if err != nil {
			return vector.Value{}, err
		} else if h.conversions == nil {
			h.conversions = map[conversion]*evaluator{}
		}
		e = newEvaluator(converted, []*types.Type{key.from})
		h.conversions[key] = e
	}
	return e.evaluate(h, []vector.Value{v.Value})
}
