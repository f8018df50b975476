package jsonpath

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"pimento/sql/pgerror"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	symbolToken
	wordToken
	stringToken
	variableToken
	integerToken
	numberToken
)

type token struct {
	kind tokenKind
	// text has its escapes resolved.
	text string
	// near is what a syntax error at the token quotes. As in PostgreSQL, it is
	// the closing quote of a string, and the blanks after a word.
	near string
}

const (
	blanks   = " \t\n\r\f"
	specials = "?%$.[]{}()|&!=<>@#,*:-+/"
)

func isWordByte(c byte) bool { return strings.IndexByte(specials+blanks+`\"`, c) < 0 }

func span(text string, class func(byte) bool) int {
	i := 0
	for i < len(text) && class(text[i]) {
		i++
	}
	return i
}

func errSyntax(problem, near string) error {
	if near == "" {
		return pgerror.New(pgerror.SyntaxError, "%s at end of jsonpath input", problem)
	}
	return pgerror.New(pgerror.SyntaxError, `%s at or near "%s" of jsonpath input`, problem, near)
}

// lexer holds the text that is not yet read.
type lexer struct{ rest string }

func (l *lexer) take(n int) string {
	taken := l.rest[:n]
	l.rest = l.rest[n:]
	return taken
}

func (l *lexer) scan() (token, error) {
	for l.rest = strings.TrimLeft(l.rest, blanks); strings.HasPrefix(l.rest, "/*"); l.rest = strings.TrimLeft(l.rest, blanks) {
		var closed bool
		if _, l.rest, closed = strings.Cut(l.rest[2:], "*/"); !closed {
			return token{}, errSyntax("unexpected end of comment", "")
		}
	}
	if l.rest == "" {
		return token{}, nil
	}
	var second byte = ' '
	if len(l.rest) > 1 {
		second = l.rest[1]
	}
	switch first := l.rest[0]; {
	case first == '"':
		l.take(1)
		return l.quoted(stringToken)
	case first == '$' && second == '"':
		l.take(2)
		return l.quoted(variableToken)
	case first == '$' && isWordByte(second):
		text := l.take(1 + span(l.rest[1:], isWordByte))
		return token{variableToken, text[1:], text}, nil
	case first-'0' <= 9 || first == '.' && second-'0' <= 9:
		return l.number()
	case strings.IndexByte(specials, first) < 0:
		return l.word()
	}
	length := 1
	switch l.rest[:min(2, len(l.rest))] {
	case "&&", "||", "**", "<=", "==", "<>", "!=", ">=":
		length = 2
	}
	text := l.take(length)
	return token{symbolToken, strings.Replace(text, "<>", "!=", 1), text}, nil
}

const (
	digitsSyntax   = `[0-9](?:_?[0-9])*`
	integerSyntax  = `(?:0|[1-9](?:_?[0-9])*)`
	mantissaSyntax = `(?:` + integerSyntax + `\.(?:` + digitsSyntax + `)?|\.` + digitsSyntax + `|` + integerSyntax + `)`
)

var (
	decimalPattern      = regexp.MustCompile(`^` + mantissaSyntax + `(?:[eE][-+]?` + digitsSyntax + `)?`)
	openExponentPattern = regexp.MustCompile(`^` + mantissaSyntax + `[eE][-+]`)
	prefixedPattern     = regexp.MustCompile(`^0(?:[xX][[:xdigit:]](?:_?[[:xdigit:]])*|[oO][0-7](?:_?[0-7])*|[bB][01](?:_?[01])*)`)
)

// number takes the longest of a number, a word that starts with a digit, and the malformed numbers.
func (l *lexer) number() (token, error) {
	length, kind := len(prefixedPattern.FindString(l.rest)), integerToken
	junk := 0
	if length == 0 {
		length = len(decimalPattern.FindString(l.rest))
		if strings.ContainsAny(l.rest[:length], ".eE") {
			kind = numberToken
		}
		if length < len(l.rest) && isWordByte(l.rest[length]) {
			junk = 1
		}
	}
	switch open := openExponentPattern.FindString(l.rest); {
	case len(open) > length:
		return token{}, errSyntax("invalid numeric literal", open)
	case span(l.rest, isWordByte) > length+junk:
		return l.word()
	case junk > 0:
		_, size := utf8.DecodeRuneInString(l.rest[length:])
		return token{}, errSyntax("trailing junk after numeric literal", l.rest[:length+size])
	}
	text := l.take(length)
	return token{kind, text, text}, nil
}

