package engine

import (
	"context"
	"slices"
	"sync"

	"pimento/catalog"
	"pimento/engine/cursor"
	"pimento/engine/routine"
	"pimento/engine/txn"
	"pimento/planner/bind/overload"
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

// program is a routine compiled for some types.
type program struct {
	routine.Function
	routine.Program
	// argTypes and result are what the calls have.
	argTypes []*types.Type
	result   *types.Type
	// tableRow is the row type of a trigger's Table.
	tableRow *types.Type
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

// program returns a routine as it is now defined, compiled for a call. result is nil if the call does not decide it.
func (s *Session) program(env *types.Env, oid catalog.OID, argTypes []*types.Type, result *types.Type, table *catalog.Table) (*program, error) {
	if s.programs == nil || !s.txn.Sees(s.programsVersion) {
		if _, err := s.txn.Mount(s.connection.Database); err != nil {
			return nil, err
		}
		s.programs, s.conversions, s.programsVersion = map[catalog.OID][]*program{}, nil, s.txn.Version()
	}
	for _, p := range s.programs[oid] {
		if p.result == result && slices.Equal(p.argTypes, argTypes) && (p.Table == table || p.Table != nil && table != nil && p.Table.OID == table.OID) {
			return p, nil
		}
	}
	view := s.view()
	signature, err := view.Signature(oid)
	if err != nil {
		return nil, err
	}
	p := &program{Function: describeFunction(&view.Scope, signature), argTypes: slices.Clone(argTypes), result: result}
	p.Table = table
	if err := p.resolveTypes(signature); err != nil {
		return nil, err
	}
	return p, s.compile(env, p)
}

func describeFunction(scope *catalog.Scope, s *catalog.Signature) routine.Function {
	return routine.Function{Routine: s.Routine, Signature: scope.RoutineSignature(s.Routine), Types: s.Types, Returns: s.Def.Result}
}

// resolveTypes replaces the types that each call decides.
func (p *program) resolveTypes(s *catalog.Signature) error {
	if len(p.argTypes) != len(s.Def.Args) {
		return pgerror.Internal("function %s is called with %d arguments", p.Signature, len(p.argTypes))
	}
	deduced, _ := overload.Deduce(s.Def, p.argTypes)
	input := 0
	for i, t := range p.Types {
		actual, err := deduced.Actual(t)
		if err != nil {
			return err
		}
		if p.Types[i] = actual; p.Parameters[i].Mode.IsInput() {
			if input++; t == types.Record {
				p.Types[i] = p.argTypes[input-1]
			}
		}
	}
	returns, err := deduced.Actual(s.ResultOf(p.Types))
	if err != nil {
		return err
	} else if p.Returns = returns; returns == types.Record && p.result != nil && p.result != types.OpenRecord {
		p.Returns = p.result
	}
	return nil
}

func findLanguage(name string) (routine.Language, error) {
	if language := routine.Find(name); language != nil {
		return language, nil
	}
	return nil, routine.NoSuchLanguage(name)
}

func (s *Session) compile(env *types.Env, p *program) error {
	language, err := findLanguage(p.Language)
	if err != nil {
		return err
	}
	err = s.within(&host{Session: s, caller: env, function: &p.Function}, func(h *host) (err error) {
		p.Program, err = language.Compile(h, &p.Function)
		return err
	})
	if err == nil && p.OID != 0 {
		s.programs[p.OID] = append(s.programs[p.OID], p)
	}
	return err
}

// validateRoutine checks the body of a routine that has just been stored.
func (x *execution) validateRoutine(r *catalog.Routine) error {
	view := x.view()
	signature, err := view.Signature(r.OID)
	if err != nil {
		return err
	}
	f := describeFunction(&view.Scope, signature)
	language, err := findLanguage(f.Language)
	if err != nil {
		return err
	}
	err = x.within(&host{Session: x.Session, caller: x.env, function: &f}, func(h *host) error { return language.Validate(h, &f) })
	return routine.PlaceInStatement(err, r.Body, x.backend.Status().Query, x.host == nil)
}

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
	rows := &keptSeries{ctx: call.Env.Context, spillDir: s.engine.spillDir, last: vector.NewBatch([]vector.Kind{call.Result.Kind})}
	h, inputs := &host{caller: call.Env}, make([]vector.Value, len(args))
	h.returnTo(call.Result, rows.add)
	for i, arg := range args {
		inputs[i] = arg.Clone()
	}
	if err := s.invoke(h, p, inputs); err != nil {
		rows.close()
		return nil, err
	}
	return rows, nil
}

// keptSeries holds the rows of a set-returning function, in a file if they are many.
type keptSeries struct {
	ctx      context.Context
	spillDir string
	// earlier has the rows before those in last, of which sent have been taken.
	earlier *cursor.Cursor
	last    *vector.Batch
	sent    int
	// unwatch keeps the end of the statement from closing earlier.
	unwatch func() bool
	lock    sync.Mutex
}

func (k *keptSeries) add(v vector.Value) error {
	k.last.Columns[0].PushValue(v)
	if k.last.Rows++; k.last.Rows < vector.BatchRows {
		return nil
	}
	k.lock.Lock()
	defer k.lock.Unlock()
	if k.ctx.Err() != nil {
		return context.Cause(k.ctx)
	} else if k.earlier == nil {
		k.earlier, k.unwatch = cursor.New(false, k.spillDir), context.AfterFunc(k.ctx, k.close)
	}
	defer k.last.Reset()
	return k.earlier.Append(k.last)
}

func (k *keptSeries) close() {
	k.lock.Lock()
	defer k.lock.Unlock()
	if k.earlier != nil {
		k.unwatch()
		k.earlier.Close()
		k.earlier = nil
	}
}

func (k *keptSeries) nextEarlier(out *vector.Vector, limit int) (int64, error) {
	k.lock.Lock()
	defer k.lock.Unlock()
	if k.earlier == nil {
		return 0, context.Cause(k.ctx)
	}
	return k.earlier.Fetch(k.ctx, cursor.Forward, int64(limit), func(batch *vector.Batch) error {
		out.Append(batch.Columns[0])
		return nil
	})
}

// Next implements function.Series.
func (k *keptSeries) Next(out *vector.Vector, limit int) error {
	if count, err := k.nextEarlier(out, limit); count > 0 || err != nil {
		return err
	}
	k.close()
	for end := min(k.sent+limit, k.last.Rows); k.sent < end; k.sent++ {
		out.PushValue(k.last.Columns[0].Get(k.sent))
	}
	return nil
}
