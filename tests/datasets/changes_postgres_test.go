//go:build integration

package datasets

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"strings"
	"testing"

	"pimento/tests/peers"
	"pimento/tests/server"
)

const (
	onCayenne = "acceleration: {engine: cayenne, mode: file, refresh_mode: changes}"
	// toasted is a text too long for its row, which does not compress.
	toasted = "(SELECT string_agg(md5(random()::text), '') FROM generate_series(1, 200))"
)

func startLogicalCluster(t *testing.T) *peers.Cluster {
	return peers.StartOracle(t, "wal_level=logical", "max_replication_slots=60", "max_wal_senders=60", "max_connections=200")
}

// followedSource is a database of a cluster, which Pimento reaches through a link.
type followedSource struct {
	*postgresSource
	database string
	link     *peers.Link
}

func followedDatabase(t *testing.T, cluster *peers.Cluster, setUp string) *followedSource {
	t.Helper()
	return followedAs(t, cluster, fmt.Sprint("d", rand.Uint32()), setUp)
}

func followedAs(t *testing.T, cluster *peers.Cluster, database, setUp string) *followedSource {
	t.Helper()
	link := peers.StartLink(t, cluster.Port)
	postgresOn(t, cluster).expect("CREATE DATABASE "+database, "")
	s := &postgresSource{pod: &pod{t: t, conn: server.Connect(t, cluster.URL(database)).PgConn()}, cluster: cluster,
		params: fmt.Sprintf("pg_host: 127.0.0.1, pg_port: %d, pg_db: %s, pg_sslmode: disable", link.Port, database)}
	s.expect(setUp, "")
	return &followedSource{s, database, link}
}

// follow starts a pod that copies some tables into Cayenne, under their own names.
func (s *followedSource) follow(tables ...string) *pod {
	s.t.Helper()
	text := "datasets:\n"
	for _, table := range tables {
		text += s.dataset(table, table, onCayenne)
	}
	return startPod(s.t, text, nil)
}

// sync waits until a dataset has all that the source has committed.
func (s *followedSource) sync(p *pod, dataset string) {
	s.t.Helper()
	p.expect(fmt.Sprintf("SELECT pimento_wait_for('%s', '%s', '1 minute')", dataset, s.query("SELECT pg_current_wal_lsn()")), "t")
}

// expectEqual compares a table with its dataset, once that has caught up.
func (s *followedSource) expectEqual(p *pod, table string) {
	s.t.Helper()
	s.sync(p, table)
	p.expect(rowsOf(table), s.query(rowsOf(table)))
}

func rowsOf(table string) string {
	return "SELECT CASE WHEN length(r::text) > 400 THEN md5(r::text) ELSE r::text END COLLATE \"C\" FROM " + table + " r ORDER BY 1"
}

func (s *followedSource) slots(columns string) string {
	return s.query("SELECT " + columns + " FROM pg_replication_slots WHERE database = current_database() AND NOT temporary")
}

func (p *pod) expectSnapshots(dataset string, count int) {
	p.t.Helper()
	p.eventually("SELECT state, refreshes FROM pimento_datasets WHERE tablename = '"+dataset+"'", fmt.Sprint("Ready|", count))
}

func (p *pod) awaitError(dataset, part string) {
	p.t.Helper()
	for !strings.Contains(p.query("SELECT error FROM pimento_datasets WHERE state = 'Error' AND tablename = '"+dataset+"'"), part) {
		p.eventually("SELECT CASE WHEN strpos(error, $$"+part+"$$) = 0 THEN error END, state FROM pimento_datasets WHERE tablename = '"+dataset+"'", "NULL|Error")
	}
}

func TestPostgresChanges(t *testing.T) {
	cluster := startLogicalCluster(t)
	for name, test := range map[string]func(*testing.T, *peers.Cluster){
		"toast": testToast, "keys": testKeyChanges, "truncate": testTruncate, "idle": testIdleTables, "restart": testRestart, "huge": testHugeTransaction,
		"lost slot": testLostSlot, "columns": testChangedColumns, "refusals": testRefusals, "partitions": testPartitions, "link": testLostLink,
		"values": testValues, "failed table": testFailedTable, "rules": testRules, "freshness": testFreshness, "catalog": testWholeDatabase,
		"write through": testWriteThrough, "write back": testWriteBack, "edited catalog": testEditedCatalog, "one name": testSlotsOfOneName,
		"end of write back": testEndOfWriteBack, "no first snapshot": testWithoutFirstSnapshot, "column list": testColumnList,
		"write back before a snapshot": testWriteBackBeforeASnapshot, "write back, a crash and a snapshot": testWriteBackBeforeACrash,
		"restored":                testRestoredStreams,
		"write back and triggers": testWriteBackMeetsTriggers, "write through a catalog": testWriteThroughACatalog, "first snapshot": testFirstSnapshot,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, cluster)
		})
	}
}