func (l *lexer) word() (token, error) {
	text, err := l.characters(isWordByte)
	return token{wordToken, text, l.rest[:len(l.rest)-len(strings.TrimLeft(l.rest, blanks))]}, err
}

func (l *lexer) quoted(kind tokenKind) (token, error) {
	text, err := l.characters(func(c byte) bool { return c != '"' && c != '\\' })
	if err != nil {
		return token{}, err
	}
	if l.rest == "" {
		return token{}, errSyntax("unterminated quoted string", "")
	}
	return token{kind, text, l.take(1)}, nil
}

// characters reads bytes of a class, and escapes.
func (l *lexer) characters(class func(byte) bool) (string, error) {
	var text strings.Builder
	for {
		text.WriteString(l.take(span(l.rest, class)))
		if !strings.HasPrefix(l.rest, `\`) {
			return text.String(), nil
		}
		r, err := l.escape()
		if err != nil {
			return "", err
		}
		text.WriteRune(r)
	}
}

var (
	unicodePattern     = regexp.MustCompile(`^\\u(?:[[:xdigit:]]{4}|\{[[:xdigit:]]{1,6}\})`)
	openUnicodePattern = regexp.MustCompile(`^\\u(?:\{[[:xdigit:]]{0,6}|[[:xdigit:]]{0,3})`)
	hexPattern         = regexp.MustCompile(`^\\x[[:xdigit:]]{0,2}`)
)

func (l *lexer) escape() (rune, error) {
	if len(l.rest) == 1 || l.rest[1] == '\n' {
		return 0, errSyntax("unexpected end after backslash", `\`)
	}
	r, size := utf8.DecodeRuneInString(l.rest[1:])
	switch r {
	case 'u':
		return l.unicodeEscape()
	case 'x':
		text := hexPattern.FindString(l.rest)
		if len(text) < len(`\x00`) {
			return 0, errSyntax("invalid hexadecimal character sequence", text)
		}
		return checkedCodePoint(hexValue(l.take(len(text))))
	}
	l.take(1 + size)
	if i := strings.IndexRune("bfnrtv", r); i >= 0 {
		return rune("\b\f\n\r\t\v"[i]), nil
	}
	return r, nil
}

func hexValue(escape string) rune {
	code, _ := strconv.ParseInt(strings.Trim(escape[2:], "{}"), 16, 32)
	return rune(code)
}

// unicodeEscape reads a \u escape, or two that are a surrogate pair.
func (l *lexer) unicodeEscape() (rune, error) {
	invalid := func(detail string) error {
		return pgerror.New(pgerror.InvalidTextRepresentation, "invalid input syntax for type jsonpath").WithDetail("%s", detail)
	}
	var high rune
	for strings.HasPrefix(l.rest, `\u`) {
		text := unicodePattern.FindString(l.rest)
		if text == "" {
			return 0, errSyntax("invalid Unicode escape sequence", openUnicodePattern.FindString(l.rest))
		}
		r := hexValue(l.take(len(text)))
		isHigh, isLow := r&^0x3FF == 0xD800, r&^0x3FF == 0xDC00
		switch {
		case isHigh && high != 0:
			return 0, invalid("Unicode high surrogate must not follow a high surrogate.")
		case isHigh:
			high = r
			continue
		case isLow && high != 0:
			return utf16.DecodeRune(high, r), nil
		case !isLow && high == 0:
			return checkedCodePoint(r)
		}
		break
	}
	return 0, invalid("Unicode low surrogate must follow a high surrogate.")
}

func checkedCodePoint(r rune) (rune, error) {
	switch {
	case r == 0:
		return 0, pgerror.New(pgerror.UntranslatableCharacter, "unsupported Unicode escape sequence").
			WithDetail(`\u0000 cannot be converted to text.`)
	case r > utf8.MaxRune:
		return 0, pgerror.New(pgerror.SyntaxError, "invalid Unicode code point")
	}
	return r, nil
}
