package parse

import (
	"strings"

	"pimento/sql/pgerror"
)

// escapeMark goes before a string to make its backslashes escapes. The space parts it from a word.
const escapeMark = " E"

// nonstandardEscape is the SQLSTATE of the warning about a backslash in an ordinary string.
const nonstandardEscape pgerror.Code = "22P06"

// Escapes has the places in a text at which MarkEscapes added to it.
type Escapes []int

// MarkEscapes rewrites a text that was written under standard_conforming_strings = off,
// so that it means the same to Parse. It returns a warning for each string that it changes.
func MarkEscapes(sql string) (marked string, places Escapes, warnings []*pgerror.Error, err error) {
	var out strings.Builder
	l, copied := lexer{text: sql}, 0
	for l.skipBlanks(); l.pos < len(sql); l.skipBlanks() {
		start := l.pos
		if strings.EqualFold(sql[start:min(start+3, len(sql))], "u&'") {
			return "", nil, nil, pgerror.New(pgerror.FeatureNotSupported, "unsafe use of string constant with Unicode escapes").
				WithDetail("String constants with Unicode escapes cannot be used when standard_conforming_strings is off.").At(int32(start))
		}
		if sql[start]|0x20 == 'n' && l.at(start+1) == '\'' {
			start++
		}
		if sql[start] != '\'' {
			l.next()
			continue
		}
		_, l.pos = l.stringConstant(start, true)
		backslash := strings.IndexByte(sql[start:l.pos], '\\')
		if backslash < 0 {
			continue
		} else if start > 0 && sql[start-1]|0x20 == 'n' && (start == 1 || classes[sql[start-2]]&(classLetter|classDigit) == 0) {
			return "", nil, nil, pgerror.Unsupported("a backslash in an N'…' string while standard_conforming_strings is off").At(int32(start))
		}
		out.WriteString(sql[copied:start] + escapeMark)
		copied, places = start, append(places, start)
		warnings = append(warnings, escapeWarning(l.at(start+backslash+1)).At(int32(start)))
	}
	return out.String() + sql[copied:], places, warnings, nil
}

func escapeWarning(escaped byte) *pgerror.Error {
	switch escaped {
	case '\'':
		return pgerror.Warning(nonstandardEscape, `nonstandard use of \' in a string literal`).
			WithHint("Use '' to write quotes in strings, or use the escape string syntax (E'...').")
	case '\\':
		return pgerror.Warning(nonstandardEscape, `nonstandard use of \\ in a string literal`).
			WithHint(`Use the escape string syntax for backslashes, e.g., E'\\'.`)
	}
	return pgerror.Warning(nonstandardEscape, "nonstandard use of escape in a string literal").
		WithHint(`Use the escape string syntax for escapes, e.g., E'\r\n'.`)
}

// Locate moves an error's position from the marked text to the original.
func (e Escapes) Locate(err error) error {
	if len(e) == 0 || err == nil {
		return err
	}
	moved := *pgerror.From(err)
	for _, place := range e {
		if moved.Offset > place+1 {
			moved.Offset = max(moved.Offset-len(escapeMark), place+1)
		}
	}
	return &moved
}
