package engine

import (
	"context"
	"slices"
	"sync"

	"pimento/catalog"
	"pimento/engine/cursor"
	"pimento/engine/routine"
	"pimento/engine/txn"
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// maxCallDepth is the most calls of routines that may be in progress in one session.
const maxCallDepth = 2000

// calls is the part of a session that runs routines.
type calls struct {
	// host is that of the innermost call in progress, or nil.
	host *host
	// programs has what has been compiled under the catalog of programsVersion.
	programs        map[catalog.OID][]*program
	programsVersion txn.Version
	conversions     map[conversion]*evaluator
	unnamedCursors  int
	recordShapes    types.RecordShapes

	// turns has a channel for each statement that is in a call, which is closed when that ends.
	turns     map[*types.Env]chan struct{}
	turnsLock sync.Mutex
}

// takeTurn keeps apart the calls that the workers of a statement make. A plan that names a
// routine has one worker, but a constraint may call one too.
func (c *calls) takeTurn(env *types.Env) error {
	for {
		c.turnsLock.Lock()
		ended, isTaken := c.turns[env]
		if c.turns == nil {
			c.turns = map[*types.Env]chan struct{}{}
		}
		if ended == nil && isTaken {
			ended = make(chan struct{})
		}
		c.turns[env] = ended
		if c.turnsLock.Unlock(); !isTaken {
			return nil
		}
		select {
		case <-ended:
		case <-env.Context.Done():
			return context.Cause(env.Context)
		}
	}
}

func (c *calls) endTurn(env *types.Env) {
	c.turnsLock.Lock()
	defer c.turnsLock.Unlock()
	if ended := c.turns[env]; ended != nil {
		close(ended)
	}
	delete(c.turns, env)
}

// RecordShapes is what types.OpenRecord asks of a session.
func (s functionSession) RecordShapes() *types.RecordShapes { return &s.recordShapes }

// NameScope implements catalog.Scoped.
func (s functionSession) NameScope() *catalog.Scope { return &s.view().Scope }

// within does some work with h as the innermost call, under its routine's user and settings.
func (s *Session) within(h *host, work func(*host) error) error {
	if h.parent = s.host; h.parent != nil {
		h.depth = h.parent.depth + 1
	}
	if h.depth >= maxCallDepth {
		return pgerror.New(pgerror.StatementTooComplex, "stack depth limit exceeded").
			WithHint("Calls of routines can be nested at most %d deep.", maxCallDepth)
	} else if ctx := h.caller.Context; ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if h.function.SecurityDefiner {
		defer s.settings.Become(h.function.OwnerRole)()
	}
	if len(h.function.Settings) > 0 {
		restore, err := s.settings.Override(h.function.Settings)
		if err != nil {
			return err
		}
		defer restore()
	}
	granted, wasInBlock := s.granted.Load(), s.block != noBlock
	if granted != nil && !h.isCommand {
		h.inUse = *granted
	}
	if s.host = h; !wasInBlock { // to its statements, a routine is a block
		s.block = queryBlock
	}
	defer func() {
		s.granted.Store(granted)
		if s.host = h.parent; !wasInBlock {
			s.block = noBlock
		}
	}()
	return work(h)
}

// invoke runs a program once. inputs has a value for each input parameter.
func (s *Session) invoke(h *host, p *program, inputs []vector.Value) error {
	h.Session, h.function = s, &p.Function
	h.call.Args = make([]vector.Value, len(p.Parameters))
	for i, parameter := range p.Parameters {
		if parameter.Mode.IsInput() {
			h.call.Args[i], inputs = inputs[0], inputs[1:]
		}
	}
	return s.within(h, func(h *host) error { return p.Run(h, &h.call) })
}

func (s *Session) checkExecute(r *catalog.Routine) error {
	actor := s.actor()
	if actor.Superuser {
		return nil
	} else if latest := s.current(r.Database).Routine(r.OID); latest != nil {
		r = latest
	}
	return actor.Check(r, catalog.Execute)
}

// CheckRoutine implements function.RoutineRunner.
func (s functionSession) CheckRoutine(oid uint32) error {
	signature, err := s.view().Signature(catalog.OID(oid))
	if err != nil {
		return err
	}
	return s.checkExecute(signature.Routine)
}

// callee returns the program for a call in an expression.
func (s *Session) callee(oid uint32, call *function.Call) (*program, error) {
	p, err := s.program(call.Env, catalog.OID(oid), call.ArgTypes, call.Result, nil)
	if err != nil {
		return nil, err
	}
	return p, s.checkExecute(p.Routine)
}

// returnTo makes h pass its results to take, in the type that the call has.
func (h *host) returnTo(t *types.Type, take func(vector.Value) error) {
	h.call.Return = func(v routine.Value) (err error) {
		switch {
		case v.IsNull() || v.Type.Base() == t:
		case t == types.OpenRecord:
			v.Value = h.recordShapes.Wrap(v.Type.Base(), v.Value)
		case t == types.Record:
			return pgerror.Unsupported("computing on a function's result of type record whose columns the call does not give").
				WithHint("Call the function in FROM with a column definition list, or give it OUT parameters.")
		default:
			if v.Value, err = h.Convert(v, t, types.NoMod); err != nil {
				return err
			}
		}
		return take(v.Value)
	}
}

// voidValue is what a function that returns void gives.
var voidValue = vector.StringValue("")

// CallRoutine implements function.RoutineRunner.
func (s functionSession) CallRoutine(oid uint32, call *function.Call) error {
	if err := s.takeTurn(call.Env); err != nil {
		return err
	}
	defer s.endTurn(call.Env)
	p, err := s.callee(oid, call)
	if err != nil {
		return err
	}
	var result vector.Value
	h, inputs := &host{caller: call.Env}, make([]vector.Value, len(call.Args))
	h.returnTo(call.Result, func(v vector.Value) error {
		result = v
		return nil
	})
	for row := range call.Rows {
		for i, arg := range call.Args {
			inputs[i] = arg.Get(row).Clone()
		}
		if result = (vector.Value{}); !p.Strict || !slices.ContainsFunc(inputs, vector.Value.IsNull) {
			if call.Result == types.Void && p.Language != routine.SQL {
				result = voidValue
			}
			if err := s.invoke(h, p, inputs); err != nil {
				return err
			}
		}
		call.Out.PushValue(result)
	}
	return nil
}

// StartRoutine implements function.RoutineRunner. The function runs to its end at once.
func (s functionSession) StartRoutine(oid uint32, call *function.Call, args []vector.Value) (function.Series, error) {
	if err := s.takeTurn(call.Env); err != nil {
		return nil, err
	}
	defer s.endTurn(call.Env)
	p, err := s.callee(oid, call)
	if err != nil {
		return nil, err
	}
	rows := cursor.NewSeries(call.Env.Context, call.Result.Kind, s.engine.spillDir)
	h, inputs := &host{caller: call.Env}, make([]vector.Value, len(args))
	h.returnTo(call.Result, rows.Add)
	for i, arg := range args {
		inputs[i] = arg.Clone()
	}
	if err := s.invoke(h, p, inputs); err != nil {
		rows.Close()
		return nil, err
	}
	return rows, nil
}
