//go:build integration

package datasets

import (
	"strings"
	"testing"

	"pimento/tests/peers"
)

const ownSlots = "SELECT count(*) FROM pg_replication_slots WHERE database = current_database() AND NOT temporary"

func testEditedCatalog(t *testing.T, cluster *peers.Cluster) {
	s := followedDatabase(t, cluster, "CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)")
	catalog := func(params, more string) string {
		return "catalogs:\n  - {from: postgres, name: shop, params: {" + s.params + params + "}, " + more + "}\n"
	}
	p := startPod(t, catalog("", onCayenne), nil)
	p.edit(catalog(", pg_user: nobody", onCayenne))
	p.eventually("SELECT count(*) FROM pimento_replication", "0")
	s.expect(ownSlots, "1")
	p.edit(catalog("", onCayenne))
	p.eventually("SELECT state FROM pimento_replication", "streaming")
	p.edit(catalog("", "acceleration: {refresh_mode: full}"))
	s.eventually(ownSlots, "0")
	p.eventually("TABLE shop.public.t", "1")
}

func testSlotsOfOneName(t *testing.T, cluster *peers.Cluster) {
	s := followedDatabase(t, cluster, "CREATE TABLE t (id int PRIMARY KEY)")
	shard := followedAs(t, startLogicalCluster(t), s.database, "CREATE TABLE t (id int PRIMARY KEY)")
	p := startPod(t, "datasets:\n"+s.dataset("t", "t", onCayenne)+shard.dataset("t", "shard", onCayenne), nil)
	p.expect("SELECT count(*), count(DISTINCT stream) FROM pimento_replication WHERE state = 'streaming'", "2|1")
	p.edit("datasets:\n" + s.dataset("t", "t", onCayenne))
	shard.eventually(ownSlots, "0")

	moved := &postgresSource{params: strings.Replace(s.params, "127.0.0.1", "localhost", 1)}
	p.edit("datasets:\n" + moved.dataset("t", "t", onCayenne))
	p.await("a warning", func() bool { return strings.Contains(p.Output(), "a change stream is left at its source") })
	s.expect("INSERT INTO t VALUES (1)", "")
	s.expectEqual(p, "t")
}

func testEndOfWriteBack(t *testing.T, cluster *peers.Cluster) {
	s := followedDatabase(t, cluster, "CREATE TABLE t (id int PRIMARY KEY, n int CHECK (n < 100)); INSERT INTO t VALUES (1, 1)")
	p := startPod(t, "datasets:\n"+s.dataset("t", "t", writesBack), nil)
	p.expect("UPDATE t SET n = 100", "")
	p.awaitError("t", "violates check constraint")
	p.edit("datasets:\n" + s.dataset("t", "t", onCayenne))
	p.eventually("TABLE t", "1|1")
	p.awaitError("t", "have not reached the source")
	s.expect("ALTER TABLE t DROP CONSTRAINT t_n_check", "")
	p.edit("datasets:\n" + s.dataset("t", "t", writesBack))
	s.eventually("TABLE t", "1|100")
	s.expectEqual(p, "t")
}

func testWithoutFirstSnapshot(t *testing.T, cluster *peers.Cluster) {
	s := followedDatabase(t, cluster, "CREATE TABLE t (id int PRIMARY KEY, n int, a text); INSERT INTO t VALUES (1, 0, "+toasted+")")
	later := &postgresSource{params: s.params + ", pg_replication_initial_snapshot: disabled"}
	p := startPod(t, "datasets:\n"+later.dataset("t", "t", onCayenne), nil)
	s.expect("INSERT INTO t VALUES (2, 0, 'b')", "")
	p.eventually("SELECT id FROM t", "2")
	s.expect("UPDATE t SET n = 1 WHERE id = 1", "")
	s.expectEqual(p, "t")
}

func testColumnList(t *testing.T, cluster *peers.Cluster) {
	s := followedDatabase(t, cluster, "CREATE TABLE t (id int PRIMARY KEY, n int, secret text); CREATE PUBLICATION given FOR TABLE t (id, n)")
	given := &postgresSource{params: s.params + ", pg_publication: given"}
	p := startPod(t, "datasets:\n"+given.dataset("t", "whole", onCayenne)+
		given.dataset("t", "part", "acceleration: {refresh_mode: changes, refresh_sql: 'SELECT id, n FROM part'}"), nil)
	s.expect("INSERT INTO t VALUES (1, 2, 'x')", "")
	p.eventually("TABLE part", "1|2")
	p.expectSnapshots("part", 1)
	p.awaitError("whole", `leaves out the column "secret"`)
}

// The write's return is what tells of the new column, and the snapshot that follows is past its receipt.
func testWriteBackBeforeASnapshot(t *testing.T, cluster *peers.Cluster) {
	s := followedDatabase(t, cluster, "CREATE TABLE t (id int PRIMARY KEY, n int); "+audited)
	p := startPod(t, "datasets:\n"+s.dataset("t", "t", writesBack, "on_schema_change: append_new_columns"), nil)
	s.expect("ALTER TABLE t ADD extra int", "")
	p.expect("INSERT INTO t VALUES (1, 1)", "")
	p.awaitDelivery()
	s.expectEqual(p, "t")
	s.expect("TABLE audit", "INSERT")
}
