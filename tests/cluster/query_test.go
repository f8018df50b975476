package cluster

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pimento/tests/server"
)

const shop = `CREATE TYPE mood AS ENUM ('sad', 'glad');
	CREATE TABLE orders (id bigint PRIMARY KEY, customer bigint, total numeric(9, 2) CHECK (total < 1000), at timestamptz, m mood) PARTITION BY (bucket(12, id));
	CREATE TABLE lines (order_id bigint, n int, price float8, note text) PARTITION BY (bucket(12, order_id));
	CREATE TABLE customers (id bigint, region int) PARTITION BY (bucket(12, id));
	CREATE TABLE regions AS SELECT g AS id, 'r' || g AS name FROM generate_series(0, 5) g;
	INSERT INTO orders SELECT g, nullif(g % 700, 0), g % 997 / 4.0, timestamptz '2024-01-01' + g * interval '7 min', 'glad' FROM generate_series(1, 40000) g;
	INSERT INTO lines SELECT nullif(g / 2, 9), g % 2, g % 64 / 4.0, repeat('x', g % 20) FROM generate_series(1, 90000) g;
	INSERT INTO customers SELECT g, g % 5 FROM generate_series(1, 600) g;
	UPDATE orders SET total = total + 1 WHERE id % 100 = 0; ALTER TABLE lines ADD extra int DEFAULT 7; DELETE FROM lines WHERE order_id % 31 = 0;
	CREATE FUNCTION odd(n bigint) RETURNS bool LANGUAGE plpgsql AS 'BEGIN RETURN n % 2 = 1; END'; SET TimeZone = 'Asia/Kolkata'`

func TestQueriesEqualASingleNodes(t *testing.T) {
	t.Parallel()
	c := server.StartCluster(t, server.SharedDirectory, 3, server.Insecure)
	ours, single := connect(t, c.Scheduler), connect(t, server.Start(t))
	ours.expect(shop, "")
	single.expect(shop, "")
	const gather = "Gather from executors"
	for sql, plan := range map[string][]string{
		"SELECT count(*), count(customer), sum(total), avg(total), avg(id), min(at), bool_or(id = 7) FROM orders":                       {"Aggregate", gather, "3 executors", "Aggregate"},
		"SELECT n, avg(price), sum(extra), max(note), count(*) FILTER (WHERE price > 3) FROM lines GROUP BY 1 ORDER BY 1":               {"Aggregate", gather, "Aggregate"},
		"SELECT count(*), avg(total) FROM orders WHERE id < 0":                                                                          {gather},
		"SELECT total FROM orders WHERE id = 300":                                                                                       {gather, "1 executor"},
		"SELECT id FROM orders ORDER BY total DESC, id LIMIT 5 OFFSET 2":                                                                {"Top-N", gather, "Top-N"},
		"SELECT count(*) FROM (SELECT id FROM orders LIMIT 9) s":                                                                        {"Limit", gather, "Limit"},
		"SELECT count(DISTINCT customer), round(stddev(total), 6) FROM orders":                                                          {gather},
		"SELECT at::date, count(*) FROM orders WHERE at < now() GROUP BY 1 ORDER BY 1 LIMIT 3":                                          {gather, "Aggregate"},
		"SELECT order_id FROM lines GROUP BY 1 HAVING count(*) <> 2 OR order_id IS NULL ORDER BY 1":                                     {gather, "Filter", "Aggregate"},
		"SELECT count(id), count(n), sum(price) FROM orders FULL JOIN lines ON id = order_id":                                           {gather, "Aggregate", "Full Join"},
		"SELECT id IS NULL, count(*) FROM (SELECT id FROM orders RIGHT JOIN lines ON id = order_id GROUP BY 1) s GROUP BY 1 ORDER BY 1": {gather, "Join"},
		"SELECT count(*) FROM orders WHERE NOT EXISTS (SELECT FROM lines WHERE order_id = id)":                                          {gather, "Anti Join"},
		"SELECT name, count(*) FROM customers c JOIN regions r ON r.id = region GROUP BY 1 ORDER BY 1":                                  {gather, "Join"},
		"SELECT name, count(c.id) FROM regions r LEFT JOIN customers c ON r.id = region GROUP BY 1 ORDER BY 1":                          {"Join", gather},
		"SELECT region, sum(total) FROM orders o JOIN customers c ON c.id = customer GROUP BY 1 ORDER BY 1":                             {"Join", gather, gather},
		"SELECT count(*) FROM orders WHERE total > (SELECT avg(total) FROM orders) AND id > 5":                                          {gather, "Aggregate", "SubPlan"},
		"SELECT count(*) FROM orders WHERE odd(customer) AND id < 99":                                                                   {"odd", gather, "99"},
		"SELECT count(*) FROM lines WHERE CASE WHEN n > 5 THEN 1 / (SELECT 0) = 1 ELSE true END":                                        {gather, "the scheduler"},
		"SELECT m, count(*) FROM orders GROUP BY 1":                                                                                     {"Scan on orders (actual"},
		"SELECT 1 / (id - 39999) FROM orders ORDER BY 1 LIMIT 1":                                                                        nil,
	} {
		ours.expect(sql, single.query(sql))
		ours.expectParts("EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF) "+sql, plan...)
	}

	ours.expectParts("EXPLAIN (ANALYZE, TIMING OFF) SELECT count(*) FROM orders o JOIN customers c ON c.id = customer WHERE c.id % 300 = 1", gather, "actual rows=115 ")

	const own = "BEGIN; INSERT INTO orders (id) VALUES (-1); DELETE FROM orders WHERE id < 500 AND id > 0; SELECT count(*), min(id) FROM orders; ROLLBACK"
	ours.expect(own, single.query(own))
	ours.expect("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM lines WHERE n = 0", single.query("SELECT count(*) FROM lines WHERE n = 0"))
	other := connect(t, c.Scheduler)
	other.expect("UPDATE lines SET n = 5", "")
	other.expect("VACUUM FULL", "")
	ours.expect("SELECT max(n) FROM lines; COMMIT", "1")
	ours.expect("SELECT min(n), count(*) FROM lines", "5|"+single.query("SELECT count(*) FROM lines"))
	expectNoFallback(t, c)
}

