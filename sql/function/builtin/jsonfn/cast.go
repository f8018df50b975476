package jsonfn

import (
	"strings"

	"pimento/sql/function"
	"pimento/sql/json"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	convert := eachRow(func(scratch *[]byte, c *function.Call, row int) error {
		*scratch = c.ArgTypes[0].AppendText(c.Env, (*scratch)[:0], c.Args[0], row)
		return c.Result.ParseText(c.Env, *scratch, types.NoMod, c.Out)
	})
	function.RegisterCast(function.Assignment, define("jsonb", jsonb, convert, types.JSON))
	function.RegisterCast(function.Assignment, define("json", types.JSON, convert, jsonb))
	function.RegisterCast(function.Explicit, define("bool", types.Bool, function.PerRow(toBool), jsonb))
	for _, t := range function.Args(types.Numeric, types.Int2, types.Int4, types.Int8, types.Float4, types.Float8) {
		function.RegisterCast(function.Explicit, define(t.Name, t, toNumbers, jsonb))
	}
}

func checkCast(v json.Value, wanted json.Kind, to *types.Type) error {
	if v.Kind() == wanted {
		return nil
	}
	return errInvalid("cannot cast jsonb %s to type %s", strings.Replace(v.Kind().String(), "number", "numeric", 1), to)
}

func toBool(c *function.Call, row int) (bool, error) {
	v := document(c, 0, row)
	return v.IsTrue(), checkCast(v, json.Bool, c.Result)
}

// toNumbers goes by way of numeric, whose casts round and check.
func toNumbers(c *function.Call) error {
	s := function.State[struct {
		numerics  vector.Vector
		converter *function.Converter
	}](c)
	if s.numerics.Reset(types.Numeric.Kind); s.converter == nil {
		s.converter = function.NewConverter(c.Env, types.Numeric, c.Result)
	}
	for row := range c.Rows {
		v := document(c, 0, row)
		if err := checkCast(v, json.Number, c.Result); err != nil {
			return err
		}
		if err := types.Numeric.ParseText(c.Env, v.Content(), types.NoMod, &s.numerics); err != nil {
			return err
		}
	}
	results, err := s.converter.Convert(&s.numerics)
	if err == nil {
		c.Out.Append(results)
	}
	return err
}
