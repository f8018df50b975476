package engine

import (
	"fmt"
	"strings"
	"testing"

	"pimento/sql/pgerror"
)

// repeated writes a format for each of 1 to n, which is %[1]d there. The number before it is %[2]d.
func repeated(n int, format string) string {
	var text strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&text, format, i, i-1)
	}
	return text.String()
}

// TestDeepStatements would not end if the work on any of them were exponential.
func TestDeepStatements(t *testing.T) {
	withEngine(t, func(e testEngine) {
		s := e.connect()
		s.do("CREATE TABLE t (a int); INSERT INTO t VALUES (1), (7)")
		const doubling = "SELECT (a + a) % 7 AS a FROM ("
		s.want(strings.Repeat(doubling, 99)+"TABLE t"+strings.Repeat(") s", 99)+" WHERE a > 0", "1")
		s.want(strings.Repeat(doubling, 99)+"TABLE t"+strings.Repeat(") s WHERE a > 0", 99), "1")
		s.want("SELECT sum(a) FROM t"+repeated(60, " FULL JOIN t t%[1]d USING (a)"), "8")
		s.want("SELECT sum(t0.a) FROM t t0"+repeated(100, " JOIN t t%[1]d ON t%[1]d.a = t%[2]d.a"), "8")
		s.want("SELECT a FROM t o WHERE true"+repeated(600, " AND EXISTS (SELECT FROM t WHERE a = o.a AND a <> 601 - %[1]d + 1)"), "1")
		s.want("WITH c0 AS (TABLE t)"+repeated(2000, ", c%[1]d AS (TABLE c%[2]d)")+" TABLE c2000", "54001")
	})
}

// TestTimeoutInsideAFunction takes minutes if a timeout is seen only between batches.
func TestTimeoutInsideAFunction(t *testing.T) {
	t.Parallel()
	s := openEngine(t).connect()
	s.do("SET statement_timeout = 100")
	for _, sql := range []string{
		"SELECT count(factorial(30000 + i % 2)) FROM generate_series(1, 40000) AS i",
		"SELECT repeat('a', 5000000) LIKE '%' || repeat('a_', 20000) || 'b%'",
		"SELECT 'b' || repeat('a', 9000000) ~ '(a{1,30}){1,30}b'",
		"SELECT translate(repeat('é', 3000000), repeat('ü', 30000), 'x')",
	} {
		s.want(sql, "57014")
	}
}

// numbered is repeated with commas between.
func numbered(n int, format string) string { return repeated(n, ", "+format)[2:] }

func nested(n int, open, inside, shut string) string {
	return strings.Repeat(open, n) + inside + strings.Repeat(shut, n)
}

// sizeLimit is a limit of docs/limits.md. The SQL for its value must work, and that for one more must fail with its code.
type sizeLimit struct {
	value int
	code  pgerror.Code
	sql   func(n int) string
}

func testLimits(t *testing.T, limits map[string]sizeLimit) {
	e := openEngine(t)
	for name, l := range limits {
		t.Run(name, func(t *testing.T) {
			s := testEngine{e.Engine, t}.connect()
			for n, want := range map[int]pgerror.Code{l.value: "", l.value + 1: l.code} {
				s.do("BEGIN")
				if err := s.Query(t.Context(), l.sql(n), s); want == "" && err != nil || want != "" && !pgerror.Is(err, want) {
					t.Errorf("%d: got %v, want %q", n, err, want)
				}
				s.do("ROLLBACK; DEALLOCATE ALL")
			}
		})
	}
}

func formatted(format string) func(int) string {
	return func(n int) string { return fmt.Sprintf(format, n) }
}

// listed puts n items in place of the * in a statement.
func listed(statement, item string) func(int) string {
	return func(n int) string { return strings.ReplaceAll(statement, "*", numbered(n, item)) }
}

