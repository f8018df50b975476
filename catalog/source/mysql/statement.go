package mysql

import (
	"encoding/binary"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	events "github.com/go-mysql-org/go-mysql/replication"
)

type statementKind uint8

const (
	otherStatement statementKind = iota
	beginStatement
	commitStatement
	rollbackStatement
	savepointStatement
	rollbackToStatement
	xaCommitStatement
	xaRollbackStatement
	truncateStatement
	// redefineStatement may change its tables' columns, or their rows without events.
	redefineStatement
	// writeStatement stands in place of row events. Its names are all that might be tables'.
	writeStatement
)

// statement is what matters of one in the log. No grammar is needed for that, so that new syntax errs towards a new snapshot.
type statement struct {
	kind statementKind
	// label names a savepoint or an XA transaction.
	label string
	// A name without a table is a whole database.
	names []tableName
	// isForeign is set if its text is not UTF-8, so that only names in ASCII can be recognized.
	isForeign bool
}

// The bits of sql_mode that decide where quotes end.
const ansiQuotes, noBackslashEscapes = 1 << 2, 1 << 20

func statementOf(e event) (statement, error) {
	const queryHeader, loadHeader = 13, 26
	body := e.body()
	if e.kind() == events.EXECUTE_LOAD_QUERY_EVENT && len(body) > loadHeader {
		body = slices.Concat(body[:queryHeader], body[loadHeader:])
	}
	var query events.QueryEvent
	if err := guard(func() error { return query.Decode(body) }); err != nil {
		return statement{}, err
	}
	var mode uint64
	if status := query.StatusVars; len(status) >= 14 && status[0] == 0 && status[5] == 1 { // four bytes of flags, and then sql_mode
		mode = binary.LittleEndian.Uint64(status[6:])
	}
	return parseStatement(string(query.Query), string(query.Schema), mode), nil
}

// token is a word, a quoted name or one other character. A string is a quote alone.
type token struct {
	// keyword is in upper case, and empty if it is quoted. name is empty unless it could be one.
	keyword, name string
}

func isWordByte(b byte) bool {
	return b >= utf8.RuneSelf || b == '_' || b == '$' || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// versionedComment starts text that the server has run. It logs any that it has skipped as a plain comment.
var versionedComment = regexp.MustCompile(`^/\*!(\d{5,6})?`)

func tokenize(text string, mode uint64) (tokens []token) {
	for inComment := false; text != ""; {
		switch first := text[0]; {
		case first <= ' ':
			text = text[1:]
		case strings.HasPrefix(text, "/*!"):
			text, inComment = text[len(versionedComment.FindString(text)):], true
		case inComment && strings.HasPrefix(text, "*/"):
			text, inComment = text[2:], false
		case strings.HasPrefix(text, "/*"):
			_, text, _ = strings.Cut(text[2:], "*/")
		case first == '#', strings.HasPrefix(text, "--") && (len(text) == 2 || text[2] <= ' '):
			_, text, _ = strings.Cut(text, "\n")
		case first == '`', first == '"' && mode&ansiQuotes != 0:
			var name string
			name, text = cutQuoted(text, false)
			tokens = append(tokens, token{name: name})
		case first == '\'', first == '"':
			_, text = cutQuoted(text, mode&noBackslashEscapes == 0)
			tokens = append(tokens, token{keyword: "'"})
		case isWordByte(first):
			end := 1
			for end < len(text) && isWordByte(text[end]) {
				end++
			}
			tokens, text = append(tokens, token{strings.ToUpper(text[:end]), text[:end]}), text[end:]
		default:
			tokens, text = append(tokens, token{keyword: text[:1]}), text[1:]
		}
	}
	return tokens
}

func cutQuoted(text string, hasEscapes bool) (inside, rest string) {
	quote := text[:1]
	for i := 1; i < len(text); i++ {
		if hasEscapes && text[i] == '\\' || strings.HasPrefix(text[i:], quote+quote) {
			i++
		} else if text[i] == quote[0] {
			return strings.ReplaceAll(text[1:i], quote+quote, quote), text[i+1:]
		}
	}
	return text[1:], ""
}

// cursor is the rest of a statement.
type cursor struct {
	tokens   []token
	database string
}

// take moves past the first of some phrases that comes next, if any does.
func (c *cursor) take(phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool {
		rest := c.tokens
		for word := range strings.SplitSeq(phrase, " ") {
			if len(rest) == 0 || rest[0].keyword != word {
				return false
			}
			rest = rest[1:]
		}
		c.tokens = rest
		return true
	})
}

