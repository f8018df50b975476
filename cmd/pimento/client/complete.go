package client

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// namesQuery finds the names that start with $1. $2 is what stands before its dot, $3 has the words of the
// statement, and $4 is false where only a table can stand. Columns are those of the tables that the statement names, or else of all.
const namesQuery = `
WITH relation AS (
	SELECT c.oid, relname, nspname, nspname IN ('pg_catalog', 'information_schema') AS is_system, lower(relname) = ANY (string_to_array($3, ' ')) AS is_named
	FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace WHERE relkind IN ('r', 'p', 'f', 'v', 'm')),
candidate (name, is_keyword) AS (
	SELECT relname::text, false FROM relation
	WHERE CASE $2 WHEN '' THEN pg_catalog.pg_table_is_visible(oid) AND (NOT is_system OR starts_with($1, 'pg_')) ELSE lower(nspname) = $2 END
	UNION SELECT nspname::text, false FROM relation WHERE $2 = '' AND NOT $4::bool AND NOT is_system
	UNION SELECT attname::text, false FROM pg_catalog.pg_attribute JOIN relation ON relation.oid = attrelid WHERE $4::bool AND attnum > 0 AND NOT attisdropped
		AND CASE WHEN EXISTS (SELECT FROM relation WHERE lower(relname) = $2) THEN lower(relname) = $2
			WHEN EXISTS (SELECT FROM relation WHERE is_named AND NOT is_system) THEN is_named ELSE is_named OR NOT is_system END
	UNION SELECT word, true FROM pg_catalog.pg_get_keywords() WHERE $2 = '' AND $4::bool)
SELECT CASE WHEN is_keyword THEN name ELSE quote_ident(name) END, is_keyword FROM candidate WHERE starts_with(lower(name), $1) ORDER BY 1 LIMIT 1000`

var (
	// lastName matches a name that is being typed, after its qualifier.
	lastName    = regexp.MustCompile(`(?:("[^"]+"|[\pL\pN_$]+)\.)?("[^"\s]*|[\pL\pN_$]*)$`)
	lastCommand = regexp.MustCompile(`^\s*(\\\S*)$`)
	wordPattern = regexp.MustCompile(`[\pL\pN_$]+`)
	// beforeTable matches the text after which only a table can stand.
	beforeTable = regexp.MustCompile(`(?i)(?:\b(?:from|join|into|update|table|truncate|copy|view|references)|\\d[tv+]?)\s+$`)
)

// complete is liner's WordCompleter. position counts characters.
func (e *editor) complete(line string, position int) (head string, completions []string, tail string) {
	before, tail := string([]rune(line)[:position]), string([]rune(line)[position:])
	// A tab that is pasted as data or as indentation stays one.
	if e.isCopying || e.in.InQuotes() || strings.TrimSpace(before) == "" || strings.Count(before, "'")%2 == 1 {
		return before, []string{"\t"}, tail
	}
	if match := lastCommand.FindStringSubmatch(before); match != nil {
		for _, c := range commands() {
			if c.help != "" && strings.HasPrefix(c.name, match[1]) {
				completions = append(completions, c.name)
			}
		}
		return strings.TrimSuffix(before, match[1]), completions, tail
	}
	match := lastName.FindStringSubmatch(before)
	qualifier, typed := match[1], match[2]
	isTable := beforeTable.MatchString(e.in.Pending() + " " + strings.TrimSuffix(before, match[0]))
	if typed == "" && qualifier == "" && !isTable {
		return before, nil, tail
	}
	words := strings.Join(wordPattern.FindAllString(strings.ToLower(e.in.Pending()+" "+line), -1), " ")
	args := []string{strings.ToLower(strings.TrimPrefix(typed, `"`)), strings.ToLower(unquoted(qualifier)), words, strconv.FormatBool(!isTable)}
	var found rows // a failure leaves nothing to offer
	if e.conn.TxStatus() == idle {
		found, _ = ask(e.conn, namesQuery, args...)
	} else {
		found, _ = e.askAside(context.Background(), namesQuery, args...)
	}
	return strings.TrimSuffix(before, typed), spell(typed, found), tail
}

// spell makes each name start as it was typed, since liner replaces that with what they all share.
func spell(typed string, found rows) (completions []string) {
	for _, row := range found {
		name, isKeyword := row[0], row[1] == "t"
		isQuoted := strings.HasPrefix(name, `"`)
		switch {
		case strings.HasPrefix(typed, `"`) && !isQuoted && !isKeyword:
			name = `"` + name + `"`
		case !isQuoted && strings.HasPrefix(name, strings.ToLower(typed)):
			rest := name[len(strings.ToLower(typed)):]
			if isKeyword && typed == strings.ToUpper(typed) {
				rest = strings.ToUpper(rest)
			}
			name = typed + rest
		}
		if strings.HasPrefix(name, typed) || len(found) == 1 && !isKeyword {
			completions = append(completions, printable(name))
		}
	}
	slices.Sort(completions)
	return slices.Compact(completions)
}
