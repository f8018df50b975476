package parse

import (
	"regexp"
	"strings"
)

const (
	stars    = "********"
	redacted = "'" + stars + "'"
	// maxBodyDepth is how deep dollar quotes are read as SQL. Those further in are hidden whole.
	maxBodyDepth = 4
)

var (
	// passwordLead precedes a password in a string or a comment: in a connection string, in JSON, or in SQL that is quoted.
	passwordLead = regexp.MustCompile(`(?i)password("?\s*[=:]\s*|\s+(?:e|u&)?['"\\$]|'')`)
	rolePassword = regexp.MustCompile(`(?is)(create|alter)\s+(role|user|group)\b.*password`)
	// urlPassword also matches at the end of a text that was cut.
	urlPassword = regexp.MustCompile(`(://[^/:@\s']*:)(?:(?:[^\s']|'')*(@)|[^\s']*$)`)
)

// Redact returns SQL with its passwords hidden: the string after each PASSWORD, also in a routine's body, and those in URLs and
// connection strings. A statement about a role whose password is not a string is cut there. The text may be malformed or cut short.
func Redact(sql string) string { return redactURLs(redactSQL(sql, 0)) }

// RedactMessage returns the message of an error in sql without what it quotes of that statement's passwords.
func RedactMessage(message, sql string) string {
	first, last := strings.IndexByte(message, '"'), strings.LastIndexByte(message, '"')
	if shown := Redact(sql); shown != sql && first < last {
		for i, part := range strings.Split(message[first+1:last], `"`) {
			if !strings.Contains(shown, part) && (i%2 == 0 || strings.Contains(sql, part)) {
				return redactURLs(redactProse(message[:first], "")) + `"` + stars + `"`
			}
		}
	}
	return redactURLs(redactProse(message, ""))
}

func redactURLs(text string) string {
	if !strings.Contains(text, "://") {
		return text
	}
	return urlPassword.ReplaceAllString(text, "${1}"+stars+"${2}")
}

func mentionsPassword(text string) bool {
	const word = "password"
	for i := 0; i+len(word) <= len(text); i++ {
		if text[i]|0x20 == 'p' && text[i+4]|0x20 == 'w' && strings.EqualFold(text[i:i+len(word)], word) {
			return true
		}
	}
	return false
}

// redactProse hides all that follows the lead of a password, since its end cannot be told, and then adds closing.
func redactProse(text, closing string) string {
	if !mentionsPassword(text) {
		return text
	}
	// The quote that ends a string leads nothing.
	lead := passwordLead.FindStringSubmatchIndex(strings.TrimSuffix(text, closing))
	if lead == nil {
		return text
	} else if separator := text[lead[2]:lead[3]]; strings.ContainsAny(separator, "=:") {
		return text[:lead[3]] + stars + closing
	}
	return text[:lead[2]] + " " + stars + closing
}

func redactSQL(sql string, depth int) string {
	if !mentionsPassword(sql) {
		return sql
	} else if depth > maxBodyDepth {
		return stars
	}
	var (
		shown                     strings.Builder
		buf                       [longestKeyword]byte
		hiding, aboutRole, isVerb bool
	)
	l, from, hidesAll := lexer{text: sql}, 0, buildsRoleStatement(sql)
	for {
		t := l.next()
		shown.WriteString(redactComments(sql[from:t.start]))
		text, word := sql[t.start:t.end], string(l.keyword(t, &buf))
		switch from = t.end; {
		case t.kind == tokenEOF:
			return shown.String()
		case l.isString(t) && (hiding || hidesAll && !mentionsPassword(text)):
			text = redacted
		case l.isString(t):
			text = redactString(text, depth)
		case hiding && text == "=": // a common slip, or a connection string in dollar quotes
			if shown.WriteString(text); depth > 0 {
				aboutRole = true
			}
			continue
		case hiding && (aboutRole && word != "null" || depth > 0 && text[0] == '='):
			return shown.String() + redacted
		}
		shown.WriteString(text)
		hiding = t.kind == tokenWord && len(text) >= len("password") && strings.EqualFold(text[len(text)-len("password"):], "password")
		aboutRole = aboutRole && text != ";" || isVerb && (word == "role" || word == "user" || word == "group")
		hiding = hiding && (word == "password" || !aboutRole) // a role's name may end so
		isVerb = word == "create" || word == "alter"
	}
}

// buildsRoleStatement reports whether a string has the start of a statement that sets a password, so that any other may be that password.
func buildsRoleStatement(sql string) bool {
	l := lexer{text: sql}
	for t, sawVerb := l.next(), false; t.kind != tokenEOF; t = l.next() {
		if text := sql[t.start:t.end]; l.isString(t) {
			if sawVerb = sawVerb || rolePassword.MatchString(text+"password"); sawVerb && mentionsPassword(text) {
				return true
			}
		}
	}
	return false
}

// redactComments takes what lies between two tokens.
func redactComments(gap string) string {
	if strings.HasPrefix(strings.TrimSpace(gap), "/*") {
		return redactProse(gap, " */ ")
	}
	return redactProse(gap, "\n")
}

func redactString(text string, depth int) string {
	if text[0] != '$' {
		return redactProse(text, "'")
	}
	tag := text[:strings.IndexByte(text[1:], '$')+2]
	body, isClosed := strings.CutSuffix(text[len(tag):], tag)
	if text = tag + redactSQL(body, depth+1); isClosed {
		text += tag
	}
	return text
}
