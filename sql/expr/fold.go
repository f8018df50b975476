package expr

import (
	"slices"

	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Fold is an aggregate that a user has made of two functions, for some types of argument.
type Fold struct {
	// Routine is the aggregate's OID.
	Routine uint32
	// Inputs has a column for the state, and then one for each argument.
	Inputs []*Expr
	// Step gives the next state, and Final the result.
	Step, Final *Expr
	Initial     vector.Value
	// IsStrict says that rows with a NULL are skipped. If Initial is NULL, the first other one is then the state.
	IsStrict bool
}

// Def returns the aggregate's overload. Its states cannot be merged, so it takes its rows in order from one worker.
func (f *Fold) Def(name string) *function.Def {
	d := &function.Def{Name: name, Result: f.Final.Type, Strict: f.IsStrict, OrderSensitive: true, Routine: f.Routine}
	var columns []ColumnID
	var inputs []*types.Type
	for _, input := range f.Inputs {
		columns, inputs = append(columns, input.Column), append(inputs, input.Type)
	}
	d.Args = inputs[1:]
	d.NewAggregate = func(call *function.Call) function.Aggregate {
		return &folding{Fold: f, scope: &Scope{Env: call.Env, Columns: columns}, kinds: types.Kinds(inputs), denied: d.CheckRoutine(call)}
	}
	return d
}

type folding struct {
	*Fold
	scope  *Scope
	kinds  []vector.Kind
	denied error
	step   *Program
	states []foldState
	bytes  int
}

type foldState struct {
	vector.Value
	hasRows bool
}

func (f *folding) Grow(n int) {
	for len(f.states) < n {
		f.states = append(f.states, foldState{Value: f.Initial})
	}
}

func (f *folding) Update(groups []uint32, args []*vector.Vector, rows int) error {
	if f.denied != nil {
		return f.denied
	} else if f.step == nil {
		f.step = Compile(f.Step, f.scope)
	}
	in := vector.NewBatch(f.kinds)
	for row := range rows {
		state := &f.states[0]
		if groups != nil {
			state = &f.states[groups[row]]
		}
		if f.IsStrict && !state.hasRows && state.IsNull() {
			f.set(state, args[0].Get(row))
			continue
		}
		in.Reset()
		in.Rows = 1
		in.Columns[0].PushValue(state.Value)
		for i, arg := range args {
			in.Columns[i+1].PushValue(arg.Get(row))
		}
		next, err := f.step.Eval(in)
		if err != nil {
			return err
		}
		f.set(state, next.Get(0))
	}
	return f.scope.Env.Context.Err()
}

func (f *folding) set(state *foldState, v vector.Value) {
	if f.bytes += len(v.Data); state.hasRows {
		f.bytes -= len(state.Data)
	}
	*state = foldState{v.Clone(), true}
}

func (f *folding) Merge(other function.Aggregate, from, to []uint32) error {
	for i, target := range to {
		if source := other.(*folding).states[from[i]]; source.hasRows && f.states[target].hasRows {
			return pgerror.Internal("cannot merge the states of a user's aggregate")
		} else if source.hasRows {
			f.set(&f.states[target], source.Value)
		}
	}
	return nil
}

func (f *folding) Finish(from, to int, out *vector.Vector) error {
	if f.denied != nil {
		return f.denied
	}
	final := Compile(f.Final, f.scope)
	for states := range slices.Chunk(f.states[from:to], vector.BatchRows) {
		in := vector.NewBatch(f.kinds)
		in.Rows = len(states)
		for _, state := range states {
			in.Columns[0].PushValue(state.Value)
			for _, extra := range in.Columns[1:] {
				extra.PushNull()
			}
		}
		results, err := final.Eval(in)
		if err != nil {
			return err
		}
		for row := range states {
			out.PushValue(results.Get(row))
		}
	}
	return nil
}

func (f *folding) Size() int {
	const stateBytes = 64
	return f.bytes + len(f.states)*stateBytes
}
