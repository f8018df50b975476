package json

import (
	"bytes"
	"cmp"
)

// The bytes of a sort form. It has no zero byte, which a key would have to escape.
const (
	// sortFirst ends a string, and is the form of a whole document that is [].
	sortFirst = 1
	// sortKinds is added to a Kind.
	sortKinds = 2
)

// AppendSortForm appends bytes that compare as PostgreSQL compares jsonb: by
// kind, then containers by their length, then part by part. An empty array that
// is the whole document comes before everything.
func AppendSortForm(dst, value []byte) []byte {
	if bytes.Equal(value, EmptyArray) {
		return append(dst, sortFirst)
	}
	return Value(value).appendSortForm(dst)
}

func (v Value) appendSortForm(dst []byte) []byte {
	kind := v.Kind()
	dst = append(dst, sortKinds+byte(kind))
	switch kind {
	case Null:
		return dst
	case Bool:
		return append(dst, v[0])
	case String:
		return appendStringForm(dst, v.Content())
	case Number:
		return appendNumberForm(dst, v.Content())
	}
	dst = appendCountForm(dst, v.Len())
	for i := range v.Len() {
		if kind == Object {
			dst = appendStringForm(dst, v.Key(i))
		}
		dst = v.At(i).appendSortForm(dst)
	}
	return dst
}

// appendStringForm adds one to each byte, for which UTF-8 has room, so that all follow the terminator.
func appendStringForm(dst, text []byte) []byte {
	for _, c := range text {
		dst = append(dst, c+1)
	}
	return append(dst, sortFirst)
}

// appendCountForm writes how many digits n has in base 128, and then those. No byte is 00 or FF.
func appendCountForm(dst []byte, n int) []byte {
	digits := 1
	for n>>(7*digits) != 0 {
		digits++
	}
	dst = append(dst, byte(digits))
	for digits--; digits >= 0; digits-- {
		dst = append(dst, 1+byte(n>>(7*digits))&0x7F)
	}
	return dst
}

// appendNumberForm writes the sign, the count of whole digits, and the digits,
// all but the sign inverted if the number is negative.
func appendNumberForm(dst, text []byte) []byte {
	sign, whole, fraction := splitNumber(text)
	dst = append(dst, byte(2+sign))
	start := len(dst)
	dst = append(append(append(appendCountForm(dst, len(whole)), whole...), fraction...), sortFirst)
	for i := start; sign < 0 && i < len(dst); i++ {
		dst[i] = ^dst[i]
	}
	return dst
}

// splitNumber cuts numeric's text form. The sign of zero is 1, and the fraction has no trailing zeros.
func splitNumber(text []byte) (sign int, whole, fraction []byte) {
	if sign = 1; text[0] == '-' {
		sign, text = -1, text[1:]
	}
	point := skip(text, 0, isDigit)
	if point == len(text) {
		return sign, text, nil
	}
	return sign, text[:point], bytes.TrimRight(text[point+1:], "0")
}

// CompareScalars orders two scalars of one kind.
func CompareScalars(a, b Value) int {
	if a[0] != tagNumber {
		return bytes.Compare(a, b)
	}
	aSign, aWhole, aFraction := splitNumber(a.Content())
	bSign, bWhole, bFraction := splitNumber(b.Content())
	if aSign != bSign {
		return aSign
	}
	return aSign * cmp.Or(compareKeys(aWhole, bWhole), bytes.Compare(aFraction, bFraction))
}
