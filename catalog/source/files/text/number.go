package text

import (
	"bytes"
	"strconv"
)

const (
	// maxExactExponent is the largest exponent of a number that is still kept as numeric.
	maxExactExponent = 30
	// phoneDigits is the length from which +digits is taken for a telephone number.
	phoneDigits = 7
	// floatDigits is the most digits that a printed double has.
	floatDigits = 17
)

var (
	// groupMarks may stand between thousands whichever the decimal mark is.
	groupMarks = [][]byte{[]byte("\u00a0"), []byte("\u202f"), []byte("\u2009"), []byte("'"), []byte("\u2019")}
	minusSign  = []byte("\u2212")
	nonFinite  = [][]byte{[]byte("nan"), []byte("inf"), []byte("infinity")}
)

func digitsAt(text []byte) (n int) {
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return n
}

// groupMark returns the size of the thousands separator that text starts with, or 0.
func groupMark(text []byte, decimalMark byte) int {
	// Plain spaces also group telephone numbers, which have no fraction.
	if text[0] == '.'+','-decimalMark || text[0] == ' ' && bytes.IndexByte(text, decimalMark) > 0 {
		return 1
	}
	for _, mark := range groupMarks {
		if bytes.HasPrefix(text, mark) {
			return len(mark)
		}
	}
	return 0
}

// readNumber appends a number that is written with a decimal mark as SQL spells it. Its kind is 0 if text
// is no such number, and isText if it is more likely a code, which a number would not show as it is written.
func readNumber(dst, text []byte, decimalMark byte) (_ []byte, kind traits) {
	hasPlus := text[0] == '+'
	if hasPlus {
		text = text[1:]
	} else if text[0] == '-' {
		dst, text = append(dst, '-'), text[1:]
	} else if bytes.HasPrefix(text, minusSign) {
		dst, text = append(dst, '-'), text[len(minusSign):]
	}
	n := digitsAt(text)
	if n == 0 {
		for _, word := range nonFinite {
			if bytes.EqualFold(text, word) && (len(dst) == 0 && !hasPlus || word[0] != 'n') {
				return append(dst, word...), isNonFinite
			}
		}
	}
	digits, isCode := n, n > 1 && text[0] == '0'
	canGroup := n > 0 && n <= 3 && text[0] != '0'
	dst, text = append(dst, text[:n]...), text[n:]
	for canGroup && len(text) > 3 {
		size := groupMark(text, decimalMark)
		if size == 0 || digitsAt(text[size:]) != 3 {
			break
		}
		dst, text, digits = append(dst, text[size:size+3]...), text[size+3:], digits+3
	}
	kind = isInteger
	if len(text) > 1 && text[0] == decimalMark {
		if n = digitsAt(text[1:]); n == 0 {
			return dst, 0
		}
		dst, text, digits, kind = append(append(dst, '.'), text[1:1+n]...), text[1+n:], digits+n, isDecimal
	}
	if len(text) > 1 && text[0]|0x20 == 'e' && digits > 0 {
		exponent, err := strconv.Atoi(string(text[1:]))
		if dst, text, kind = append(dst, text...), nil, isDecimal; err != nil {
			return dst, 0
		} else if exponent > maxExactExponent || exponent < -maxExactExponent {
			if _, err := strconv.ParseFloat(string(dst), 64); err != nil || exponent < -324 {
				return dst, isText
			}
			kind = isFloat
		}
	}
	switch {
	case len(text) > 0 || digits == 0:
		return dst, 0
	case isCode || hasPlus && kind == isInteger && digits >= phoneDigits:
		return dst, isText
	case kind == isInteger && digits > floatDigits:
		if _, err := strconv.ParseInt(string(dst), 10, 64); err != nil {
			kind = isDecimal
		}
		return dst, kind | isLong
	}
	return dst, kind
}
