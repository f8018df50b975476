package parse

import (
	"fmt"
	"strings"
	"testing"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/sql/pgerror"
)

// describe prints the lifted clauses, with the first byte of text at each location.
func describe(t *testing.T, sql string, s *Statement) string {
	deparse := func(targets ...*pg_query.Node) string {
		query := &pg_query.Node{Node: &pg_query.Node_SelectStmt{SelectStmt: &pg_query.SelectStmt{TargetList: targets}}}
		text, err := pg_query.Deparse(&pg_query.ParseResult{Stmts: []*pg_query.RawStmt{{Stmt: query}}})
		if err != nil {
			t.Fatal(err)
		}
		return strings.TrimPrefix(text, "SELECT ")
	}
	var parts []string
	if like := s.Table.Like; like != nil {
		parts = append(parts, fmt.Sprintf("like %s.%s.%s@%c", like.Catalogname, like.Schemaname, like.Relname, sql[like.Location]))
	}
	if s.Table.PartitionBy != nil {
		parts = append(parts, "partition "+deparse(pg_query.MakeResTargetNodeWithVal(s.Table.PartitionBy, 0)))
	}
	for _, c := range s.Table.ClusterBy {
		parts = append(parts, fmt.Sprintf("cluster %s@%c", c.Name, sql[c.Location]))
	}
	if s.Merge.BySource != nil {
		parts = append(parts, fmt.Sprint("source ", s.Merge.BySource))
	}
	if s.Merge.Returning != nil {
		parts = append(parts, "returning "+deparse(s.Merge.Returning...))
	}
	return strings.Join(parts, "; ")
}

const mergeHead = "MERGE INTO t USING s ON t.a = s.a "

var dialectCases = []struct{ sql, want string }{
	{"CREATE TABLE t LIKE s", "like ..s@s"},
	{`create table if not exists c.s."é" /* é */ like C.b."O";`, "like c.b.O@C"},
	{"CREATE TABLE t LIKE s CLUSTER BY a", "like ..s@s; cluster a@a"},
	{"CREATE TABLE t (LIKE s)", ""},
	{"CREATE TABLE t (a DOUBLE) PARTITION BY (bucket(50, a));", "partition bucket(50, a)"},
	{"CREATE TABLE t (a int) PARTITION BY a % 4 WITH (fillfactor = 10)", "partition a % 4"},
	{"CREATE TABLE t (a int) WITH (x = 1) cluster by(A,\"B\")partition by year(a)", `partition year(a); cluster a@A; cluster B@"`},
	{"CREATE TABLE t (a int) PARTITION BY (a) -- é\n CLUSTER BY (a)", "partition a; cluster a@a"},
	{"CREATE TABLE t (a int) PARTITION BY RANGE (a) CLUSTER BY a", "cluster a@a"},
	{"CREATE TABLE t (hash int) PARTITION BY hash", "partition hash"},
	{"EXPLAIN CREATE TEMP TABLE t PARTITION BY (a) CLUSTER BY b AS SELECT 1 a, 2 b", "partition a; cluster b@b"},
	{"CREATE TABLE t AS SELECT a FROM s CLUSTER BY a WITH NO DATA", "cluster a@a"},
	{"CREATE TABLE t AS SELECT sum(a) OVER (PARTITION BY b), cluster by FROM s", ""},
	{"CREATE TABLE t (a text DEFAULT ') CLUSTER BY a')", ""},
	{"SELECT 'é'; " + mergeHead + "WHEN MATCHED THEN DELETE RETURNING merge_action(), t.*; ", "returning merge_action(), t.*"},
	{"WITH s AS (SELECT 1) " + mergeHead + "WHEN NOT MATCHED BY TARGET AND CASE WHEN matched THEN true END THEN INSERT VALUES (1) " +
		"WHEN NOT MATCHED BY SOURCE THEN UPDATE SET a = 1 WHEN MATCHED THEN DELETE", "source [1]"},
	{"PREPARE p (int) AS " + mergeHead + "WHEN NOT MATCHED BY SOURCE THEN DELETE RETURNING $1 AS x", "source [0]; returning $1 AS x"},
}

func TestDialect(t *testing.T) {
	for _, c := range dialectCases {
		statements, err := Parse(c.sql)
		if err != nil {
			t.Errorf("%s: %v", c.sql, err)
		} else if got := describe(t, c.sql, statements[len(statements)-1]); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.sql, got, c.want)
		}
	}
}

// In errorCases, ^ marks where the error must point.
var errorCases = []struct{ sql, message string }{
	{"SELECT 'é€', ^FROM", `syntax error at or near "FROM"`},
	{"SELECT 1 +^", "syntax error at end of input"},
	{"CREATE TABLE t LIKE s ^PARTITION BY (a)", "cannot be combined"},
	{"CREATE TABLE t LIKE s ^WITH (a = 1)", "cannot be combined"},
	{"CREATE TABLE t LIKE s ^(a)", "syntax error"},
	{"CREATE TABLE t LIKE ^a.b.c.d", "too many dotted names"},
	{"CREATE TABLE é (a int) PARTITION BY ('é' + ^)", "syntax error"},
	{"CREATE TABLE t (a int) PARTITION BY ('é') WITH (^)", "syntax error"},
	{"CREATE TABLE t (a int) ^PARTITION BY (a, b)", "one expression"},
	{"CREATE TABLE t (a int) ^PARTITION BY a FROM b", "one expression"},
	{"CREATE TABLE t (a int) PARTITION BY a ^PARTITION BY a", "syntax error"},
	{"CREATE TABLE t (a int) ^CLUSTER BY (a + 1)", "column names"},
	{"CREATE TABLE t (a int) ^CLUSTER BY a garbage", "column names"},
	{"CREATE TABLE t (a int) CLUSTER BY (^)", "syntax error"},
	{mergeHead + "WHEN NOT MATCHED BY SOURCE THEN ^INSERT VALUES (1)", "syntax error"},
	{mergeHead + "WHEN MATCHED THEN DELETE RETURNING a ^FROM b", "syntax error"},
	{"CREATE FUNCTION f() BEGIN ATOMIC SELECT 1; " + mergeHead + "WHEN NOT MATCHED ^BY SOURCE THEN DELETE; END", "syntax error"},
}

func TestErrorPositions(t *testing.T) {
	for _, c := range errorCases {
		_, err := Parse(strings.Replace(c.sql, "^", "", 1))
		if !pgerror.Is(err, pgerror.SyntaxError) {
			t.Errorf("%s: got %v", c.sql, err)
		} else if e := pgerror.From(err); e.Offset != strings.Index(c.sql, "^")+1 || !strings.Contains(e.Message, c.message) {
			t.Errorf("%s: got %q at %d", c.sql, e.Message, e.Offset)
		}
	}
}
