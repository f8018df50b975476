package function

import (
	"unsafe"

	"pimento/sql/types"
	"pimento/sql/vector"
)

// Strict declares a strict function from a kernel with its own loop.
func Strict(name string, volatility Volatility, args []*types.Type, result *types.Type, kernel Kernel) *Def {
	return &Def{Name: name, Args: args, Result: result, Volatility: volatility, Strict: true, Kernel: kernel}
}

// Args is shorthand for a list of types.
func Args(list ...*types.Type) []*types.Type { return list }

// Strict1 declares a strict function from its logic for one value. Each Go
// type is the slot type of the SQL type's kind, or string or []byte for Bytes
// (valid only during the call), or decimal.Number for numeric.
func Strict1[A, R any](name string, volatility Volatility, a, result *types.Type, f func(*types.Env, A) (R, error)) *Def {
	readA, write := reader[A](), writer[R]()
	return Strict(name, volatility, Args(a), result, func(c *Call) error {
		for row := range c.Rows {
			r, err := f(c.Env, readA(c.Args[0], row))
			if err == nil {
				err = c.CheckCancelled(row)
			}
			if err != nil {
				return err
			}
			write(c.Out, r)
		}
		return nil
	})
}

// Strict2 is Strict1 for two arguments.
func Strict2[A, B, R any](name string, volatility Volatility, a, b, result *types.Type, f func(*types.Env, A, B) (R, error)) *Def {
	readA, readB, write := reader[A](), reader[B](), writer[R]()
	return Strict(name, volatility, Args(a, b), result, func(c *Call) error {
		for row := range c.Rows {
			r, err := f(c.Env, readA(c.Args[0], row), readB(c.Args[1], row))
			if err == nil {
				err = c.CheckCancelled(row)
			}
			if err != nil {
				return err
			}
			write(c.Out, r)
		}
		return nil
	})
}

// Strict3 is Strict1 for three arguments.
func Strict3[A, B, C, R any](name string, volatility Volatility, a, b, third, result *types.Type, f func(*types.Env, A, B, C) (R, error)) *Def {
	readA, readB, readC, write := reader[A](), reader[B](), reader[C](), writer[R]()
	return Strict(name, volatility, Args(a, b, third), result, func(c *Call) error {
		for row := range c.Rows {
			r, err := f(c.Env, readA(c.Args[0], row), readB(c.Args[1], row), readC(c.Args[2], row))
			if err == nil {
				err = c.CheckCancelled(row)
			}
			if err != nil {
				return err
			}
			write(c.Out, r)
		}
		return nil
	})
}

// String returns a row of a Bytes vector without a copy. It is valid as long as the vector.
func String(v *vector.Vector, row int) string {
	b := v.Bytes(row)
	return unsafe.String(unsafe.SliceData(b), len(b))
}

func reader[T any]() func(*vector.Vector, int) T {
	for _, special := range []any{String, (*vector.Vector).Bytes, (*vector.Vector).Number} {
		if read, ok := special.(func(*vector.Vector, int) T); ok {
			return read
		}
	}
	return func(v *vector.Vector, row int) T { return vector.Values[T](v)[row&v.Mask()] }
}

func writer[T any]() func(*vector.Vector, T) {
	for _, special := range []any{(*vector.Vector).PushString, (*vector.Vector).PushBytes, (*vector.Vector).PushNumber} {
		if write, ok := special.(func(*vector.Vector, T)); ok {
			return write
		}
	}
	return vector.Push[T]
}
