package textfn

import (
	"unicode"
	"unicode/utf8"
)

func init() {
	declare("lower", text, transforming(AppendLower), text)
	declare("upper", text, transforming(func(dst, s []byte) []byte { return appendCased(dst, s, 'a', unicode.ToUpper) }), text)
	declare("initcap", text, transforming(appendInitcap), text)
}

// AppendLower appends s in lower case.
func AppendLower(dst, s []byte) []byte { return appendCased(dst, s, 'A', unicode.ToLower) }

// appendCased changes the case of each character. In ASCII it flips the 26 letters from first.
func appendCased(dst, s []byte, first byte, change func(rune) rune) []byte {
	start := len(dst)
	dst = append(dst, s...)
	for i, c := range s {
		if c >= utf8.RuneSelf {
			dst = dst[:start+i]
			for _, r := range string(s[i:]) {
				dst = utf8.AppendRune(dst, change(r))
			}
			break
		}
		if c-first < 26 {
			c ^= 'a' - 'A'
		}
		dst[start+i] = c
	}
	return dst
}

func appendInitcap(dst, s []byte) []byte {
	inWord := false
	for _, r := range string(s) {
		if inWord {
			dst = utf8.AppendRune(dst, unicode.ToLower(r))
		} else {
			dst = utf8.AppendRune(dst, unicode.ToUpper(r))
		}
		inWord = unicode.In(r, unicode.L, unicode.Nd, unicode.Nl, unicode.Other_Alphabetic)
	}
	return dst
}
