package expr

import (
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// call runs a kernel. It spares kernels dictionaries, repeated work on
// constants and, if they are strict, NULLs.
type call struct {
	def     *function.Def
	args    []node
	state   function.Call
	decoded []vector.Vector
	out     vector.Vector
	nulls   *nullScratch
}

// nullScratch is allocated once a NULL is met.
type nullScratch struct {
	valid         vector.Bitmap
	rows, sources []uint32
	args          []vector.Vector
	out           vector.Vector
}

func (c compiler) call(e *Expr, def *function.Def) node {
	if def.Kernel == nil {
		return failure{pgerror.Internal("function %s cannot be called here", def.Name)}
	}
	n := &call{def: def, args: c.compileAll(e.Args), decoded: make([]vector.Vector, len(e.Args))}
	n.state = function.Call{Env: c.Env, Result: e.Type, Out: &n.out,
		Args: make([]*vector.Vector, len(e.Args)), ArgTypes: e.ArgTypes()}
	return n
}

func (n *call) eval(batch *vector.Batch) (*vector.Vector, error) {
	once, hasNulls, allNull := n.def.Volatility != function.Volatile, false, false
	for i, arg := range n.args {
		value, err := arg.eval(batch)
		if err != nil {
			return nil, err
		}
		n.state.Args[i] = value.Decoded(&n.decoded[i])
		once = once && value.IsConstant()
		if n.def.Strict && value.Valid != nil {
			allNull = allNull || value.IsConstant() && value.IsNull(0)
			hasNulls = hasNulls || !value.IsConstant()
		}
	}
	switch {
	case allNull:
		n.out.SetConstant(n.state.Result.Kind, vector.Value{}, batch.Rows)
		return &n.out, nil
	case hasNulls:
		return n.runAroundNulls(batch.Rows)
	case once:
		err := n.run(1)
		n.out.MakeConstant(batch.Rows)
		return &n.out, err
	}
	return &n.out, n.run(batch.Rows)
}

func (n *call) run(rows int) error {
	n.out.Reset(n.state.Result.Kind)
	n.state.Rows = rows
	return n.def.Kernel(&n.state)
}

func (n *call) runAroundNulls(rows int) (*vector.Vector, error) {
	if n.nulls == nil {
		n.nulls = &nullScratch{args: make([]vector.Vector, len(n.args))}
	}
	s := n.nulls
	s.valid = vector.Resize(s.valid, vector.Words(rows))
	for w := range s.valid {
		s.valid[w] = ^uint64(0)
	}
	for _, arg := range n.state.Args {
		if arg.Valid != nil && !arg.IsConstant() {
			for w := range s.valid {
				s.valid[w] &= arg.Valid[w]
			}
		}
	}
	if n.def.Total {
		err := n.run(rows)
		n.out.Valid = s.valid
		return &n.out, err
	}
	s.rows = s.valid.Select(rows, s.rows)
	for i, arg := range n.state.Args {
		s.args[i].Gather(arg, s.rows)
		s.args[i].Valid = nil
		n.state.Args[i] = &s.args[i]
	}
	n.out.Reset(n.state.Result.Kind)
	if len(s.rows) > 0 {
		if err := n.run(len(s.rows)); err != nil {
			return nil, err
		}
	}
	s.sources = vector.Resize(s.sources, rows)
	for row := range s.sources {
		s.sources[row] = vector.NoRow
	}
	for i, row := range s.rows {
		s.sources[row] = uint32(i)
	}
	s.out.GatherOuter(&n.out, s.sources, s.rows[:rows])
	return &s.out, nil
}
