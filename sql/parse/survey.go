package parse

import (
	"strings"
	"unsafe"

	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// maxTokens bounds the memory of a text's trees and plans, which take some hundred bytes for each token.
const maxTokens = 10_000_000

// survey is what the token pass learns about a text.
type survey struct {
	// mayUseDialect is false if the text surely has no clause of Cayenne's.
	mayUseDialect bool
	// key is the text with each literal replaced by a zero byte and its kind. It
	// is nil for a text too long for a template.
	key      []byte
	literals []Literal
	notices  []*pgerror.Error
}

// label tells a lone statement its template.
func (s *survey) label(statements []*Statement, key string) []*Statement {
	if len(statements) == 1 {
		statements[0].TemplateKey, statements[0].Literals = key, s.literals
	}
	return statements
}

// run checks that text is safe to hand to pg_query.
func (s *survey) run(text string) error {
	if err := CheckEncoding(text); err != nil {
		return err
	}
	var (
		lex      = lexer{text: text}
		guard    depthGuard
		buf      [longestKeyword]byte
		previous token
		tokens   int
	)
	for t := lex.next(); t.kind != tokenEOF; previous, t = t, lex.next() {
		switch t.kind {
		case tokenNumber, tokenPlainString:
			if len(text) <= maxTemplateText {
				s.noteLiteral(text, previous, t)
			}
		case tokenWord:
			word := lex.keyword(t, &buf)
			guard.keyword(word)
			s.mayUseDialect = s.mayUseDialect || string(word) == "create" || string(word) == "merge" || string(word) == "cluster"
		case tokenOperator:
			guard.operator(text[t.start:t.end])
		case tokenPunctuation:
			guard.punctuation(text[t.start])
		case tokenOther:
			// pg_query takes a parameter there, for the sake of normalized texts.
			if text[t.start] == '$' && classes[lex.at(t.start+1)] == classDigit && string(lex.keyword(previous, &buf)) == "password" {
				return pgerror.New(pgerror.SyntaxError, `syntax error at or near "%s"`, text[t.start:t.end]).At(int32(t.start))
			}
		}
		if t.end-t.start > MaxIdentifierBytes {
			s.noteLongToken(t.kind, text[t.start:t.end])
		}
		if guard.exceeded() {
			return errTooDeep().At(int32(t.start))
		} else if tokens++; tokens > maxTokens {
			return pgerror.New(pgerror.ProgramLimitExceeded, "a query text can have at most %d tokens", maxTokens).
				WithHint("Send fewer statements or rows at a time, pass a long list as one array parameter, or use COPY.")
		}
	}
	if guard.finish(); guard.exceeded() {
		return errTooDeep()
	}
	if len(text) <= maxTemplateText {
		s.makeKey(text)
	}
	return nil
}

func (s *survey) noteLongToken(kind tokenKind, text string) {
	var name string
	if kind == tokenWord {
		name = strings.Map(lowerASCII, text)
	} else if text[0] == '"' {
		name = strings.ReplaceAll(text[1:len(text)-1], `""`, `"`)
	}
	if kept := TruncateIdentifier(name); kept != name {
		s.notices = append(s.notices, pgerror.Notice(pgerror.NameTooLong, `identifier "%s" will be truncated to "%s"`, name, kept))
	}
}

func (s *survey) noteLiteral(text string, previous, t token) {
	literal := Literal{Text: text[t.start:t.end], Location: int32(t.start), minus: -1}
	// Touching a name or another constant, a different value might lex differently.
	touches := previous.end == t.start && previous.kind != tokenOperator && previous.kind != tokenPunctuation ||
		t.kind == tokenNumber && (t.start > 0 && text[t.start-1] == '.' || strings.HasPrefix(text[t.end:], "."))
	if literal.Kind = literalKind(t.kind, literal.Text); literal.Kind == 0 || touches {
		return
	}
	if previous.kind == tokenOperator && text[previous.end-1] == '-' {
		literal.minus = int32(previous.end - 1)
	}
	s.literals = append(s.literals, literal)
}

func (s *survey) makeKey(text string) {
	s.key = make([]byte, 0, len(text)+len(s.literals))
	var copied int32
	for _, literal := range s.literals {
		s.key = append(append(s.key, text[copied:literal.Location]...), 0, byte(literal.Kind))
		copied = literal.end()
	}
	s.key = append(s.key, text[copied:]...)
}

// CheckEncoding reports the first byte sequence in text that PostgreSQL does
// not accept as UTF-8, which includes a zero byte.
func CheckEncoding(text string) error {
	return types.CheckText(unsafe.Slice(unsafe.StringData(text), len(text)))
}
