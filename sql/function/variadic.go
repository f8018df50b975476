package function

import (
	"slices"

	"pimento/sql/types"
	"pimento/sql/vector"
)

const spreadSuffix = " variadic"

// takesNullAsEmpty is the one function for which a NULL array is no arguments, not a NULL result.
const takesNullAsEmpty = "format"

// Spread returns the function for f(…, VARIADIC array), or nil if d is not variadic. Its last argument is the array.
func (d *Def) Spread() *Def { return exactly(internal[d.Name+spreadSuffix], d.Args) }

func spread(d *Def) *Def {
	return &Def{Name: d.Name + spreadSuffix, Args: d.Args, Result: d.Result, Volatility: d.Volatility, Strict: d.Strict,
		Kernel: func(c *Call) error { return callSpread(d, c) }}
}

// callSpread calls d for one row at a time, since each may have another number of arguments.
func callSpread(d *Def, c *Call) error {
	last := len(c.Args) - 1
	var array types.ArrayValue
	for row := range c.Rows {
		absent := c.Args[last].IsNull(row)
		if absent && d.Name != takesNullAsEmpty {
			c.Out.PushNull()
			continue
		}
		one := Call{Env: c.Env, ArgTypes: slices.Clone(c.ArgTypes[:last]), Result: c.Result, Rows: 1, Out: vector.New(c.Result.Kind)}
		pass := func(kind vector.Kind, value vector.Value) {
			v := vector.New(kind)
			v.PushValue(value)
			one.Args = append(one.Args, v)
		}
		for i, arg := range c.Args[:last] {
			pass(c.ArgTypes[i].Kind, arg.Get(row))
		}
		if !absent {
			array.Decode(c.ArgTypes[last], c.Args[last].Bytes(row))
			for i := range array.Elements.Len() {
				one.ArgTypes = append(one.ArgTypes, c.ArgTypes[last].Element)
				pass(c.ArgTypes[last].Element.Kind, array.Elements.Get(i))
			}
		}
		if d.Strict && array.Elements.NullCount() > 0 {
			c.Out.PushNull()
		} else if err := d.Kernel(&one); err != nil {
			return err
		} else {
			c.Out.PushValue(one.Out.Get(0))
		}
	}
	return nil
}
