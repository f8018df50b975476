package datetime

import (
	"math"
	"strconv"
	"strings"
)

// tokenKind is a token's shape. Its meaning depends on the other tokens.
type tokenKind uint8

const (
	numberToken tokenKind = iota // 19990108, 4.5, 1999.008
	wordToken                    // january, pst, -infinity
	dateToken                    // 1999-01-08, jan/8/99, 040506-08, europe/paris
	timeToken                    // 04:05:06.789
	signedToken                  // -08:00, +3, -1-2
)

type token struct {
	kind tokenKind
	text string // lowercase
}

// PostgreSQL's limits on text input, not counting spaces and punctuation.
const (
	maxTokens     = 25
	maxTokenBytes = 256
)

func isDigit(c byte) bool    { return c-'0' <= 9 }
func isLetter(c byte) bool   { return (c|0x20)-'a' < 26 }
func isAlphanum(c byte) bool { return isDigit(c) || isLetter(c) }
func isSpace(c byte) bool    { return c == ' ' || c-'\t' <= '\r'-'\t' }

// cursor walks through a string. It reads a zero byte at the end.
type cursor struct {
	text string
	pos  int
}

func (c *cursor) done() bool   { return c.pos >= len(c.text) }
func (c *cursor) rest() string { return c.text[c.pos:] }

func (c *cursor) peek() byte {
	if c.done() {
		return 0
	}
	return c.text[c.pos]
}

func (c *cursor) at(set string) bool { return strings.IndexByte(set, c.peek()) >= 0 }

func (c *cursor) accept(b byte) bool {
	if c.done() || c.text[c.pos] != b {
		return false
	}
	c.pos++
	return true
}

// take passes the bytes that are in class or in extra, and returns them.
func (c *cursor) take(class func(byte) bool, extra string) string {
	start := c.pos
	for !c.done() && (class(c.peek()) || c.at(extra)) {
		c.pos++
	}
	return c.text[start:c.pos]
}

// integer reads a signed number of the given width. Without digits it returns
// zero and does not move.
func (c *cursor) integer(bits int) (int64, error) {
	start := c.pos
	_ = c.accept('-') || c.accept('+')
	if c.take(isDigit, "") == "" {
		c.pos = start
		return 0, nil
	}
	n, err := strconv.ParseInt(c.text[start:c.pos], 10, bits)
	if err != nil {
		return 0, errFieldOverflow
	}
	return n, nil
}

// fraction reads the rest of the text, which is empty or a point and digits.
func (c *cursor) fraction() (float64, error) {
	if c.done() || c.rest() == "." {
		return 0, nil
	}
	f, err := strconv.ParseFloat(c.rest(), 64)
	if err != nil || c.peek() != '.' {
		return 0, errBadFormat
	}
	return f, nil
}

// fractionalSecond reads a fraction as microseconds.
func (c *cursor) fractionalSecond() (int, error) {
	f, err := c.fraction()
	return int(math.RoundToEven(f * MicrosPerSecond)), err
}

// tokenize appends text's tokens to tokens. Punctuation between them is dropped.
func tokenize(tokens []token, text string) ([]token, error) {
	c := cursor{text: lowerASCII(text)}
	size := 0
	for c.take(isSpace, ""); !c.done(); c.take(isSpace, "") {
		if len(tokens) == maxTokens {
			return nil, errBadFormat
		}
		var t token
		switch start, first := c.pos, c.peek(); {
		case isDigit(first):
			t.kind = scanFromDigit(&c)
			t.text = c.text[start:c.pos]
		case isLetter(first):
			t.kind = scanFromLetter(&c)
			t.text = c.text[start:c.pos]
		case c.accept('.'):
			c.take(isDigit, "")
			t = token{numberToken, c.text[start:c.pos]}
		case c.accept('+') || c.accept('-'):
			c.take(isSpace, "")
			switch sign := c.text[start : start+1]; {
			case isDigit(c.peek()):
				t = token{signedToken, sign + c.take(isDigit, ":.-")}
			case isLetter(c.peek()):
				t = token{wordToken, sign + c.take(isLetter, "")}
			default:
				return nil, errBadFormat
			}
		case '!' <= first && first <= '~':
			c.pos++
			continue
		default:
			return nil, errBadFormat
		}
		if size += len(t.text) + 1; size > maxTokenBytes {
			return nil, errBadFormat
		}
		tokens = append(tokens, t)
	}
	return tokens, nil
}

func scanFromDigit(c *cursor) tokenKind {
	c.take(isDigit, "")
	if c.peek() == ':' {
		c.take(isDigit, ":.")
		return timeToken
	}
	if !c.at("-/.") {
		return numberToken
	}
	separator := c.text[c.pos : c.pos+1]
	c.pos++
	switch {
	case c.take(isDigit, "") == "":
		c.take(isAlphanum, separator)
	case c.at(separator):
		c.take(isDigit, separator)
	case separator == ".":
		return numberToken
	}
	return dateToken
}

func scanFromLetter(c *cursor) tokenKind {
	word := c.take(isLetter, "")
	// A digit or plus sign goes on with a zone such as "utc+3", but not with
	// a keyword, as in "t040506".
	if c.at("-/.") || (c.peek() == '+' || isDigit(c.peek())) && keywords[word].kind == notKeyword {
		c.take(isAlphanum, "+-/_.:")
		return dateToken
	}
	return wordToken
}

// lowerASCII leaves other letters alone, some of which fold to ASCII ones.
func lowerASCII(text string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r | 0x20
		}
		return r
	}, text)
}
