package sysfn

import (
	"math"

	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	registerCharCasts()
	function.RegisterRelabel(function.Implicit, types.NodeTree, types.Text)
	for _, pair := range [][2]*types.Type{{types.Regproc, types.Regprocedure}, {types.Regoper, types.Regoperator}} {
		function.RegisterRelabel(function.Implicit, pair[0], pair[1])
		function.RegisterRelabel(function.Implicit, pair[1], pair[0])
	}
	function.Register(
		function.Pure2("xideqint4", types.XID, types.Int4, types.Bool, func(x int64, y int32) (bool, error) { return uint32(x) == uint32(y), nil }).As("="),
		function.Pure2("xidneqint4", types.XID, types.Int4, types.Bool, func(x int64, y int32) (bool, error) { return uint32(x) != uint32(y), nil }).As("<>"),
	)
	function.RegisterCast(function.Explicit, function.Pure1("xid", types.XID8, types.XID, func(x int64) (int64, error) { return int64(uint32(x)), nil }))
}

func registerCharCasts() {
	toText := function.EachRow(func(c *function.Call, row int) error {
		var text [4]byte
		c.Out.PushBytes(types.Char.AppendText(c.Env, text[:0], c.Args[0], row))
		return nil
	})
	fromText := function.EachRow(func(c *function.Call, row int) error {
		return types.Char.ParseText(c.Env, c.Args[0].Bytes(row), types.NoMod, c.Out)
	})
	for _, t := range function.Args(types.Text, types.Varchar, types.Bpchar) {
		context := function.Assignment
		if t == types.Text {
			context = function.Implicit
		}
		function.RegisterCast(context, function.Strict(t.Name, function.Immutable, function.Args(types.Char), t, toText))
		function.RegisterCast(function.Assignment, function.Strict("char", function.Immutable, function.Args(t), types.Char, fromText))
	}
	function.RegisterCast(function.Explicit, function.Strict("int4", function.Immutable, function.Args(types.Char), types.Int4,
		function.EachRow(func(c *function.Call, row int) error {
			vector.Push(c.Out, int32(int8(types.CharAt(c.Args[0], row))))
			return nil
		})))
	function.RegisterCast(function.Explicit, function.Strict("char", function.Immutable, function.Args(types.Int4), types.Char,
		function.EachRow(func(c *function.Call, row int) error {
			x := function.Arg[int32](c, 0, row)
			if x < math.MinInt8 || x > math.MaxInt8 {
				return pgerror.New(pgerror.NumericValueOutOfRange, `"char" out of range`)
			}
			types.PushChar(c.Out, byte(x))
			return nil
		})))
}
