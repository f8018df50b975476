package bind

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"pimento/catalog"
	"pimento/planner/bind/colname"
	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/parse"
	"pimento/sql/types"
)

// Inline returns what a call of a function stands for, or nil if it must be called. New columns come from columns.
func Inline(cfg Config, s *catalog.Signature, call *expr.Expr, columns *plan.Columns) (inlined *expr.Expr) {
	body := soleExpression(s.Routine)
	if body == nil || call.Type.IsRecord() || call.Type == types.Void {
		return nil
	}
	var err error // the call reports it
	defer catch(&err)
	cfg.Variables, cfg.Pinned = &Variables{Names: ParameterNames(s.Routine), Conflict: UseColumn, inlined: make([]*expr.Expr, len(s.Parameters))}, s.PinnedBody()
	// Each argument is computed once, whatever the body does with it.
	var lets, nulls []*expr.Expr
	args := call.Args
	for i, p := range s.Parameters {
		if !p.Mode.IsInput() {
			continue
		}
		arg := args[0]
		if args = args[1:]; arg.Op != expr.OpConst && arg.Op != expr.OpColumn && arg.Op != expr.OpParam {
			lets = append(lets, &expr.Expr{Op: expr.OpLet, Column: columns.New(p.Name, arg.Type), Args: []*expr.Expr{arg}})
			arg = expr.Column(lets[len(lets)-1].Column, arg.Type)
		}
		cfg.Variables.inlined[i], nulls = arg, append(nulls, expr.IsNull(arg))
	}
	b := newBinder(cfg)
	b.statement.Columns, b.columns = columns, make([]columnInfo, columns.Len()+1)
	v := b.resolved(b.exprIn(inInlined, body))
	result := call.Type
	if s.Def.Result.Domain != nil {
		result = s.Def.Result
	}
	v, ok := b.coerce(v, result, types.NoMod, function.Assignment)
	if !ok || v.Volatility() > s.Volatility || b.statement.ReadClock || b.collations != nil {
		return nil
	}
	e := v.Expr
	if s.Strict && len(nulls) > 0 {
		e = expr.Case(expr.Or(nulls...), expr.Null(e.Type), e)
	}
	for _, let := range slices.Backward(lets) {
		let.Type, let.Args, e = e.Type, append(let.Args, e), let
	}
	return e
}

var inInlined = &clause{name: "an inlined function", standalone: "an inlined function"}

// soleExpression returns the expression that is all that a function does, or nil.
func soleExpression(r *catalog.Routine) *pg_query.Node {
	if r.Language != "sql" || r.Kind != catalog.FunctionKind || r.ReturnsSet || r.SecurityDefiner || len(r.Settings) > 0 {
		return nil
	}
	statements, err := parse.Parse(r.Body)
	if r.SQLBody != nil {
		statements, err = r.SQLBody.Statements()
	}
	if err != nil || len(statements) != 1 {
		return nil
	}
	body := statements[0].Node.GetSelectStmt()
	if len(body.GetTargetList()) != 1 || !proto.Equal(body, &pg_query.SelectStmt{TargetList: body.TargetList, LimitOption: body.LimitOption, Op: body.Op}) {
		return nil
	}
	return body.TargetList[0].GetResTarget().Val
}

// maxJudgedCalls ends the search through functions that call themselves.
const maxJudgedCalls = 1000

// isImmutable reports whether e may be stored as a key or a generated column. As in PostgreSQL,
// a function that can be inlined is judged by its body, whatever it is marked.
func (b *binder) isImmutable(e *expr.Expr) bool {
	inlined := 0
	var varies func(*expr.Expr) bool
	varies = func(n *expr.Expr) bool {
		if n.Func == nil || n.Func.Volatility == function.Immutable {
			return n.Subquery != nil
		} else if printsAlike(n) {
			return false
		} else if !n.IsRoutineCall() || inlined == maxJudgedCalls {
			return true
		}
		inlined++
		body := b.bodyOf(n)
		return body == nil || body.Any(varies)
	}
	return !e.Any(varies)
}

// textMakers are stable only because the text of some types is. PostgreSQL inlines them, and so judges each call.
var textMakers = []string{"textanycat", "anytextcat", "quote_literal", "quote_nullable"}

// printsAlike reports whether e only makes text of values, and PostgreSQL calls the text of their types immutable.
func printsAlike(e *expr.Expr) bool {
	isTextCast := e.Op == expr.OpCast && len(e.Args) == 1 && e.Func == function.TextCast(e.Args[0].Type, types.Text) && e.Type.Category == types.CategoryString
	if !isTextCast && (e.IsRoutineCall() || !slices.Contains(textMakers, e.Func.Name)) {
		return false
	}
	return !slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool {
		cast := function.TextCast(arg.Type, types.Text)
		return cast == nil || cast.Volatility != function.Immutable &&
			!slices.Contains([]*types.Type{types.Float4, types.Float8, types.Bytea, types.Time, types.Timetz}, arg.Type)
	})
}

// bodyOf inlines a call for any arguments of its types.
func (b *binder) bodyOf(call *expr.Expr) *expr.Expr {
	s, err := b.routineScope().Signature(catalog.OID(call.Func.Routine))
	if err != nil {
		fail(located(err, nowhere))
	}
	columns := &plan.Columns{}
	general := call.MapArgs(func(arg *expr.Expr) *expr.Expr {
		return expr.Column(columns.New(colname.Anonymous, arg.Type), arg.Type)
	})
	return Inline(Config{Env: b.Env}, s, general, columns)
}
