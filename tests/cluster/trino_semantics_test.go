//go:build integration

package cluster

import (
	"path/filepath"
	"strings"
	"testing"

	"pimento/tests/server"
)

const oddities = `
	CREATE TABLE a (id int, k int, big bigint, price numeric(9, 2), odd numeric(9, 2), free numeric, f float8, day date, at timestamptz,
		padded char(5), name text, span interval, doc jsonb, list int[]) PARTITION BY (bucket(4, id));
	INSERT INTO a VALUES
		(1, 1, 9223372036854775807, 1.50, 'NaN', 1.0, 'NaN', 'infinity', '-infinity', 'a', 'it''s ?', '1 mon', '{"a": 1.0}', '{1,NULL}'),
		(2, 1, 9223372036854775807, -2.25, 1, 1.00, '-0', '-infinity', 'infinity', 'a  ', 'é', '30 days', '{"a": 1}', '{}'),
		(3, 2, -5, 0, 2, 'NaN', 0, '0044-03-15 BC', '2024-03-31 01:30:00.000001+00', E'a\t', '😀', '1 day', 'null', '[2:3]={1,2}'),
		(4, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
		(5, 3, 7, 9999999.99, 'NaN', 'Infinity', 'Infinity', '1582-10-10', '294276-01-01', '', E'\uFFFD\\"', '24 hours', '[]', '{1,2}'),
		(6, 9, 7, 0.01, 0, 1e60, 1e-320, '5874897-12-31', '1970-01-01', ' a', '', '-1 day', '"?"', '{1,NULL}'),
		(7, 2147483647, 0, 3, 0, 1e-60, 0.1, '2000-01-01', '2000-01-01', 'Z', 'é ', '0', '1', '{3}');
	CREATE TABLE b LIKE a; INSERT INTO b SELECT * FROM a WHERE id <> 6; UPDATE b SET id = id + 10, k = nullif(k, 3); INSERT INTO b (id, k) VALUES (20, 8);
	CREATE TABLE small AS SELECT g AS k, 'n' || g AS label FROM generate_series(0, 4) g;
	PREPARE dearer(numeric, text) AS SELECT a.id, b.id FROM a JOIN b USING (k) WHERE a.price + b.price > $1 OR a.name = $2 ORDER BY 1, 2`

// Trino must finish these.
var shuffledQueries = []string{
	"SELECT * FROM a JOIN b USING (k) ORDER BY a.id, b.id",
	"SELECT k, a.id, b.id, coalesce(a.price, b.price, 0), b.name IS NULL, upper(b.name), CASE WHEN a.id > 2 THEN 'x' ELSE '?''' END FROM a FULL JOIN b USING (k) ORDER BY 2, 3",
	"SELECT a.id, one, other FROM a LEFT JOIN (SELECT k, 1 AS one, coalesce(name, 'none') AS other FROM b) b ON a.k = b.k AND a.id <> 2 ORDER BY 1, 2, 3",
	"SELECT id FROM a WHERE EXISTS (SELECT FROM b WHERE b.k = a.k AND b.id <> a.id + 10) ORDER BY 1",
	"SELECT id FROM a WHERE NOT EXISTS (SELECT FROM b WHERE b.k = a.k) ORDER BY 1",
	"SELECT id, EXISTS (SELECT FROM b WHERE b.k = a.k) FROM a ORDER BY 1",
	"SELECT s.k FROM small s WHERE NOT EXISTS (SELECT FROM b WHERE b.k = s.k) ORDER BY 1",
	"SELECT label, count(a.id), count(*), count(odd), sum(price), avg(price), avg(id), sum(big) FROM small LEFT JOIN a USING (k) GROUP BY 1 ORDER BY 1",
	`SELECT a.id, b.id, a.f < b.f, a.free = b.free, a.day < b.day, a.at >= b.at, a.padded = b.padded, a.padded < b.padded, a.name < b.name, a.span = b.span,
		a.doc = b.doc, a.list > b.list, a.f IS DISTINCT FROM b.f, a.k IN (b.k, 9), nullif(a.price, b.price) FROM a JOIN b ON a.id / 100 = b.id / 100 ORDER BY 1, 2`,
	"SELECT a.id, b.id FROM a JOIN b ON a.f = b.f AND a.free = b.free AND a.padded = b.padded AND a.day = b.day AND a.name = b.name ORDER BY 1, 2",
	"SELECT count(*), min(a.id) FROM a JOIN b USING (span) GROUP BY a.padded, b.f ORDER BY 2, 1",
	`SELECT k, sum(CASE WHEN a.id = 1 THEN a.price * b.price ELSE 0 END), sum(a.price - b.id * 0.001), max(-a.price + b.id), sum(a.price) FILTER (WHERE b.id > 90)
		FROM a JOIN b USING (k) GROUP BY 1 HAVING sum(a.price) <> 0.001 ORDER BY 1`,
	"SELECT min(a.name), max(a.name), max(a.f), min(a.day), max(b.at), max(b.padded), max(a.free), count(DISTINCT a.span), bool_and(a.id < b.id) FROM a JOIN b USING (k)",
	"SELECT count(*), sum(a.price), min(b.name) FROM a JOIN b ON a.k = b.id",
	"SELECT a.id, b.id FROM a LEFT JOIN b USING (k) ORDER BY b.f DESC, a.name NULLS FIRST, 1, 2 LIMIT 5 OFFSET 1",
	"SELECT a.id, b.id, c.id FROM a JOIN b USING (k), b c WHERE c.id > 16 ORDER BY 1, 2, 3",
	"SELECT count(*) FROM (SELECT FROM a JOIN b USING (k) LIMIT 2) s",
	"SELECT k, count(*) FROM a GROUP BY 1 HAVING sum(price) > (SELECT avg(price) / 1e9 FROM b) ORDER BY 1",
	"SELECT o.name, n FROM outside o JOIN (SELECT k, count(*) AS n FROM a JOIN b USING (k) GROUP BY 1) s USING (k) ORDER BY 1",
	"EXECUTE dearer(0.005, 'it''s ?')",
	"BEGIN; DELETE FROM b WHERE k = 1; INSERT INTO b (id, k) VALUES (30, 9); SELECT a.id, b.id FROM a JOIN b USING (k) ORDER BY 1, 2; ROLLBACK",
}

