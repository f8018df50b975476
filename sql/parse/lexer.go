package parse

import "strings"

type tokenKind uint8

const (
	tokenEOF         tokenKind = iota
	tokenWord                  // a keyword or an unquoted name
	tokenNumber                // any numeric constant
	tokenPlainString           // '...' in one piece, with no prefix
	tokenOperator              // a run of operator characters, or ::
	tokenPunctuation           // one byte, such as a parenthesis or a comma
	tokenOther                 // a quoted name, a parameter, or any other kind of string
)

type token struct {
	kind       tokenKind
	start, end int
	// qualified marks a word after a dot, which is never a keyword.
	qualified bool
}

// lexer splits text where PostgreSQL's scanner does. It reports no errors:
// on malformed text it moves on, and pg_query stops there with its own message.
type lexer struct {
	text     string
	pos      int
	afterDot bool
	// lastComment is where the latest one that was skipped starts.
	lastComment int
}

const (
	classSpace uint8 = 1 << iota
	classDigit
	classLetter
	classDollar
	classOperator
)

var classes = func() (table [256]uint8) {
	for class, members := range map[uint8]string{
		classSpace:    " \t\n\r\f",
		classDigit:    "0123456789",
		classLetter:   "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_",
		classDollar:   "$",
		classOperator: "~!@#^&|`?+-*/%<>=",
	} {
		for _, c := range []byte(members) {
			table[c] = class
		}
	}
	for c := 0x80; c < len(table); c++ {
		table[c] = classLetter
	}
	return table
}()

// at returns the byte at i, or 0 past the end.
func (l *lexer) at(i int) byte {
	if i < len(l.text) {
		return l.text[i]
	}
	return 0
}

// skip returns the end of the run of class that starts at i.
func (l *lexer) skip(i int, class uint8) int {
	for i < len(l.text) && classes[l.text[i]]&class != 0 {
		i++
	}
	return i
}

func (l *lexer) next() token {
	l.skipBlanks()
	t := token{start: l.pos, end: l.pos}
	if l.pos == len(l.text) {
		return t
	}
	c := l.text[l.pos]
	switch class := classes[c]; {
	case class == classLetter:
		t.kind, t.end = l.word()
		t.qualified = l.afterDot
	case class == classDigit, c == '.' && classes[l.at(l.pos+1)] == classDigit:
		t.kind, t.end = tokenNumber, l.number()
	case class == classOperator:
		t.kind, t.end = tokenOperator, l.operator()
	case c == '\'':
		t.kind, t.end = l.stringConstant(l.pos, false)
	case c == '"':
		t.kind, t.end = tokenOther, l.quoted(l.pos, false)
	case c == '$':
		t.kind, t.end = tokenOther, l.dollar()
	case c == ':' && l.at(l.pos+1) == ':':
		t.kind, t.end = tokenOperator, l.pos+2
	default:
		t.kind, t.end = tokenPunctuation, l.pos+1
	}
	l.pos = t.end
	l.afterDot = c == '.' && t.kind == tokenPunctuation
	return t
}

func (l *lexer) skipBlanks() {
	for {
		l.pos = l.skip(l.pos, classSpace)
		switch c := l.at(l.pos); {
		case c == '-' && l.at(l.pos+1) == '-':
			l.lastComment, l.pos = l.pos, l.lineEnd(l.pos)
		case c == '/' && l.at(l.pos+1) == '*':
			l.lastComment, l.pos = l.pos, l.blockCommentEnd(l.pos)
		default:
			return
		}
	}
}

func (l *lexer) lineEnd(i int) int {
	if n := strings.IndexAny(l.text[i:], "\n\r"); n >= 0 {
		return i + n
	}
	return len(l.text)
}

func (l *lexer) blockCommentEnd(i int) int {
	for depth := 0; i < len(l.text); {
		switch {
		case l.text[i] == '/' && l.at(i+1) == '*':
			depth++
			i += 2
		case l.text[i] == '*' && l.at(i+1) == '/':
			i += 2
			if depth--; depth == 0 {
				return i
			}
		default:
			i++
		}
	}
	return len(l.text)
}

