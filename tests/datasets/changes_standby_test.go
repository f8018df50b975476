//go:build integration

package datasets

import (
	"regexp"
	"strings"
	"testing"

	"pimento/tests/peers"
	"pimento/tests/server"
)

func TestPostgresChangesFromAStandby(t *testing.T) {
	t.Parallel()
	primary := followedDatabase(t, peers.StartOracle(t, "wal_level=logical"), "CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t VALUES (1, 'a'), (2, 'b')")
	cluster := primary.cluster.StartStandby(t, "wal_level=logical", "hot_standby_feedback=on")
	standby := postgresOn(t, cluster)
	standby.params += ", pg_db: " + primary.database
	p := startPod(t, "datasets:\n"+standby.dataset("t", "t", onCayenne), nil)

	p.awaitError("t", "On the primary, as the table's owner, run: CREATE PUBLICATION")
	fix := regexp.MustCompile(`CREATE PUBLICATION "[^;]+`).FindString(p.query("SELECT error FROM pimento_datasets"))
	// Without an open transaction, the record that the primary logs 15 seconds after its last write might end the wait.
	holder := &pod{t: t, conn: server.Connect(t, primary.cluster.URL(primary.database)).PgConn()}
	holder.expect("BEGIN; INSERT INTO t VALUES (3, 'c')", "")
	primary.expect(fix, "")
	const advice = "run: SELECT pg_log_standby_snapshot();"
	p.eventually("SELECT state, strpos(error, '"+advice+"') > 0 FROM pimento_replication", "snapshot|t")
	if !strings.Contains(p.Output(), advice) {
		t.Errorf("the log does not tell of the wait:\n%s", p.Output())
	}
	holder.expect("COMMIT", "")
	p.await("the snapshot", func() bool {
		primary.query("SELECT pg_log_standby_snapshot()")
		return p.query("SELECT state, refreshes, error FROM pimento_datasets") == "Ready|1|NULL"
	})
	primary.expectEqual(p, "t")

	primary.expect("UPDATE t SET v = 'z' WHERE id = 1; DELETE FROM t WHERE id = 2", "")
	primary.expectEqual(p, "t")
	p.Kill()
	primary.expect("INSERT INTO t VALUES (4, 'd')", "")
	p.kill()
	primary.expectEqual(p, "t")
	for _, restart := range []func() error{cluster.Restart, cluster.Crash} {
		primary.expect("UPDATE t SET id = id + 10", "")
		must(0, restart())
		primary.expect("UPDATE t SET v = v || id", "")
		primary.expectEqual(p, "t")
	}
	p.expectSnapshots("t", 0)
	primary.expect("SELECT count(*) FROM pg_replication_slots", "0")
}

func TestPostgresChangesThroughFailuresOfTheSource(t *testing.T) {
	t.Parallel()
	cluster := peers.StartOracle(t, "wal_level=logical", "max_slot_wal_keep_size=16MB")
	// A change that came twice would show in a table without a key.
	s := followedDatabase(t, cluster, "CREATE TABLE t (id int, v text); ALTER TABLE t REPLICA IDENTITY FULL; INSERT INTO t VALUES (1, 'a')")
	holder := &pod{t: t, conn: server.Connect(t, cluster.URL(s.database)).PgConn()}
	holder.expect("BEGIN; INSERT INTO t VALUES (2, 'b')", "")
	p := startPod(t, "", nil)
	p.edit("datasets:\n" + s.dataset("t", "t", onCayenne))
	p.eventually("SELECT error ~ 'transactions that were writing.*pg_stat_activity' FROM pimento_datasets", "t")
	holder.expect("COMMIT", "")
	s.expectEqual(p, "t")

	for _, restart := range []func() error{cluster.Crash, cluster.Restart} {
		s.expect("INSERT INTO t SELECT g, 'seen' FROM generate_series(1, 20) g", "")
		s.sync(p, "t")
		s.expect("INSERT INTO t SELECT g, 'in flight' FROM generate_series(1, 20) g", "")
		s.expect("BEGIN; INSERT INTO t VALUES (0, 'never committed')", "")
		must(0, restart())
		s.conn = server.Connect(t, cluster.URL(s.database)).PgConn()
		s.expect("DELETE FROM t WHERE id % 3 = 1", "")
		s.expectEqual(p, "t")
	}
	p.expectSnapshots("t", 1)

	s.link.Cut()
	for range 3 {
		s.expect("UPDATE t SET id = id + 1", "")
		s.query("SELECT pg_switch_wal()")
	}
	s.expect("CHECKPOINT", "")
	s.expect("SELECT wal_status FROM pg_replication_slots", "lost")
	s.link.Mend()
	s.expectEqual(p, "t")
	p.expectSnapshots("t", 2)
	s.expect("SELECT wal_status FROM pg_replication_slots", "reserved")
	if !strings.Contains(p.Output(), "has been invalidated; see max_slot_wal_keep_size") {
		t.Errorf("the log does not say why the copy was replaced:\n%s", p.Output())
	}

	// A copy of the source's files has the slot too.
	restore := cluster.Save(t)
	s.conn = server.Connect(t, cluster.URL(s.database)).PgConn()
	s.query("SELECT pg_switch_wal()")
	s.expect("INSERT INTO t VALUES (0, 'lost')", "")
	s.expectEqual(p, "t")
	restore()
	s.conn = server.Connect(t, cluster.URL(s.database)).PgConn()
	s.expect("INSERT INTO t VALUES (0, 'restored')", "")
	p.expectSnapshots("t", 3)
	s.expectEqual(p, "t")
}

