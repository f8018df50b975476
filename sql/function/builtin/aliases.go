package builtin

import (
	"pimento/sql/function"
	"pimento/sql/types"
)

// PostgreSQL has second names for some functions, from before its functions could be overloaded.
func init() {
	alias := func(name, of string, args ...*types.Type) { function.Register(function.Find(of, args...).Alias(name)) }
	float8, numeric := types.Float8, types.Numeric
	alias("dexp", "exp", float8)
	alias("dlog1", "ln", float8)
	alias("dlog10", "log10", float8)
	alias("dround", "round", float8)
	alias("dtrunc", "trunc", float8)
	alias("numeric_div_trunc", "div", numeric, numeric)
	alias("numeric_exp", "exp", numeric)
	alias("numeric_ln", "ln", numeric)
	alias("numeric_log", "log", numeric, numeric)
	alias("numeric_sqrt", "sqrt", numeric)
	alias("textlen", "length", types.Text)
}
