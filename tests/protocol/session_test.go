package protocol

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

func init() {
	suite["notifications"] = testNotifications
	suite["activity"] = testActivity
	suite["termination"] = testTermination
	suite["other roles"] = testOtherRoles
	suite["temporary tables"] = testTemporaryTables
	suite["exported snapshots"] = testExportedSnapshots
	suite["idle timeouts"] = testIdleTimeouts
	suite["reported parameters"] = testReportedParameters
	suite["error fields"] = testErrorFields

	exchanges["cursors and portals share their names"] = []step{
		{say(query("BEGIN; DECLARE c CURSOR FOR SELECT g FROM generate_series(1, 4) g")), "BEGIN; DECLARE CURSOR; ready T"},
		{say(describe('P', "c"), execute("c", 1), sync), "fields g:23/0; row 1; PortalSuspended; ready T"},
		{say(parse("", "FETCH 2 c"), describe('S', ""), bind("", ""), execute("", 1), execute("", 0), sync),
			"ParseComplete; params []; fields g:23/0; BindComplete; row 2; PortalSuspended; row 3; FETCH 1; ready T"},
		{say(parse("", "SELECT $1::int n"), bind("p", "", "7"), sync, query("FETCH p")), bound + "ready T; fields n:23/0; row 7; FETCH 1; ready T"},
		{say(framed("C", "Pc\x00"), sync, query("FETCH c")), "CloseComplete; ready T; ERROR 34000; ready E"},
	}
	exchanges["a binary cursor"] = []step{
		{say(query("BEGIN; DECLARE c BINARY CURSOR FOR VALUES (16706::int2), (7::int2); FETCH c; SELECT 1 a")),
			"BEGIN; DECLARE CURSOR; fields column1:21/1; row AB; FETCH 1; fields a:23/0; row 1; SELECT 1; ready T"},
		{say(run("FETCH c"), sync), bound + "row 7; FETCH 1; ready T"},
	}
	exchanges["client_encoding"] = []step{
		{say(query("SET client_encoding = latin1")), "SET; client_encoding=LATIN1; ready I"},
		{say(query("SELECT '\xe9' AS \xe9, octet_length('\xe9') n")), "fields \xe9:25/0 n:23/0; row \xe9 2; SELECT 1; ready I"},
		{say(parse("", "INSERT INTO t VALUES (1, $1) RETURNING b, ascii(b)"), withFormats(bind("", "", "\xff"), []int16{1}, []int16{1, 0}), execute("", 0), sync),
			bound + "row \xff 255; INSERT 0 1; ready I"},
		{say(query("COPY t TO STDOUT")), "copy out 0 [0 0]; data 1\t\xff\n; CopyDone; COPY 1; ready I"},
		{say(query("SELECT chr(8364) a")), "fields a:25/0; ERROR 22P05; ready I"},
	}
	exchanges["an error after rows keeps the connection"] = []step{
		{say(parse("", "SELECT 1 / (g - 100000) FROM generate_series(99999, 99999) g UNION ALL SELECT 1 / (a - a) FROM (SELECT (random() + 1)::int a) s"),
			bind("", ""), execute("", 1), execute("", 0), sync), bound + "row -1; PortalSuspended; ERROR 22012; ready I"},
		countIs("0"),
	}
	exchanges["declared parameter types"] = []step{
		{say(parse("", "INSERT INTO t VALUES ($1, $2)", 21, 1043), bind("", "", "1", "x"), execute("", 1), sync), bound + "INSERT 0 1; ready I"},
		{say(parse("", "SELECT b FROM t WHERE a = ANY($1)"), describe('S', ""), sync), "ParseComplete; params [1007]; fields b:25/0; ready I"},
		{say(bind("", "", "{1,2}"), execute("", 0), sync), "BindComplete; row x; SELECT 1; ready I"},
	}
}

// await polls until a query of one value gives what is wanted.
func await(t *testing.T, conn *pgx.Conn, want, sql string, args ...any) {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(5 * time.Millisecond) {
		var got string
		check(t, conn.QueryRow(t.Context(), "SELECT coalesce(("+sql+")::text, 'none')", args...).Scan(&got))
		if got == want {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("%s gives %s, not %s", sql, got, want)
		}
	}
}

