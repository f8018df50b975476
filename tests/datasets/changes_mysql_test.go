//go:build integration

package datasets

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"testing"
)

const binlogRestarts = ", mysql_replication_invalid_checkpoint_behavior: restart"

type binlogTests map[string]func(*binlogServer, *testing.T)

func (m *binlogServer) runTogether(t *testing.T, tests binlogTests) {
	t.Run("together", func(t *testing.T) {
		for name, test := range tests {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				test(m, t)
			})
		}
	})
}

func TestMySQLChangesByGTID(t *testing.T) {
	t.Parallel()
	m := startBinlogServer(t, true)
	m.runTogether(t, binlogTests{"values": (*binlogServer).testValues, "transactions": (*binlogServer).testTransactions, "definitions": (*binlogServer).testDefinitions,
		"policies": (*binlogServer).testPolicies, "cascades": (*binlogServer).testCascades, "positions": (*binlogServer).testPositions})
	t.Run("unfit events", m.testUnfitEvents)
	t.Run("replica", m.testReplica)
	t.Run("purge", m.testPurge)
}

func TestMySQLChangesByOffset(t *testing.T) {
	t.Parallel()
	m := startBinlogServer(t, false, "--innodb-native-foreign-keys=ON", "--log-replica-updates=OFF", "--binlog-ignore-db=unlogged")
	m.runTogether(t, binlogTests{"values": (*binlogServer).testValues, "transactions": (*binlogServer).testTransactions,
		"refusals": (*binlogServer).testRefusals, "positions": (*binlogServer).testPositions})
	t.Run("slow commits", m.testSlowCommits)
	t.Run("purge", m.testPurge)
	t.Run("crash", m.testCrash)
	t.Run("settings", m.testSettings)
}

func (m *binlogServer) testTransactions(t *testing.T) {
	s := m.source(t, `CREATE TABLE t (a int, b varchar(9), v longtext, PRIMARY KEY (b, a)); INSERT INTO t VALUES (1, 'x', ''), (1, 'y', ''), (2, 'x', '');
		CREATE TABLE plain (id int PRIMARY KEY) ENGINE = MyISAM; CREATE TABLE other (id int);
		CREATE TABLE odd (id int PRIMARY KEY, j json, hidden int INVISIBLE, twice int AS (2 * id), kept int AS (3 * id) STORED, shown text AS (concat('n', id)),
			KEY ((id + 1)), KEY ((CAST(j AS UNSIGNED ARRAY))))`)
	p := s.follow("t", "plain", "odd")
	s.exec(`BEGIN; UPDATE t SET v = 1 WHERE a = 1 AND b = 'x'; DELETE FROM t WHERE a = 1 AND b = 'x'; INSERT INTO t VALUES (1, 'x', 2); UPDATE t SET b = 'Y' WHERE b = 'y';
		REPLACE INTO t VALUES (2, 'X', 3); COMMIT; FLUSH BINARY LOGS; CREATE TABLE copied AS SELECT * FROM t;
		INSERT INTO odd (id, j, hidden) VALUES (1, '[1]', 1), (2, '[2]', 2), (3, '[]', 3); UPDATE odd SET hidden = 7 WHERE id = 1; UPDATE odd SET id = 9 WHERE id = 2; DELETE FROM odd WHERE id = 3`)
	s.expectEqual(p, "t", "odd")
	const large = "INSERT INTO t WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 60) SELECT i, '%s', repeat('x', 100000) FROM n"
	for _, statements := range []string{
		"BEGIN; INSERT INTO t VALUES (3, 'x', ''); SAVEPOINT `a b`; INSERT INTO t VALUES (4, 'x', ''); INSERT INTO plain VALUES (1); SAVEPOINT inner_one; DELETE FROM t; ROLLBACK TO `A B`; INSERT INTO t VALUES (5, 'x', ''); COMMIT",
		"BEGIN; SAVEPOINT first; INSERT INTO t VALUES (6, 'x', ''); INSERT INTO plain VALUES (2); ROLLBACK TO first; INSERT INTO t VALUES (7, 'x', ''); COMMIT",
		"BEGIN; INSERT INTO t VALUES (8, 'x', ''); INSERT INTO plain VALUES (3); ROLLBACK",
		"BEGIN; " + fmt.Sprintf(large, "before") + "; SAVEPOINT a; " + fmt.Sprintf(large, "kept") + "; SAVEPOINT a; INSERT INTO plain VALUES (4); " + fmt.Sprintf(large, "undone") + "; ROLLBACK TO a; DELETE FROM t WHERE a = 9; COMMIT",
		"TRUNCATE t; INSERT INTO t VALUES (1, 'z', ''); /* t */ TRUNCATE TABLE `" + s.database + "` . other; truncate table plain",
	} {
		if m.byGTID { // which forbids mixing engines. A temporary table cannot be undone either.
			statements = regexp.MustCompile(`INSERT INTO plain VALUES \((\d)\)`).ReplaceAllString(statements, "CREATE TEMPORARY TABLE passing$1 (n int)")
		}
		s.exec(statements)
		s.expectEqual(p, "t", "plain")
	}
	p.expect("SELECT sum(refreshes) FROM pimento_datasets", "3")
}

