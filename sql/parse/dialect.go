package parse

import (
	"bytes"
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/sql/pgerror"
)

// lifter takes Cayenne's clauses out of a text. It keeps two texts as long as
// the original: main, which is in PostgreSQL's grammar, and side, which is blank
// but for the lifted clauses, each in its place and made a statement of its own.
type lifter struct {
	lexer
	main, side []byte
	// outer holds the current statement's tokens outside brackets, and the
	// outermost brackets themselves.
	outer   []token
	clauses []clause
}

type clauseKind uint8

const (
	likeClause clauseKind = iota
	partitionClause
	clusterClause
	unclusterClause
	returningClause
	bySourceClause
	byTargetClause
)

type clause struct {
	kind clauseKind
	at   token
	// index is a WHEN clause's place among them all.
	index int
}

func (k clauseKind) hasSideStatement() bool {
	return k == partitionClause || k == clusterClause || k == returningClause
}

func parseDialect(sql string) ([]*Statement, error) {
	l := lifter{lexer: lexer{text: sql}, main: []byte(sql), side: bytes.Repeat([]byte{' '}, len(sql))}
	for l.readStatement() {
		if err := l.liftStatement(); err != nil {
			return nil, err
		}
	}
	statements, err := parseStatements(sql, string(l.main))
	if err != nil || len(l.clauses) == 0 {
		return statements, err
	}
	lifted, err := parseRaw(string(l.side))
	if err != nil {
		return nil, err
	}
	rest := statements
	for _, c := range l.clauses {
		for len(rest) > 0 && rest[0].End <= c.at.start {
			rest = rest[1:]
		}
		var node *pg_query.Node
		if c.kind.hasSideStatement() && len(lifted) > 0 {
			node, lifted = lifted[0].Stmt, lifted[1:]
		}
		if len(rest) == 0 {
			return nil, l.syntaxError(c.at)
		}
		if err := l.attach(rest[0], c, node); err != nil {
			return nil, err
		}
	}
	return statements, nil
}

// readStatement fills outer, ending it with the semicolon or the end of text.
func (l *lifter) readStatement() bool {
	l.outer = l.outer[:0]
	for depth := 0; ; {
		t := l.next()
		if t.kind == tokenEOF {
			l.outer = append(l.outer, t)
			return len(l.outer) > 1
		}
		var c byte
		if t.kind == tokenPunctuation {
			c = l.text[t.start]
		}
		if (c == ')' || c == ']') && depth > 0 {
			depth--
		}
		if depth == 0 {
			l.outer = append(l.outer, t)
		}
		if c == '(' || c == '[' {
			depth++
		} else if c == ';' && depth == 0 {
			return true
		}
	}
}

// last is the index of the token that ends the statement.
func (l *lifter) last() int { return len(l.outer) - 1 }

// is reports whether outer[i] is one of the given keywords or punctuation marks.
func (l *lifter) is(i int, choices ...string) bool {
	if i >= l.last() {
		return false
	}
	t := l.outer[i]
	if t.kind == tokenPunctuation {
		return slices.Contains(choices, l.text[t.start:t.end])
	}
	var buf [longestKeyword]byte
	return slices.Contains(choices, string(l.keyword(t, &buf)))
}

func (l *lifter) liftStatement() error {
	i := 0
	if l.is(0, "explain", "prepare", "with") {
		for i < l.last() && !l.is(i, "create") && (!l.is(i, "merge") || !l.is(i+1, "into")) {
			i++
		}
	}
	switch {
	case l.is(i, "merge") && l.is(i+1, "into"):
		l.liftMerge(i)
	case l.is(0, "alter") && l.is(1, "table"):
		l.liftAlterTable(2)
	case l.is(i, "create"):
		for i++; l.is(i, "global", "local", "temp", "temporary", "unlogged"); {
			i++
		}
		if l.is(i, "table") {
			return l.liftCreateTable(i + 1)
		}
	}
	return nil
}

