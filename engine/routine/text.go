package routine

import (
	"strings"

	"pimento/sql/pgerror"
)

// AssignmentEnd returns the place after the := or = of an Assignment.
func AssignmentEnd(text string) int {
	depth, quote := 0, byte(0)
	for i := range len(text) {
		switch c := text[i]; {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == '[':
			depth++
		case c == ']':
			depth--
		case c == '=' && depth == 0:
			return i + 1
		}
	}
	return len(text)
}

// PlaceInStatement makes an error that has a place in a routine's body point into the client's text, if that has the body just once.
func PlaceInStatement(err error, body, text string, isClients bool) error {
	if err == nil || !isClients || !IsCatchable(err) {
		return err
	}
	e := *pgerror.From(err)
	if e.Query != body || e.Offset == 0 || e.Offset > len(body)+1 {
		return err
	}
	for _, quote := range []string{"$", "'"} {
		escape := strings.NewReplacer("'", "'"+strings.Trim(quote, "$")).Replace
		if written := quote + escape(body) + quote; strings.Count(text, written) == 1 {
			e.Query, e.Offset = "", strings.Index(text, written)+len(quote)+len(escape(body[:e.Offset-1]))+1
			return &e
		}
	}
	return err
}
