package parse

import (
	"iter"
	"slices"
	"strings"
)

// TokenKind tells apart the tokens that a procedural language cares about.
type TokenKind uint8

// The kinds of Token.
const (
	EndToken    TokenKind = iota
	WordToken             // a keyword or a name without quotes
	QuotedToken           // a name in double quotes
	ParamToken            // $1
	NumberToken
	StringToken
	SymbolToken // an operator or punctuation, := and .. among them
)

// Token is the part [Start, End) of a text.
type Token struct {
	Kind       TokenKind
	Start, End int
	// Text is as written, but that a name is unquoted or folded to lower case, and cut to length.
	Text string
}

// Tokens splits text where PostgreSQL's scanner does, and ends the list with an EndToken.
// A string, quoted name or comment that is not closed runs to the end of the text.
func Tokens(text string) []Token { return slices.Collect(EachToken(text)) }

// EachToken is Tokens without the list.
func EachToken(text string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		l := lexer{text: text}
		for {
			if t := l.nextToken(); !yield(t) || t.Kind == EndToken {
				return
			}
		}
	}
}

func (l *lexer) nextToken() Token {
	l.skipBlanks()
	if rest := l.text[l.pos:]; strings.HasPrefix(rest, ":=") || strings.HasPrefix(rest, "..") {
		l.pos += 2
		return Token{Kind: SymbolToken, Start: l.pos - 2, End: l.pos, Text: rest[:2]}
	}
	raw := l.next()
	t := Token{Kind: SymbolToken, Start: raw.start, End: raw.end, Text: l.text[raw.start:raw.end]}
	switch {
	case raw.kind == tokenEOF:
		t.Kind = EndToken
	case raw.kind == tokenWord:
		t.Kind, t.Text = WordToken, TruncateIdentifier(strings.Map(lowerASCII, t.Text))
	case raw.kind == tokenNumber:
		t.Kind = NumberToken
	case raw.kind == tokenOperator && !strings.ContainsAny(t.Text, "~!@#^&|`?%"):
		// Trailing signs are not part of an operator that the standard could spell.
		t.Text = t.Text[:1] + strings.TrimRight(t.Text[1:], "+-")
		t.End = t.Start + len(t.Text)
		l.pos = t.End
	case raw.kind == tokenOperator, raw.kind == tokenPunctuation, t.Text == "$":
	case t.Text[0] == '"':
		name := strings.ReplaceAll(strings.TrimSuffix(t.Text[1:], `"`), `""`, `"`)
		t.Kind, t.Text = QuotedToken, TruncateIdentifier(name)
	case t.Text[0] == '$' && classes[t.Text[1]] == classDigit:
		t.Kind = ParamToken
	default:
		t.Kind = StringToken
	}
	return t
}
