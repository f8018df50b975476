package textsearch

import (
	"bytes"
	"cmp"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"pimento/sql/pgerror"
)

// scanner reads a text form. Once it has failed, it is at the end.
type scanner struct {
	text, typeName string
	at             int
	err            error
}

func (s *scanner) more() bool { return s.at < len(s.text) }

func (s *scanner) sees(set string) bool {
	return s.more() && strings.IndexByte(set, s.text[s.at]) >= 0
}

func (s *scanner) seesSpace() bool {
	r, _ := utf8.DecodeRuneInString(s.text[s.at:])
	return isSpace(r)
}

// isSpace leaves out the spaces at which no line may break, as the C library does.
func isSpace(r rune) bool {
	return unicode.IsSpace(r) && !strings.ContainsRune("\u0085\u00a0\u2007\u202f", r)
}

func (s *scanner) skipSpaces() {
	s.at = len(s.text) - len(strings.TrimLeftFunc(s.text[s.at:], isSpace))
}

func (s *scanner) take(token string) bool {
	found := strings.HasPrefix(s.text[s.at:], token)
	if found {
		s.at += len(token)
	}
	return found
}

func (s *scanner) stop(err error) { s.err, s.at = cmp.Or(s.err, err), len(s.text) }

func (s *scanner) fail(problem string) {
	if s.err == nil {
		s.stop(pgerror.New(pgerror.SyntaxError, `%s in %s: "%s"`, problem, s.typeName, s.text))
	}
}

func (s *scanner) number() (n int, found bool) {
	for ; s.sees("0123456789"); s.at++ {
		n, found = min(10*n+int(s.text[s.at]-'0'), math.MaxInt32), true
	}
	return n, found
}

// lexeme reads a string in quotes, or else one character and all up to a space or one of enders.
func (s *scanner) lexeme(enders string) (lexeme []byte) {
	quoted := s.take("'")
	for s.more() && (quoted || len(lexeme) == 0 || !s.sees(enders) && !s.seesSpace()) {
		if quoted && s.take("'") && !s.sees("'") {
			quoted = false
			break
		} else if s.take(`\`) && !s.more() {
			s.stop(pgerror.New(pgerror.SyntaxError, `there is no escaped character: "%s"`, s.text))
			break
		}
		lexeme, s.at = append(lexeme, s.text[s.at]), s.at+1
	}
	if quoted || len(lexeme) == 0 {
		s.fail("syntax error")
	}
	return lexeme
}

func appendLexeme(dst, lexeme []byte) []byte {
	dst = append(dst, '\'')
	for _, c := range lexeme {
		if dst = append(dst, c); c == '\'' || c == '\\' {
			dst = append(dst, c)
		}
	}
	return append(dst, '\'')
}

// reader reads a binary form, and gives zeros past its end.
type reader struct {
	data []byte
	// checks is set if the form is a client's.
	checks, failed bool
}

func (r *reader) number(size int) (n int) {
	if len(r.data) < size {
		r.failed = true
		return 0
	}
	for _, b := range r.data[:size] {
		n = n<<8 | int(b)
	}
	r.data = r.data[size:]
	return n
}

func (r *reader) lexeme() []byte {
	lexeme, rest, found := bytes.Cut(r.data, []byte{0})
	r.data, r.failed = rest, r.failed || !found || r.checks && (len(lexeme) == 0 || !utf8.Valid(lexeme))
	return lexeme
}

func (r *reader) finish() error {
	if r.failed || len(r.data) > 0 {
		return pgerror.New(pgerror.InvalidBinaryRepresentation, "incorrect binary data format")
	}
	return nil
}