func testToast(t *testing.T, cluster *peers.Cluster) {
	s := followedDatabase(t, cluster, `CREATE TABLE t (id int PRIMARY KEY, n int, a text, b text); CREATE TABLE whole (LIKE t); ALTER TABLE whole REPLICA IDENTITY FULL;
		INSERT INTO t SELECT g, 0, `+toasted+` || g, `+toasted+` FROM generate_series(1, 5) g; INSERT INTO whole TABLE t`)
	p := s.follow("t", "whole")
	s.expect(`UPDATE whole SET n = 1; UPDATE t SET n = 1 WHERE id = 1; UPDATE t SET id = 20 WHERE id = 2;
		INSERT INTO t VALUES (6, 0, `+toasted+`, `+toasted+`); UPDATE t SET n = 2 WHERE id = 6; UPDATE t SET id = 60 WHERE id = 6;
		UPDATE t SET a = `+toasted+` WHERE id = 3; UPDATE t SET id = 30 WHERE id = 3; UPDATE t SET n = 3 WHERE id = 30;
		UPDATE t SET id = 0 WHERE id = 4; UPDATE t SET id = 4 WHERE id = 5; UPDATE t SET id = 5 WHERE id = 0`, "")
	s.expectEqual(p, "t")
	s.expectEqual(p, "whole")
	p.expectSnapshots("t", 1)
}

func testKeyChanges(t *testing.T, cluster *peers.Cluster) {
	s := followedDatabase(t, cluster, `CREATE TABLE t (a int, b text, v int, PRIMARY KEY (b, a)); INSERT INTO t VALUES (1, 'x', 0), (1, 'y', 0), (2, 'x', 0);
		CREATE TABLE indexed (id int PRIMARY KEY, code text NOT NULL UNIQUE); ALTER TABLE indexed REPLICA IDENTITY USING INDEX indexed_code_key;
		CREATE TABLE deferred (id int PRIMARY KEY DEFERRABLE, v json, n numeric); ALTER TABLE deferred REPLICA IDENTITY FULL;
		INSERT INTO indexed VALUES (1, 'a'), (2, 'b'); INSERT INTO deferred VALUES (1, '{}', 1.0), (2, '[]', NULL), (3, '1', 1.00)`)
	p := s.follow("t", "indexed", "deferred")
	s.expect(`UPDATE t SET v = 1 WHERE a = 1 AND b = 'x'; DELETE FROM t WHERE a = 1 AND b = 'x'; INSERT INTO t VALUES (1, 'x', 2); UPDATE t SET v = 3 WHERE v = 2;
		UPDATE t SET b = 'z' WHERE b = 'y'; INSERT INTO t VALUES (9, 'x', 0); DELETE FROM t WHERE a = 9;
		UPDATE indexed SET id = 7 WHERE code = 'a'; UPDATE indexed SET code = 'c' WHERE id = 2; UPDATE deferred SET id = 4 - id; DELETE FROM deferred WHERE n IS NULL`, "")
	for _, table := range []string{"t", "indexed", "deferred"} {
		s.expectEqual(p, table)
	}
	p.expect("SELECT transactions, inserts, updates, deletes FROM pimento_replication WHERE tablename = 't'", "1|2|3|2")
	p.expect("SELECT rows FROM pimento_datasets WHERE tablename = 't'", "3")
}

func testTruncate(t *testing.T, cluster *peers.Cluster) {
	s := followedDatabase(t, cluster, "CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1), (2)")
	p := s.follow("t")
	s.expect("INSERT INTO t VALUES (3); TRUNCATE t; INSERT INTO t VALUES (1), (4)", "")
	s.expect("INSERT INTO t VALUES (5)", "")
	s.sync(p, "t")
	p.expect("SELECT array_agg(id ORDER BY id) FROM t", "{1,4,5}")
	p.expectSnapshots("t", 1)
}

func (s *followedSource) awaitConfirmation() {
	s.t.Helper()
	s.eventually("SELECT confirmed_flush_lsn >= '"+s.query("SELECT pg_current_wal_lsn()")+"' FROM pg_replication_slots WHERE database = current_database() AND NOT temporary", "t")
}