func TestPartitionsFollowTheExecutors(t *testing.T) {
	t.Parallel()
	c := server.StartCluster(t, server.SharedDirectory, 0, server.Insecure)
	db := connect(t, c.Scheduler)
	const shares, total = "SELECT string_agg(n::text, ' ') FROM (SELECT count(executor) AS n FROM pimento_partitions GROUP BY executor) s", "SELECT sum(id) FROM t"
	db.expect("CREATE TABLE t (id int) PARTITION BY (bucket(12, id)); INSERT INTO t SELECT generate_series(1, 50000)", "")
	for _, want := range []string{"0", "12", "6 6", "4 4 4"} {
		if want != "0" {
			must(c.AddExecutor())
		}
		db.eventually(shares, want)
		db.expect(total, "1250025000")
	}
	must(0, c.Executors[0].Terminate())
	db.expect(shares, "6 6")

	const placed = "SELECT string_agg(executor, ' ' ORDER BY partition) FROM pimento_partitions"
	before := db.query(placed)
	must(0, c.Scheduler.Await(func() bool {
		return strings.Count(string(must(os.ReadFile(filepath.Join(c.Scheduler.DataDir, "cluster.json")))), c.Executors[1].NodeAddr) == 6
	}))
	must(0, c.Scheduler.Restart())
	db = connect(t, c.Scheduler)
	db.expect(placed, before)
	db.expect(total, "1250025000")
	expectNoFallback(t, c)
}

func TestSchedulerTakesWhatNoExecutorHasRoomFor(t *testing.T) {
	t.Parallel()
	c := server.StartCluster(t, "runtime: {scheduler: {state_location: 'file://state', max_partitions_per_executor: 3}}", 1, server.Insecure)
	db := connect(t, c.Scheduler)
	db.expect("CREATE TABLE t (id int) PARTITION BY (bucket(8, id)); INSERT INTO t SELECT generate_series(1, 1000); SELECT sum(id) FROM t", "500500")
	db.expect("SELECT count(executor), count(*) FROM pimento_partitions", "3|8")
	db.expectParts("EXPLAIN ANALYZE SELECT sum(id) FROM t", "1 executor and the scheduler")
}

func TestAcceleratedDatasetsAreAssigned(t *testing.T) {
	t.Parallel()
	rows := filepath.Join(t.TempDir(), "rows.csv")
	must(0, os.WriteFile(rows, []byte("id,n\n"+strings.Repeat("1,1\n2,2\n3,3\n4,4\n", 20000)), 0o600))
	pod := server.SharedDirectory + "datasets:\n"
	for name, kind := range map[string]string{"filed": "engine: cayenne, mode: file", "held": "engine: arrow"} {
		pod += "- {from: 'file://" + rows + "', name: " + name + ", acceleration: {" + kind + ", partition_by: [id]}}\n"
	}
	c := server.StartCluster(t, pod, 2, server.Insecure)
	db := connect(t, c.Scheduler)
	for _, name := range []string{"filed", "held"} {
		db.eventually("SELECT sum(n) FROM "+name, "200000")
		db.expectParts("EXPLAIN ANALYZE SELECT sum(n) FROM "+name, "2 executors")
		db.expect("SELECT count(DISTINCT executor) FROM pimento_partitions WHERE tablename = '"+name+"'", "2")
	}
	expectNoFallback(t, c)
}
