package citext

import (
	"slices"

	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// formula computes a column from a call's arguments, with the functions of text. Only the last step may give NULL.
type formula func(*function.Call) (*vector.Vector, error)

// steps is the state of a formula's call: the calls that it is made of.
type steps map[*function.Def]*function.Call

func argument(i int) formula {
	return func(c *function.Call) (*vector.Vector, error) { return c.Args[i], nil }
}

func literal(text string) formula {
	value := vector.StringValue(text)
	return func(c *function.Call) (*vector.Vector, error) {
		v := new(vector.Vector)
		v.SetConstant(vector.Bytes, value, c.Rows)
		return v, nil
	}
}

func texts(count int) []*types.Type { return slices.Repeat(function.Args(types.Text), count) }

func apply(name string, args ...formula) formula {
	def := function.Find(name, texts(len(args))...).Alias(name) // a copy, which identifies this step
	return func(c *function.Call) (_ *vector.Vector, err error) {
		if c.State == nil {
			c.State = steps{}
		}
		step := c.State.(steps)[def]
		if step == nil {
			step = &function.Call{ArgTypes: def.Args, Result: def.Result, Args: make([]*vector.Vector, len(args))}
			c.State.(steps)[def] = step
		}
		for i, arg := range args {
			if step.Args[i], err = arg(c); err != nil {
				return nil, err
			}
		}
		step.Env, step.Rows, step.Out = c.Env, c.Rows, vector.New(def.Result.Kind)
		return step.Out, def.Kernel(step)
	}
}

func define(name string, result *types.Type, f formula, args ...*types.Type) *function.Def {
	return function.Strict(name, function.Immutable, args, result, func(c *function.Call) error {
		v, err := f(c)
		if err == nil {
			c.Out.Append(v)
		}
		return err
	})
}

// ignoreCase goes before a call's own flags, so that "c" among those overrides it.
const ignoreCase = "i"

func stringFunctions() (defs []*function.Def) {
	text := types.Text
	first, second, third := argument(0), argument(1), argument(2)
	plain, flagged := literal(ignoreCase), func(i int) formula { return apply("textcat", literal(ignoreCase), argument(i)) }
	for _, name := range []string{"regexp_match", "regexp_split_to_array"} {
		defs = append(defs, define(name, text.Array, apply(name, first, second, plain), Type, Type),
			define(name, text.Array, apply(name, first, second, flagged(2)), Type, Type, text))
	}
	for _, name := range []string{"regexp_matches", "regexp_split_to_table"} {
		defs = append(defs, series(name, Type, Type), series(name, Type, Type, text))
	}
	replacing := func(with formula) formula {
		escaped := apply("regexp_replace", second, literal(`([^a-zA-Z_0-9])`), literal(`\\\1`), literal("g"))
		return apply("regexp_replace", first, escaped, with, literal("g"+ignoreCase))
	}
	return append(defs,
		define("regexp_replace", text, apply("regexp_replace", first, second, third, plain), Type, Type, text),
		define("regexp_replace", text, apply("regexp_replace", first, second, third, flagged(3)), Type, Type, text, text),
		define("strpos", types.Int4, apply("strpos", apply("lower", first), apply("lower", second)), Type, Type),
		define("replace", text, replacing(third), Type, Type, Type),
		define("split_part", text, element(apply("string_to_array", replacing(second), second), 2), Type, Type, types.Int4),
		define("translate", text, apply("translate", apply("translate", first, apply("lower", second), third), apply("upper", second), third), Type, Type, text))
}

// element takes from each array the element that an argument numbers.
func element(arrays formula, subscript int) formula {
	return func(c *function.Call) (*vector.Vector, error) {
		v, err := arrays(c)
		out := vector.New(vector.Bytes)
		for row := 0; err == nil && row < c.Rows; row++ {
			types.Text.Array.PushElement(v.Bytes(row), []int32{function.Arg[int32](c, subscript, row)}, out)
		}
		return out, err
	}
}

// series adapts a set-returning function of a string, a pattern and flags.
func series(name string, args ...*types.Type) *function.Def {
	ofText := function.Find(name, texts(3)...)
	def := ofText.Alias(name)
	def.Args = args
	def.NewSeries = func(c *function.Call, values []vector.Value) (function.Series, error) {
		flags := vector.StringValue(ignoreCase)
		if len(values) > 2 {
			flags.Data = append(flags.Data, values[2].Data...)
		}
		return ofText.NewSeries(c, []vector.Value{values[0], values[1], flags})
	}
	return def
}
