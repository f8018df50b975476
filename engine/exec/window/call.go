package window

import (
	"context"
	"slices"

	"pimento/engine/exec/rowsort"
	"pimento/planner/plan"
	"pimento/sql/function"
	"pimento/sql/memory"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Spec is the work of one plan.Window.
type Spec struct {
	Env    *types.Env
	Memory *memory.Account
	Keys   []rowsort.Key
	Calls  []Call
}

// Call is a plan's call with its columns located and its offsets evaluated.
type Call struct {
	plan.WindowCall
	// ArgsAt, FilterAt and KeyAt are positions in the input; the last two may be -1.
	ArgsAt          []int
	FilterAt, KeyAt int
	ArgTypes        []*types.Type
	Result, KeyType *types.Type
	// Offsets has those of the frame's start and end.
	Offsets [2]vector.Value
}

// Streams reports whether a Stream can answer every call.
func (s *Spec) Streams() bool {
	return !slices.ContainsFunc(s.Calls, func(c Call) bool { return c.Func.Window == nil || !c.Func.Window.Streams })
}

func (s *Spec) newCall(c *Call) function.Call {
	return function.Call{Env: s.Env, ArgTypes: c.ArgTypes, Result: c.Result, Out: vector.New(c.Result.Kind)}
}

func (s *Spec) cancelled() error {
	if s.Env.Context.Err() == nil {
		return nil
	}
	return context.Cause(s.Env.Context)
}

func runKernel(c *Call, call *function.Call, rows *function.WindowRows) error {
	call.Rows = len(rows.Partitions)
	call.Out.Reset(c.Result.Kind)
	return c.Func.Window.Kernel(call, rows)
}
