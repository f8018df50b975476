package plpgsql

import (
	"context"
	"fmt"

	"pimento/catalog"
	"pimento/engine/routine"
	"pimento/planner/bind"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// function is a compiled body.
type function struct {
	*routine.Function
	conflict          bind.Conflict
	printStrictParams bool
	body              []step

	// variables are in the order of their slots. SQL knows fields by the numbers that follow.
	variables             []*variable
	fields                []place
	outputs               []*variable
	found, newRow, oldRow *variable

	// idle is a frame that no call is using.
	idle    *frame
	records recordCodec
}

func (fn *function) isProcedure() bool { return fn.Kind == catalog.ProcedureKind }

// frame is the state of one call.
type frame struct {
	fn   *function
	host routine.Host
	call *routine.Call
	// slots has the variables' values. One without a type has not been touched.
	slots    []routine.Value
	result   routine.Value
	rowCount int64
	at       position
	// handling is the error that the innermost running handler has caught.
	handling *caught
	rounds   uint
	// describe is the method where, bound once.
	describe func() string
}

// position is what a call is doing.
type position struct {
	line int
	// what is a kind of statement. It is empty if during says more.
	what, during string
}

func (f *frame) where() string {
	text := "PL/pgSQL function " + f.fn.Signature
	if f.at.line > 0 {
		text += fmt.Sprintf(" line %d", f.at.line)
	}
	switch {
	case f.at.what != "":
		text += " at " + f.at.what
	case f.at.during != "":
		text += " " + f.at.during
	}
	return text
}

// Run implements routine.Program.
func (fn *function) Run(h routine.Host, call *routine.Call) error {
	f := fn.idle
	if fn.idle = nil; f == nil {
		f = &frame{fn: fn, slots: make([]routine.Value, len(fn.variables))}
		f.describe = f.where
	}
	f.host, f.call, call.Where = h, call, f.describe
	f.start()
	err := f.finish(f.runAll(fn.body))
	if err != nil {
		return routine.Within(err, f.where())
	}
	clear(f.slots)
	*f = frame{fn: fn, slots: f.slots, describe: f.describe}
	fn.idle = f
	return nil
}

func (f *frame) start() {
	fn := f.fn
	for i, arg := range f.call.Args {
		f.slots[i] = routine.Value{Value: arg, Type: fn.Types[i]}
	}
	f.setFound(false)
	if tg := f.call.Trigger; tg != nil {
		f.slots[fn.newRow.slot] = routine.Value{Value: tg.New, Type: tg.RowType}
		f.slots[fn.oldRow.slot] = routine.Value{Value: tg.Old, Type: tg.RowType}
	}
}

func (f *frame) setFound(found bool) {
	f.slots[f.fn.found.slot] = routine.Value{Value: vector.BoolValue(found), Type: types.Bool}
}

func (f *frame) runAll(steps []step) (flow, error) {
	outer := f.at
	for i := range steps {
		s := &steps[i]
		f.at = position{line: s.line, what: s.what}
		next, err := s.run(f)
		if err != nil {
			return onward, err
		}
		if next != onward {
			f.at = outer
			return next, nil
		}
	}
	f.at = outer
	return onward, nil
}

// roundsPerCheck is how many rounds of loops pass between looks at the context.
const roundsPerCheck = 16

func (f *frame) checkCancelled() error {
	if f.rounds++; f.rounds%roundsPerCheck != 0 {
		return nil
	}
	return context.Cause(f.host.Env().Context)
}
