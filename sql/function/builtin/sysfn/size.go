package sysfn

import (
	"regexp"
	"slices"
	"strings"

	"pimento/sql/decimal"
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// Each unit is 1024 of the one before it.
var sizeUnits = []string{"bytes", "kB", "MB", "GB", "TB", "PB"}

func init() {
	function.Register(
		function.Pure1("pg_size_pretty", types.Numeric, types.Text, prettySize),
		function.Pure1("pg_size_pretty", types.Int8, types.Text, func(size int64) (string, error) { return prettySize(decimal.New(size, 0)) }),
		function.Pure1("pg_size_bytes", types.Text, types.Int8, parseSize),
	)
}

// prettySize picks the first unit in which the size rounds to less than 10240.
func prettySize(size decimal.Number) (string, error) {
	shown, unit := size, 0
	for ; unit < len(sizeUnits)-1 && shown.Abs().Compare(decimal.New(10240, 0)) >= 0; unit++ {
		if size.Class == decimal.Finite {
			shown = size.Quotient(decimal.New(1<<(10*(unit+1)), 0), 0, decimal.HalfAwayFromZero)
		}
	}
	return shown.String() + " " + sizeUnits[unit], nil
}

var sizeSyntax = regexp.MustCompile(`(?s)^\s*([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)\s*(.*?)\s*$`)

func parseSize(text string) (int64, error) {
	parts := sizeSyntax.FindStringSubmatch(text)
	if parts == nil {
		return 0, pgerror.New(pgerror.InvalidParameterValue, `invalid size: "%s"`, text)
	}
	n, err := decimal.Parse(parts[1])
	if err != nil {
		return 0, err
	}
	if name := parts[2]; name != "" && !strings.EqualFold(name, "B") {
		unit := slices.IndexFunc(sizeUnits, func(known string) bool { return strings.EqualFold(name, known) })
		if unit < 0 {
			return 0, pgerror.New(pgerror.InvalidParameterValue, `invalid size: "%s"`, text).
				WithDetail(`Invalid size unit: "%s".`, name).
				WithHint(`Valid units are "bytes", "B", "kB", "MB", "GB", "TB", and "PB".`)
		}
		n = n.Mul(decimal.New(1<<(10*unit), 0))
	}
	size, fits := n.Int64()
	if !fits {
		return 0, pgerror.New(pgerror.NumericValueOutOfRange, "bigint out of range")
	}
	return size, nil
}