func (m *binlogServer) testDefinitions(t *testing.T) {
	s := m.source(t, `CREATE TABLE t (id int PRIMARY KEY, a int, b int, e enum('x', 'y')) PARTITION BY RANGE (id) (PARTITION low VALUES LESS THAN (10), PARTITION high VALUES LESS THAN MAXVALUE);
		INSERT INTO t VALUES (1, 1, 2, 'x'), (11, 1, 2, 'y'); CREATE TABLE calm (id int PRIMARY KEY)`)
	p := s.follow("t", "calm")
	s.exec("ALTER TABLE t ADD INDEX i (a, b), COMMENT 'drop'; CREATE INDEX j ON t (b); ANALYZE TABLE t; CREATE TABLE IF NOT EXISTS t (id int); CREATE TABLE t2 LIKE t; DROP TABLE t2; INSERT INTO t VALUES (2, 1, 2, 'y')")
	s.expectEqual(p, "t")
	p.expectSnapshots("t", 1)
	for i, statements := range []string{
		"ALTER TABLE t TRUNCATE PARTITION low",
		"INSERT INTO t VALUES (3, 1, 2, 'x'); ALTER TABLE t MODIFY a int AFTER b, MODIFY e enum('y', 'x'); INSERT INTO t VALUES (4, 2, 1, 'x'); ALTER TABLE t MODIFY b int AFTER a, MODIFY e enum('x', 'y')",
		"CREATE TABLE next LIKE t; INSERT INTO next VALUES (5, 5, 5, 'y'); RENAME TABLE t TO former, next TO t",
	} {
		s.link.Cut()
		s.exec(statements + fmt.Sprintf("; INSERT INTO calm VALUES (%d)", i))
		s.link.Mend()
		s.expectEqual(p, "t", "calm")
	}
	s.exec("DROP TABLE t; INSERT INTO calm VALUES (9)")
	p.awaitError("t", "doesn't exist")
	s.exec("RENAME TABLE former TO t")
	s.expectEqual(p, "t", "calm")
	p.expectSnapshots("calm", 1)
}

func (m *binlogServer) testPolicies(t *testing.T) {
	s := m.source(t, "CREATE TABLE t (id int PRIMARY KEY, n int); INSERT INTO t VALUES (1, 1)")
	var text string
	for _, policy := range []string{"block", "fail", "sync_all_columns", "drop_and_recreate"} {
		text += s.dataset("t", "on_"+policy, "", onCayenne, "on_schema_change: "+policy)
	}
	p := mysqlPod(t, text, s.dataset("t", "fresh", ", mysql_replication_initial_snapshot: disabled", onCayenne))
	s.exec("INSERT INTO t VALUES (0, 0)")
	p.eventually("TABLE fresh", "0|0")
	s.exec("DELETE FROM t WHERE id = 0")
	s.sync(p, "on_fail")
	s.exec("ALTER TABLE t ADD extra char(3) DEFAULT 'old' AFTER id; INSERT INTO t VALUES (2, 'new', 2)")
	p.eventually("SELECT id, n, extra FROM on_sync_all_columns ORDER BY 1", "1|1|old\n2|2|new")
	p.awaitError("on_fail", `column "extra" is new`)
	p.awaitError("on_block", `not copied: "extra"`)
	p.expect("TABLE on_fail", "1|1")
	s.exec("INSERT INTO t VALUES (3, '', 3)")
	p.eventually("TABLE on_block ORDER BY 1", "1|1\n2|2\n3|3")
	s.exec("ALTER TABLE t DROP n; DELETE FROM t WHERE id > 1")
	p.eventually("TABLE on_drop_and_recreate", "1|old")
	p.awaitError("on_sync_all_columns", `column "n" is gone`)
}