func testIdleTables(t *testing.T, cluster *peers.Cluster) {
	s := followedDatabase(t, cluster, "CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE busy (id int)")
	p := s.follow("t")
	s.expect("INSERT INTO busy SELECT generate_series(1, 50000)", "")
	s.awaitConfirmation()
	p.kill()
	s.expect("INSERT INTO t VALUES (1)", "")
	s.expectEqual(p, "t")
	p.expectSnapshots("t", 0)
}

func testRestart(t *testing.T, cluster *peers.Cluster) {
	s := followedDatabase(t, cluster, "CREATE TABLE log (n int); ALTER TABLE log REPLICA IDENTITY FULL")
	p := s.follow("log")
	for round := range 3 { // a replay would double rows that have no key
		s.expect(fmt.Sprintf("INSERT INTO log VALUES (%d), (%[1]d)", round), "")
		s.sync(p, "log")
		confirmed := s.slots("confirmed_flush_lsn")
		p.expect("SELECT durable_position IS NULL OR pimento_wait_for('log', '"+confirmed+"', '0') FROM pimento_replication", "t")
		p.kill()
	}
	s.expectEqual(p, "log")
	p.expectSnapshots("log", 0)

	p.Kill()
	s.expect("DELETE FROM log WHERE n = 1", "")
	if err := os.RemoveAll(p.DataDir); err != nil {
		t.Fatal(err)
	}
	p.kill()
	p.connect()
	s.expectEqual(p, "log")
	if count := s.slots("count(*)"); count != "1" {
		t.Errorf("a server that has lost its data has left %s slots", count)
	}
}

// Rows without a key would show any overlap or gap between a snapshot and the stream.
func testFirstSnapshot(t *testing.T, cluster *peers.Cluster) {
	s := followedDatabase(t, cluster, "CREATE TABLE log AS SELECT g AS n FROM generate_series(1, 300000) g; ALTER TABLE log REPLICA IDENTITY FULL")
	p := startPod(t, "datasets: []", nil)
	p.edit("datasets:\n" + s.dataset("log", "log", onCayenne))
	for killed := false; p.query("SELECT state FROM pimento_datasets") != "Ready"; {
		s.expect("INSERT INTO log VALUES (-1)", "")
		if !killed && p.query("SELECT state FROM pimento_replication") == "snapshot" {
			killed = true
			p.kill()
		}
	}
	s.sync(p, "log")
	p.expect("SELECT count(*), sum(n) FROM log", s.query("SELECT count(*), sum(n) FROM log"))
}

func testHugeTransaction(t *testing.T, cluster *peers.Cluster) {
	s := followedDatabase(t, cluster, "CREATE TABLE t (id int PRIMARY KEY, pad text); INSERT INTO t VALUES (0, '')")
	p := s.follow("t")
	s.expect("INSERT INTO t SELECT g, repeat('x', 1000) FROM generate_series(1, 60000) g; UPDATE t SET pad = 'y' WHERE id % 3 = 0", "")
	for killed := false; ; {
		count := p.query("SELECT count(*), count(*) FILTER (WHERE pad = 'y') FROM t")
		if count == "60001|20001" {
			break
		} else if count != "1|0" {
			t.Fatalf("a part of a transaction: %s", count)
		} else if !killed && s.query("SELECT bool_or(spill_txns > 0) FROM pg_stat_replication_slots JOIN pg_replication_slots USING (slot_name) WHERE database = current_database()") == "t" {
			killed = true
			p.kill()
		}
	}
}

func testLostSlot(t *testing.T, cluster *peers.Cluster) {
	s := followedDatabase(t, cluster, "CREATE TABLE a (id int PRIMARY KEY); INSERT INTO a VALUES (1), (2); CREATE TABLE b AS TABLE a; ALTER TABLE b ADD PRIMARY KEY (id)")
	p := s.follow("a", "b")
	for _, loss := range []string{"pg_drop_replication_slot(slot_name)", "pg_replication_slot_advance(slot_name, pg_current_wal_lsn())"} {
		s.link.Cut()
		s.eventually("SELECT count(*) FROM pg_replication_slots WHERE database = current_database() AND active", "0")
		s.expect("UPDATE a SET id = id + 10; UPDATE b SET id = id + 20", "")
		s.slots(loss)
		s.link.Mend()
		s.expectEqual(p, "a")
		s.expectEqual(p, "b")
	}
	p.expectSnapshots("a", 3)

	p.edit("datasets:\n" + s.dataset("a", "a", onCayenne))
	s.eventually("SELECT tablename FROM pg_publication_tables", "a")
	p.edit("datasets: []")
	s.eventually("SELECT count(*) FROM pg_publication", "0")
	s.expect("SELECT count(*) FROM pg_replication_slots WHERE database = current_database()", "0")
}

