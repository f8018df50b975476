package parse

import "strings"

// withoutComments returns a text of the same length and meaning, with white space for its comments.
//
// pg_query's scanner makes a token of a comment, which PostgreSQL's does not. So one would part the
// pairs for which the grammar looks ahead, such as NOT IN and NULLS LAST, and the pieces of a string.
func withoutComments(text string) string {
	if !strings.Contains(text, "--") && !strings.Contains(text, "/*") {
		return text
	}
	out, l := []byte(text), lexer{text: text}
	for {
		gap := l.pos
		t := l.next()
		if t.kind == tokenEOF {
			// The last comment stays, since it may not be closed.
			fill(out[gap:max(gap, l.lastComment)], ' ')
			return string(out)
		}
		// A newline that stayed could join two strings which a comment has kept apart.
		if fill(out[gap:t.start], ' '); t.kind == tokenOther {
			blankBetweenPieces(out, text, t)
		}
	}
}

// blankBetweenPieces does nothing unless the token is a string that is continued on another line.
func blankBetweenPieces(out []byte, text string, t token) {
	open := t.start + strings.IndexAny(text[t.start:t.end], `'"$`)
	if open < t.start || text[open] != '\'' {
		return
	}
	for l := (lexer{text: text, pos: open}); ; {
		end := l.quoted(l.pos, text[t.start]|0x20 == 'e')
		if l.pos = end; end >= t.end {
			return
		}
		l.skipBlanks()
		fill(out[end:l.pos], '\n')
	}
}

func fill(part []byte, c byte) {
	for i := range part {
		part[i] = c
	}
}
