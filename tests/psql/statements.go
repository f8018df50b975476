package psql

import (
	"regexp"
	"strings"
)

// Statement is a statement of a script, with the lines that it reads if it is COPY FROM STDIN.
type Statement struct {
	Line     int
	SQL      string
	CopyData []byte
}

var copyFromStdin = regexp.MustCompile(`(?is)^copy\b.*\bfrom\s+stdin\b`)

// Statements splits any script. Of its backslash commands only \set has an effect, and those that send a statement end it.
func Statements(script string) (statements []Statement) {
	s := newScanner(script, map[string]string{})
	for {
		next, ok := s.next()
		switch {
		case !ok:
			return statements
		case !next.isCommand:
		case next.text == `\set` && len(next.args) > 0:
			s.variables[next.args[0]] = strings.Join(next.args[1:], "")
			continue
		case strings.HasPrefix(next.text, `\g`) && next.text != `\getenv`:
			next.text = s.takeStatement()
		default:
			continue
		}
		statement := Statement{Line: s.lineNumber, SQL: next.text}
		if copyFromStdin.MatchString(next.text) {
			statement.CopyData = s.copyData()
		}
		statements = append(statements, statement)
	}
}