func testChangedColumns(t *testing.T, cluster *peers.Cluster) {
	s := followedDatabase(t, cluster, "CREATE TYPE mood AS ENUM ('sad'); CREATE TABLE t (id int PRIMARY KEY, n int, m mood); INSERT INTO t VALUES (1, 1, 'sad')")
	text := "datasets:\n"
	for _, policy := range []string{"block", "fail", "append_new_columns", "sync_all_columns", "drop_and_recreate"} {
		text += s.dataset("t", "on_"+policy, onCayenne, "on_schema_change: "+policy)
	}
	p := startPod(t, text, nil)
	s.expect("ALTER TYPE mood ADD VALUE 'glad'", "")
	s.expect("ALTER TABLE t ADD extra text DEFAULT 'old'; INSERT INTO t VALUES (2, 2, 'glad', 'new')", "")
	for _, name := range []string{"on_append_new_columns", "on_sync_all_columns", "on_drop_and_recreate"} {
		p.eventually("TABLE "+name+" ORDER BY 1", "1|1|sad|old\n2|2|glad|new")
	}
	p.awaitError("on_fail", `column "extra" is new`)
	p.awaitError("on_block", `not copied: "extra"`)
	p.expect("TABLE on_fail", "1|1|sad")
	p.eventually("TABLE on_block ORDER BY 1", "1|1|sad\n2|2|glad")

	s.expect("ALTER TABLE t ALTER n TYPE bigint; UPDATE t SET n = 5000000000 WHERE id = 1", "")
	p.eventually("SELECT max(n) FROM on_sync_all_columns", "5000000000")
	p.awaitError("on_block", "from integer to bigint")
	p.expect("SELECT max(n) FROM on_block", "2")

	s.expect("ALTER TABLE t DROP n; DELETE FROM t WHERE id = 2", "")
	p.eventually("TABLE on_drop_and_recreate", "1|sad|old")
	p.awaitError("on_sync_all_columns", `column "n" is gone`)
	s.expect("ALTER TYPE mood RENAME VALUE 'sad' TO 'blue'; ALTER TABLE t ALTER extra TYPE text USING upper(extra)", "")
	p.eventually("TABLE on_drop_and_recreate", "1|blue|OLD")
}

func testRefusals(t *testing.T, cluster *peers.Cluster) {
	s := followedDatabase(t, cluster, `CREATE TABLE keyless (n int); CREATE TABLE nothing (id int PRIMARY KEY); ALTER TABLE nothing REPLICA IDENTITY NOTHING;
		CREATE TABLE t (id int PRIMARY KEY, n int, twice int GENERATED ALWAYS AS (2 * n) STORED); CREATE VIEW v AS TABLE t; CREATE TABLE plain (id int PRIMARY KEY);
		CREATE ROLE stranger LOGIN; CREATE ROLE reader LOGIN; GRANT SELECT ON plain TO reader; CREATE PUBLICATION given FOR TABLE plain`)
	as := func(more string) *postgresSource { return &postgresSource{params: s.params + ", " + more} }
	p := startPod(t, "datasets:\n"+s.dataset("keyless", "keyless", onCayenne)+s.dataset("nothing", "nothing", onCayenne)+s.dataset("t", "generated", onCayenne)+
		s.dataset("v", "v", onCayenne)+s.dataset("t", "other_key", "acceleration: {refresh_mode: changes, primary_key: n, refresh_sql: 'SELECT id, n FROM other_key'}")+
		as("pg_user: stranger").dataset("plain", "unreadable", onCayenne)+as("pg_user: reader").dataset("plain", "unpublished", onCayenne)+
		as("pg_user: reader, pg_publication: given, pg_replication_slot: mine").dataset("plain", "no_replication", onCayenne)+
		startPostgres(t).dataset("pg_catalog.pg_am", "level", "unsupported_type_action: ignore", onCayenne), nil)
	for name, fix := range map[string]string{"keyless": "ALTER TABLE keyless REPLICA IDENTITY FULL", "nothing": "cannot identify a row", "generated": "Leave it out with refresh_sql",
		"v": "not a logged table", "other_key": "the log lacks the key (n)", "unreadable": "GRANT SELECT", "unpublished": "CREATE PUBLICATION",
		"no_replication": `ALTER ROLE "reader" REPLICATION`, "level": "ALTER SYSTEM SET wal_level = logical"} {
		p.awaitError(name, fix)
	}
	s.expect("UPDATE keyless SET n = 1; DELETE FROM nothing", "")
	s.expect("ALTER ROLE reader REPLICATION; ALTER TABLE keyless REPLICA IDENTITY FULL; INSERT INTO keyless VALUES (1); INSERT INTO plain VALUES (2)", "")
	p.eventually("TABLE keyless UNION ALL TABLE no_replication", "1\n2")
}