const binlogFamily = `CREATE TABLE parent (id int PRIMARY KEY); INSERT INTO parent VALUES (1), (2), (3);
	CREATE TABLE child (id int PRIMARY KEY, a int, b int, FOREIGN KEY (a) REFERENCES parent (id) ON DELETE CASCADE ON UPDATE CASCADE, FOREIGN KEY (b) REFERENCES parent (id) ON DELETE SET NULL);
	INSERT INTO child VALUES (1, 1, 2), (2, 3, 2), (3, 3, 1)`

func (m *binlogServer) testCascades(t *testing.T) {
	s := m.source(t, binlogFamily)
	p := s.follow("child")
	s.exec("DELETE FROM parent WHERE id = 1; UPDATE parent SET id = 4 WHERE id = 3")
	s.sync(p, "child")
	p.expect("TABLE child ORDER BY 1", "2|4|2\n3|4|NULL")
}

func (m *binlogServer) testPositions(t *testing.T) {
	s := m.source(t, "CREATE TABLE t (id int PRIMARY KEY)")
	p := mysqlPod(t, s.datasets(", mysql_replication_server_id: 77, mysql_replication_checkpoint_interval: 10s, mysql_replication_ready_lag: 5s", "t"))
	if m.byGTID {
		s.exec("SET gtid_next = 'AUTOMATIC:a_tag'; INSERT INTO t VALUES (0); SET gtid_next = 'AUTOMATIC'")
	}
	s.exec("INSERT INTO t VALUES (1); FLUSH BINARY LOGS")
	file, offset, _ := s.end()
	p.expect("SELECT pimento_wait_for('t', '"+file+":"+offset+"', '30 seconds'), pimento_wait_for('t', 'binlog.999999:4', '0')", "t|f")
	expectMySQLParts(t, p.query("SELECT pimento_wait_for('t', '0/16B374D', '0')"), "ERROR 22023")
	p.eventually("SELECT state, lag_bytes, lag_ms FROM pimento_replication", "streaming|0|0")
	p.kill()
	s.exec("INSERT INTO t VALUES (2)")
	s.expectEqual(p, "t")
	p.expectSnapshots("t", 0)
}

// testUnfitEvents has sessions log what cannot be followed. Each table stops before it, and no other does.
func (m *binlogServer) testUnfitEvents(t *testing.T) {
	cases := []struct{ table, statements, message string }{
		{"statement", "SET binlog_format = STATEMENT; UPDATE $T SET n = 2; SET binlog_format = ROW", "SET PERSIST binlog_format = 'ROW'"},
		{"minimal", "SET binlog_row_image = MINIMAL; UPDATE $T SET n = 2; SET binlog_row_image = FULL", "SET PERSIST binlog_row_image = 'FULL'"},
		{"partial", "SET binlog_row_value_options = PARTIAL_JSON; UPDATE $T SET n = 2, j = JSON_SET(j, '$[0]', 2); SET binlog_row_value_options = ''", "binlog_row_value_options = ''"},
		{"xa", "XA START 'x'; UPDATE $T SET n = 2; XA END 'x'; XA PREPARE 'x'; XA COMMIT 'x'", "XA transactions are not supported"},
		{"one_phase", "XA START 'y'; UPDATE $T SET n = 2; XA END 'y'; XA COMMIT 'y' ONE PHASE", "XA transactions are not supported"},
		{"invalid", "UPDATE $T SET n = 2, d = '2023-02-31'", "cannot decode the transaction at binlog."},
	}
	s := m.source(t, "CREATE TABLE calm (id int PRIMARY KEY)")
	text := s.datasets("", "calm")
	for _, c := range cases {
		s.exec(strings.ReplaceAll("CREATE TABLE $T (id int PRIMARY KEY, n int, j json, d date); INSERT INTO $T VALUES (1, 1, JSON_ARRAY(1, repeat('x', 99)), NULL)", "$T", "t_"+c.table))
		text += s.dataset("t_"+c.table, "t_"+c.table, "", onCayenne)
	}
	p := mysqlPod(t, text, s.dataset("t_xa", "restarted", binlogRestarts, onCayenne))
	for i, c := range cases {
		s.exec(strings.ReplaceAll(c.statements, "$T", "t_"+c.table) + fmt.Sprintf("; INSERT INTO calm VALUES (%d)", i))
	}
	for _, c := range cases {
		p.awaitError("t_"+c.table, c.message)
		p.expect("SELECT n FROM t_"+c.table, "1")
	}
	p.eventually("SELECT n FROM restarted", "2")
	s.expectEqual(p, "calm")
	p.expectSnapshots("calm", 1)
	p.await("a warning of the statement", func() bool { return strings.Contains(p.Output(), "through a view, a trigger or a function") })

	s.exec("XA START 'z'; UPDATE t_xa SET n = 3; XA END 'z'; XA PREPARE 'z'")
	p = s.follow("t_xa")
	s.exec("XA COMMIT 'z'")
	p.eventually("SELECT n FROM t_xa", "3")
}