// Trino or a leaf fails on these, whether or not PostgreSQL does.
var failingQueries = []string{
	"SELECT sum(a.odd) FROM a JOIN b USING (k)",
	"SELECT a.k + b.k FROM a JOIN b USING (k)",
	"SELECT sum(a.big * 1e15 * b.big) FROM a JOIN b USING (k)",
	"SELECT 1 / (a.id - 6) FROM a JOIN b ON a.padded = b.padded ORDER BY 1",
}

// These are beyond the allow-list, at least in part.
var otherQueries = []string{
	"SELECT id FROM a WHERE k NOT IN (SELECT k FROM b) ORDER BY 1",
	"SELECT sum(a.free), sum(a.price / (b.id + 1)), string_agg(a.name || b.name, '' ORDER BY a.id, b.id) FROM a JOIN b USING (k)",
	"EXECUTE dearer('NaN', NULL)",
}

func checkSemantics(t *testing.T, c *server.Cluster, alone *server.Server) {
	ours, single := connect(t, c.Scheduler), connect(t, alone)
	for _, db := range []*client{ours, single} {
		db.expect(oddities, "")
		db.eventually("SELECT count(*) FROM outside", "2")
	}
	check := func(sql string) (finished, failed int) {
		finished, failed = count(t, c, trinoQueries), count(t, c, trinoFallbacks)
		if got, want := ours.query(sql), single.query(sql); got != want {
			t.Errorf("%s\ngot:\n%s\nwant:\n%s", sql, got, want)
		} else if strings.Contains(want, "SQLSTATE") && !strings.Contains(want, "SQLSTATE 22003") {
			t.Errorf("%s: %s", sql, want)
		}
		return count(t, c, trinoQueries) - finished, count(t, c, trinoFallbacks) - failed
	}
	for _, sql := range shuffledQueries {
		if finished, failed := check(sql); finished == 0 || failed > 0 {
			t.Errorf("Trino has not finished %s\n%s", sql, ours.query("EXPLAIN "+sql))
		} else if plan := ours.query("EXPLAIN " + sql); !strings.Contains(sql, "outside") && strings.Contains(strings.Split(plan, "Shuffle on Trino")[0], " Join") {
			t.Errorf("the scheduler joins:\n%s", plan)
		}
	}
	for _, sql := range failingQueries {
		if _, failed := check(sql); failed != 1 {
			t.Errorf("%s has not fallen back", sql)
		}
	}
	for _, sql := range otherQueries {
		if _, failed := check(sql); failed > 0 {
			t.Errorf("%s has fallen back", sql)
		}
	}
	if log := c.Scheduler.Output(); strings.Count(log, "has failed on Trino") != 1 || strings.Contains(log, "could not use Trino") {
		t.Error("the failures are not logged once, as those of queries")
	}
	expectNoFallback(t, c)
	must(0, c.Executors[0].Terminate())
	if left := must(filepath.Glob(filepath.Join(c.Executors[0].DataDir, "trino-*"))); left != nil {
		t.Errorf("an executor has left %s behind", left)
	}
}
