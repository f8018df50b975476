package parse

import (
	"errors"
	"reflect"
	"regexp"
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"
	"github.com/pganalyze/pg_query_go/v5/parser"
	"google.golang.org/protobuf/proto"

	"pimento/sql/pgerror"
)

// Statement is one parsed statement. Its locations, and those in its nodes, are
// byte offsets into the whole text given to Parse.
type Statement struct {
	Node *pg_query.Node
	// Text is the statement's own part of the text, [Start, End), without its
	// semicolon and the white space around it.
	Text       string
	Start, End int

	// Table and Merge belong to Node, or to the statement that it explains or
	// prepares. They are zero for a statement in PostgreSQL's own grammar.
	Table TableClauses
	Merge MergeClauses

	// TemplateKey is equal for texts that differ only in the values of Literals.
	// It is empty for a text that is very long, has several statements, or has
	// the word CREATE or MERGE in it.
	TemplateKey string
	Literals    []Literal

	// Notices is set in a text's first statement, for the names in the text that are cut short.
	Notices []*pgerror.Error

	shape *Shape
}

// TableClauses are Cayenne's clauses of a CreateStmt or CreateTableAsStmt.
type TableClauses struct {
	// Like is s in CREATE TABLE t LIKE s. The CreateStmt then has no elements or
	// options, and PartitionBy is nil.
	Like *pg_query.RangeVar
	// PartitionBy is the expression in PARTITION BY (expr). PostgreSQL's RANGE,
	// LIST and HASH forms stay in the CreateStmt.
	PartitionBy *pg_query.Node
	// ClusterBy is also set on an AlterTableStmt, whose action then means nothing. It is empty, and not nil, for CLUSTER BY NONE.
	ClusterBy []Column
}

// Column is a column's name, folded to lower case unless it was quoted.
type Column struct {
	Name     string
	Location int32
}

// MergeClauses are the parts of a MergeStmt that PostgreSQL 16 lacks.
type MergeClauses struct {
	// Returning holds ResTarget nodes, like an UpdateStmt's ReturningList.
	Returning []*pg_query.Node
	// BySource lists the indexes in MergeWhenClauses of the WHEN NOT MATCHED BY
	// SOURCE clauses. Their nodes have Matched set, as they take the same actions.
	BySource []int
}

// Parse parses any number of statements separated by semicolons.
func Parse(sql string) ([]*Statement, error) {
	var s survey
	if err := s.run(sql); err != nil {
		return nil, err
	}
	statements, err := s.parse(sql)
	if len(statements) > 0 {
		statements[0].Notices = s.notices
	}
	return statements, err
}

func (s *survey) parse(sql string) ([]*Statement, error) {
	if s.mayUseDialect {
		return parseDialect(sql)
	}
	if s.key == nil {
		return parseStatements(sql, sql)
	}
	return templates.parse(sql, s)
}

// Expr parses one expression. Locations are offsets into text.
func Expr(text string) (*pg_query.Node, error) {
	const prefix = "SELECT "
	statements, err := Parse(prefix + text)
	if err != nil {
		e := pgerror.From(err)
		e.Offset = max(e.Offset-len(prefix), 0)
		return nil, e
	}
	list := bareSelectList(statements[0].Node)
	if len(statements) != 1 || len(list) != 1 {
		return nil, pgerror.New(pgerror.SyntaxError, "expected one expression, not %q", text)
	}
	return new(drafter).draft(reflect.ValueOf(list[0])).buildNode(nil, []int32{-int32(len(prefix))}), nil
}

// bareSelectList returns the expressions of a SELECT that has no aliases and no
// other clause, or else nil.
func bareSelectList(node *pg_query.Node) []*pg_query.Node {
	query := node.GetSelectStmt()
	bare := &pg_query.SelectStmt{
		TargetList:  query.GetTargetList(),
		LimitOption: pg_query.LimitOption_LIMIT_OPTION_DEFAULT,
		Op:          pg_query.SetOperation_SETOP_NONE,
	}
	if !proto.Equal(query, bare) {
		return nil
	}
	var list []*pg_query.Node
	for _, target := range query.TargetList {
		if target.GetResTarget().Name != "" {
			return nil
		}
		list = append(list, target.GetResTarget().Val)
	}
	return list
}

