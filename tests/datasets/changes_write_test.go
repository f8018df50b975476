//go:build integration

package datasets

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"pimento/tests/peers"
)

const (
	writesBack = "access: read_write, replication: {enabled: true}, acceleration: {engine: cayenne, mode: file, refresh_mode: changes, write_mode: write_back}"
	// audited counts the changes that reach the table t.
	audited = `CREATE TABLE audit (operation text); CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN INSERT INTO audit VALUES (TG_OP); RETURN NULL; END$$;
		CREATE TRIGGER audit AFTER INSERT OR UPDATE OR DELETE ON t FOR EACH ROW EXECUTE FUNCTION audit();`
)

func testWriteThrough(t *testing.T, cluster *peers.Cluster) {
	s := followedDatabase(t, cluster, "CREATE TABLE t (id serial PRIMARY KEY, n int); CREATE TABLE log (n int); ALTER TABLE log REPLICA IDENTITY FULL")
	p := startPod(t, "datasets:\n"+s.dataset("t", "t", "access: read_write", onCayenne)+s.dataset("log", "log", "access: read_write", onCayenne), nil)
	p.expect("INSERT INTO t (n) VALUES (0) RETURNING id", "1")
	for n := 1; n <= 10; n++ {
		p.expect("UPDATE t SET n = n + 1; INSERT INTO log VALUES (0)", "")
		p.expect("SELECT n, (SELECT count(*) FROM log) FROM t", fmt.Sprintf("%d|%[1]d", n))
	}
	p.kill()
	s.expectEqual(p, "log")
}

func (p *pod) awaitDelivery() {
	p.t.Helper()
	p.eventually("SELECT count(*) FROM pimento.pending_writes", "0")
}

func testWriteBack(t *testing.T, cluster *peers.Cluster) {
	s := followedDatabase(t, cluster, `CREATE TABLE t (id serial PRIMARY KEY, n int CHECK (n < 100), "it's" text DEFAULT 'd''x', at timestamptz DEFAULT now(), b bytea);
		INSERT INTO t (n) VALUES (0), (0); `+audited)
	p := startPod(t, "datasets:\n"+s.dataset("t", "t", writesBack)+s.dataset("t", "unreplicated", "access: read_write, acceleration: {write_mode: write_back}"), nil)
	p.awaitError("unreplicated", "replication: {enabled: true}")
	s.link.Cut()
	p.expect(`CREATE ROLE clerk; GRANT ALL ON t TO clerk`, "")
	p.expect(`SET ROLE clerk; SET DateStyle = German; INSERT INTO t (id, n, b) VALUES (3, 1, '\x00'); UPDATE t SET n = n + 1; DELETE FROM t WHERE id = 2`, "")
	p.expect("BEGIN; UPDATE t SET n = 50; ROLLBACK", "")
	p.expectPart("INSERT INTO t (n) VALUES (1)", `ERROR 0A000: the default of column "id" can be computed only at the source`)
	p.expectPart("UPDATE t SET id = 9 WHERE id = 1", "ERROR 0A000")
	p.expectPart("TRUNCATE t", "ERROR 0A000")
	p.expectPart("TABLE pimento.pending_writes", "ERROR 42501")
	s.expect("UPDATE t SET n = 77 WHERE id = 1; INSERT INTO t (id, n) VALUES (4, 4); DELETE FROM audit", "")
	p.kill()
	p.expect(`SELECT id, n, "it's" FROM t ORDER BY 1`, "1|1|d'x\n3|2|d'x")
	s.link.Mend()
	p.awaitDelivery()
	s.expect("SELECT id, n FROM t ORDER BY 1", "1|1\n3|2\n4|4")
	s.expect("SELECT operation, count(*) FROM audit GROUP BY 1 ORDER BY 1", "DELETE|1\nINSERT|1\nUPDATE|3")
	s.expectEqual(p, "t")

	p.expect("UPDATE t SET n = 100 WHERE id = 1", "")
	p.awaitError("t", "violates check constraint")
	p.expect("SELECT pending_writes FROM pimento_replication", "1")
	p.expect("UPDATE t SET n = 99 WHERE id = 1", "")
	s.eventually("SELECT n FROM t WHERE id = 1", "99")
	p.expectSnapshots("t", 0)

	p.edit("datasets:\n" + s.dataset("t", "t", onCayenne))
	p.eventually("SELECT count(*) FROM pg_trigger", "0")
	p.expectPart("DELETE FROM t", "read-only dataset")
	s.expectEqual(p, "t")
}

