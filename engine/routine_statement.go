package engine

import (
	"context"
	"errors"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/engine/routine"
	"pimento/planner/bind"
	"pimento/planner/plan"
	"pimento/sql/function"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// routineStatement is a routine.Statement.
type routineStatement struct {
	routine.Source
	statements []statement
	// shift is how far a place in what was parsed is past the same in Text.
	shift int
	// declared is the query as a cursor has it.
	declared *query
	// simple evaluates the plan simpleOf, or is nil if that must run.
	simple   *evaluator
	simpleOf *plan.Statement
}

// Outputs implements routine.Statement.
func (s *routineStatement) Outputs() []int {
	if q := s.statements[len(s.statements)-1].query; q != nil && q.plan != nil {
		return q.plan.Outputs
	}
	return nil
}

const selectPrefix, updatePrefix = "SELECT ", "UPDATE t SET "

func (h *host) Prepare(source routine.Source) (routine.Statement, error) {
	s, text := &routineStatement{Source: source}, source.Text
	variables := &bind.Variables{Names: source.Names, Conflict: source.Conflict}
	switch source.Form {
	case routine.Assignment:
		end := routine.AssignmentEnd(text)
		written, isNumbered := strings.CutPrefix(strings.TrimSuffix(strings.TrimSuffix(text[:end], "="), ":"), "$")
		if isNumbered { // UPDATE takes only a name
			written = "_" + written
		}
		target, err := parse.Parse(updatePrefix + written + "= NULL")
		if s.shift = len(updatePrefix); err != nil {
			return nil, s.describeError(err)
		}
		if variables.Assignment = target[0].Node.GetUpdateStmt().TargetList[0].GetResTarget(); isNumbered {
			assigned := variables.Assignment
			variables.Assignment = &pg_query.ResTarget{Name: "$" + assigned.Name[1:], Indirection: assigned.Indirection, Location: assigned.Location}
		}
		text = strings.Repeat(" ", len(updatePrefix)-len(selectPrefix)+end) + selectPrefix + text[end:]
	case routine.Expression:
		s.shift, text = len(selectPrefix), selectPrefix+text
	}
	parsed := source.Parsed
	if parsed == nil {
		var err error
		if parsed, err = parse.Parse(text); err != nil {
			return nil, s.describeError(err)
		}
	}
	for _, one := range parsed {
		st := newStatement(one)
		if s.statements = append(s.statements, st); st.query != nil {
			st.query.prepared, st.query.variables, st.query.pinned = true, variables, source.Pinned
		}
	}
	if source.Form != routine.Statements && (len(parsed) != 1 || parsed[0].Node.GetSelectStmt() == nil) {
		return nil, s.describeError(pgerror.New(pgerror.SyntaxError, "syntax error in an expression"))
	}
	return s, nil
}

// IsConstant implements routine.Statement.
func (s *routineStatement) IsConstant() bool {
	return s.simple != nil && s.simple.expr.Columns().IsEmpty() && s.simple.expr.Volatility() == function.Immutable
}

// Context implements routine.Statement.
func (s *routineStatement) Context() string {
	return [...]string{"SQL statement", "SQL expression", "PL/pgSQL assignment"}[s.Form] + ` "` + s.Text + `"`
}

// describeError ties an error, which may be nil, to the statement's text.
func (s *routineStatement) describeError(err error) error {
	if own, ok := errors.AsType[languageError](err); ok {
		return own.error
	} else if err == nil || !routine.IsCatchable(err) {
		return err
	}
	e := *pgerror.From(err)
	if e.Offset > 0 && e.Query == "" {
		e.Query, e.Offset = s.Text, max(e.Offset-s.shift, 1)
		return e.Because(err)
	} else if s.IsBody {
		return err
	}
	return routine.Within(err, s.Context())
}

// enterStatement makes s the statement that the call is running, until leave is called.
func (h *host) enterStatement(s *routineStatement) (leave func()) {
	outer := h.statement
	h.statement = s
	return func() { h.statement = outer }
}

func (h *host) execution(frame routine.Frame, results Results) *execution {
	return &execution{Session: h.Session, env: h.newEnv(h.caller.Context, h.caller.StatementTime), results: results, frame: frame}
}

func (h *host) isReadOnly() bool { return h.function.Volatility != function.Volatile }

// readVariables makes the variables that q's plan uses the parameters. It reports false if one has changed its type.
func (x *execution) readVariables(q *query) (fit bool, err error) {
	x.params = make([]vector.Value, len(q.plan.Variables))
	for i, variable := range q.plan.Variables {
		v, err := x.frame.Variable(variable)
		if err != nil || v.Type != q.plan.Params[i] && v.Type != types.Unknown {
			return false, err
		}
		x.params[i] = v.Value
	}
	return true, nil
}

// bindWithVariables is bind for a statement of a routine.
func (x *execution) bindWithVariables(q *query) error {
	if q.plan != nil && x.isCurrent(q) {
		if fit, err := x.readVariables(q); fit || err != nil {
			return err
		}
	}
	variables := *q.variables
	variables.TypeOf = func(variable int) (*types.Type, error) {
		v, err := x.frame.Variable(variable)
		if v.Type == types.Unknown {
			return types.Text, err
		}
		return v.Type, err
	}
	q.paramTypes = nil
	if err := x.rebind(q, &variables); err != nil {
		return err
	}
	_, err := x.readVariables(q)
	return err
}

func (h *host) Describe(s routine.Statement, frame routine.Frame) (result routine.Result, err error) {
	source := s.(*routineStatement)
	for _, st := range source.statements {
		if result = (routine.Result{}); st.query == nil {
			continue
		}
		x := h.execution(frame, nil)
		x.describing = true
		if err := x.bind(st.query); err != nil {
			return result, source.describeError(err)
		} else if bound := st.query.plan; st.query.node == st.Node {
			result = routine.Result{Command: bound.Command, ReturnsRows: bound.ReturnsRows, Fields: bound.Fields}
		}
	}
	return result, nil
}

func (h *host) Run(s routine.Statement, frame routine.Frame, limit int64, each routine.RowFunc) (routine.Result, error) {
	return h.run(s.(*routineStatement), frame, &routineRows{each: each, limit: limit, shapes: &h.recordShapes})
}

func (h *host) run(s *routineStatement, frame routine.Frame, rows *routineRows) (result routine.Result, err error) {
	defer h.enterStatement(s)()
	for i, st := range s.statements {
		taker := rows
		if i < len(s.statements)-1 {
			taker = &routineRows{}
		}
		tag, err := h.runOne(st, frame, taker)
		if h.flushNotices(); err != nil {
			if ctx := h.caller.Context; errors.Is(err, ctx.Err()) {
				err = context.Cause(ctx)
			}
			return result, s.describeError(err)
		}
		result = taker.result(tag)
	}
	return result, nil
}

func (h *host) runOne(st statement, frame routine.Frame, rows *routineRows) (tag string, err error) {
	if ctx := h.caller.Context; ctx.Err() != nil {
		return "", context.Cause(ctx)
	} else if err := h.checkAllowed(st); err != nil {
		return "", languageError{err}
	} else if h.isReadOnly() && !st.isQuery() {
		return "", errNotVolatile(commandTag(st))
	}
	x := h.execution(frame, rows)
	if !st.isQuery() {
		tag, err = x.dispatch(st)
	} else {
		tag, err = h.runQuery(x, st.query, rows)
	}
	// Pending rows may move to a file, but not under a statement that holds their addresses.
	if err == nil && len(h.firing) == 0 && !h.isUsing(func(plan.Need) bool { return true }) {
		err = h.txn.EndStatement(x.env.Context)
	}
	return tag, err
}

// advance gives a volatile routine's next statement its snapshot. Any other keeps its caller's.
func (h *host) advance() {
	if !h.isReadOnly() {
		h.takeSnapshot()
	}
}

func (h *host) runQuery(x *execution, q *query, rows *routineRows) (tag string, err error) {
	h.advance()
	if h.isReadOnly() {
		if err := x.bind(q); err != nil {
			return "", err
		} else if command := q.plan.Command; len(q.plan.Locks) > 0 && command == "SELECT" {
			return "", errNotVolatile(command + " " + q.plan.Locks[0].Strength.String())
		} else if q.plan.TakesLocks() {
			return "", errNotVolatile(command)
		}
	}
	r, err := x.plan(q)
	if err != nil {
		return "", err
	}
	rows.stops = !r.TakesLocks()
	if tag, err = x.answer(r); errors.Is(err, errEnoughRows) || err == nil && rows.limit > 0 && r.Command == "SELECT" {
		return countTag(r.Command, rows.count), nil
	}
	return tag, err
}

func errNotVolatile(command string) error {
	return pgerror.New(pgerror.FeatureNotSupported, "%s is not allowed in a non-volatile function", command)
}

func (h *host) checkAllowed(st statement) error {
	isSQL := h.function.Language == routine.SQL
	switch n := st.Node.Node.(type) {
	case *pg_query.Node_TransactionStmt:
		if isSQL {
			kind := strings.TrimPrefix(n.TransactionStmt.Kind.String(), "TRANS_STMT_")
			return pgerror.New(pgerror.FeatureNotSupported, "%s is not allowed in an SQL function", strings.TrimSuffix(kind, "_TO"))
		} else if h.statement.Names == nil || h.statement.IsDynamic {
			return pgerror.New(pgerror.FeatureNotSupported, "EXECUTE of transaction commands is not implemented")
		}
		return pgerror.New(pgerror.FeatureNotSupported, "unsupported transaction command in PL/pgSQL")
	case *pg_query.Node_CopyStmt:
		if n.CopyStmt.Filename == "" {
			return pgerror.New(pgerror.FeatureNotSupported, "cannot COPY to/from client in %s", map[bool]string{true: "an SQL function", false: "PL/pgSQL"}[isSQL])
		}
	}
	return nil
}
