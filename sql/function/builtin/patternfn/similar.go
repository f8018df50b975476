package patternfn

import (
	"strings"
	"unicode/utf8"

	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

func init() {
	function.Register(
		function.Pure1("similar_to_escape", types.Text, types.Text, func(pattern string) (string, error) { return similarToRegex(pattern, `\`) }),
		function.Pure2("similar_to_escape", types.Text, types.Text, types.Text, similarToRegex),
	)
}

// similarToRegex translates the pattern of SIMILAR TO. The part between two
// escaped double quotes becomes the only capturing group.
func similarToRegex(pattern, escape string) (string, error) {
	if utf8.RuneCountInString(escape) > 1 {
		return "", errEscapeString()
	}
	separators := []string{"){1,1}?(", "){1,1}(?:"}
	var out strings.Builder
	out.WriteString("^(?:")
	// depth counts the open brackets. While the first has no member, a ] is a member.
	escaped, depth, members, mayNegate := false, 0, 0, false
	for _, r := range pattern {
		piece := string(r)
		switch {
		case escaped && r == '"' && depth == 0:
			if len(separators) == 0 {
				return "", pgerror.New(pgerror.InvalidUseOfEscapeCharacter,
					"SQL regular expression may not contain more than two escape-double-quote separators")
			}
			piece, separators, escaped = separators[0], separators[1:], false
		case escaped:
			piece, escaped, mayNegate = `\`+piece, false, false
			members++
		case piece == escape:
			piece, escaped = "", true
		case depth > 0:
			switch {
			case r == '\\':
				piece = `\\`
			case r == '[':
				depth++
			case r == ']' && members > 0:
				depth--
			case r == '^' && mayNegate:
				members--
			}
			members, mayNegate = members+1, false
		case r == '[':
			depth, members, mayNegate = 1, 0, true
		case r == '%':
			piece = ".*"
		case r == '_':
			piece = "."
		case r == '(':
			piece = "(?:"
		case strings.ContainsRune(`\.^$`, r):
			piece = `\` + piece
		}
		out.WriteString(piece)
	}
	return out.String() + ")$", nil
}
