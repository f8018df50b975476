// Package numfmtfn declares to_char and to_number for numbers, in the C locale.
package numfmtfn

import (
	"strings"
	"unicode/utf8"

	"pimento/sql/function"
	"pimento/sql/pgerror"
)

// keywords are a template's patterns. Each is also known in lower case.
var keywords = []string{",", ".", "0", "9", "B", "C", "D", "EEEE", "FM", "G", "L", "MI", "PL", "PR", "RN", "SG", "SP", "S", "TH", "V"}

// node is a keyword, or else one character to copy. Text is as it was written.
type node struct{ keyword, text string }

// template is a parsed format.
type template struct {
	source string
	nodes  []node
	// The digits before the point, after it, and after V.
	whole, fraction, shift int
	// With zeros, leading zeros show from digit firstZero, and trailing ones up to lastZero.
	firstZero, lastZero int

	zeros, point, shifted, fill, blank, roman, scientific bool
	plus, minus, brackets                                 bool
	// anchored is S, which follows digitsBeforeSign digits if leading is set.
	anchored, leading bool
	digitsBeforeSign  int
}

// templateOf returns the call's template for a row.
func templateOf(c *function.Call, row int) (*template, error) {
	t := function.State[template](c)
	if source := c.Args[1].Bytes(row); string(source) != t.source {
		if err := t.parse(string(source)); err != nil {
			*t = template{}
			return nil, err
		}
	}
	return t, nil
}

func (t *template) parse(source string) error {
	*t = template{source: source}
	for quoted := false; source != ""; {
		if keyword := keywordAt(source); keyword != "" && !quoted {
			if err := t.add(keyword); err != nil {
				return err
			}
			t.nodes, source = append(t.nodes, node{keyword, source[:len(keyword)]}), source[len(keyword):]
			continue
		}
		if source[0] == '"' {
			quoted, source = !quoted, source[1:]
			continue
		}
		if source[0] == '\\' && len(source) > 1 && (quoted || source[1] == '"') {
			source = source[1:]
		}
		_, size := utf8.DecodeRuneInString(source)
		t.nodes, source = append(t.nodes, node{text: source[:size]}), source[size:]
	}
	return nil
}

func keywordAt(source string) string {
	for _, keyword := range keywords {
		if strings.HasPrefix(source, keyword) || strings.HasPrefix(source, strings.ToLower(keyword)) {
			return keyword
		}
	}
	return ""
}

func (t *template) add(keyword string) error {
	if err := t.conflict(keyword); err != nil {
		return err
	}
	switch keyword {
	case "9", "0":
		t.addDigit(keyword == "0")
	case "B":
		t.blank = t.blank || t.whole+t.fraction == 0
	case ".", "D":
		t.point = true
	case "FM":
		t.fill = true
	case "S":
		t.anchored, t.leading, t.digitsBeforeSign = true, !t.point, t.whole
	case "MI", "PL", "SG":
		t.minus, t.plus = t.minus || keyword != "PL", t.plus || keyword != "MI"
	case "PR":
		t.brackets = true
	case "RN":
		t.roman = true
	case "V":
		t.shifted = true
	case "EEEE":
		t.scientific = true
	}
	return nil
}

func (t *template) addDigit(zero bool) {
	if zero && !t.zeros && !t.point {
		t.zeros, t.firstZero = true, t.whole
	}
	switch {
	case t.shifted && !zero:
		t.shift++
	case t.point:
		t.fraction++
	default:
		t.whole++
	}
	if zero {
		t.lastZero = t.whole + t.fraction
	}
}

// conflict fails if a keyword cannot follow those before it.
func (t *template) conflict(keyword string) error {
	refuse := func(format string, args ...any) *pgerror.Error {
		return pgerror.New(pgerror.SyntaxError, format, args...)
	}
	point := keyword == "." || keyword == "D"
	switch {
	case keyword == "EEEE" && t.scientific, keyword == "S" && t.anchored && !t.scientific:
		return refuse(`cannot use "%s" twice`, keyword)
	case t.scientific:
		return refuse(`"EEEE" must be the last pattern used`)
	case (keyword == "9" || keyword == "0") && t.brackets:
		return refuse(`"%s" must be ahead of "PR"`, keyword)
	case point && t.point:
		return refuse("multiple decimal points")
	case point && t.shifted, keyword == "V" && t.point:
		return refuse(`cannot use "V" and decimal point together`)
	case keyword == "S" && (t.plus || t.minus || t.brackets):
		return refuse(`cannot use "S" and "PL"/"MI"/"SG"/"PR" together`)
	case (keyword == "MI" || keyword == "PL" || keyword == "SG") && t.anchored:
		return refuse(`cannot use "S" and "%s" together`, keyword)
	case keyword == "PR" && (t.anchored || t.plus || t.minus):
		return refuse(`cannot use "PR" and "S"/"PL"/"MI"/"SG" together`)
	case keyword == "EEEE" && (t.blank || t.fill || t.anchored || t.brackets || t.minus || t.plus || t.roman || t.shifted):
		return refuse(`"EEEE" is incompatible with other formats`).
			WithDetail(`"EEEE" may only be used together with digit and decimal point patterns.`)
	}
	return nil
}
