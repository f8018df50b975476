package expr

import (
	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// ColumnID names a column. In a plan it is unique within the statement; in an
// expression stored with a table it is the table column's persistent ID.
type ColumnID int32

// Op is the kind of an expression node.
type Op uint8

// The kinds of node, with the fields that each uses.
const (
	OpColumn Op = iota + 1 // Column
	OpConst                // Value
	OpParam                // Param, counted from 0
	OpCall                 // Func(Args...)
	// OpCast converts Args[0] to Type with Func, or keeps the value if Func is
	// nil. A cast that applies a type modifier has that function's other two Args.
	OpCast
	OpCompare     // Args[0] Comparison Args[1], which have one type
	OpNotDistinct // Args[0] IS NOT DISTINCT FROM Args[1]
	OpAnd         // any number of Args
	OpOr          // any number of Args
	OpNot
	OpIsNull
	OpIn       // Args[0] IN (Args[1:]...), which have one type
	OpCase     // Args are condition, result pairs and then the ELSE result
	OpCoalesce // any number of Args
	OpNullIf   // Args[0] unless it equals Args[1], which has the same type
	OpExtreme  // GREATEST or LEAST of Args, by Comparison
	// OpLet gives Args[1], in which Column stands for Args[0]. It lets CASE x
	// WHEN … and BETWEEN evaluate a volatile or costly operand once.
	OpLet
	// OpAny and OpAll apply Comparison, or else the operator Func, to Args[0] and each element of the array Args[1].
	OpAny
	OpAll
	OpSubquery // Subquery, with Args as the values that it takes from the row
)

// Expr is one node of an expression.
type Expr struct {
	Op         Op
	Comparison function.Comparison
	Type       *types.Type
	Args       []*Expr
	Column     ColumnID
	// Collation is set on an OpCast that stands for COLLATE. Only the binder reads it.
	Collation uint32
	Param     int
	Value     vector.Value
	Func      *function.Def
	Subquery  Subquery
}

// Subquery is a plan inside an expression. It refers to nothing outside itself
// but the node's Args.
type Subquery interface {
	Volatility() function.Volatility
}

// Symbol returns the operator of an OpAny or an OpAll.
func (e *Expr) Symbol() string {
	if e.Func != nil {
		return e.Func.Symbol
	}
	return e.Comparison.String()
}

// ArgTypes returns the type of each of Args.
func (e *Expr) ArgTypes() []*types.Type {
	list := make([]*types.Type, len(e.Args))
	for i, arg := range e.Args {
		list[i] = arg.Type
	}
	return list
}

// Constants of type boolean.
var (
	True  = Const(types.Bool, vector.BoolValue(true))
	False = Const(types.Bool, vector.BoolValue(false))
)

// Column returns a reference to a column.
func Column(id ColumnID, t *types.Type) *Expr { return &Expr{Op: OpColumn, Type: t, Column: id} }

// Const returns a constant.
func Const(t *types.Type, value vector.Value) *Expr { return &Expr{Op: OpConst, Type: t, Value: value} }

// Null returns a NULL of type t.
func Null(t *types.Type) *Expr { return Const(t, vector.Value{}) }

// Int8 returns a bigint constant.
func Int8(x int64) *Expr { return Const(types.Int8, vector.ValueOf(vector.Int64, x)) }

// Call returns a call of a function whose result type is not polymorphic.
func Call(d *function.Def, args ...*Expr) *Expr {
	return &Expr{Op: OpCall, Type: d.Result, Func: d, Args: args}
}

// Compare returns a comparison of two expressions of one type.
func Compare(c function.Comparison, left, right *Expr) *Expr {
	return &Expr{Op: OpCompare, Type: types.Bool, Comparison: c, Args: []*Expr{left, right}}
}

// Predicate returns a boolean node of the given kind.
func Predicate(op Op, args ...*Expr) *Expr { return &Expr{Op: op, Type: types.Bool, Args: args} }

// Not returns the negation of e.
func Not(e *Expr) *Expr { return Predicate(OpNot, e) }

// IsNull returns e IS NULL.
func IsNull(e *Expr) *Expr { return Predicate(OpIsNull, e) }

// And returns the conjunction of terms, which is true if there are none.
func And(terms ...*Expr) *Expr { return connect(OpAnd, True, terms) }

// Or returns the disjunction of terms, which is false if there are none.
func Or(terms ...*Expr) *Expr { return connect(OpOr, False, terms) }

func connect(op Op, empty *Expr, terms []*Expr) *Expr {
	switch len(terms) {
	case 0:
		return empty
	case 1:
		return terms[0]
	}
	return Predicate(op, terms...)
}

// Case returns a CASE from condition, result pairs and an ELSE result.
func Case(args ...*Expr) *Expr { return &Expr{Op: OpCase, Type: args[len(args)-1].Type, Args: args} }
