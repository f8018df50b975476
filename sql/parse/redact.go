package parse

import (
	"regexp"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"
)

const redacted = "'********'"

var passwordWord = regexp.MustCompile(`(?i)password`)

// Redact returns SQL with the string after each PASSWORD hidden. Text that cannot be
// read is cut at that word, and so is a statement about a role whose password is not a string.
func Redact(sql string) string {
	first := passwordWord.FindStringIndex(sql)
	if first == nil {
		return sql
	}
	scanned, err := pg_query.Scan(sql)
	if err != nil {
		return sql[:first[1]] + " " + redacted
	}
	var shown strings.Builder
	var from int32
	hiding, aboutRole := false, false
	for i, token := range scanned.Tokens {
		switch token.Token {
		case pg_query.Token_SCONST, pg_query.Token_USCONST:
			if hiding {
				shown.WriteString(sql[from:token.Start] + redacted)
				// The scanner does not give the end of every kind of string.
				if from = int32(len(sql)); i+1 < len(scanned.Tokens) {
					from = int32(len(strings.TrimRight(sql[:scanned.Tokens[i+1].Start], " \t\r\n")))
				}
			}
			hiding = false
		case pg_query.Token_C_COMMENT, pg_query.Token_SQL_COMMENT, pg_query.Token_ASCII_61: // as in PASSWORD = '…', a common slip
		default:
			if hiding && aboutRole && token.Token != pg_query.Token_NULL_P {
				return shown.String() + sql[from:token.Start] + redacted
			}
			hiding = token.Token == pg_query.Token_PASSWORD
			aboutRole = aboutRole && token.Token != pg_query.Token_ASCII_59 || i > 0 && startsRoleStatement(scanned.Tokens[i-1].Token, token.Token)
		}
	}
	return shown.String() + sql[from:]
}

func startsRoleStatement(verb, noun pg_query.Token) bool {
	return (verb == pg_query.Token_CREATE || verb == pg_query.Token_ALTER) &&
		(noun == pg_query.Token_ROLE || noun == pg_query.Token_USER || noun == pg_query.Token_GROUP_P)
}