// parseStatements parses grammatical, which is sql with the dialect blanked out.
func parseStatements(sql, grammatical string) ([]*Statement, error) {
	raws, err := parseRaw(grammatical)
	if err != nil {
		return nil, err
	}
	statements := make([]*Statement, len(raws))
	for i, raw := range raws {
		start, end := int(raw.StmtLocation), len(sql)
		if raw.StmtLen > 0 {
			end = start + int(raw.StmtLen)
		}
		statements[i] = &Statement{Node: raw.Stmt}
		statements[i].setText(sql, start, end)
	}
	return statements, nil
}

func (s *Statement) setText(sql string, start, end int) {
	const space = " \t\n\r\f"
	s.Start = end - len(strings.TrimLeft(sql[start:end], space))
	s.Text = strings.TrimRight(sql[s.Start:end], space)
	s.End = s.Start + len(s.Text)
}

// unmarshal allows for every tree that passes the depth guard: a node is two
// messages, and a unit of depth is at most a few nodes.
var unmarshal = proto.UnmarshalOptions{RecursionLimit: 16 * maxDepth}

// parseRaw calls pg_query. The text must have passed the depth guard.
func parseRaw(text string) ([]*pg_query.RawStmt, error) {
	text = withoutComments(text)
	encoded, err := parser.ParseToProtobuf(text)
	if e, ok := errors.AsType[*parser.Error](err); ok {
		return nil, grammarError(e, text)
	}
	var result pg_query.ParseResult
	if err == nil {
		err = unmarshal.Unmarshal(encoded, &result)
	}
	if err != nil {
		return nil, pgerror.Internal("could not read the parse tree: %w", err)
	}
	return result.Stmts, nil
}

// grammarCodes recovers the SQLSTATEs other than 42601, which pg_query drops, from the start of the message.
var grammarCodes = map[pgerror.Code]*regexp.Regexp{
	pgerror.CharacterNotInRepertoire: regexp.MustCompile(`^invalid byte sequence`),
	pgerror.WindowingError:           regexp.MustCompile(`^frame (start|end)`),
	pgerror.InvalidParameterValue:    regexp.MustCompile(`^(precision for type float|unrecognized partitioning strategy|column number must be)`),
	pgerror.DuplicateObject:          regexp.MustCompile(`^(modulus|remainder) for hash partition provided`),
	pgerror.ReservedName:             regexp.MustCompile(`^(role name "\w+" is reserved|\w+ cannot be used as a role name)`),
	pgerror.FeatureNotSupported: regexp.MustCompile(`^(MATCH PARTIAL|UNIQUE predicate|CREATE ASSERTION|CREATE SCHEMA IF NOT EXISTS cannot|` +
		`WITH CHECK OPTION not supported|UNENCRYPTED PASSWORD|current database cannot|a column list with|CREATE EXTENSION \.\.\. FROM|` +
		`CREATE OR REPLACE CONSTRAINT TRIGGER|aggregates cannot have output|an ordered-set aggregate with a VARIADIC|[A-Z ]+ constraints cannot be marked)`),
}

func grammarError(e *parser.Error, text string) error {
	if strings.HasPrefix(e.Message, "memory exhausted") { // the grammar's own stack
		return errTooDeep()
	}
	out := pgerror.New(pgerror.SyntaxError, "%s", e.Message)
	for code, start := range grammarCodes {
		if start.MatchString(e.Message) {
			out.Code = code
		}
	}
	if e.Cursorpos > 0 {
		out.Offset = byteOffset(text, e.Cursorpos-1) + 1
		// The same message is a syntax error in U&'…', whose escapes have no letter.
		if rest := text[out.Offset-1:]; e.Message == "invalid Unicode escape" && (strings.HasPrefix(rest, `\u`) || strings.HasPrefix(rest, `\U`)) {
			out.Code, out.Hint = pgerror.InvalidEscapeSequence, `Unicode escapes must be \uXXXX or \UXXXXXXXX.`
		}
	}
	return out
}

func byteOffset(text string, characters int) int {
	for offset := range text {
		if characters == 0 {
			return offset
		}
		characters--
	}
	return len(text)
}