func testPartitions(t *testing.T, cluster *peers.Cluster) {
	s := followedDatabase(t, cluster, `CREATE TABLE t (id int PRIMARY KEY, v text) PARTITION BY RANGE (id); CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10);
		CREATE TABLE high (v text, id int NOT NULL); ALTER TABLE t ATTACH PARTITION high FOR VALUES FROM (10) TO (20); INSERT INTO t VALUES (1, 'a'), (11, 'b')`)
	p := s.follow("t")
	s.expect("CREATE TABLE later PARTITION OF t FOR VALUES FROM (20) TO (30)", "")
	s.expect("INSERT INTO high VALUES ('c', 12); UPDATE t SET id = 21 WHERE id = 1; TRUNCATE t; INSERT INTO t VALUES (2, 'd'), (13, 'e'), (22, 'f'); UPDATE t SET id = 3 WHERE id = 22", "")
	s.expectEqual(p, "t")
	p.kill()
	p.expectSnapshots("t", 0)
	s.expect("TRUNCATE low", "")
	s.expectEqual(p, "t")
	s.expect("CREATE TABLE filled AS SELECT 31 AS id, 'g' AS v; ALTER TABLE filled ALTER id SET NOT NULL; ALTER TABLE t ATTACH PARTITION filled FOR VALUES FROM (30) TO (40)", "")
	p.eventually("TABLE t ORDER BY 1", "13|e\n31|g")
	p.Kill()
	s.expect("ALTER TABLE t DETACH PARTITION high", "")
	p.kill()
	p.eventually("TABLE t", "31|g")
}

func testLostLink(t *testing.T, cluster *peers.Cluster) {
	s := followedDatabase(t, cluster, "CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)")
	p := s.follow("t")
	s.link.Cut()
	p.awaitError("t", "PostgreSQL")
	p.eventually("SELECT state, lag_ms > 500, reconnects > 0 FROM pimento_replication", "reconnecting|t|t")
	p.expect("TABLE t", "1")

	// A transaction that reads the slot keeps it busy for as long as that takes.
	s.eventually("SELECT count(*) FROM pg_replication_slots WHERE database = current_database() AND active", "0")
	s.expect("INSERT INTO t VALUES (2)", "")
	rival := server.Connect(t, cluster.URL(s.database)+"&replication=database&default_query_exec_mode=simple_protocol").PgConn()
	rival.Exec(t.Context(), "START_REPLICATION SLOT "+s.slots("slot_name")+" LOGICAL 0/0 (proto_version '1', publication_names '"+s.query("SELECT pubname FROM pg_publication")+"')")
	s.eventually("SELECT count(*) FROM pg_replication_slots WHERE database = current_database() AND active", "1")
	s.link.Mend()
	p.awaitError("t", "is active")
	if err := rival.Conn().Close(); err != nil {
		t.Fatal(err)
	}
	s.expectEqual(p, "t")
	p.expectSnapshots("t", 1)
}

