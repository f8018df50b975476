package psql

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/jackc/pgx/v5/pgproto3"
	"golang.org/x/text/width"
)

// How much of a statement's line is shown around an error, in screen columns.
const (
	excerptWidth     = 60
	excerptLookahead = 10
)

// formatReport prints an error or notice about sql at one of psql's verbosities.
func formatReport(r *pgproto3.ErrorResponse, sql, verbosity string) string {
	if verbosity == "sqlstate" {
		return fmt.Sprintf("%s:  %s\n", r.Severity, r.Code)
	}
	text := r.Severity + ":  " + r.Message
	position := int(r.Position)
	if position == 0 {
		position, sql = int(r.InternalPosition), r.InternalQuery
	}
	if verbosity == "terse" {
		if position > 0 {
			text += fmt.Sprintf(" at character %d", position)
		}
		return text + "\n"
	}
	text += "\n" + excerpt(sql, position)
	field := func(label, value string) {
		if value != "" {
			text += label + ":  " + value + "\n"
		}
	}
	field("DETAIL", r.Detail)
	field("HINT", r.Hint)
	field("QUERY", r.InternalQuery)
	if r.Severity == "ERROR" {
		field("CONTEXT", r.Where)
	}
	return text
}

// excerpt shows the line of sql that holds the character at position, which
// counts from 1, above a caret.
func excerpt(sql string, position int) string {
	text := []rune(strings.ReplaceAll(sql, "\t", " "))
	at := position - 1
	if at < 0 || at > len(text) {
		return ""
	}
	begin, end, line := 0, at, 1
	for i, r := range text[:at] {
		if r == '\n' {
			begin, line = i+1, line+1
		}
	}
	for end < len(text) && text[end] != '\n' {
		end++
	}
	prefix, suffix := fmt.Sprintf("LINE %d: ", line), ""
	tooWide := func() bool { return columns(text[begin:end]) > excerptWidth }
	for tooWide() && columns(text[at:end]) > excerptLookahead {
		end, suffix = end-1, "..."
	}
	if tooWide() {
		prefix += "..."
	}
	for tooWide() {
		begin++
	}
	indent := strings.Repeat(" ", len(prefix)+columns(text[begin:at]))
	return prefix + string(text[begin:end]) + suffix + "\n" + indent + "^\n"
}

func columns(text []rune) int {
	n := len(text)
	for _, r := range text {
		kind := width.LookupRune(r).Kind()
		if (kind == width.EastAsianWide || kind == width.EastAsianFullwidth) && !unicode.IsMark(r) {
			n++
		}
	}
	return n
}