// seek moves past the next place of a phrase, or to the end.
func (c *cursor) seek(phrases ...string) bool {
	for ; len(c.tokens) > 0; c.tokens = c.tokens[1:] {
		if c.take(phrases...) {
			return true
		}
	}
	return false
}

func (c *cursor) name() (name string) {
	if len(c.tokens) > 0 {
		name, c.tokens = c.tokens[0].name, c.tokens[1:]
	}
	return name
}

// tables takes up to some names of tables, and whatever else lies between them.
func (c *cursor) tables(most int) (names []tableName) {
	for len(c.tokens) > 0 && len(names) < most {
		name := tableName{c.database, c.name()}
		if name.table != "" && c.take(".") {
			name = tableName{name.table, c.name()}
		}
		if name.table != "" {
			names = append(names, name)
		}
	}
	return names
}

func parseStatement(text, database string, mode uint64) statement {
	if text == "BEGIN" {
		return statement{kind: beginStatement}
	}
	c, s := &cursor{tokenize(text, mode), database}, statement{isForeign: !utf8.ValidString(text)}
	// The server writes these itself, with the name in hexadecimal.
	xid := func() string { return strings.TrimSuffix(text[strings.IndexByte(text, '\'')+1:], " ONE PHASE") }
	switch all := len(c.tokens); {
	case c.take("XA START"):
		s.kind, s.label = beginStatement, xid()
	case c.take("XA COMMIT"):
		s.kind, s.label = xaCommitStatement, xid()
	case c.take("XA ROLLBACK"):
		s.kind, s.label = xaRollbackStatement, xid()
	case c.take("COMMIT"):
		s.kind = commitStatement
	case c.take("SAVEPOINT"):
		s.kind, s.label = savepointStatement, c.name()
	case c.take("ROLLBACK TO"):
		s.kind, s.label = rollbackToStatement, c.name()
	case c.take("ROLLBACK"):
		s.kind = rollbackStatement
	case c.take("CREATE TABLE"): // a table that is followed has been dropped or renamed before that
		if c.seek("START TRANSACTION") && len(c.tokens) == 0 {
			s.kind = beginStatement
		}
	case c.take("TRUNCATE TABLE", "TRUNCATE"):
		s.kind, s.names = truncateStatement, c.tables(1)
	case c.take("DROP DATABASE", "DROP SCHEMA"):
		c.take("IF EXISTS")
		s.kind, s.names = redefineStatement, []tableName{{database: c.name()}}
	case c.take("DROP TABLE", "DROP TABLES", "RENAME TABLE", "RENAME TABLES", "REPAIR"):
		s.kind, s.names = redefineStatement, c.tables(all)
	case c.take("ALTER TABLE"):
		if s.names = c.tables(1); !c.altersNoRows() {
			c.seek("WITH TABLE") // with which a partition is exchanged
			s.kind, s.names = redefineStatement, append(s.names, c.tables(1)...)
		}
	case c.take("INSERT", "REPLACE", "UPDATE", "DELETE", "LOAD", "WITH", "SELECT", "DO"): // the last two call a function that writes
		s.kind, s.names = writeStatement, c.tables(all)
	}
	return s
}

// harmlessClauses start those of ALTER TABLE that leave its rows and its layout alone.
var harmlessClauses = []string{"ADD INDEX", "ADD KEY", "ADD UNIQUE", "ADD FULLTEXT", "ADD SPATIAL", "ADD CHECK", "ADD CONSTRAINT", "ADD FOREIGN",
	"DROP INDEX", "DROP KEY", "DROP CHECK", "DROP CONSTRAINT", "DROP FOREIGN", "RENAME INDEX", "RENAME KEY", "ALTER", "DISABLE KEYS", "ENABLE KEYS",
	"ALGORITHM", "LOCK", "FORCE", "COMMENT", "AUTO_INCREMENT"}

func (c *cursor) altersNoRows() bool {
	if whole := *c; whole.seek("ENGINE", "PARTITION", "PRIMARY", "CASCADE", "SET NULL") { // which need not start a clause
		return false
	}
	depth := 0
	for rest, startsClause := *c, true; len(rest.tokens) > 0; {
		switch {
		case startsClause && !rest.take(harmlessClauses...):
			return false
		case startsClause:
			startsClause = false
		case rest.take("("):
			depth++
		case rest.take(")"):
			depth--
		case rest.take(","):
			startsClause = depth == 0
		default:
			rest.name()
		}
	}
	return true
}
