package timefn

import (
	"pimento/sql/datetime"
	"pimento/sql/function"
	"pimento/sql/types"
)

func init() {
	texts := function.Args(types.Text, types.Text)
	function.Register(
		function.Strict("to_date", stable, texts, types.Date, function.PerRow(func(c *function.Call, row int) (int32, error) {
			return templateAt(c, row).ParseDate(function.String(c.Args[0], row))
		})),
		function.Strict("to_timestamp", stable, texts, types.Timestamptz, function.PerRow(func(c *function.Call, row int) (int64, error) {
			return templateAt(c, row).ParseTimestampTZ(function.String(c.Args[0], row), c.Env.Zone)
		})),
	)
	for _, t := range function.Args(types.Timestamp, types.Timestamptz, types.Interval) {
		function.Register(function.Strict("to_char", stable, function.Args(t, types.Text), types.Text, toChar))
	}
}

// templateAt returns the template in a call's second argument.
func templateAt(c *function.Call, row int) datetime.Template {
	template, _ := resolved(c, 1, row, func(text string) (datetime.Template, error) { return datetime.CompileTemplate(text), nil })
	return template
}

// toChar gives NULL for an empty template or an infinite timestamp.
func toChar(c *function.Call) (err error) {
	var text []byte
	for row := range c.Rows {
		t := c.ArgTypes[0]
		switch {
		case len(c.Args[1].Bytes(row)) == 0, t != types.Interval && !datetime.TimestampIsFinite(function.Arg[int64](c, 0, row)):
			c.Out.PushNull()
			continue
		case t == types.Timestamp:
			text = templateAt(c, row).AppendTimestamp(text[:0], function.Arg[int64](c, 0, row))
		case t == types.Timestamptz:
			text = templateAt(c, row).AppendTimestampTZ(text[:0], function.Arg[int64](c, 0, row), c.Env.Zone)
		default:
			if text, err = templateAt(c, row).AppendInterval(text[:0], function.Arg[interval](c, 0, row)); err != nil {
				return err
			}
		}
		c.Out.PushBytes(text)
	}
	return nil
}
