package sysfn

import (
	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	declare := func(name string, kernel function.Kernel, args ...*types.Type) {
		d := sessionDef(name, types.Int8, kernel, args...)
		d.Volatility, d.InRowOrder = function.Volatile, true
		function.Register(d)
	}
	declare("nextval", nextValues, types.Regclass)
	declare("currval", function.PerRow(func(c *function.Call, row int) (int64, error) {
		return c.Env.Session.CurrentValue(sequenceAt(c, row))
	}), types.Regclass)
	declare("lastval", function.PerRow(func(c *function.Call, _ int) (int64, error) { return c.Env.Session.LastValue() }))
	declare("setval", function.PerRow(setValue), types.Regclass, types.Int8)
	declare("setval", function.PerRow(setValue), types.Regclass, types.Int8, types.Bool)
	inSession("pg_get_serial_sequence", types.Text, serialSequence, types.Text, types.Text)
}

func sequenceAt(c *function.Call, row int) uint32 { return uint32(function.Arg[int64](c, 0, row)) }

// nextValues draws once for each run of rows that name one sequence.
func nextValues(c *function.Call) error {
	out := vector.Alloc[int64](c.Out, vector.Int64, c.Rows)
	for from, to := 0, 1; from < c.Rows; from, to = to, to+1 {
		sequence := sequenceAt(c, from)
		if c.Args[0].IsConstant() {
			to = c.Rows
		}
		for to < c.Rows && sequenceAt(c, to) == sequence {
			to++
		}
		if err := c.Env.Session.NextValues(sequence, out[from:to]); err != nil {
			return err
		}
	}
	return nil
}

func setValue(c *function.Call, row int) (int64, error) {
	value := function.Arg[int64](c, 1, row)
	return value, c.Env.Session.SetValue(sequenceAt(c, row), value, len(c.Args) == 2 || function.Arg[bool](c, 2, row))
}

func serialSequence(c *function.Call, row int) error {
	name, err := c.Env.Session.SerialSequence(string(c.Args[0].Bytes(row)), string(c.Args[1].Bytes(row)))
	if name == "" {
		c.Out.PushNull()
	} else {
		c.Out.PushString(name)
	}
	return err
}
