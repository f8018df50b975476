package parse

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"pimento/sql/pgerror"
)

// survey is what the token pass learns about a text.
type survey struct {
	// mayUseDialect is false if the text surely has no clause of Cayenne's.
	mayUseDialect bool
}

// run checks that text is safe to hand to pg_query.
func (s *survey) run(text string) error {
	if err := CheckEncoding(text); err != nil {
		return err
	}
	var (
		lex   = lexer{text: text}
		guard depthGuard
		buf   [longestKeyword]byte
	)
	for t := lex.next(); t.kind != tokenEOF; t = lex.next() {
		switch t.kind {
		case tokenWord:
			word := lex.keyword(t, &buf)
			guard.keyword(word)
			s.mayUseDialect = s.mayUseDialect || string(word) == "create" || string(word) == "merge"
		case tokenOperator:
			guard.operator(text[t.start:t.end])
		case tokenPunctuation:
			guard.punctuation(text[t.start])
		}
		if guard.exceeded() {
			return errTooDeep().At(int32(t.start))
		}
	}
	if guard.finish(); guard.exceeded() {
		return errTooDeep()
	}
	return nil
}

// CheckEncoding reports the first byte sequence in text that PostgreSQL does
// not accept as UTF-8, which includes a zero byte.
func CheckEncoding(text string) error {
	if utf8.ValidString(text) && strings.IndexByte(text, 0) < 0 {
		return nil
	}
	for {
		r, size := utf8.DecodeRuneInString(text)
		if r == 0 || r == utf8.RuneError && size == 1 {
			break
		}
		text = text[size:]
	}
	claimed := 1
	switch c := text[0]; {
	case c&0xe0 == 0xc0:
		claimed = 2
	case c&0xf0 == 0xe0:
		claimed = 3
	case c&0xf8 == 0xf0:
		claimed = 4
	}
	return pgerror.New(pgerror.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8": %s`,
		fmt.Sprintf("% #x", text[:min(claimed, len(text))]))
}