func (m *binlogServer) testRefusals(t *testing.T) {
	s := m.source(t, binlogFamily+`; CREATE TABLE keyless (n int NOT NULL UNIQUE); CREATE VIEW v AS TABLE parent; CREATE TABLE fleeting (id int PRIMARY KEY) ENGINE = MEMORY;
		CREATE DATABASE unlogged; CREATE TABLE unlogged.t (id int PRIMARY KEY); CREATE TABLE wide (id int PRIMARY KEY, secret int);
		CREATE USER reader IDENTIFIED BY '`+mysqlPassword+`', watcher IDENTIFIED BY '`+mysqlPassword+`', narrow IDENTIFIED BY '`+mysqlPassword+`'; GRANT SELECT ON parent TO reader, watcher;
		GRANT REPLICATION CLIENT ON *.* TO watcher, narrow; GRANT REPLICATION SLAVE ON *.* TO narrow; GRANT SELECT (id) ON wide TO narrow`)
	unlogged := *s
	unlogged.database = "unlogged"
	p := mysqlPod(t, s.datasets("", "parent", "child", "keyless", "v", "fleeting"), unlogged.dataset("t", "unlogged", "", onCayenne),
		s.dataset("parent", "reader", ", mysql_user: reader", onCayenne), s.dataset("parent", "watcher", ", mysql_user: watcher", onCayenne),
		s.dataset("wide", "narrow", ", mysql_user: narrow", onCayenne), s.dataset("parent", "same_id", ", mysql_replication_server_id: 1", onCayenne),
		s.dataset("keyless", "keyed", "", "acceleration: {refresh_mode: changes, primary_key: n}"))
	for name, fix := range map[string]string{"child": "innodb_native_foreign_keys=OFF", "keyless": "primary_key", "v": "on the view", "fleeting": "engine MEMORY", "unlogged": "--binlog-ignore-db",
		"reader": "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO `reader`@`%`;", "watcher": "GRANT REPLICATION SLAVE", "narrow": "GRANT SELECT ON", "same_id": "the source's own server_id"} {
		p.awaitError(name, fix)
	}
	s.exec("INSERT INTO parent VALUES (7); INSERT INTO keyless VALUES (1), (2); DELETE FROM keyless WHERE n = 1")
	s.expectEqual(p, "parent")
	p.eventually("TABLE keyed", "2")
	p.await("a warning of the log's filter", func() bool { return strings.Contains(p.Output(), "misses a TRUNCATE") })
}

func (m *binlogServer) testSettings(t *testing.T) {
	s := m.source(t, "CREATE TABLE t (id int PRIMARY KEY)")
	p := mysqlPod(t, s.dataset("t", "t", "", onCayenne))
	for i, c := range []struct{ wrong, fix string }{
		{fmt.Sprintf("CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_PORT = %d", m.Port), "--log-replica-updates=ON"},
		{"SET GLOBAL binlog_row_value_options = PARTIAL_JSON", "SET PERSIST binlog_row_value_options = '';"},
		{"SET GLOBAL binlog_row_image = NOBLOB", "SET PERSIST binlog_row_image = 'FULL';"},
		{"SET GLOBAL binlog_format = MIXED", "SET PERSIST binlog_format = 'ROW';"},
	} {
		s.exec(c.wrong)
		name := fmt.Sprint("t", i)
		p.edit("datasets:\n" + s.dataset("t", name, "", onCayenne))
		p.awaitError(name, c.fix)
	}
}

