package e2e

import (
	"errors"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"pimento/tests/server"
)

const spillTable = `
	CREATE TABLE t AS SELECT i AS id, nullif(i % 70001, 7) AS k, md5((i % 90001)::text) AS s,
		CASE WHEN i % 11 = 0 THEN i / 3.0 ELSE i END AS n, i % 3 = 0 AS b
	FROM generate_series(1, 150000) i`

// Each query gives one text, and must spill under the smallest memory limit.
var spillingQueries = map[string]string{
	"inner join":     `SELECT count(*) || ' ' || sum(a.id::bigint * length(b.s) + b.n) FROM t a JOIN t b ON a.k = b.k AND a.id <> b.id`,
	"string join":    `SELECT count(*) || ' ' || sum(a.n - b.id) FROM t a JOIN t b ON a.s = b.s`,
	"full join":      `SELECT count(*) || ' ' || count(a.s) || ' ' || count(b.s) FROM t a FULL JOIN t b ON a.k = b.id AND a.b`,
	"anti join":      `SELECT count(*) || ' ' || sum(id) FROM t a WHERE NOT EXISTS (SELECT FROM t b WHERE b.s = a.s AND b.id > a.id)`,
	"groups":         `SELECT count(*) || ' ' || sum(total * c) || max(m) FROM (SELECT sum(n) total, count(k) c, min(s) m FROM t GROUP BY s, b) g`,
	"ordered calls":  `SELECT count(*) || ' ' || sum(d) || max(l) FROM (SELECT count(DISTINCT b) d, string_agg(b::text, '' ORDER BY id) l FROM t GROUP BY s) g`,
	"distinct calls": `SELECT count(*) || ' ' || count(DISTINCT s) || ' ' || sum(DISTINCT n) FROM t`,
	"sort":           `SELECT sum(position::numeric * id)::text FROM (SELECT id, k AS position FROM t ORDER BY s DESC, n OFFSET 70000 LIMIT 999) o`,
	"windows": `SELECT sum(id * (a + b + c))::text FROM (SELECT id::numeric, sum(n) OVER w a, lag(k, 2) OVER w b, max(k) OVER (w ROWS 40 PRECEDING) c, s
		FROM t WINDOW w AS (PARTITION BY left(s, 2) ORDER BY id)) w`,
	"numbered rows": `SELECT sum(id * (a + 3 * b + 7 * c))::text FROM (SELECT id::numeric, row_number() OVER (ORDER BY b, s, id) a,
		rank() OVER (ORDER BY b, s) b, dense_rank() OVER (PARTITION BY b ORDER BY s) c FROM t) w`,
	"one partition": `SELECT sum(a) || max(s) || sum(n) FROM (SELECT sum(id) OVER (ORDER BY s) a, s, n FROM t) w`,
	"grouping sets": `SELECT count(*) || ' ' || sum(total * c) FROM (SELECT sum(n) total, count(k) c FROM t GROUP BY CUBE (s, b)) g`,
	"shared CTE":    `WITH c AS (SELECT * FROM t) SELECT (SELECT max(s || n) FROM c) || (SELECT sum(k) FROM c)`,
}

func TestSpillingChangesNoAnswer(t *testing.T) {
	t.Parallel()
	roomy := server.Connect(t, server.Start(t).Uncached().URL("postgres"))
	tight := server.Connect(t, server.Start(t, "--memory-limit", "8MB").Uncached().URL("postgres"))
	for _, conn := range []*pgx.Conn{roomy, tight} {
		_, err := conn.Exec(t.Context(), spillTable)
		must(t, err)
	}
	for name, query := range spillingQueries {
		var want, got string
		must(t, roomy.QueryRow(t.Context(), query).Scan(&want))
		if err := tight.QueryRow(t.Context(), query).Scan(&got); err != nil || got != want {
			t.Errorf("%s: got %q and error %v, want %q", name, got, err, want)
			continue
		}
		rows, _ := tight.Query(t.Context(), "EXPLAIN ANALYZE "+query)
		lines, err := pgx.CollectRows(rows, pgx.RowTo[string])
		must(t, err)
		if plan := strings.Join(lines, "\n"); !strings.Contains(plan, "Spilled to Disk") {
			t.Errorf("%s did not spill:\n%s", name, plan)
		}
	}

	_, err := tight.Exec(t.Context(), `SELECT length(string_agg(repeat(s, 4), '')) FROM t`)
	if failure, ok := errors.AsType[*pgconn.PgError](err); !ok || failure.Code != "53200" {
		t.Errorf("an aggregate that cannot spill gave %v, want 53200", err)
	}
	_, err = tight.Exec(t.Context(), spillingQueries["groups"])
	must(t, err)
}

func TestMemoryLimitMustBeASize(t *testing.T) {
	t.Parallel()
	wantRefusal(t, []string{"--memory-limit", "plenty"}, "--memory-limit", "plenty")
}
