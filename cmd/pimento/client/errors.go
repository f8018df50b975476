package client

import (
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/mattn/go-runewidth"

	"pimento/sql/parse"
)

// place is the line of a file on which a statement ends.
type place struct {
	file string
	line int
}

// errInterrupted marks the failure of a statement during which Ctrl-C was pressed.
var errInterrupted = errors.New("interrupted")

// report shows an error of sql, unless that has been done, and returns its Status. at may be nil.
func (s *session) report(err error, at *place, sql string) error {
	if _, isShown := errors.AsType[Status](err); err == nil || isShown || errors.Is(err, errQuit) {
		return err
	}
	text := "ERROR:  " + printable(err.Error()) + "\n"
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		text = describe(refusal, sql)
	}
	if at != nil && at.file != "" {
		text = fmt.Sprintf("%s:%d: %s", at.file, at.line, text)
	}
	if s.say("%s", text); errors.Is(err, errInterrupted) {
		return statusInterrupted
	}
	return statusFailed
}

// describe words an error or a notice, without the statement's passwords.
func describe(e *pgconn.PgError, sql string) string {
	text := e.Severity + ":  " + parse.RedactMessage(e.Message, sql)
	isError := e.Severity == "ERROR" || e.Severity == "FATAL"
	if isError {
		text += " (SQLSTATE " + e.Code + ")"
	}
	if text += "\n"; e.Position > 0 && parse.Redact(sql) == sql {
		text += pointAt(sql, int(e.Position)-1)
	}
	if e.Detail != "" {
		text += "DETAIL:  " + e.Detail + "\n"
	}
	if e.Hint != "" {
		text += "HINT:  " + e.Hint + "\n"
	}
	if e.Where != "" && isError {
		text += "CONTEXT:  " + e.Where + "\n"
	}
	return printable(text)
}

// contextWidth is how many characters of a long line are shown on each side of a fault.
const contextWidth = 50

// pointAt shows the line that has a character, counted from 0, with a caret under that.
func pointAt(sql string, position int) string {
	characters := []rune(strings.NewReplacer("\t", " ", "\r", " ").Replace(sql))
	if position > len(characters) {
		return ""
	}
	before := string(characters[:position])
	after, _, _ := strings.Cut(string(characters[position:]), "\n")
	label := fmt.Sprintf("LINE %d: ", 1+strings.Count(before, "\n"))
	before = printable(before[strings.LastIndexByte(before, '\n')+1:])
	if excess := runewidth.StringWidth(before) - contextWidth; excess > 0 {
		before = runewidth.TruncateLeft(before, excess, "...")
	}
	return label + before + runewidth.Truncate(after, contextWidth, "...") + "\n" + strings.Repeat(" ", runewidth.StringWidth(label+before)) + "^\n"
}
