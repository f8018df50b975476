package engine

import (
	"fmt"
	"strings"
	"testing"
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
		s.want("SELECT FROM t"+repeated(2000, ", t t%[1]d"), "54001")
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