// The source commits the write after the server has died, and the slot that has its receipt is lost.
func testWriteBackBeforeACrash(t *testing.T, cluster *peers.Cluster) {
	s := followedDatabase(t, cluster, "CREATE TABLE t (id int PRIMARY KEY, n int); "+audited+`
		CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END$$;
		CREATE CONSTRAINT TRIGGER hold AFTER INSERT ON t INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION hold()`)
	p := startPod(t, "datasets:\n"+s.dataset("t", "t", writesBack), nil)
	s.query("SELECT pg_advisory_lock(1)")
	p.expect("INSERT INTO t VALUES (1, 1)", "")
	s.eventually("SELECT query FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'", "COMMIT")
	p.Kill()
	s.query("SELECT pg_advisory_unlock(1)")
	s.eventually("UPDATE t SET n = 2 RETURNING n", "2")
	s.eventually("SELECT count(*) FROM pg_replication_slots WHERE database = current_database() AND active", "0")
	s.slots("pg_drop_replication_slot(slot_name)")
	p.kill()
	p.awaitDelivery()
	p.eventually("TABLE t", "1|2")
	s.expect("TABLE audit", "INSERT\nUPDATE")
}

func testWriteBackMeetsTriggers(t *testing.T, cluster *peers.Cluster) {
	s := followedDatabase(t, cluster, `CREATE TABLE t (id int PRIMARY KEY, n int, j json); INSERT INTO t VALUES (1, 1, '{}'), (2, 2, NULL);
		CREATE TRIGGER a BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger();
		CREATE FUNCTION veto() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN IF TG_OP = 'DELETE' THEN UPDATE t SET n = 0 WHERE id = OLD.id; END IF; RETURN NULL; END$$;
		CREATE TRIGGER b BEFORE UPDATE ON t FOR EACH ROW WHEN (NEW.n < 0) EXECUTE FUNCTION veto();
		CREATE TRIGGER c BEFORE DELETE ON t FOR EACH ROW EXECUTE FUNCTION veto()`)
	p := startPod(t, "datasets:\n"+s.dataset("t", "t", writesBack), nil)
	p.expect("UPDATE t SET n = n WHERE id = 1; DELETE FROM t WHERE id = 2", "")
	p.awaitDelivery()
	p.expect("SELECT id, n FROM t ORDER BY 1", "1|1\n2|0")
	p.expect("UPDATE t SET n = -1 WHERE id = 1", "")
	p.awaitError("t", "has dropped a write")
	p.expect("UPDATE t SET n = 1 WHERE id = 1", "")
	p.awaitDelivery()
	s.expectEqual(p, "t")
}

func testWriteThroughACatalog(t *testing.T, cluster *peers.Cluster) {
	s := followedDatabase(t, cluster, "CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE computed (id int PRIMARY KEY, twice int GENERATED ALWAYS AS (2 * id) STORED)")
	p := startPod(t, "catalogs:\n  - {from: postgres, name: shop, params: {"+s.params+"}, access: read_write, "+onCayenne+"}\n", nil)
	p.expect("INSERT INTO shop.public.computed VALUES (2)", "")
	p.expect("TABLE shop.public.computed", "2|4")
	p.expect("INSERT INTO shop.public.t VALUES (1)", "")
	p.expect("TABLE shop.public.t", "1")
}

func TestWriteBackChaos(t *testing.T) {
	s := followedDatabase(t, startLogicalCluster(t), "CREATE TABLE t (id int PRIMARY KEY, n int); INSERT INTO t SELECT g, 0 FROM generate_series(1, 6) g;"+audited)
	p := startPod(t, "datasets:\n"+s.dataset("t", "t", writesBack), nil)
	local, remote := 0, 0
	p.chaos(s.link, func(random *rand.Rand) {
		s.expect(fmt.Sprint("UPDATE t SET n = n + 1 WHERE id = ", 4+random.IntN(3)), "")
		if remote++; !p.Exited() {
			p.expect(fmt.Sprint("UPDATE t SET n = n + 1 WHERE id = ", 1+random.IntN(3)), "")
			local++
		}
	})
	p.awaitDelivery()
	s.expect("SELECT sum(n) FILTER (WHERE id <= 3), (SELECT count(*) FROM audit) FROM t", fmt.Sprint(local, "|", local+remote))
	s.expectEqual(p, "t")
}