func TestLimitsOfStatements(t *testing.T) {
	t.Parallel()
	testLimits(t, map[string]sizeLimit{
		"tokens":         {10_000_000, "54000", func(n int) string { return "SELECT 1" + strings.Repeat(";", n-2) }},
		"operators":      {3996, "54001", func(n int) string { return "SELECT 1" + strings.Repeat(" + 1", n) }},
		"brackets":       {1998, "54001", func(n int) string { return "SELECT " + nested(n, "(", "1", ")") }},
		"subqueries":     {666, "54001", func(n int) string { return "PREPARE q AS SELECT " + nested(n, "(SELECT ", "1", ")") }},
		"FROM items":     {2000, "54001", listed("PREPARE f AS SELECT FROM *", "abs(1) t%[1]d")},
		"WITH items":     {2000, "54001", listed("WITH * SELECT", "c%[1]d AS (SELECT)")},
		"result columns": {1664, "54011", listed("SELECT *", "%[1]d")},
		"row fields":     {1664, "54011", listed("SELECT ROW(*)", "%[1]d")},
		"arguments":      {100, "54023", listed("SELECT concat(*)", "%[1]d")},
		"grouping sets":  {4096, "54001", listed("SELECT FROM abs(1) a GROUP BY GROUPING SETS (*)", "(a) -- %[1]d\n")},
		"CUBE":           {12, "54011", listed("SELECT FROM abs(1) a GROUP BY CUBE (*)", "a + %[1]d")},
		"GROUPING":       {31, "54023", listed("SELECT grouping(*) FROM abs(1) a GROUP BY *", "a + %[1]d")},
		"columns of a join": {32767, "54000", func(n int) string {
			return "CREATE TABLE t (" + numbered(1600, "c%[1]d int") + "); EXPLAIN SELECT FROM (SELECT " + numbered(n%1600, "%[1]d") + ") s" + repeated(n/1600, " CROSS JOIN t t%[1]d")
		}},
		"nested views": {500, "54001", func(n int) string {
			return "CREATE VIEW v1 AS SELECT 1 a;" + strings.SplitN(repeated(n, "CREATE VIEW v%[1]d AS TABLE v%[2]d;"), ";", 2)[1] + fmt.Sprint("TABLE v", n)
		}},
		"expanded views": {20_000, "54001", func(n int) string {
			return "CREATE VIEW v AS SELECT 1 a; CREATE VIEW w AS SELECT 1 WHERE false" + strings.Repeat(" AND EXISTS (TABLE v)", 99) + ";" +
				"PREPARE x AS SELECT WHERE false" + strings.Repeat(" AND EXISTS (TABLE w)", n/100) + strings.Repeat(" AND EXISTS (TABLE v)", n%100)
		}},
		"nested calls": {2000, "54001", formatted(`CREATE FUNCTION f(n int) RETURNS int LANGUAGE plpgsql AS
			'BEGIN IF n > 1 THEN RETURN f(n - 1); END IF; RETURN 1; END'; SELECT f(%d)`)},
	})
}

func TestLimitsOfDefinitions(t *testing.T) {
	t.Parallel()
	wide := "CREATE TABLE t (" + numbered(33, "c%[1]d int") + ");"
	testLimits(t, map[string]sizeLimit{
		"columns":        {1600, "54011", listed("CREATE TABLE t (*)", "c%[1]d int")},
		"index columns":  {32, "54011", listed(wide+"CREATE INDEX ON t (*)", "c%[1]d")},
		"partition key":  {32, "54011", listed(wide+"CREATE TABLE p (LIKE t) PARTITION BY RANGE (*)", "c%[1]d")},
		"routine inputs": {100, "54023", listed("CREATE FUNCTION f(*) RETURNS int RETURN 1", "a%[1]d int")},
		"partitions":     {10_000, "54000", formatted("CREATE TABLE p (k int) PARTITION BY (k); INSERT INTO p SELECT generate_series(1, %d)")},
		"nested partitions": {64, "54001", func(n int) string {
			return "CREATE TABLE p0 (k int) PARTITION BY LIST (k);" + repeated(n-1, "CREATE TABLE p%[1]d PARTITION OF p%[2]d DEFAULT PARTITION BY LIST (k);")
		}},
	})
}

