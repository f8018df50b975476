package sysfn

import (
	"bytes"

	"pimento/sql/function"
	"pimento/sql/types"
)

// These are the functions that stand behind each type in PostgreSQL, and that queries call by name: its
// binary form, and the greater and the lesser of two values. A prefix is how the type's names begin.
func init() {
	for t, prefix := range map[*types.Type]string{
		types.Bool: "bool", types.Bytea: "bytea", types.Int2: "int2", types.Int4: "int4", types.Int8: "int8", types.OID: "oid",
		types.Float4: "float4", types.Float8: "float8", types.Numeric: "numeric_", types.Money: "cash_", types.UUID: "uuid_",
		types.Text: "text", types.Varchar: "varchar", types.Bpchar: "bpchar", types.Name: "name", types.Bit: "bit_", types.Varbit: "varbit_",
		types.Date: "date_", types.Time: "time_", types.Timetz: "timetz_", types.Timestamp: "timestamp_", types.Timestamptz: "timestamptz_",
		types.Interval: "interval_", types.Inet: "inet_", types.Cidr: "cidr_", types.Macaddr: "macaddr_", types.Macaddr8: "macaddr8_",
		types.AnyArray: "array_", types.AnyEnum: "enum_", types.AnyRange: "range_", types.AnyMultirange: "multirange_",
	} {
		send := function.Strict(prefix+"send", function.Immutable, function.Args(t), types.Bytea, sendBinary)
		if t.Category == types.CategoryString || t.Category == types.CategoryPseudo {
			send.Volatility = function.Stable
		}
		function.Register(send)
	}
	for t, prefix := range map[*types.Type]string{
		types.Int2: "int2", types.Int4: "int4", types.Int8: "int8", types.OID: "oid", types.Float4: "float4", types.Float8: "float8",
		types.Numeric: "numeric_", types.Money: "cash", types.Text: "text_", types.Bpchar: "bpchar_", types.Date: "date_", types.Time: "time_",
		types.Timetz: "timetz_", types.Timestamp: "timestamp_", types.Timestamptz: "timestamptz_", types.Interval: "interval_",
		types.Inet: "network_", types.AnyArray: "array_", types.AnyEnum: "enum_",
	} {
		function.Register(
			function.Strict(prefix+"larger", function.Immutable, function.Args(t, t), t, extremeOfTwo(1)),
			function.Strict(prefix+"smaller", function.Immutable, function.Args(t, t), t, extremeOfTwo(-1)),
		)
	}
}

var sendBinary = function.EachRow(func(c *function.Call, row int) error {
	data := function.State[[]byte](c)
	*data = c.ArgTypes[0].AppendBinary(c.Env, (*data)[:0], c.Args[0], row)
	c.Out.PushBytes(*data)
	return nil
})

// extremeOfTwo gives the second of equal values, except for char(n), as min and max do.
func extremeOfTwo(direction int) function.Kernel {
	return function.EachRow(func(c *function.Call, row int) error {
		keys := function.State[[2][]byte](c)
		for i, arg := range c.Args {
			keys[i] = c.Result.AppendKey(keys[i][:0], arg, row)
		}
		chosen := c.Args[1]
		if order := bytes.Compare(keys[0], keys[1]); order == direction || order == 0 && c.Result == types.Bpchar {
			chosen = c.Args[0]
		}
		c.Out.PushValue(chosen.Get(row))
		return nil
	})
}