func failure(t *testing.T, conn *pgx.Conn, sql string) *pgconn.PgError {
	t.Helper()
	_, err := conn.Exec(t.Context(), sql)
	e, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		t.Fatalf("%s gives %v", sql, err)
	}
	return e
}

func testNotifications(t *testing.T, d database) {
	listener, sender, elsewhere := d.logIn(t), d.connect(t), newDatabase(t, d.String()).connect(t)
	listener.send(query("LISTEN a; NOTIFY a, 'own'"))
	listener.expect("LISTEN; NOTIFY; notified a own; ready I")

	exec(t, elsewhere, "NOTIFY a, 'of another database'")
	exec(t, sender, "BEGIN; NOTIFY a, 'rolled back'; ROLLBACK")
	exec(t, sender, `BEGIN; NOTIFY a, '1'; SAVEPOINT s; NOTIFY a, '2'; NOTIFY a, 'undone'; ROLLBACK TO s;
		NOTIFY b; SELECT pg_notify('a', (g % 3)::text) FROM generate_series(1, 9) g; COMMIT`)
	listener.expect("notified a 1; notified a 2; notified a 0")

	listener.send(query("BEGIN"))
	listener.expect("BEGIN; ready T")
	exec(t, sender, "NOTIFY a, 'held back'")
	listener.send(query("SELECT 1 a"), query("COMMIT"))
	listener.expect("fields a:23/0; row 1; SELECT 1; ready T; COMMIT; notified a held back; ready I")

	// A statement that waits for a row and then runs again notifies once, of what it finally saw.
	exec(t, sender, "CREATE TABLE t AS SELECT 1 v")
	exec(t, sender, "BEGIN; UPDATE t SET v = 2")
	listener.send(query("UPDATE t SET v = v + 1 RETURNING pg_notify('a', v::text)"))
	await(t, d.connect(t), "1", "SELECT cardinality(pg_blocking_pids($1))", listener.key.ProcessID)
	exec(t, sender, "COMMIT")
	listener.expect("fields pg_notify:2278/0; row ; UPDATE 1; notified a 3; ready I")

	listener.send(query("UNLISTEN *"))
	listener.expect("UNLISTEN; ready I")
	exec(t, sender, "NOTIFY a")
	listener.send(sync)
	listener.expect("ready I")
}

func testActivity(t *testing.T, d database) {
	watcher, holder, c := d.connect(t), d.connect(t), d.logIn(t, "application_name", "app")
	expectState := func(want string) {
		t.Helper()
		await(t, watcher, want, `SELECT concat_ws('|', application_name, state, wait_event_type, wait_event, query, xact_start IS NOT NULL)
			FROM pg_stat_activity WHERE pid = $1`, c.key.ProcessID)
	}
	c.send(query("CREATE TABLE t AS SELECT 1 v"), query("BEGIN"))
	c.expect("SELECT 1; ready I; BEGIN; ready T")
	expectState("app|idle in transaction|Client|ClientRead|BEGIN|t")
	c.send(query("SELECT pg_sleep(600)"))
	expectState("app|active|Timeout|PgSleep|SELECT pg_sleep(600)|t")
	await(t, watcher, "true", "SELECT pg_cancel_backend($1)", c.key.ProcessID)
	c.expect("fields pg_sleep:2278/0; ERROR 57014; ready E")
	expectState("app|idle in transaction (aborted)|Client|ClientRead|SELECT pg_sleep(600)|f")
	c.send(query("END"))
	c.expect("ROLLBACK; ready I")
	expectState("app|idle|Client|ClientRead|END|f")

	for lock, event := range map[string]string{"LOCK t": "relation", "UPDATE t SET v = 2": "transactionid"} {
		exec(t, holder, "BEGIN; "+lock)
		c.send(query("UPDATE t SET v = 3"))
		expectState("app|active|Lock|" + event + "|UPDATE t SET v = 3|t")
		await(t, watcher, fmt.Sprintf("{%d}", holder.PgConn().PID()), "SELECT pg_blocking_pids($1)", c.key.ProcessID)
		await(t, watcher, event, "SELECT locktype FROM pg_locks WHERE pid = $1 AND NOT granted", c.key.ProcessID)
		exec(t, holder, "ROLLBACK")
		c.expect("UPDATE 1; ready I")
	}
}