// liftCreateTable starts at the token after TABLE.
func (l *lifter) liftCreateTable(i int) error {
	if l.is(i, "if") && l.is(i+1, "not") {
		i += 3
	}
	i = l.skipName(i)
	like := l.is(i, "like")
	if like {
		// The grammar of a typed table has a bare name in the same place.
		copy(l.main[l.outer[i].start:], "OF  ")
		l.clauses = append(l.clauses, clause{kind: likeClause, at: l.outer[i]})
		i = l.skipName(i + 1)
	}
	for i < l.last() {
		partition := l.startsClause(i, "partition")
		switch {
		case like && (partition || l.is(i, "with")):
			return pgerror.New(pgerror.SyntaxError, "CREATE TABLE ... LIKE cannot be combined with PARTITION BY or WITH").
				WithHint("To choose the partitioning or options, use CREATE TABLE with a list of columns.").
				At(int32(l.outer[i].start))
		case partition && (!l.is(i+2, "range", "list", "hash") || !l.is(i+3, "(")):
			i = l.liftTableClause(partitionClause, i)
		case l.startsClause(i, "cluster"):
			i = l.liftTableClause(clusterClause, i)
		case like:
			return l.syntaxError(l.outer[i])
		default:
			i++
		}
	}
	return nil
}

// liftAlterTable starts at the token after TABLE. It leaves CLUSTER ON, with a name that means nothing, in the place of CLUSTER BY.
func (l *lifter) liftAlterTable(i int) {
	if l.is(i, "if") && l.is(i+1, "exists") {
		i += 2
	}
	if l.is(i, "only") {
		i++
	}
	if i = l.skipName(i); !l.startsClause(i, "cluster") {
		return
	}
	if l.is(i+2, "none") && i+3 == l.last() {
		l.clauses = append(l.clauses, clause{kind: unclusterClause, at: l.outer[i]})
		l.blank(l.outer[i].start, l.outer[i+2].end)
	} else {
		l.liftTableClause(clusterClause, i)
	}
	copy(l.main[l.outer[i].start:], "CLUSTER ON x")
}

func (l *lifter) skipName(i int) int {
	for i++; l.is(i, "."); {
		i += 2
	}
	return i
}

// startsClause tells "keyword BY ..." from a column or table aliased as "by".
func (l *lifter) startsClause(i int, keyword string) bool {
	return l.is(i, keyword) && l.is(i+1, "by") && i+2 < l.last() && !l.is(i+2, ",", "from", "where")
}

// liftTableClause moves the clause at i to the side and returns where it ends.
func (l *lifter) liftTableClause(kind clauseKind, i int) int {
	end := i + 3
	for end < l.last() && !l.endsTableClause(end) {
		end++
	}
	l.moveAside(i, l.outer[i+2].start, end)
	copy(l.side[l.outer[i].start:], ";SELECT")
	l.clauses = append(l.clauses, clause{kind: kind, at: l.outer[i]})
	return end
}

func (l *lifter) endsTableClause(i int) bool {
	return l.startsClause(i, "partition") || l.startsClause(i, "cluster") ||
		l.is(i, "as", "using", "on", "tablespace", "inherits") ||
		l.is(i, "with", "without") && !l.is(i+1, "time")
}

// moveAside blanks the tokens [first, end) in main, and copies their text from
// the offset keep onwards to side.
func (l *lifter) moveAside(first, keep, end int) {
	to := l.outer[end].start
	copy(l.side[keep:], l.text[keep:to])
	if to < len(l.side) {
		l.side[to] = ';'
	}
	l.blank(l.outer[first].start, to)
}

func (l *lifter) blank(from, to int) {
	for i := from; i < to; i++ {
		l.main[i] = ' '
	}
}

