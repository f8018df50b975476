package parse

import (
	"strconv"
	"strings"
)

// Fingerprint returns a number other than 0 that is the same for statements whose Normalize
// differs only in spacing, comments, a final semicolon and the case of words. No password goes into it.
func Fingerprint(sql string) uint64 {
	const basis, prime = 14695981039346656037, 1099511628211 // FNV-1a
	isQuery := hasQuery(sql)
	if !isQuery {
		sql = Redact(sql)
	}
	hash, c := uint64(basis), constants{lexer: lexer{text: sql}}
	for t, isConstant := c.next(); t.kind != tokenEOF; t, isConstant = c.next() {
		if sql[t.start] == ';' {
			continue
		}
		for i := t.start; i < t.end && (!isConstant || !isQuery); i++ {
			b := sql[i]
			if t.kind == tokenWord && 'A' <= b && b <= 'Z' {
				b |= 0x20
			}
			hash = (hash ^ uint64(b)) * prime
		}
		hash *= prime
	}
	return max(hash, 1)
}

// Normalize returns a query with parameters in place of its constants, numbered after its own,
// as pg_stat_statements shows it. Other statements keep theirs. The text may have been cut short.
func Normalize(sql string) string {
	if sql = strings.Trim(sql, "; \t\r\n\f"); !hasQuery(sql) {
		return sql
	}
	var found []token
	last, c := 0, constants{lexer: lexer{text: sql}}
	for t, isConstant := c.next(); t.kind != tokenEOF; t, isConstant = c.next() {
		if isConstant {
			found = append(found, t)
		} else if sql[t.start] == '$' {
			number, _ := strconv.ParseInt(sql[t.start+1:t.end], 10, 32)
			last = max(last, int(number))
		}
	}
	var out strings.Builder
	from := 0
	for i, t := range found {
		out.WriteString(sql[from:t.start] + "$" + strconv.Itoa(last+1+i))
		from = t.end
	}
	return out.String() + sql[from:]
}

// hasQuery reports whether a statement is a query, or explains, declares or prepares one.
func hasQuery(sql string) bool {
	var buf [longestKeyword]byte
	l := lexer{text: sql}
	t := l.next()
	for t.kind == tokenPunctuation {
		t = l.next()
	}
	switch string(l.keyword(t, &buf)) {
	case "select", "insert", "update", "delete", "merge", "with", "values", "table", "explain", "declare", "prepare", "call":
		return true
	}
	return false
}

// isString reports whether a token is a string constant of any kind.
func (l *lexer) isString(t token) bool {
	if t.kind != tokenOther {
		return t.kind == tokenPlainString
	}
	switch text := l.text[t.start:t.end]; text[0] {
	case '$':
		return len(text) > 1 && classes[text[1]] != classDigit
	case 'u', 'U':
		return text[2] == '\''
	default:
		return text[0] != '"'
	}
}

// constants is a lexer that tells which tokens are values. Type modifiers and the positions in ORDER BY and GROUP BY are not.
type constants struct {
	lexer
	previous place
	depth    uint
	// inKeys has a bit for each depth at which a list of sort or group keys is open.
	inKeys     uint64
	inModifier bool
}

// place is what a token says about the one after it.
type place uint8

const (
	beforeOperand place = iota
	afterOperand
	beforeKey
	afterIs
	afterTypeName
)

// next returns a negative number as one token.
func (c *constants) next() (t token, isConstant bool) {
	t = c.lexer.next()
	previous := c.previous
	c.previous = afterOperand
	switch t.kind {
	case tokenWord:
		return t, c.word(t, previous)
	case tokenNumber:
		if previous == beforeKey {
			ahead := c.lexer
			return t, ahead.next().kind == tokenOperator
		}
		return t, !c.inModifier
	case tokenOperator:
		if c.text[t.start:t.end] == "-" && previous == beforeOperand && classes[c.at(t.end)] == classDigit {
			t.end = c.lexer.next().end
			return t, true
		}
		c.previous = beforeOperand
	case tokenPunctuation:
		c.punctuation(c.text[t.start], previous)
	}
	return t, c.isString(t)
}

func (c *constants) word(t token, previous place) (isConstant bool) {
	var buf [longestKeyword]byte
	switch string(c.keyword(t, &buf)) {
	case "true", "false", "null":
		return previous != afterIs
	case "is":
		c.previous = afterIs
	case "not":
		if c.previous = beforeOperand; previous == afterIs {
			c.previous = afterIs
		}
	case "by":
		c.previous, c.inKeys = beforeKey, c.inKeys|1<<c.depth
	case "select", "limit", "offset", "having", "returning", "set":
		c.previous, c.inKeys = beforeOperand, c.inKeys&^(1<<c.depth)
	case "where", "and", "or", "case", "when", "then", "else", "between", "on":
		c.previous = beforeOperand
	case "varchar", "char", "character", "varying", "bit", "numeric", "decimal", "float", "time", "timetz", "timestamp", "interval":
		c.previous = afterTypeName
	}
	return false
}

func (c *constants) punctuation(mark byte, previous place) {
	switch mark {
	case '(', '[':
		c.previous, c.inModifier = beforeOperand, previous == afterTypeName && mark == '('
		c.depth++
	case ')', ']':
		c.inKeys, c.inModifier = c.inKeys&^(1<<c.depth), false
		c.depth--
	case ',':
		if c.previous = beforeOperand; c.inKeys&(1<<c.depth) != 0 {
			c.previous = beforeKey
		}
	}
}