func TestLimitsOfValues(t *testing.T) {
	t.Parallel()
	testLimits(t, map[string]sizeLimit{
		"dimensions":     {6, "54000", func(n int) string { return "SELECT '" + nested(n, "{", "1", "}") + "'::int[]" }},
		"json depth":     {4096, "54001", formatted("SELECT (repeat('[', %[1]d) || repeat(']', %[1]d))::json")},
		"jsonb depth":    {4096, "54001", formatted("SELECT (repeat('[', %[1]d) || repeat(']', %[1]d))::jsonb")},
		"path tokens":    {32767, "54001", formatted("SELECT ('$' || repeat('.a', %d))::jsonpath IS NULL")},
		"tsquery":        {32768, "54001", formatted("SELECT numnode(('a' || repeat('|a', %d - 1))::tsquery)")},
		"pattern length": {1 << 20, "2201B", formatted("SELECT 'a' ~ ('(?#' || repeat('a', %d - 4) || ')')")},
		"pattern depth":  {500, "2201B", formatted("SELECT 'a' ~ (repeat('(', %[1]d) || 'a' || repeat(')', %[1]d))")},
		"repetitions":    {255, "2201B", formatted("SELECT 'a' ~ 'a{%d}'")},
		"nested repeats": {100, "2201B", formatted("SELECT 'a' ~ '(a{%d}){10}'")},
		"numeric digits": {131072, "22003", formatted("SELECT repeat('9', %d)::numeric IS NULL")},
		"numeric scale":  {16383, "22003", formatted("SELECT ('0.' || repeat('9', %d))::numeric IS NULL")},
	})
}

func TestLimitsOfASession(t *testing.T) {
	t.Parallel()
	s := openEngine(t).connect()
	refused := func(err error, code pgerror.Code) {
		t.Helper()
		if !pgerror.Is(err, code) {
			t.Errorf("got %v, want %s", err, code)
		}
	}
	s.must(s.Prepare("", "SELECT 1 IN ("+numbered(65535, "$%[1]d")+")", nil))
	refused(s.Prepare("", "SELECT 1 IN ("+numbered(65536, "$%[1]d")+")", nil), "42P02")
	s.want(fmt.Sprintf("SELECT length(%[1]q), length(%[2]q) FROM (SELECT 'a' %[1]q, 'bc' %[2]q) s", strings.Repeat("n", 62), strings.Repeat("n", 63)), "1|2")
	s.want(fmt.Sprintf("CREATE TABLE t (%s int, %[1]sx int)", strings.Repeat("n", 63)), "42701")

	for i := range maxPrepared {
		s.must(s.Prepare(fmt.Sprint("p", i), "", nil))
	}
	refused(s.Prepare("more", "", nil), "54000")
	s.want("PREPARE more AS SELECT 1", "54000")
	s.must(s.Prepare("", "SELECT 1", nil))
	s.do("DEALLOCATE p0; PREPARE more AS SELECT 1")

	s.do("BEGIN")
	for i := range maxPortals {
		s.must(s.Bind(fmt.Sprint("c", i), s.prepared["p1"], nil, nil))
	}
	s.must(s.Bind("", s.prepared["p1"], nil, nil))
	s.do("SAVEPOINT s")
	refused(s.Bind("more", s.prepared["p1"], nil, nil), "54000")
	s.want("ROLLBACK TO s; DECLARE more CURSOR FOR SELECT 1", "54000")
	s.want("ROLLBACK TO s; DO 'DECLARE c refcursor; BEGIN OPEN c FOR SELECT 1; END'", "54000")
	s.want("ROLLBACK TO s; CLOSE c0; DECLARE more CURSOR FOR SELECT 1; FETCH more", "1")
}