func TestPostgresChangesOfGeneratedColumns(t *testing.T) {
	t.Parallel()
	s := followedDatabase(t, peers.Installation(t, peers.SpeedPeer).StartForTest(t, "wal_level=logical"), `
		CREATE TABLE t (id int PRIMARY KEY, twice int GENERATED ALWAYS AS (n * 2) STORED, n int); INSERT INTO t (id, n) VALUES (1, 1), (2, 2);
		CREATE TABLE keyless (n int, twice int GENERATED ALWAYS AS (n * 2) STORED); ALTER TABLE keyless REPLICA IDENTITY FULL; INSERT INTO keyless VALUES (1), (1), (2);
		CREATE TABLE computed (id int PRIMARY KEY, twice int GENERATED ALWAYS AS (id * 2) VIRTUAL); CREATE PUBLICATION plain FOR TABLE t;
		CREATE TABLE whole (id int PRIMARY KEY, twice int GENERATED ALWAYS AS (id * 2) VIRTUAL); ALTER TABLE whole REPLICA IDENTITY FULL`)
	text := "datasets:\n" + s.dataset("t", "t", onCayenne) + s.dataset("keyless", "keyless", onCayenne) + s.dataset("computed", "computed", onCayenne)
	text += s.dataset("whole", "whole", "acceleration: {refresh_mode: changes, refresh_sql: SELECT id FROM whole}")
	s.params += ", pg_publication: plain, pg_replication_slot: plain"
	p := startPod(t, text+s.dataset("t", "plain", onCayenne)+s.dataset("keyless", "unpublished", onCayenne), nil)
	p.awaitError("whole", "REPLICA IDENTITY DEFAULT")
	p.awaitError("unpublished", "SET (publish_generated_columns = stored)")
	s.expect("DELETE FROM whole; UPDATE keyless SET n = n", "") // which publishing them would have forbidden
	p.awaitError("computed", `the generated column "twice", which PostgreSQL does not send`)
	p.awaitError("plain", "SET (publish_generated_columns = stored)")
	s.expect("ALTER PUBLICATION plain SET (publish_generated_columns = stored)", "")
	p.expectSnapshots("plain", 1)
	s.expect("INSERT INTO t (id, n) VALUES (3, 3); UPDATE t SET n = 10 WHERE id = 1; DELETE FROM t WHERE id = 2; UPDATE keyless SET n = 5 WHERE n = 2; DELETE FROM keyless WHERE n = 1", "")
	s.expectEqual(p, "t")
	s.expectEqual(p, "keyless")
	s.sync(p, "plain")
	p.expect("SELECT id, twice FROM plain ORDER BY id", "1|20\n3|6")
	p.expectSnapshots("t", 1)
	p.expectSnapshots("keyless", 1)
}
