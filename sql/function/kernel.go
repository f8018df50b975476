package function

import (
	"context"

	"pimento/sql/types"
	"pimento/sql/vector"
)

// State returns the call's own S, which starts out as its zero value.
func State[S any](c *Call) *S {
	s, ok := c.State.(*S)
	if !ok {
		s = new(S)
		c.State = s
	}
	return s
}

// stepsPerCheck makes a look for cancellation cheap beside the steps between two.
const stepsPerCheck = 32

// CheckCancelled belongs in a loop whose steps can be slow. Every few steps, it
// returns the statement's error if that has been cancelled.
func (c *Call) CheckCancelled(step int) error {
	if step%stepsPerCheck != stepsPerCheck-1 {
		return nil
	}
	return c.cancellation()
}

func (c *Call) cancellation() error {
	if c.Env.Context.Err() == nil {
		return nil
	}
	return context.Cause(c.Env.Context)
}

// Arg returns a row of a fixed-width argument.
func Arg[T any](c *Call, i, row int) T {
	return vector.Values[T](c.Args[i])[row&c.Args[i].Mask()]
}

// PerRow makes a kernel with a fixed-width result from its logic for one row.
func PerRow[R any](f func(c *Call, row int) (R, error)) Kernel {
	return func(c *Call) (err error) {
		out := vector.Alloc[R](c.Out, c.Result.Kind, c.Rows)
		for row := range out {
			if out[row], err = f(c, row); err != nil {
				return err
			}
		}
		return nil
	}
}

// EachRow makes a kernel from logic that pushes one row's result.
func EachRow(push func(c *Call, row int) error) Kernel {
	return func(c *Call) error {
		for row := range c.Rows {
			if err := push(c, row); err != nil {
				return err
			}
		}
		return nil
	}
}

// Pure1 is Strict1 for an immutable function that needs no settings.
func Pure1[A, R any](name string, a, result *types.Type, f func(A) (R, error)) *Def {
	return Strict1(name, Immutable, a, result, func(_ *types.Env, x A) (R, error) { return f(x) })
}

// Pure2 is Pure1 for two arguments.
func Pure2[A, B, R any](name string, a, b, result *types.Type, f func(A, B) (R, error)) *Def {
	return Strict2(name, Immutable, a, b, result, func(_ *types.Env, x A, y B) (R, error) { return f(x, y) })
}

// Alias returns the same function under another name, and not as an operator.
func (d *Def) Alias(name string) *Def {
	alias := *d
	alias.Name, alias.Symbol = name, ""
	return &alias
}

// RegisterVia adds an operator over mixed types that stands for the one over common.
func RegisterVia(name, symbol string, left, right, common *types.Type) {
	via := FindOperator(symbol, common, common)
	Register(&Def{Name: name, Symbol: symbol, Args: Args(left, right), Result: via.Result, Strict: true, Via: via})
}
