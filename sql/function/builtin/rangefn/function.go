package rangefn

import (
	"cmp"

	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	for _, t := range function.Args(single, multi) {
		for name, end := range map[string]func(spans) *types.Bound{
			"lower": func(list spans) *types.Bound { return &list[0].Lower },
			"upper": func(list spans) *types.Bound { return &list[len(list)-1].Upper },
		} {
			function.Register(
				declare(name, types.AnyElement, boundValue(end), t),
				declare(name+"_inc", types.Bool, test(func(list spans) bool { return len(list) > 0 && end(list).Inclusive }), t),
				declare(name+"_inf", types.Bool, test(func(list spans) bool { return len(list) > 0 && end(list).Infinite }), t),
			)
		}
		function.Register(
			declare("isempty", types.Bool, test(func(list spans) bool { return len(list) == 0 }), t),
			declare(noun[t]+"_cmp", types.Int4, function.PerRow(func(c *function.Call, row int) (int32, error) {
				return int32(cmp.Compare(c.ArgTypes[0].Compare(c.Args[0].Get(row), c.Args[1].Get(row)), 0)), nil
			}), t, t),
		)
	}
	function.Register(
		declare("range_merge", single, function.EachRow(func(c *function.Call, row int) error {
			s := start(c, c.Result)
			return s.push(c, hull(s.arg(c, 0, row)))
		}), multi),
		declare("multirange", multi, joinRanges, single),
		&function.Def{Name: "unnest", Args: function.Args(multi), Result: single, Strict: true, NewSeries: unnest},
	)
	for _, r := range []*types.Range{types.Int4Range, types.Int8Range, types.NumRange, types.TsRange, types.TstzRange, types.DateRange} {
		for _, t := range function.Args(r.Single, r.Multi) {
			for _, def := range Constructors(t) {
				def.Kernel, def.Via = def.Via.Kernel, nil
				function.Register(def)
			}
		}
	}
}

// These do the work of every type's constructors, so that a stored expression can name them.
var (
	makeRange      = function.Internal(&function.Def{Name: "make_range", Args: function.Args(types.Any), Variadic: true, Result: types.Any, Kernel: makeRanges})
	makeMultirange = function.Internal(&function.Def{Name: "make_multirange", Args: function.Args(types.Any), Variadic: true, Result: types.Any, Kernel: joinRanges})
)

// Constructors returns the signatures of the functions that are named after a
// range or multirange type. The Via of each does its work, with t as its result.
func Constructors(t *types.Type) []*function.Def {
	constructor := func(via *function.Def, args ...*types.Type) *function.Def {
		return &function.Def{Name: t.Name, Args: args, Result: t, Via: via}
	}
	if bound := t.Range.Subtype; t.IsRange() {
		return []*function.Def{constructor(makeRange, bound, bound), constructor(makeRange, bound, bound, types.Text)}
	}
	many := constructor(makeMultirange, t.Range.Single)
	many.Variadic = true
	return []*function.Def{constructor(makeMultirange), many}
}

var makeRanges = function.EachRow(func(c *function.Call, row int) (err error) {
	brackets := "[)"
	if len(c.Args) > 2 && c.Args[2].IsNull(row) {
		return pgerror.New(pgerror.DataException, "range constructor flags argument must not be null")
	} else if len(c.Args) > 2 {
		brackets = function.String(c.Args[2], row)
	}
	if brackets != "[)" && brackets != "[]" && brackets != "(]" && brackets != "()" {
		return pgerror.New(pgerror.SyntaxError, "invalid range bound flags").WithHint(`Valid values are "[]", "[)", "(]", and "()".`)
	}
	s := start(c, c.Result)
	span := types.Span{Lower: s.Bound(c.Args[0], row, brackets[0] == '[', false), Upper: s.Bound(c.Args[1], row, brackets[1] == ']', true)}
	if s.result, err = s.Add(s.result[:0], span); err != nil {
		return err
	}
	return s.push(c, s.result)
})

var joinRanges = function.EachRow(func(c *function.Call, row int) error {
	s := start(c, c.Result)
	s.result = s.result[:0]
	for i, arg := range c.Args {
		if arg.IsNull(row) && len(c.Args) == 1 {
			c.Out.PushNull()
			return nil
		} else if arg.IsNull(row) {
			return pgerror.New(pgerror.NullValueNotAllowed, "multirange values cannot contain null members")
		}
		s.result = append(s.result, s.arg(c, i, row)...)
	}
	return s.push(c, types.Normalize(s.result))
})

func test(holds func(spans) bool) function.Kernel {
	return function.PerRow(func(c *function.Call, row int) (bool, error) {
		return holds(start(c, c.ArgTypes[0]).arg(c, 0, row)), nil
	})
}

func boundValue(end func(spans) *types.Bound) function.Kernel {
	return function.EachRow(func(c *function.Call, row int) error {
		s := start(c, c.ArgTypes[0])
		if list := s.arg(c, 0, row); len(list) == 0 || end(list).Infinite {
			c.Out.PushNull()
		} else {
			c.Out.PushValue(s.Value(end(list)).Get(0))
		}
		return nil
	})
}

func unnest(c *function.Call, args []vector.Value) (function.Series, error) {
	s, rows := start(c, c.Result), new(function.Rows)
	out, list := rows.Restart(vector.Bytes), s.Decode(args[0].Data)
	for i := range list {
		s.bytes = types.AppendSpans(s.bytes[:0], list[i:i+1])
		out.PushBytes(s.bytes)
	}
	return rows, nil
}
