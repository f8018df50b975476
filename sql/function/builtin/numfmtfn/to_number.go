package numfmtfn

import (
	"strings"
	"unicode/utf8"

	"pimento/sql/decimal"
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

func init() {
	function.Register(function.Strict("to_number", function.Stable, function.Args(types.Text, types.Text), types.Numeric, function.EachRow(toNumber)))
}

// reader picks a sign and digits out of a text, one place of its template at a time.
type reader struct {
	*template
	rest string
	// number is the sign, or a space until one is read, and then the digits and the point.
	number             []byte
	digits, afterPoint int
	pastPoint          bool
}

func toNumber(c *function.Call, row int) error {
	t, err := templateOf(c, row)
	switch {
	case err != nil:
		return err
	case t.source == "":
		c.Out.PushNull()
		return nil
	case t.scientific:
		return pgerror.New(pgerror.FeatureNotSupported, `"EEEE" not supported for input`)
	case t.roman:
		return pgerror.New(pgerror.FeatureNotSupported, `"RN" not supported for input`)
	}
	r := reader{template: t, rest: function.String(c.Args[0], row), number: []byte{' '}}
	for _, n := range t.nodes {
		if r.rest != "" {
			r.read(n.keyword)
		}
	}
	value, err := types.Numeric.Parse(c.Env, strings.TrimSuffix(string(r.number), "."),
		types.NumericMod(t.whole+t.shift+r.afterPoint, r.afterPoint))
	if err != nil {
		return err
	}
	if !t.shifted {
		c.Out.PushValue(value)
		return nil
	}
	factor, err := decimal.New(10, 0).Pow(decimal.New(int64(-t.shift), 0))
	if err == nil {
		c.Out.PushNumber(value.Number().Mul(factor))
	}
	return err
}

func (r *reader) read(keyword string) {
	switch keyword {
	case "":
		r.skip()
	case "9", "0", ".", "D":
		r.readPlace(keyword == "9" || keyword == "0")
		r.rest = r.rest[min(len(r.rest), 1):]
	case ",", "G":
		if !r.fill {
			r.rest = strings.TrimPrefix(r.rest, ",")
		}
	case "L":
		r.skipDecoration()
	case "TH":
		if !r.point {
			r.skipDecoration()
			r.skipDecoration()
		}
	case "MI", "PL", "SG":
		if c := r.rest[0]; c == '-' && keyword != "PL" || c == '+' && keyword != "MI" {
			r.takeSign()
		} else {
			r.skipDecoration()
		}
	}
}

func (r *reader) skip() {
	_, size := utf8.DecodeRuneInString(r.rest)
	r.rest = r.rest[size:]
}

func (r *reader) at(set string) bool { return r.rest != "" && strings.IndexByte(set, r.rest[0]) >= 0 }

func (r *reader) skipDecoration() {
	if !r.at("0123456789.,+-") {
		r.skip()
	}
}

func (r *reader) takeSign() {
	if r.number[0] = r.rest[0]; r.at("<") {
		r.number[0] = '-'
	}
	r.skip()
}

// readPlace stops on the last byte that belongs to the place.
func (r *reader) readPlace(forDigit bool) {
	r.rest = strings.TrimPrefix(r.rest, " ")
	if r.number[0] == ' ' && forDigit && r.digits == 0 && (r.at("+-") || r.brackets && r.at("<")) {
		r.takeSign()
	}
	taken := true
	switch digit := r.at("0123456789"); {
	case digit && r.pastPoint && r.afterPoint == r.fraction:
		return
	case digit:
		if r.digits++; r.pastPoint {
			r.afterPoint++
		}
	case r.point && !r.pastPoint && r.at("."):
		r.pastPoint = true
	default:
		taken = false
	}
	if taken {
		r.number = append(r.number, r.rest[0])
	}
	switch {
	case r.number[0] != ' ' || r.digits == 0:
	case r.anchored && taken && len(r.rest) > 1 && (r.rest[1] == '-' || r.rest[1] == '+'):
		r.number[0], r.rest = r.rest[1], r.rest[1:]
	case !r.anchored && !taken && (r.plus || r.minus) && r.at("+-"):
		r.number[0] = r.rest[0]
	}
}