// word reads a name, or a quoted token with the prefix E, B, X, N or U&.
func (l *lexer) word() (tokenKind, int) {
	end := l.skip(l.pos, classLetter|classDigit|classDollar)
	if end > l.pos+1 {
		return tokenWord, end
	}
	switch prefix := l.text[l.pos] | 0x20; {
	case l.at(end) == '\'' && strings.IndexByte("ebxn", prefix) >= 0:
		_, end = l.stringConstant(end, prefix == 'e')
	case prefix == 'u' && l.at(end) == '&' && l.at(end+1) == '\'':
		_, end = l.stringConstant(end+1, false)
	case prefix == 'u' && l.at(end) == '&' && l.at(end+1) == '"':
		end = l.quoted(end+1, false)
	default:
		return tokenWord, end
	}
	return tokenOther, end
}

// number takes trailing letters too: they are digits of another base, or junk
// that PostgreSQL rejects.
func (l *lexer) number() int {
	i := l.digits(l.pos)
	if l.at(i) == '.' && l.at(i+1) != '.' {
		i = l.digits(i + 1)
	}
	if sign := l.at(i + 1); l.at(i)|0x20 == 'e' && (sign == '+' || sign == '-') {
		i += 2
	}
	return l.skip(i, classDigit|classLetter)
}

func (l *lexer) digits(i int) int {
	for i = l.skip(i, classDigit); l.at(i) == '_'; {
		i = l.skip(i+1, classDigit)
	}
	return i
}

// operator reads up to the start of a comment. PostgreSQL may split trailing
// signs off the run; depthGuard allows for that.
func (l *lexer) operator() int {
	i := l.pos + 1
	for c := l.at(i); classes[c] == classOperator; c = l.at(i) {
		if c == '-' && l.at(i+1) == '-' || c == '/' && l.at(i+1) == '*' {
			break
		}
		i++
	}
	return i
}

// quoted returns the end of the piece whose opening quote is at open.
func (l *lexer) quoted(open int, backslashEscapes bool) int {
	quote := l.text[open]
	for i := open + 1; i < len(l.text); i++ {
		switch c := l.text[i]; {
		case c == quote && l.at(i+1) != quote:
			return i + 1
		case c == quote, c == '\\' && backslashEscapes:
			i++
		}
	}
	return len(l.text)
}

// stringConstant reads a string and its continuations: pieces separated only by
// white space with a newline in it are one constant, under the same escape rules.
func (l *lexer) stringConstant(open int, backslashEscapes bool) (tokenKind, int) {
	for kind := tokenPlainString; ; kind = tokenOther {
		end := l.quoted(open, backslashEscapes)
		newline := false
		for open = end; ; {
			if c := l.at(open); classes[c] == classSpace {
				newline = newline || c == '\n' || c == '\r'
				open++
			} else if c == '-' && l.at(open+1) == '-' {
				open = l.lineEnd(open)
			} else {
				break
			}
		}
		if !newline || l.at(open) != '\'' {
			return kind, end
		}
	}
}

// dollar reads a parameter or a dollar-quoted string.
func (l *lexer) dollar() int {
	if end := l.skip(l.pos+1, classDigit); end > l.pos+1 {
		return end
	}
	tagEnd := l.skip(l.pos+1, classLetter|classDigit)
	if l.at(tagEnd) != '$' {
		return l.pos + 1
	}
	tag, body := l.text[l.pos:tagEnd+1], tagEnd+1
	if n := strings.Index(l.text[body:], tag); n >= 0 {
		return body + n + len(tag)
	}
	return len(l.text)
}

// longestKeyword bounds the keywords that this package looks for.
const longestKeyword = len("tablespace")

// keyword returns t in lower case if it could be a keyword, using buf.
func (l *lexer) keyword(t token, buf *[longestKeyword]byte) []byte {
	if t.kind != tokenWord || t.qualified || t.end-t.start > len(buf) {
		return nil
	}
	word := buf[:t.end-t.start]
	for i := range word {
		word[i] = l.text[t.start+i] | 0x20
	}
	return word
}
