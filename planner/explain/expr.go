package explain

import (
	"fmt"
	"strings"

	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/lists"
	"pimento/sql/types"
)

func (p *printer) conditions(list []*expr.Expr) string {
	if len(list) == 0 {
		return ""
	}
	return p.expr(expr.And(list...))
}

func (p *printer) expr(e *expr.Expr) string {
	if e == nil {
		return ""
	}
	infix := func(operator string) string { return "(" + lists.Join(e.Args, " "+operator+" ", p.expr) + ")" }
	call := func(name string) string { return name + "(" + join(e.Args, p.expr) + ")" }
	switch e.Op {
	case expr.OpColumn:
		return p.columns.Name(e.Column)
	case expr.OpConst:
		return p.constant(e)
	case expr.OpParam:
		return fmt.Sprintf("$%d", e.Param+1)
	case expr.OpCast:
		if inner := e.Unlabelled(); inner != e {
			return p.expr(inner)
		}
		return "(" + p.expr(e.Args[0]) + ")::" + e.Type.SQLName
	case expr.OpCall:
		switch {
		case e.Func.Symbol == "":
			return call(e.Func.Name)
		case len(e.Args) == 1:
			return "(" + e.Func.Symbol + " " + p.expr(e.Args[0]) + ")"
		}
		return infix(e.Func.Symbol)
	case expr.OpCompare:
		return infix(e.Comparison.String())
	case expr.OpNotDistinct:
		return infix("IS NOT DISTINCT FROM")
	case expr.OpAnd:
		return infix("AND")
	case expr.OpOr:
		return infix("OR")
	case expr.OpNot:
		if e.Args[0].Op == expr.OpIsNull {
			return "(" + p.expr(e.Args[0].Args[0]) + " IS NOT NULL)"
		}
		return "(NOT " + p.expr(e.Args[0]) + ")"
	case expr.OpIsNull:
		return "(" + p.expr(e.Args[0]) + " IS NULL)"
	case expr.OpIn:
		return "(" + p.expr(e.Args[0]) + " IN (" + join(e.Args[1:], p.expr) + "))"
	case expr.OpAny:
		return "(" + p.expr(e.Args[0]) + " " + e.Symbol() + " ANY (" + p.expr(e.Args[1]) + "))"
	case expr.OpAll:
		return "(" + p.expr(e.Args[0]) + " " + e.Symbol() + " ALL (" + p.expr(e.Args[1]) + "))"
	case expr.OpCase:
		return p.caseWhen(e.Args)
	case expr.OpCoalesce:
		return call("COALESCE")
	case expr.OpNullIf:
		return call("NULLIF")
	case expr.OpExtreme:
		if e.Comparison&function.Less != 0 {
			return call("LEAST")
		}
		return call("GREATEST")
	case expr.OpLet:
		return "(" + p.expr(e.Args[1]) + " WHERE " + p.columns.Name(e.Column) + " = " + p.expr(e.Args[0]) + ")"
	case expr.OpSubquery:
		return call(p.subplan(e.Subquery.(*plan.Subquery)))
	}
	return fmt.Sprintf("op%d", e.Op)
}

func (p *printer) caseWhen(args []*expr.Expr) string {
	var text strings.Builder
	text.WriteString("CASE")
	for ; len(args) > 1; args = args[2:] {
		text.WriteString(" WHEN " + p.expr(args[0]) + " THEN " + p.expr(args[1]))
	}
	return text.String() + " ELSE " + p.expr(args[0]) + " END"
}

func (p *printer) constant(e *expr.Expr) string {
	switch {
	case e.Value.IsNull():
		return "NULL"
	case e.Type == types.Bool:
		return fmt.Sprint(e.IsTrue())
	case e.Type.Category == types.CategoryNumeric && e.Type.Names == 0:
		return e.Type.Text(p.Env, e.Value)
	}
	return "'" + strings.ReplaceAll(e.Type.Text(p.Env, e.Value), "'", "''") + "'::" + e.Type.SQLName
}