func testTermination(t *testing.T, d database) {
	admin, idle, busy, own := d.connect(t), d.logIn(t), d.logIn(t), d.logIn(t)
	busy.send(query("CREATE TABLE t AS SELECT pg_sleep(600)::text"))
	await(t, admin, "PgSleep", "SELECT wait_event FROM pg_stat_activity WHERE pid = $1", busy.key.ProcessID)
	for _, c := range []*client{idle, busy} {
		await(t, admin, "true", "SELECT pg_terminate_backend($1, 60000)", c.key.ProcessID)
		c.expect("FATAL 57P01; closed")
		await(t, admin, "0", "SELECT count(*) FROM pg_stat_activity WHERE pid = $1", c.key.ProcessID)
	}
	own.send(query("SELECT pg_terminate_backend(pg_backend_pid()) a, pg_sleep(600) b"))
	own.expect("fields a:16/0 b:2278/0; FATAL 57P01; closed")

	doomed := newDatabase(t, d.String())
	c := doomed.logIn(t)
	exec(t, admin, "DROP DATABASE "+doomed.Path[1:]+" WITH (FORCE)")
	c.expect("FATAL 57P01; closed")
}

func testOtherRoles(t *testing.T, d database) {
	admin, low, other := d.connect(t), d.Path[1:]+"_low", d.Path[1:]+"_other"
	exec(t, admin, "CREATE ROLE "+low+" LOGIN; CREATE ROLE "+other+" LOGIN")
	defer exec(t, admin, "DROP ROLE "+low+", "+other)
	watcher, target := d.connect(t), d.logIn(t, "user", other)
	exec(t, watcher, "SET ROLE "+low)
	const seen = "SELECT concat_ws('|', usename, state, query) FROM pg_stat_activity WHERE pid = $1"
	await(t, watcher, other+"|<insufficient privilege>", seen, target.key.ProcessID)
	refused := []string{fmt.Sprintf("SELECT pg_terminate_backend(%d)", admin.PgConn().PID()), "SHOW data_directory", "SET session_replication_role = replica"}
	expectRefusals := func(statements ...string) {
		t.Helper()
		for _, sql := range statements {
			if e := failure(t, watcher, sql); e.Code != "42501" {
				t.Errorf("%s gives %v", sql, e)
			}
		}
	}
	expectRefusals(append(refused, fmt.Sprintf("SELECT pg_cancel_backend(%d)", target.key.ProcessID))...)
	exec(t, admin, "GRANT pg_signal_backend, pg_read_all_stats TO "+low)
	await(t, watcher, other+"|idle|", seen, target.key.ProcessID)
	expectRefusals(refused...)
	await(t, watcher, "true", "SELECT pg_terminate_backend($1, 60000)", target.key.ProcessID)
	exec(t, watcher, "RESET ROLE")
}

func testTemporaryTables(t *testing.T, d database) {
	owner, other := d.connect(t), d.connect(t)
	exec(t, owner, "CREATE TEMP TABLE t AS SELECT 'mine' v")
	var schema string
	check(t, owner.QueryRow(t.Context(), "SELECT nspname FROM pg_namespace WHERE oid = pg_my_temp_schema()").Scan(&schema))
	for sql, code := range map[string]string{"TABLE t": "42P01", "TABLE " + schema + ".t": "0A000", "CREATE TABLE " + schema + ".u ()": "42P16"} {
		if e := failure(t, other, sql); e.Code != code {
			t.Errorf("%s gives %v", sql, e)
		}
	}
	exec(t, other, "CREATE TEMP TABLE t AS SELECT 'other' v")
	await(t, owner, "mine", "SELECT v FROM t")
	const others = "SELECT count(*) FROM pg_class WHERE relname = 't' AND pg_is_other_temp_schema(relnamespace)"
	await(t, other, "1", others)
	check(t, owner.Close(t.Context()))
	await(t, other, "0", others)
}

