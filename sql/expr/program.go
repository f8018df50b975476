package expr

import (
	"slices"

	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Scope is what the leaves of an expression refer to.
type Scope struct {
	Env *types.Env
	// Columns names the vectors of the batches to come, in order.
	Columns []ColumnID
	// Params holds the statement's parameters.
	Params []vector.Value
	// Outer holds columns that are fixed for the run, such as a subquery's parameters.
	Outer map[ColumnID]vector.Value
	// Subquery makes the evaluator of an OpSubquery node.
	Subquery func(e *Expr) SubqueryFunc
}

// SubqueryFunc evaluates a subquery for each row of args, the values of the
// node's Args, and writes the results to out, which arrives empty.
type SubqueryFunc func(args *vector.Batch, out *vector.Vector) error

// Program evaluates one expression, batch after batch, on one goroutine.
type Program struct {
	root node
	rows []uint32
}

// node evaluates part of an expression. The batch has at least one row.
type node interface {
	eval(batch *vector.Batch) (*vector.Vector, error)
}

// Compile prepares e for evaluation.
func Compile(e *Expr, scope *Scope) *Program {
	return &Program{root: compiler{Scope: scope, dictionaries: true}.compile(e)}
}

// Eval returns e's value for each row, in any shape. It is valid until the
// next call, and no longer than the batch, which must not be empty.
func (p *Program) Eval(batch *vector.Batch) (*vector.Vector, error) { return p.root.eval(batch) }

// Select returns the rows for which a boolean e is true, in order. They are valid until the next call.
func (p *Program) Select(batch *vector.Batch) ([]uint32, error) {
	if and, ok := p.root.(*connective); ok && !and.decisive {
		return and.selectTrue(batch)
	}
	result, err := p.root.eval(batch)
	if err != nil {
		return nil, err
	}
	p.rows = vector.Resize(p.rows, batch.Rows)
	return keepTrue(result, vector.Identity(batch.Rows), p.rows), nil
}

// Evaluate returns the value of an expression that reads no column of a batch.
func Evaluate(e *Expr, scope *Scope) (vector.Value, error) {
	if value, ok := scope.leafValue(e); ok {
		return value, nil
	}
	result, err := Compile(e, scope).Eval(&vector.Batch{Columns: make([]*vector.Vector, len(scope.Columns)), Rows: 1})
	if err != nil {
		return vector.Value{}, err
	}
	return result.Get(0), nil
}

func (s *Scope) leafValue(e *Expr) (value vector.Value, ok bool) {
	switch e.Op {
	case OpConst:
		return e.Value, true
	case OpParam:
		if e.Param < len(s.Params) {
			return s.Params[e.Param], true
		}
	case OpColumn:
		value, ok = s.Outer[e.Column]
	case OpCast:
		if e.Func == nil {
			return s.leafValue(e.Args[0])
		}
	}
	return value, ok
}

type compiler struct {
	*Scope
	// dictionaries is off below a node that is already evaluated per dictionary.
	dictionaries bool
}

func (c compiler) compile(e *Expr) node {
	if value, ok := c.leafValue(e); ok {
		n := &constant{}
		n.out.SetConstant(e.Type.Kind, value, 1)
		return n
	}
	if column := c.dictionaryColumn(e); column >= 0 {
		c.dictionaries = false
		return &perDictionary{inner: c.compile(e), column: column, width: len(c.Columns)}
	}
	switch e.Op {
	case OpColumn:
		if position := c.position(e.Column); position >= 0 {
			return columnRef(position)
		}
	case OpCall, OpCast:
		if e.Func == nil {
			return c.compile(e.Args[0])
		}
		return c.call(e, e.Func)
	case OpCompare:
		return c.call(e, &function.Def{Strict: true, Total: true, Kernel: compareKernel(e.Comparison)})
	case OpNot:
		return c.call(e, notDef)
	case OpIsNull:
		return &isNull{arg: c.compile(e.Args[0])}
	case OpNotDistinct:
		return c.call(e, notDistinctDef)
	case OpNullIf:
		return c.call(e, nullIfDef)
	case OpExtreme:
		return c.call(e, &function.Def{Kernel: extremeKernel(e.Comparison)})
	case OpAnd, OpOr:
		return &connective{decisive: e.Op == OpOr, terms: c.branches(e.Args)}
	case OpIn:
		return c.in(e)
	case OpAny, OpAll:
		return c.quantified(e)
	case OpCase:
		return &caseWhen{branches: c.branches(e.Args), assembly: assembly{kind: e.Type.Kind}}
	case OpCoalesce:
		return &coalesce{branches: c.branches(e.Args), assembly: assembly{kind: e.Type.Kind}}
	case OpLet:
		return &let{value: c.compile(e.Args[0]), body: c.with(e.Column).compile(e.Args[1])}
	case OpSubquery:
		if c.Subquery != nil {
			return &subquery{args: c.compileAll(e.Args), run: c.Subquery(e), kind: e.Type.Kind}
		}
	}
	return failure{pgerror.Internal("cannot evaluate expression of kind %d (column %d) here", e.Op, e.Column)}
}

func (c compiler) compileAll(list []*Expr) []node {
	nodes := make([]node, len(list))
	for i, e := range list {
		nodes[i] = c.compile(e)
	}
	return nodes
}

// with returns a compiler for batches that have one more column.
func (c compiler) with(id ColumnID) compiler {
	scope := *c.Scope
	scope.Columns = append(slices.Clip(scope.Columns), id)
	c.Scope = &scope
	return c
}

// positions returns where in the batch the columns that e reads are.
func (c compiler) positions(e *Expr) []int {
	var positions []int
	for _, id := range e.Columns().List() {
		if position := c.position(id); position >= 0 {
			positions = append(positions, position)
		}
	}
	return positions
}

// position returns where in the batch a column is, or -1. The innermost OpLet wins.
func (c compiler) position(id ColumnID) int {
	for position, column := range slices.Backward(c.Columns) {
		if column == id {
			return position
		}
	}
	return -1
}
