package cluster

import (
	"testing"

	"pimento/tests/server"
)

const cayenneCatalog = "catalogs: [{from: cayenne, name: cayenne_catalog, access: read_write_create}]\n"

func TestMergeMovesNoRows(t *testing.T) {
	t.Parallel()
	checkMerge(t, server.StartCluster(t, server.SharedDirectory+cayenneCatalog, 3, server.Insecure))
}

func checkMerge(t *testing.T, c *server.Cluster) {
	db := connect(t, c.Scheduler)
	db.expect(`CREATE TABLE cayenne_catalog.bench.orders (order_id BIGINT, customer_id BIGINT, total DOUBLE) PARTITION BY (bucket(50, order_id));
		CREATE TABLE IF NOT EXISTS cayenne_catalog.bench.orders_staging LIKE cayenne_catalog.bench.orders;
		INSERT INTO cayenne_catalog.bench.orders SELECT g, g % 100, 1 FROM generate_series(1, 100000) g;
		INSERT INTO cayenne_catalog.bench.orders_staging SELECT g, 0, 2 FROM generate_series(99001, 101000) g`, "")
	db.expect(`SELECT count(*), count(DISTINCT executor) FROM (SELECT DISTINCT partition_value, executor FROM cayenne_catalog.pg_catalog.pimento_partitions) s`, "50|3")

	const merge = `MERGE INTO cayenne_catalog.bench.orders t USING cayenne_catalog.bench.orders_staging s ON t.order_id = s.order_id
		WHEN MATCHED AND s.order_id % 10 = 0 THEN DELETE WHEN MATCHED THEN UPDATE SET total = s.total WHEN NOT MATCHED THEN INSERT VALUES (s.order_id, s.customer_id, s.total)`
	const crossed, tasks = "pimento_cluster_rows_transferred_total", "pimento_cluster_tasks_total"
	db.expectParts("EXPLAIN "+merge, "Gather staged files from executors", "Merge on orders", "Join")
	before := metric(t, c.Scheduler, crossed)
	if tag := must(db.conn.Exec(t.Context(), merge).ReadAll())[0].CommandTag.String(); tag != "MERGE 2000" {
		t.Errorf("the tag is %s", tag)
	}
	if after, given := metric(t, c.Scheduler, crossed), metric(t, c.Scheduler, tasks); after != before || given != "3" {
		t.Errorf("in %s tasks, the count of rows that have crossed went from %s to %s", given, before, after)
	}
	const totals = "SELECT count(*), sum(total) FROM cayenne_catalog.bench.orders"
	db.expect(totals, "100900|102800")
	db.expect("BEGIN; "+merge+"; "+totals+"; ROLLBACK", "100900|102800")
	expectNoFallback(t, c)
	if metric(t, c.Scheduler, crossed) == before {
		t.Error("the rows of a query are not counted")
	}
	must(0, c.Scheduler.Restart())
	connect(t, c.Scheduler).expect(totals, "100900|102800")
}

func TestStagedWritesKeepTheRules(t *testing.T) {
	t.Parallel()
	c := server.StartCluster(t, server.SharedDirectory, 3, server.Insecure)
	ours, single := connect(t, c.Scheduler), connect(t, server.Start(t))
	const merge = "MERGE INTO t USING s ON t.id = s.id "
	for _, sql := range []string{
		`CREATE TABLE t (id int PRIMARY KEY, code int UNIQUE, n int NOT NULL CHECK (n < 100)) PARTITION BY (bucket(6, id)); CREATE TABLE s LIKE t;
			INSERT INTO t SELECT g, g, 0 FROM generate_series(1, 40000) g; INSERT INTO s SELECT g, g, 1 FROM generate_series(39990, 40010) g`,
		merge + "WHEN MATCHED THEN UPDATE SET n = CASE s.id WHEN 39995 THEN 100 ELSE 1 END",
		merge + "WHEN MATCHED THEN UPDATE SET n = nullif(s.id, 39995) % 7",
		merge + "WHEN MATCHED THEN UPDATE SET code = CASE s.id WHEN 39995 THEN 1 ELSE s.code END",
		merge + "WHEN MATCHED THEN UPDATE SET id = -s.id WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.code, 2)",
		"INSERT INTO s VALUES (40005, 0, 3); " + merge + "WHEN MATCHED THEN UPDATE SET n = s.n",
		merge + "WHEN NOT MATCHED BY SOURCE AND t.id % 2 = 0 THEN DELETE",
		"INSERT INTO t SELECT id + 100000, code + 100000, n FROM t, (VALUES (1), (2)) v (k) WHERE k = 1; INSERT INTO s TABLE t",
		"UPDATE t SET n = n + 1", "DELETE FROM t WHERE id <> 3",
		"CREATE TABLE child (id int REFERENCES t); INSERT INTO child VALUES (3)", merge + "WHEN MATCHED THEN DELETE",
	} {
		ours.expect(sql, single.query(sql))
		const rows = "SELECT count(*), sum(hashtext(t::text)), (SELECT n FROM t WHERE code = 39995) FROM t"
		ours.expect(rows, single.query(rows))
	}
}
