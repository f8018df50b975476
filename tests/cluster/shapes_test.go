package cluster

import (
	"testing"

	"pimento/tests/server"
)

func TestUnusualShapesEqualASingleNodes(t *testing.T) {
	t.Parallel()
	c := server.StartCluster(t, server.SharedDirectory, 2, server.Insecure)
	ours, single := connect(t, c.Scheduler), connect(t, server.Start(t))
	const tables = `CREATE TABLE t (id int, n int, at timestamptz, clock time, b bytea, r regclass, a aclitem) PARTITION BY (bucket(6, id)); CREATE TABLE s LIKE t;
		INSERT INTO t SELECT g, 0, '2024-01-01', '12:00', 'abc', 'pg_class', 'postgres=r/postgres' FROM generate_series(1, 9000) g;
		INSERT INTO s (id, n) SELECT g, g FROM generate_series(1, 2000) g; SET bytea_output = escape`
	ours.expect(tables, "")
	single.expect(tables, "")
	for _, sql := range []string{
		// The scheduler joins like tables.
		"UPDATE t SET n = s.n FROM s WHERE s.id = t.id; SELECT sum(n) FROM t",
		"DELETE FROM t USING s WHERE s.id = t.id AND s.n % 2 = 0; SELECT count(*) FROM t",
		"WITH m AS (MERGE INTO t USING s ON s.id = t.id WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id) RETURNING t.id) SELECT sum(id) FROM m",
		// A join has many rows and no key.
		"SELECT count(*) FROM t JOIN s USING (clock)",
		// A value's text depends on the session.
		"SELECT max(concat(at, b)) FROM t",
		"SELECT max(concat(at, ARRAY[r])) FROM t",
		"SELECT id, json_agg(r) FROM t WHERE id = 1 GROUP BY id",
		"SELECT max(a::text) FROM t",
		"SELECT count(*) FROM t WHERE a = 'postgres=r/postgres'",
		"SELECT max(concat(at, 'english'::regconfig)), max(json_build_array(id, 'english'::regconfig)::text) FROM t",
	} {
		ours.expect(sql, single.query(sql))
	}
	ours.expectParts("EXPLAIN SELECT count(*) FROM t WHERE to_tsvector('english', id::text) @@ '7'", "Gather from executors", "to_tsvector")
	expectNoFallback(t, c)
}
