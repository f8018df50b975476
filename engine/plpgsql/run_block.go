package plpgsql

import (
	"context"
	"slices"
	"strings"

	"pimento/engine/routine"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// caught is an error in the hands of a handler.
type caught struct {
	err error
	// at is where the call was when it met the error.
	at position
}

func (b *block) run(f *frame) (next flow, err error) {
	at := f.at
	for _, v := range b.variables {
		f.at = position{line: v.line, during: "during statement block local variable initialization"}
		if err := f.initialize(v); err != nil {
			return onward, err
		}
	}
	if f.at = at; b.handlers == nil {
		next, err = f.runAll(b.body)
	} else {
		next, err = b.runGuarded(f)
	}
	if next == b.exit {
		next = onward
	}
	return next, err
}

func (f *frame) initialize(v *variable) error {
	f.slots[v.slot] = routine.Value{Type: v.typ}
	if v.initial == nil {
		if v.typ.Domain == nil {
			return nil
		}
		return v.typ.CheckNull(f.host.Env())
	}
	value, err := f.evaluate(v.initial)
	if err != nil {
		return err
	}
	return f.store(place{variable: v}, value)
}

func (b *block) runGuarded(f *frame) (next flow, err error) {
	at := f.at
	err = f.host.Subtransaction(func() (err error) {
		next, err = f.runAll(b.body)
		return err
	})
	if err == nil || !routine.IsCatchable(err) {
		return next, err
	} else if ctx := f.host.Env().Context; ctx.Err() != nil {
		return onward, context.Cause(ctx) // not the error that a handler was about to take
	}
	e := pgerror.From(err)
	i := slices.IndexFunc(b.handlers, func(h handler) bool { return h.catches(e.Code) })
	if i < 0 {
		return onward, err
	}
	f.slots[b.sqlState.slot], f.slots[b.message.slot] = textValue(string(e.Code)), textValue(e.Message)
	outer := f.handling
	f.handling, f.at = &caught{err: err, at: f.at}, at
	next, err = f.runAll(b.handlers[i].body)
	f.handling = outer
	return next, err
}

func textValue(text string) routine.Value {
	return routine.Value{Value: vector.StringValue(text), Type: types.Text}
}

// dataExceptions is the class of the errors of a cast or a type modifier.
const dataExceptions = "22"

func (a *assignment) run(f *frame) (flow, error) {
	v, err := f.evaluate(a.value)
	if err != nil {
		return onward, err
	}
	if a.target.typ == types.Record && a.target.field == "" && !v.IsNull() && !v.Type.IsRecord() {
		return onward, pgerror.New(pgerror.FeatureNotSupported, "input of anonymous composite types is not implemented")
	}
	err = f.store(a.target, v)
	if s := a.value.prepared; err != nil && s != nil && s.IsConstant() && !v.IsNull() && strings.HasPrefix(string(pgerror.From(err).Code), dataExceptions) {
		err = routine.Within(err, s.Context())
	}
	return onward, err
}

func (c *choice) run(f *frame) (flow, error) {
	if c.subject != nil {
		subject, err := f.evaluate(c.subject)
		if err != nil {
			return onward, err
		}
		f.slots[c.holder.slot] = subject
	}
	for _, b := range c.branches {
		if chosen, err := f.holds(b.condition); err != nil {
			return onward, err
		} else if chosen {
			return f.runAll(b.body)
		}
	}
	if c.mustMatch {
		return onward, pgerror.New(codeCaseNotFound, "case not found").WithHint("CASE statement is missing ELSE part.")
	}
	return f.runAll(c.otherwise)
}

func (j *jump) run(f *frame) (flow, error) {
	if j.condition != nil {
		if jumps, err := f.holds(j.condition); !jumps {
			return onward, err
		}
	}
	return j.to, nil
}