func testValues(t *testing.T, cluster *peers.Cluster) {
	const rows = `SELECT n + first, f, f, d, a, m, ARRAY[m, NULL], z, z, tz, i, b, j::jsonb, j::json, c, ip, 7, p FROM (VALUES
		(1, 'NaN'::float8, 'NaN'::numeric, '[0:1][1:1]={{1},{NULL}}'::int[], 'glad'::mood, '2024-03-10 01:02:03.456789+05:30'::timestamptz, '01:02+05:30'::timetz,
			'1 mon -2 days 03:04:05.6'::interval, '\x00ff'::bytea, '{"a":  [1.10, "é\n"]}', 'a', '10.0.0.1/8'::inet, point(1.5, 2)),
		(2, '-Infinity', '-0.000', '{}', 'sad', 'infinity', '24:00-12', '-1 year', '', 'null', '', '::1', NULL),
		(3, 0.1, 123456789012345678901234567890123456789012.5, NULL, NULL, '0001-01-01 BC', NULL, NULL, NULL, NULL, NULL, NULL, NULL)) v(n, f, d, a, m, z, tz, i, b, j, c, ip, p)`
	s := followedDatabase(t, cluster, `CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE DOMAIN small AS numeric(4, 1);
		CREATE TABLE t (id int PRIMARY KEY, f8 float8, f4 float4, d numeric, a int[], m mood, ms mood[], z timestamptz, day date, tz timetz, i interval, b bytea,
			jb jsonb, j json, c char(3), ip inet, s small, p point); INSERT INTO t `+strings.Replace(rows, "first", "0", 1))
	s.expect(fmt.Sprintf("ALTER DATABASE %s SET DateStyle = German; ALTER DATABASE %[1]s SET TimeZone = 'Asia/Kolkata'; ALTER DATABASE %[1]s SET IntervalStyle = sql_standard;"+
		"ALTER DATABASE %[1]s SET extra_float_digits = -5; ALTER DATABASE %[1]s SET bytea_output = escape", s.database), "")
	p := startPod(t, "datasets:\n"+s.dataset("t", "t", onCayenne, "unsupported_type_action: string"), nil)
	s.expect("INSERT INTO t "+strings.Replace(rows, "first", "10", 1), "")
	s.expectEqual(p, "t")
	p.expect("SELECT inserts FROM pimento_replication", "3")
}

func testFailedTable(t *testing.T, cluster *peers.Cluster) {
	s := followedDatabase(t, cluster, "CREATE TABLE good (id int PRIMARY KEY); CREATE TABLE bad (id int PRIMARY KEY, n int); INSERT INTO bad VALUES (1, 1)")
	p := s.follow("good", "bad")
	s.expect("ALTER TABLE bad ALTER n TYPE text; INSERT INTO bad VALUES (2, '2'); INSERT INTO good VALUES (1)", "")
	p.awaitError("bad", "from integer to text")
	s.expectEqual(p, "good")
	s.awaitConfirmation()
	s.eventually("SELECT tablename FROM pg_publication_tables", "good")
	p.expect("TABLE bad", "1|1")
	s.expect("DROP TABLE good", "")
	p.awaitError("good", "does not exist")
	s.awaitConfirmation()
	s.expect("ALTER TABLE bad ALTER n TYPE int USING n::int", "")
	s.expectEqual(p, "bad")
}

func testRules(t *testing.T, cluster *peers.Cluster) {
	s := followedDatabase(t, cluster, "CREATE TABLE t (id int PRIMARY KEY, at timestamp, secret text); INSERT INTO t VALUES (1, '2000-01-01', 'x')")
	p := startPod(t, "datasets:\n"+s.dataset("t", "t", "time_column: at", `acceleration: {refresh_mode: changes, refresh_sql: 'SELECT at, id FROM t',
			refresh_check_interval: 1s, refresh_data_window: 1h, retention_period: 1h, retention_check_enabled: true, retention_check_interval: 10ms}`)+
		s.dataset("t", "filtered", "acceleration: {refresh_mode: changes, refresh_sql: 'SELECT * FROM filtered WHERE id > 0'}")+
		s.dataset("t", "keyless", "acceleration: {refresh_mode: changes, refresh_sql: 'SELECT at FROM keyless'}")+
		"  - {from: 'localpod:t', name: child, acceleration: {refresh_mode: changes}}\n", nil)
	s.expect("INSERT INTO t VALUES (2, '2000-01-02', 'y')", "")
	s.sync(p, "t")
	p.expect("TABLE t ORDER BY id", "2000-01-01 00:00:00|1\n2000-01-02 00:00:00|2")
	for _, key := range []string{"refresh_check_interval", "refresh_data_window", "retention_period"} {
		if !strings.Contains(p.Output(), key+": it does not apply with refresh_mode: changes") {
			t.Errorf("the pod is not told of %s", key)
		}
	}
	p.awaitError("filtered", "not filter")
	p.awaitError("keyless", "leaves out a column of the source's key")
	p.awaitError("child", "no change stream")
	p.expectPart("REFRESH MATERIALIZED VIEW t", "refreshes do not apply")
	if status, body := p.request("POST", "/v1/datasets/t/acceleration/refresh", ""); status != http.StatusBadRequest {
		t.Errorf("a refresh on demand: %d %s", status, body)
	}
}