func testExportedSnapshots(t *testing.T, d database) {
	exporter, importer := d.connect(t), d.connect(t)
	exec(t, exporter, "CREATE TABLE t AS SELECT generate_series(1, 100000) v")
	exec(t, exporter, "BEGIN; INSERT INTO t VALUES (0)")
	var name string
	check(t, exporter.QueryRow(t.Context(), "SELECT pg_export_snapshot()").Scan(&name))
	exec(t, importer, "DELETE FROM t WHERE v > 10")
	exec(t, importer, "VACUUM t")
	adopt := "BEGIN ISOLATION LEVEL REPEATABLE READ; SET TRANSACTION SNAPSHOT '" + name + "'"
	exec(t, importer, adopt)
	exec(t, exporter, "COMMIT")
	await(t, importer, "100000", "SELECT count(*) FROM t WHERE v >= 0")
	exec(t, importer, "COMMIT")
	await(t, importer, "11", "SELECT count(*) FROM t")
	_ = failure(t, importer, adopt)
}

func testIdleTimeouts(t *testing.T, d database) {
	c := d.logIn(t, "options", "-c idle_in_transaction_session_timeout=20ms")
	c.send(query("BEGIN"))
	c.expect("BEGIN; ready T; FATAL 25P03; closed")
	d.logIn(t, "idle_session_timeout", "20").expect("FATAL 57P05; closed")
}

func testReportedParameters(t *testing.T, d database) {
	conn := d.connect(t).PgConn()
	for _, name := range []string{"server_version", "server_encoding", "client_encoding", "DateStyle", "IntervalStyle", "TimeZone", "integer_datetimes",
		"standard_conforming_strings", "is_superuser", "session_authorization", "default_transaction_read_only", "in_hot_standby", "scram_iterations"} {
		if conn.ParameterStatus(name) == "" {
			t.Errorf("%s is not reported", name)
		}
	}
	c := d.logIn(t, "TimeZone", "Asia/Tokyo", "timezone", "Europe/Oslo", "options", "-c work_mem=8MB")
	c.send(query("SELECT setting, source FROM pg_settings WHERE name IN ('TimeZone', 'work_mem') ORDER BY name"))
	c.expect("fields setting:25/0 source:25/0; row Europe/Oslo client; row 8192 client; SELECT 2; ready I")
}

// testErrorFields checks what drivers read of a description and of an error.
func testErrorFields(t *testing.T, d database) {
	conn := d.connect(t)
	exec(t, conn, "CREATE TABLE t (a int PRIMARY KEY, b varchar(7)); INSERT INTO t VALUES (1)")
	described, err := conn.Prepare(t.Context(), "s", "SELECT b, a, a + 1, t.* FROM t")
	check(t, err)
	var got string
	for _, f := range described.Fields[:3] {
		got += fmt.Sprint(f.TableAttributeNumber, f.DataTypeSize, f.TypeModifier, f.TableOID != 0, "; ")
	}
	if want := "2 -1 11 true; 1 4 -1 true; 0 4 -1 false; "; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	await(t, conn, fmt.Sprint(described.Fields[0].TableOID), "SELECT 't'::regclass::oid")
	if e := failure(t, conn, "INSERT INTO t VALUES (1)"); e.ConstraintName != "t_pkey" || e.TableName != "t" || e.Detail != "Key (a)=(1) already exists." {
		t.Errorf("got %#v", e)
	}
	exec(t, conn, "ALTER TABLE t ADD c int")
	_, err = conn.PgConn().ExecPrepared(t.Context(), "s", nil, nil, nil).Close()
	if e, ok := errors.AsType[*pgconn.PgError](err); !ok || e.Code != "0A000" || e.Routine != "RevalidateCachedQuery" {
		t.Errorf("got %#v", err)
	}
}