// liftMerge starts at MERGE.
func (l *lifter) liftMerge(start int) {
	whens, openCases := 0, 0
	for i := start; i < l.last(); i++ {
		switch {
		case l.is(i, "case"):
			openCases++
		case l.is(i, "end"):
			openCases--
		case l.is(i, "when") && openCases == 0:
			if l.is(i+1, "not") && l.is(i+2, "matched") && l.is(i+3, "by") && l.is(i+4, "source", "target") {
				kind := byTargetClause
				if l.is(i+4, "source") {
					kind = bySourceClause
					l.blank(l.outer[i+1].start, l.outer[i+1].end)
				}
				l.blank(l.outer[i+3].start, l.outer[i+4].end)
				l.clauses = append(l.clauses, clause{kind: kind, at: l.outer[i+3], index: whens})
			}
			whens++
		case l.is(i, "returning") && whens > 0:
			l.moveAside(i, l.outer[i].start, l.last())
			copy(l.side[l.outer[start].start:l.outer[i].start], ";DELETE FROM t")
			l.clauses = append(l.clauses, clause{kind: returningClause, at: l.outer[i]})
			return
		}
	}
}

// attach gives s the clause c, whose side statement is node.
func (l *lifter) attach(s *Statement, c clause, node *pg_query.Node) (err error) {
	owner := s.Node
	if explain := owner.GetExplainStmt(); explain != nil {
		owner = explain.Query
	} else if prepare := owner.GetPrepareStmt(); prepare != nil {
		owner = prepare.Query
	}
	create, isMerge := owner.GetCreateStmt(), owner.GetMergeStmt() != nil
	isTable := create != nil || owner.GetCreateTableAsStmt() != nil
	location := int32(c.at.start)
	switch {
	case c.kind == likeClause && create.GetOfTypename() != nil:
		s.Table.Like, err = likeSource(create.OfTypename)
		create.OfTypename = nil
	case c.kind == partitionClause && isTable && s.Table.PartitionBy == nil && create.GetPartspec() == nil:
		list := clauseItems(node)
		if len(list) != 1 {
			return pgerror.New(pgerror.SyntaxError, "PARTITION BY takes one expression").At(location)
		}
		s.Table.PartitionBy = list[0]
	case c.kind == unclusterClause:
		s.Table.ClusterBy = []Column{}
	case c.kind == clusterClause && (isTable || owner.GetAlterTableStmt() != nil) && s.Table.ClusterBy == nil:
		if s.Table.ClusterBy = bareColumns(clauseItems(node)); s.Table.ClusterBy == nil {
			return pgerror.New(pgerror.SyntaxError, "CLUSTER BY takes a list of column names").At(location)
		}
	case c.kind == returningClause && isMerge:
		s.Merge.Returning = node.GetDeleteStmt().GetReturningList()
	case c.kind == bySourceClause && isMerge:
		s.Merge.BySource = append(s.Merge.BySource, c.index)
	case c.kind == byTargetClause && isMerge: // the default, spelled out
	default:
		return l.syntaxError(c.at)
	}
	return err
}

// clauseItems reads a list that may be in parentheses.
func clauseItems(node *pg_query.Node) []*pg_query.Node {
	list := bareSelectList(node)
	if len(list) == 1 && list[0].GetRowExpr() != nil {
		return list[0].GetRowExpr().Args
	}
	return list
}

// bareColumns returns nil unless every item is an unqualified column name.
func bareColumns(items []*pg_query.Node) []Column {
	var columns []Column
	for _, item := range items {
		ref := item.GetColumnRef()
		if len(ref.GetFields()) != 1 || ref.Fields[0].GetString_() == nil {
			return nil
		}
		columns = append(columns, Column{Name: ref.Fields[0].GetString_().Sval, Location: ref.Location})
	}
	return columns
}

func likeSource(name *pg_query.TypeName) (*pg_query.RangeVar, error) {
	source := &pg_query.RangeVar{Inh: true, Relpersistence: "p", Location: name.Location}
	parts := []*string{&source.Catalogname, &source.Schemaname, &source.Relname}
	if len(name.Names) > len(parts) {
		return nil, pgerror.New(pgerror.SyntaxError, "improper qualified name (too many dotted names)").At(name.Location)
	}
	for i, part := range parts[len(parts)-len(name.Names):] {
		*part = name.Names[i].GetString_().Sval
	}
	return source, nil
}

func (l *lifter) syntaxError(t token) error {
	return pgerror.New(pgerror.SyntaxError, `syntax error at or near "%s"`, l.text[t.start:t.end]).At(int32(t.start))
}