// testSlowCommits takes a snapshot while some transaction is always in the log's file, and not yet visible.
func (m *binlogServer) testSlowCommits(t *testing.T) {
	s := m.source(t, "CREATE TABLE t (id int AUTO_INCREMENT PRIMARY KEY); SET GLOBAL sync_binlog = 1, GLOBAL binlog_group_commit_sync_delay = 700000")
	done := make(chan struct{})
	var writer sync.WaitGroup
	writer.Go(func() {
		for {
			select {
			case <-done:
				return
			default:
				if _, err := m.root.ExecContext(t.Context(), "INSERT INTO "+s.database+".t VALUES ()"); err != nil {
					t.Error(err)
					return
				}
			}
		}
	})
	p := s.follow("t")
	close(done)
	writer.Wait()
	s.exec("SET GLOBAL sync_binlog = 0, GLOBAL binlog_group_commit_sync_delay = 0")
	s.expectEqual(p, "t")
}

func (m *binlogServer) testPurge(t *testing.T) {
	s := m.source(t, "CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)")
	p := mysqlPod(t, s.datasets("", "t"), s.dataset("t", "restarted", binlogRestarts, onCayenne))
	p.Kill()
	s.exec("UPDATE t SET id = 2; FLUSH BINARY LOGS")
	file, _, _ := s.end()
	p.await("the purge", func() bool { // which spares a file until its reader is found to be gone
		var first string
		s.exec("PURGE BINARY LOGS TO '" + file + "'")
		return m.root.QueryRowContext(t.Context(), "SHOW BINARY LOGS").Scan(&first, new(string), new(string)) == nil && first == file
	})
	p.kill()
	p.eventually("TABLE restarted", "2")
	p.awaitError("t", "has purged its binary log")
	p.awaitError("t", "set mysql_replication_invalid_checkpoint_behavior to restart")
	p.expect("TABLE t", "1")
	p.edit("datasets:\n" + s.datasets(binlogRestarts, "t"))
	p.eventually("TABLE t", "2")

	s.link.Cut()
	s.exec("UPDATE t SET id = 3; RESET BINARY LOGS AND GTIDS")
	s.link.Mend()
	p.eventually("TABLE t", "3")
}

// testCrash also has the log take to checksums.
func (m *binlogServer) testCrash(t *testing.T) {
	s := m.source(t, "CREATE TABLE t (id int PRIMARY KEY)")
	p := s.follow("t")
	s.exec("INSERT INTO t VALUES (1)")
	m.Restart(t)
	s.conn = m.session(t).conn
	s.exec("USE " + s.database + "; INSERT INTO t VALUES (2); SET GLOBAL binlog_checksum = CRC32; INSERT INTO t VALUES (3)")
	s.expectEqual(p, "t")
	p.expectSnapshots("t", 1)
}

// testReplica moves the address that is followed from the primary to its replica.
func (m *binlogServer) testReplica(t *testing.T) {
	s := m.source(t, "DO 0")
	replica := startBinlogServer(t, true, "--server-id=2").session(t)
	_, _, earlier := s.end()
	replica.exec(fmt.Sprintf(`CREATE DATABASE %s; RESET BINARY LOGS AND GTIDS; SET GLOBAL gtid_purged = '%s';
		CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_PORT = %d, SOURCE_USER = 'root', SOURCE_AUTO_POSITION = 1, SOURCE_SSL = 1; START REPLICA`, s.database, earlier, m.Port))
	s.exec("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)")
	p := s.follow("t")
	s.link.Cut()
	s.exec("INSERT INTO t VALUES (2)")
	_, _, all := s.end()
	p.await("the replica", func() bool {
		_, _, applied := replica.end()
		return applied == all
	})
	s.link.Redirect(replica.Port)
	s.link.Mend()
	s.exec("UPDATE t SET id = 3 WHERE id = 1")
	s.expectEqual(p, "t")
	p.expectSnapshots("t", 1)

	p = s.follow("t")
	s.exec("INSERT INTO t VALUES (4)")
	s.expectEqual(p, "t")
}
