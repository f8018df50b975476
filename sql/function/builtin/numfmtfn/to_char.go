package numfmtfn

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"pimento/sql/decimal"
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

func init() {
	declare := func(t *types.Type, spell func(t *template, c *function.Call, row int) string) {
		function.Register(function.Strict("to_char", function.Stable, function.Args(t, types.Text), types.Text,
			function.EachRow(func(c *function.Call, row int) error {
				shared, err := templateOf(c, row)
				if err != nil {
					return err
				}
				t := *shared // spelling a number adjusts the counts of digits
				t.whole += t.shift
				text := spell(&t, c, row)
				if !t.scientific {
					text, err = t.layOut(text)
				}
				c.Out.PushString(text)
				return err
			})))
	}
	declare(types.Numeric, func(t *template, c *function.Call, row int) string { return t.spellExact(c.Args[0].Number(row)) })
	declare(types.Int8, func(t *template, c *function.Call, row int) string {
		return t.spellExact(decimal.New(function.Arg[int64](c, 0, row), 0))
	})
	declare(types.Int4, func(t *template, c *function.Call, row int) string {
		x := function.Arg[int32](c, 0, row)
		if t.scientific {
			return t.spellFloat(float64(x), 0)
		}
		return t.spellExact(decimal.New(int64(x), 0))
	})
	declare(types.Float4, func(t *template, c *function.Call, row int) string {
		return t.spellFloat(float64(function.Arg[float32](c, 0, row)*float32(math.Pow10(t.shift))), 6)
	})
	declare(types.Float8, func(t *template, c *function.Call, row int) string {
		return t.spellFloat(function.Arg[float64](c, 0, row)*math.Pow10(t.shift), 15)
	})
}

// spellExact and spellFloat write a number plainly, with the template's count of fractional digits.
func (t *template) spellExact(n decimal.Number) string {
	switch {
	case t.roman:
		whole, fits := n.Int64()
		if !fits {
			whole = 0
		}
		return romanNumeral(float64(whole))
	case !t.scientific:
		return n.Mul(decimal.New(1, -t.shift)).Round(t.fraction, decimal.HalfAwayFromZero).String()
	case n.Class != decimal.Finite:
		return t.spellFloat(math.NaN(), 0)
	}
	exponent := 0
	if !n.IsZero() {
		exponent = n.Exponent()
	}
	n.Scale += exponent
	text := fmt.Sprintf("%se%+03d", n.Round(t.fraction, decimal.HalfAwayFromZero), exponent)
	if text[0] != '-' {
		text = " " + text
	}
	return text
}

func (t *template) spellFloat(x float64, precision int) string {
	finite := x*0 == 0
	switch {
	case t.roman:
		return romanNumeral(math.RoundToEven(x))
	case t.scientific && finite:
		return fmt.Sprintf("% .*e", t.fraction, x)
	case t.scientific:
		return " " + overflowMarks(t.whole, t.fraction+len("e+00"))
	}
	spell := func(x float64, fraction int) string {
		return strings.TrimPrefix(strings.Replace(strconv.FormatFloat(x, 'f', fraction, 64), "Inf", "Infinity", 1), "+")
	}
	t.fraction = min(t.fraction, max(precision-len(spell(math.Abs(x), 0)), 0))
	return spell(x, t.fraction)
}

func overflowMarks(whole, fraction int) string {
	return strings.Repeat("#", whole) + "." + strings.Repeat("#", fraction)
}

const romanWidth = 15

func romanNumeral(x float64) (numeral string) {
	if math.IsNaN(x) || x < 1 || x > 3999 {
		return strings.Repeat("#", romanWidth)
	}
	const letters = "IVXLCDM"
	for n, place := int(x), 0; n > 0; n, place = n/10, place+2 {
		digit := ""
		for _, step := range [...]string{"", "0", "00", "000", "01", "1", "10", "100", "1000", "02"}[n%10] {
			digit += string(letters[place+int(step-'0')])
		}
		numeral = digit + numeral
	}
	return numeral
}

// layout puts a number's digits into a template's places.
type layout struct {
	*template
	out    []byte
	digits string
	sign   byte
	// padding is how many places come before the first digit; lastPlace is where a trailing sign goes.
	padding, lastPlace int
	// In fill mode, the fraction ends at digits[lastShown]; otherwise that is -1.
	lastShown int

	place, next     int
	signed, started bool
}

