package json

import (
	"bytes"
	"fmt"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"pimento/sql/pgerror"
)

// Punctuation is its own token. These are the others.
const (
	tokenEnd    = 0
	tokenString = '"'
	tokenNumber = '0'
	tokenTrue   = 't'
	tokenNull   = 'n'
)

// lexer cuts JSON text into tokens.
type lexer struct {
	text       []byte
	token      byte
	start, end int
	// decode makes content the characters of each string, and refuses escapes that stand for none.
	decode  bool
	content []byte
	scratch []byte
}

// IsSpace reports whether c is white space in JSON.
func IsSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r') }

func isDigit(c byte) bool { return c-'0' <= 9 }

func isWordByte(c byte) bool {
	return isDigit(c) || (c|0x20)-'a' <= 'z'-'a' || c == '_' || c >= utf8.RuneSelf
}

// skip returns the offset of the first byte from i on that is not of a class.
func skip(text []byte, i int, class func(byte) bool) int {
	for i < len(text) && class(text[i]) {
		i++
	}
	return i
}

func (l *lexer) next() error {
	l.start = skip(l.text, l.end, IsSpace)
	if l.start == len(l.text) {
		l.token, l.end = tokenEnd, l.start
		return nil
	}
	switch l.token = l.text[l.start]; l.token {
	case '{', '}', '[', ']', ',', ':':
		l.end = l.start + 1
		return nil
	case '"':
		return l.scanString()
	}
	var ok bool
	if l.token == '-' || isDigit(l.token) {
		l.token = tokenNumber
		l.end, ok = scanNumber(l.text, l.start)
	} else {
		l.end = max(skip(l.text, l.start, isWordByte), l.start+1)
		word := l.text[l.start:l.end]
		ok = string(word) == "true" || string(word) == "false" || string(word) == "null"
	}
	if !ok {
		return l.invalidToken(l.end)
	}
	return nil
}

// IsNumber reports whether text is a number in JSON's syntax.
func IsNumber(text []byte) bool {
	end, ok := scanNumber(text, 0)
	return ok && end == len(text)
}

// scanNumber returns the end of the token at i, which takes in any letters that follow a number.
func scanNumber(text []byte, i int) (end int, ok bool) {
	accept := func(a, b byte) bool {
		found := i < len(text) && (text[i] == a || text[i] == b)
		if found {
			i++
		}
		return found
	}
	digits := func() bool {
		start := i
		i = skip(text, i, isDigit)
		return i > start
	}
	accept('-', '-')
	ok = accept('0', '0') || digits()
	if accept('.', '.') {
		ok = digits() && ok
	}
	if accept('e', 'E') {
		accept('+', '-')
		ok = digits() && ok
	}
	end = skip(text, i, isWordByte)
	return end, ok && end == i
}

func isPlain(c byte) bool { return c >= ' ' && c != '"' && c != '\\' }

func (l *lexer) scanString() error {
	i := skip(l.text, l.start+1, isPlain)
	if i < len(l.text) && l.text[i] == '"' {
		l.content, l.end = l.text[l.start+1:i], i+1
		return nil
	}
	l.scratch = append(l.scratch[:0], l.text[l.start+1:i]...)
	var high rune // a surrogate that awaits its other half
	for ; i < len(l.text); i++ {
		c := l.text[i]
		switch {
		case c < ' ':
			return l.fail(i, "Character with value 0x%02x must be escaped.", c)
		case c == '\\' && i+1 == len(l.text):
			return l.invalidToken(len(l.text))
		case c == '\\' && l.text[i+1] == 'u':
			var err error
			if high, err = l.scanCodePoint(i+2, high); err != nil {
				return err
			}
			i += len("u0000")
		case high != 0 && c == '\\':
			return l.loneSurrogate(l.charEnd(i + 1))
		case high != 0:
			return l.loneSurrogate(l.charEnd(i))
		case c == '"':
			l.content, l.end = l.scratch, i+1
			return nil
		case c == '\\':
			i++
			escape := bytes.IndexByte([]byte(escapeLetters), l.text[i])
			if escape < 0 {
				return l.fail(l.charEnd(i), `Escape sequence "\%s" is invalid.`, l.text[i:l.charEnd(i)])
			}
			l.scratch = append(l.scratch, escapedBytes[escape])
		default:
			l.scratch = append(l.scratch, c)
		}
	}
	return l.invalidToken(len(l.text))
}

// The letters that may follow a backslash, and what each stands for.
const (
	escapeLetters = `"\bfnrt/`
	escapedBytes  = "\"\\\b\f\n\r\t/"
)

// scanCodePoint reads the four digits at i. It returns them if they are a high surrogate.
func (l *lexer) scanCodePoint(i int, high rune) (rune, error) {
	end := i + 4
	for j := i; j < end; j++ {
		if j == len(l.text) {
			return 0, l.invalidToken(j)
		}
		if !isDigit(l.text[j]) && (l.text[j]|0x20)-'a' > 'f'-'a' {
			return 0, l.fail(l.charEnd(j), `"\u" must be followed by four hexadecimal digits.`)
		}
	}
	if !l.decode {
		return 0, nil
	}
	code, _ := strconv.ParseUint(string(l.text[i:end]), 16, 16)
	r := rune(code)
	switch isHigh, isLow := r&^0x3FF == 0xD800, r&^0x3FF == 0xDC00; {
	case isHigh && high != 0:
		return 0, l.fail(end, "Unicode high surrogate must not follow a high surrogate.")
	case isHigh:
		return r, nil
	case isLow != (high != 0):
		return 0, l.loneSurrogate(end)
	case isLow:
		r = utf16.DecodeRune(high, r)
	case r == 0:
		err := l.fail(end, `\u0000 cannot be converted to text.`)
		err.Code, err.Message = pgerror.UntranslatableCharacter, "unsupported Unicode escape sequence"
		return 0, err
	}
	l.scratch = utf8.AppendRune(l.scratch, r)
	return 0, nil
}

func (l *lexer) charEnd(i int) int {
	_, size := utf8.DecodeRune(l.text[i:])
	return i + size
}

func (l *lexer) loneSurrogate(end int) error {
	return l.fail(end, "Unicode low surrogate must follow a high surrogate.")
}

func (l *lexer) invalidToken(end int) error {
	return l.fail(end, `Token "%s" is invalid.`, l.text[l.start:end])
}

// fail makes a syntax error whose context shows the text that leads up to end.
func (l *lexer) fail(end int, detail string, args ...any) *pgerror.Error {
	const contextBytes, ellipsis = 50, "..."
	err := pgerror.New(pgerror.InvalidTextRepresentation, "invalid input syntax for type json").WithDetail(detail, args...)
	line := bytes.LastIndexByte(l.text[:l.start], '\n') + 1
	start, prefix, suffix := max(line, end-contextBytes+1), ellipsis, ""
	for start < end && !utf8.RuneStart(l.text[start]) {
		start++
	}
	if start-line <= len(ellipsis) {
		start, prefix = line, ""
	}
	if end < len(l.text) && l.text[end] != '\n' && l.text[end] != '\r' {
		suffix = ellipsis
	}
	err.Where = fmt.Sprintf("JSON data, line %d: %s%s%s", 1+bytes.Count(l.text[:line], []byte{'\n'}), prefix, l.text[start:end], suffix)
	return err
}
