package psql

import (
	"regexp"
	"strings"

	"pimento/cmd/pimento/script"
)

// Statement is a statement of a script, with the lines that it reads if it is COPY FROM STDIN.
type Statement struct {
	Line     int
	SQL      string
	CopyData []byte
}

var copyFromStdin = regexp.MustCompile(`(?is)^copy\b.*\bfrom\s+stdin\b`)

// Statements splits any script. Of its backslash commands only \set has an effect, and those that send a statement end it.
func Statements(text string) (statements []Statement) {
	variables := map[string]string{}
	s := script.New(script.Lines(strings.NewReader(text)), variables)
	for {
		next, err := s.Next()
		switch {
		case err != nil:
			return statements
		case !next.IsCommand:
		case next.Text == `\set` && len(next.Args) > 0:
			variables[next.Args[0]] = strings.Join(next.Args[1:], "")
			continue
		case strings.HasPrefix(next.Text, `\g`) && next.Text != `\getenv`:
			next.Text = s.TakeStatement()
		default:
			continue
		}
		statement := Statement{Line: s.Line, SQL: next.Text}
		if copyFromStdin.MatchString(next.Text) {
			statement.CopyData = copyData(s)
		}
		statements = append(statements, statement)
	}
}

// copyData returns the lines up to and including the end marker, which psql 16 sends too.
func copyData(s *script.Scanner) (data []byte) {
	for {
		line, err := s.CopyLine(true)
		if data = append(data, line...); err != nil || line == "\\.\n" || line == "\\.\r\n" {
			return data
		}
	}
}
