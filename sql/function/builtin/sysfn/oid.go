package sysfn

import (
	"math"

	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	registerIntegerCasts(types.OID)
	for _, t := range types.All() {
		if t.Names != 0 {
			registerIntegerCasts(t)
			function.RegisterRelabel(function.Implicit, t, types.OID)
			function.RegisterRelabel(function.Implicit, types.OID, t)
			inSession("to_"+t.Name, t, findObject, types.Text)
		}
	}
	for _, from := range function.Args(types.Text, types.Varchar) {
		function.RegisterCast(function.Implicit, sessionDef("regclass", types.Regclass, function.EachRow(relationByName), from))
	}
}

// registerIntegerCasts converts to and from oid or an alias of it. An integer keeps its 32 bits.
func registerIntegerCasts(t *types.Type) {
	function.RegisterCast(function.Implicit, function.Pure1(t.Name, types.Int2, t, func(x int16) (int64, error) { return int64(uint32(x)), nil }))
	function.RegisterCast(function.Implicit, function.Pure1(t.Name, types.Int4, t, func(x int32) (int64, error) { return int64(uint32(x)), nil }))
	function.RegisterCast(function.Implicit, function.Pure1(t.Name, types.Int8, t, func(x int64) (int64, error) {
		if x < 0 || x > math.MaxUint32 {
			return 0, pgerror.New(pgerror.NumericValueOutOfRange, "OID out of range")
		}
		return x, nil
	}))
	function.RegisterCast(function.Assignment, function.Pure1("int4", t, types.Int4, func(x int64) (int32, error) { return int32(x), nil }))
	function.RegisterCast(function.Assignment, function.Pure1("int8", t, types.Int8, func(x int64) (int64, error) { return x, nil }))
}

// findObject is its result's input function, with NULL for what names nothing.
func findObject(c *function.Call, row int) error {
	err := c.Result.ParseText(c.Env, c.Args[0].Bytes(row), types.NoMod, c.Out)
	for _, code := range []pgerror.Code{pgerror.UndefinedTable, pgerror.InvalidName, pgerror.NumericValueOutOfRange, pgerror.InvalidTextRepresentation,
		pgerror.UndefinedObject, pgerror.InvalidSchemaName, pgerror.UndefinedFunction, pgerror.AmbiguousFunction} {
		if pgerror.Is(err, code) {
			c.Out.PushNull()
			return nil
		}
	}
	return err
}

// relationByName differs from regclass's input function in taking digits as a name too.
func relationByName(c *function.Call, row int) error {
	oid, err := c.Env.ObjectID(types.Relations, string(c.Args[0].Bytes(row)))
	vector.Push(c.Out, int64(oid))
	return err
}
