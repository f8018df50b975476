package catalog

import (
	"errors"
	"fmt"
	"slices"

	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// storedExpr is an expression's nodes, each after its operands. It holds
// nothing that depends on a build or on a setting.
type storedExpr []storedNode

type storedNode struct {
	Op         string        `json:"op"`
	Type       uint32        `json:"type"`
	Row        *storedRow    `json:"row,omitempty"`
	Operands   int           `json:"operands,omitempty"`
	Column     expr.ColumnID `json:"column,omitempty"`
	Comparison string        `json:"comparison,omitempty"`
	// Value is a constant's binary form (but see isStoredRaw), or nil for NULL.
	Value *[]byte `json:"value,omitempty"`
	// Function and Signature, its declared argument types, identify an overload.
	Function  string   `json:"function,omitempty"`
	Signature []uint32 `json:"signature,omitempty"`
	// Routine is set in place of Signature if the function is a user's.
	Routine *storedCall `json:"routine,omitempty"`
}

var opNames = []string{
	expr.OpColumn: "column", expr.OpConst: "const", expr.OpCall: "call", expr.OpCast: "cast",
	expr.OpCompare: "compare", expr.OpNotDistinct: "not_distinct", expr.OpAnd: "and", expr.OpOr: "or",
	expr.OpNot: "not", expr.OpIsNull: "is_null", expr.OpIn: "in", expr.OpCase: "case",
	expr.OpCoalesce: "coalesce", expr.OpNullIf: "nullif", expr.OpExtreme: "extreme", expr.OpLet: "let",
	expr.OpAny: "any", expr.OpAll: "all",
}

// storeExpr fails rather than write what would keep the server from starting.
func storeExpr(e *expr.Expr) (storedExpr, error) {
	if e == nil {
		return nil, nil
	}
	stored := storedExpr{}.add(e, types.DefaultEnv())
	if _, err := stored.load(ownTypes(e)); err != nil {
		return nil, pgerror.Internal("cannot store an expression: %w", err)
	}
	return stored, nil
}

// ownTypes finds the types of an expression without a catalog.
func ownTypes(e *expr.Expr) typeFinder {
	return func(oid uint32) *types.Type {
		found := types.ByOID(oid)
		match := func(t *types.Type) bool {
			if t.OID == oid {
				found = t
			}
			return found != nil
		}
		e.Any(func(n *expr.Expr) bool { return n.Type.Contains(match) })
		return found
	}
}

// isStoredRaw reports whether constants of a type are stored as vectors hold them. The binary
// form of an enum is a label, and that of an aclitem has the names of roles. Both may change.
func isStoredRaw(t *types.Type) bool {
	return t.Kind == vector.Bytes && (t.Contains(IsUserType) || hasNamedValues(t))
}

func (s storedExpr) add(e *expr.Expr, env *types.Env) storedExpr {
	for _, arg := range e.Args {
		s = s.add(arg, env)
	}
	node := storedNode{Type: e.Type.OID, Row: storeRow(e.Type), Operands: len(e.Args), Column: e.Column}
	if int(e.Op) < len(opNames) {
		node.Op = opNames[e.Op]
	}
	if e.Comparison != 0 {
		node.Comparison = e.Comparison.String()
	}
	if !e.Value.IsNull() && isStoredRaw(e.Type) {
		node.Value = &e.Value.Data
	} else if !e.Value.IsNull() {
		v := vector.New(e.Type.Kind)
		v.PushValue(e.Value)
		binary := e.Type.AppendBinary(env, []byte{}, v, 0)
		node.Value = &binary
	}
	if e.Func != nil && e.Func.Routine != 0 {
		node.Function, node.Routine = e.Func.Name, &storedCall{OID(e.Func.Routine), e.Func.Volatility}
	} else if e.Func != nil {
		node.Function = e.Func.Name
		for _, t := range e.Func.Args {
			node.Signature = append(node.Signature, t.OID)
		}
	}
	return append(s, node)
}

func (s storedExpr) load(find typeFinder) (*expr.Expr, error) {
	if len(s) == 0 {
		return nil, nil
	}
	var stack []*expr.Expr
	env := types.DefaultEnv()
	for _, node := range s {
		first := len(stack) - node.Operands
		if first < 0 || first > len(stack) {
			return nil, errors.New("an expression lacks operands")
		}
		e, err := node.load(append([]*expr.Expr(nil), stack[first:]...), env, find)
		if err != nil {
			return nil, err
		}
		stack = append(stack[:first], e)
	}
	if len(stack) != 1 {
		return nil, errors.New("an expression has spare operands")
	}
	return stack[0], nil
}

func (n *storedNode) load(args []*expr.Expr, env *types.Env, find typeFinder) (_ *expr.Expr, err error) {
	op := slices.Index(opNames, n.Op)
	if op <= 0 {
		return nil, fmt.Errorf("operation %q is unknown", n.Op)
	}
	e := &expr.Expr{Op: expr.Op(op), Args: args, Column: n.Column}
	if e.Type, err = n.Row.load(n.Type, find); err != nil {
		return nil, err
	}
	for _, known := range function.ComparisonSuffixes {
		if known.Comparison.String() == n.Comparison {
			e.Comparison = known.Comparison
		}
	}
	if n.Value != nil && isStoredRaw(e.Type) {
		e.Value = vector.Value{Kind: vector.Bytes, Data: *n.Value}
	} else if n.Value != nil {
		if e.Type.ParseBinary == nil {
			return nil, fmt.Errorf("type %s has no constants", e.Type)
		}
		v := vector.New(e.Type.Kind)
		if err := e.Type.ParseBinary(env, *n.Value, types.NoMod, v); err != nil {
			return nil, err
		}
		e.Value = v.Get(0)
	}
	if n.Routine != nil {
		e.Func = n.Routine.def(n.Function, e)
	} else if n.Function != "" {
		e.Func, err = n.function(e)
	}
	return e, err
}

func (n *storedNode) function(e *expr.Expr) (*function.Def, error) {
	signature := make([]*types.Type, len(n.Signature))
	for i, oid := range n.Signature {
		signature[i] = types.ByOID(oid)
	}
	if d := function.Find(n.Function, signature...); d != nil {
		return d, nil
	}
	if e.Op == expr.OpCast && len(e.Args) == 1 { // a cast through text has no registered function
		if cast := function.FindCast(e.Args[0].Type, e.Type); cast != nil {
			return cast.Func, nil
		}
	}
	return nil, fmt.Errorf("function %s%v is unknown", n.Function, n.Signature)
}