func (t *template) layOut(number string) (string, error) {
	l := layout{template: t, digits: number, lastShown: -1}
	if !t.roman {
		l.prepare()
	}
	for _, n := range t.nodes {
		switch n.keyword {
		case "":
			l.out = append(l.out, n.text...)
		case "9", "0", ".", "D":
			if !t.roman {
				l.fillPlace(n.keyword == "0")
			}
		case ",", "G":
			l.writeIf(l.started, ',')
		case "L":
			l.out = append(l.out, ' ')
		case "MI":
			l.writeIf(l.sign == '-', '-')
		case "PL":
			l.writeIf(l.sign == '+', '+')
		case "SG":
			l.out = append(l.out, l.sign)
		case "RN":
			for range romanWidth - len(l.digits) {
				l.writeIf(false, 0)
			}
			l.writeCased(n, l.digits)
		case "TH":
			if err := l.writeOrdinal(n); err != nil {
				return "", err
			}
		}
	}
	// A place beyond the digits holds a zero byte, which ends the text as it does in PostgreSQL.
	text, _, _ := strings.Cut(string(l.out), "\x00")
	return text, nil
}

func (l *layout) prepare() {
	var negative bool
	l.sign = '+'
	if l.digits, negative = strings.CutPrefix(l.digits, "-"); negative {
		l.sign = '-'
	}
	whole, _, _ := strings.Cut(l.digits, ".")
	if l.padding = max(l.whole-len(whole), 0); len(whole) > l.whole {
		l.digits = overflowMarks(l.whole, l.fraction)
	}
	if l.signed = l.minus; !l.plus && !l.minus {
		l.signed = !negative && l.fill && !l.anchored
		l.brackets = l.brackets && (negative || !l.fill)
		l.leading = l.leading && l.whole != l.digitsBeforeSign
	}
	if l.fill && l.point && strings.Contains(l.digits, ".") {
		l.lastShown = max(len(strings.TrimRight(l.digits, "0"))-1, min(len(l.digits)-1, l.lastZero-l.padding))
	}
	l.lastPlace = l.whole + l.fraction - 2
	if !l.signed || l.padding > 0 {
		l.lastPlace++
	}
	if l.point {
		l.lastPlace++
	}
}

// writeIf writes c, or else a space unless in fill mode.
func (l *layout) writeIf(condition bool, c byte) {
	if condition {
		l.out = append(l.out, c)
	} else if !l.fill {
		l.out = append(l.out, ' ')
	}
}

func (l *layout) writeCased(n node, upper string) {
	if n.text != n.keyword {
		upper = strings.ToLower(upper)
	}
	l.out = append(l.out, upper...)
}

func (l *layout) writeOrdinal(n node) error {
	if l.roman || l.digits[0] == '#' || l.sign == '-' || l.point {
		return nil
	}
	last, suffix := l.digits[len(l.digits)-1]-'0', "TH"
	if last > 9 {
		return pgerror.New(pgerror.InvalidTextRepresentation, `"%s" is not a number`, l.digits)
	}
	if last <= 3 && !strings.HasSuffix(l.digits[:len(l.digits)-1], "1") {
		suffix = [...]string{"TH", "ST", "ND", "RD"}[last]
	}
	l.writeCased(n, suffix)
	return nil
}

func (l *layout) fillPlace(zero bool) {
	// The zero in 0.5 is left blank, unless fill mode would leave no digit at all.
	loneZero := !l.zeros && l.next == 0 && l.digits[0] == '0' && l.fraction != 0
	endsAtPoint := l.lastShown >= 0 && l.digits[l.lastShown] == '.'
	if !l.signed && (l.place >= l.padding || l.zeros && l.firstZero == l.place) && (!loneZero || endsAtPoint) {
		l.writeLeadingSign()
	}
	l.started = false
	if l.place < l.padding {
		l.started = l.zeros && l.firstZero <= l.place
		l.writeIf(l.started, '0')
	} else {
		var c byte
		if l.next < len(l.digits) {
			c = l.digits[l.next]
		}
		switch {
		case c != '.' && l.lastShown >= 0 && l.next > l.lastShown && !zero:
		case loneZero:
			l.writeIf(endsAtPoint, '0')
		default:
			l.out, l.started = append(l.out, c), c != '.'
		}
		l.next = min(l.next+1, len(l.digits))
	}
	if l.place == l.lastPlace && l.next != l.lastShown {
		l.writeTrailingSign()
	}
	l.place++
}

func (l *layout) writeLeadingSign() {
	switch {
	case l.anchored && !l.leading:
		return
	case l.anchored:
		l.out = append(l.out, l.sign)
	case l.brackets:
		l.writeIf(l.sign == '-', '<')
	default:
		l.writeIf(l.sign == '-', '-')
	}
	l.signed = true
}

func (l *layout) writeTrailingSign() {
	if l.signed && l.brackets {
		l.writeIf(l.sign == '-', '>')
	} else if l.anchored && !l.leading {
		l.out = append(l.out, l.sign)
	}
}
