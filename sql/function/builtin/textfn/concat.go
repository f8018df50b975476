package textfn

import (
	"pimento/sql/function"
	"pimento/sql/types"
)

func init() {
	join := building(func(c *function.Call, row int, dst []byte) ([]byte, error) {
		return append(append(dst, c.Args[0].Bytes(row)...), c.Args[1].Bytes(row)...), nil
	})
	joinAsText := building(func(c *function.Call, row int, dst []byte) ([]byte, error) {
		return appendAsText(c, 1, row, appendAsText(c, 0, row, dst)), nil
	})
	function.Register(
		function.Strict("textcat", function.Immutable, function.Args(text, text), text, join).As("||"),
		function.Strict("byteacat", function.Immutable, function.Args(bytea, bytea), bytea, join).As("||"),
		function.Strict("textanycat", function.Stable, function.Args(text, types.AnyNonArray), text, joinAsText).As("||"),
		function.Strict("anytextcat", function.Stable, function.Args(types.AnyNonArray, text), text, joinAsText).As("||"),
		variadic("concat", building(func(c *function.Call, row int, dst []byte) ([]byte, error) {
			return appendJoined(c, 0, row, dst, nil), nil
		}), types.Any),
		variadic("concat_ws", strictInFirst(func(c *function.Call, row int, dst []byte) ([]byte, error) {
			return appendJoined(c, 1, row, dst, c.Args[0].Bytes(row)), nil
		}), text, types.Any),
	)
}

func variadic(name string, kernel function.Kernel, args ...*types.Type) *function.Def {
	return &function.Def{Name: name, Args: args, Variadic: true, Result: text, Volatility: function.Stable, Kernel: kernel}
}

// strictInFirst is building for a function that is NULL only if its first argument is.
func strictInFirst(build func(c *function.Call, row int, dst []byte) ([]byte, error)) function.Kernel {
	kernel := building(func(c *function.Call, row int, dst []byte) ([]byte, error) {
		if c.Args[0].IsNull(row) {
			return dst, nil
		}
		return build(c, row, dst)
	})
	return func(c *function.Call) error {
		if err := kernel(c); err != nil {
			return err
		}
		for row := range c.Rows {
			if c.Args[0].IsNull(row) {
				c.Out.SetNull(row)
			}
		}
		return nil
	}
}

// appendJoined appends the arguments from first on that are not NULL.
func appendJoined(c *function.Call, first, row int, dst, separator []byte) []byte {
	var before []byte
	for i := first; i < len(c.Args); i++ {
		if !c.Args[i].IsNull(row) {
			dst, before = appendOutput(c, i, row, append(dst, before...)), separator
		}
	}
	return dst
}
