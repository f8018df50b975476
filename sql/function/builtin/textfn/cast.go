package textfn

import (
	"bytes"
	"strconv"

	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	cast := func(context function.CastContext, from, to *types.Type, kernel function.Kernel) {
		function.RegisterCast(context, function.Strict(to.Name, function.Immutable, function.Args(from), to, kernel).AsTotal())
	}
	prefix := func(cut func([]byte) []byte) function.Kernel {
		return slicing(func(_ *function.Call, _ int, s []byte) (int, int, error) { return 0, len(cut(s)), nil })
	}
	for _, t := range function.Args(text, types.Varchar) {
		function.RegisterRelabel(function.Implicit, t, types.Bpchar)
		cast(function.Implicit, types.Bpchar, t, prefix(unpadded))
		cast(function.Implicit, t, types.Name, prefix(types.ClipName))
	}
	function.RegisterRelabel(function.Implicit, text, types.Varchar)
	function.RegisterRelabel(function.Implicit, types.Varchar, text)
	cast(function.Implicit, types.Bpchar, types.Name, prefix(func(s []byte) []byte { return unpadded(types.ClipName(s)) }))
	whole := prefix(func(s []byte) []byte { return s })
	cast(function.Implicit, types.Name, text, whole)
	cast(function.Assignment, types.Name, types.Varchar, whole)
	cast(function.Assignment, types.Name, types.Bpchar, whole)
	for _, t := range function.Args(text, types.Varchar, types.Bpchar) {
		cast(function.Assignment, types.Bool, t, building(func(c *function.Call, row int, dst []byte) ([]byte, error) {
			return appendAsText(c, 0, row, dst), nil
		}))
	}
	registerLength(types.Varchar, types.PushVarchar)
	registerLength(types.Bpchar, types.PushBpchar)
	for _, c := range function.ComparisonSuffixes {
		function.RegisterVia("name"+c.Suffix+"text", c.Comparison.String(), types.Name, text, text)
		function.RegisterVia("text"+c.Suffix+"name", c.Comparison.String(), text, types.Name, text)
		if c.Comparison != function.Equal && c.Comparison != function.NotEqual {
			// The bytewise comparisons are the ordinary ones under C.UTF-8.
			for _, t := range function.Args(text, types.Bpchar) {
				function.Register(&function.Def{Name: t.Name + "_pattern_" + c.Suffix, Symbol: "~" + c.Comparison.String() + "~",
					Args: function.Args(t, t), Result: types.Bool, Strict: true, Via: function.FindOperator(c.Comparison.String(), t, t)})
			}
		}
	}
}

func unpadded(s []byte) []byte { return bytes.TrimRight(s, " ") }

func registerLength(t *types.Type, push func(out *vector.Vector, s []byte, mod int32, explicit bool) error) {
	function.RegisterModifier(function.Strict(t.Name, function.Immutable, function.Args(t, int4, types.Bool), t,
		function.EachRow(func(c *function.Call, row int) error {
			return push(c.Out, c.Args[0].Bytes(row), function.Arg[int32](c, 1, row), function.Arg[bool](c, 2, row))
		})))
}

// appendAsText appends argument i as a cast to text gives it.
func appendAsText(c *function.Call, i, row int, dst []byte) []byte {
	switch c.ArgTypes[i] {
	case types.Bool:
		return strconv.AppendBool(dst, function.Arg[bool](c, i, row))
	case types.Bpchar:
		return append(dst, unpadded(c.Args[i].Bytes(row))...)
	}
	return appendOutput(c, i, row, dst)
}

// appendOutput appends argument i as a client sees it.
func appendOutput(c *function.Call, i, row int, dst []byte) []byte {
	return c.ArgTypes[i].AppendText(c.Env, dst, c.Args[i], row&c.Args[i].Mask())
}
