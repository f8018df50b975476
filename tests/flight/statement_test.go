package flight

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"pimento/tests/server"
)

func TestStatements(t *testing.T) {
	c := connect(t, server.Start(t))
	c.expect("CREATE TABLE t (id int PRIMARY KEY, v numeric(5, 2))", "")
	equal(t, c.exec("INSERT INTO t VALUES (1, 1.5), (2, NULL)"), 2)
	c.expect("INSERT INTO t VALUES (3, 2) RETURNING id", "3")
	c.expect("SELECT sum(v), avg(id) FROM t", "3.50,2.0000000000000000")
	c.expect("SELECT id FROM t WHERE false", "")
	equal(t, c.text(c.Client.Client.GetFlightInfo(c.ctx, &flight.FlightDescriptor{Type: flight.DescriptorCMD, Cmd: []byte("\nSELECT 7")})), "7")
	plain := func(sql string) (string, error) {
		return c.read(&flight.FlightInfo{Endpoint: []*flight.FlightEndpoint{{Ticket: &flight.Ticket{Ticket: []byte(sql)}}}}, nil)
	}
	text, err := plain("SELECT 8")
	check(t, err)
	equal(t, text, "8")
	_, err = plain("SELECT 1; SELECT 2")
	fails(t, err, codes.Unimplemented, "only one statement")
	_, err = plain("\x00\xff")
	fails(t, err, codes.InvalidArgument, "not one of this server's")

	_, err = c.GetExecuteSchema(c.ctx, "DELETE FROM t")
	check(t, err)
	_, err = c.ExecuteUpdate(c.ctx, "BEGIN; DELETE FROM t")
	fails(t, err, codes.FailedPrecondition, "rolled back")
	c.expect("SELECT count(*) FROM t", "3")

	fails(t, c.try("SELEC"), codes.InvalidArgument, "42601")
	fails(t, c.try("TABLE missing"), codes.NotFound, "42P01")
	fails(t, c.try("INSERT INTO t VALUES (1)"), codes.AlreadyExists, "23505")
	fails(t, c.try("SELECT 1 / (g - 90000) FROM generate_series(1, 100000) g"), codes.InvalidArgument, "22012")
	for _, value := range []string{"'NaN'::numeric(5, 2)", "'infinity'::date", "'-infinity'::timestamptz", "'24:00'::time",
		"'{{1}}'::int[]", "'[2:2]={1}'::int[]", "interval '9000000 hours'", "ROW('infinity'::date)"} {
		fails(t, c.try("SELECT "+value+" AS odd"), codes.InvalidArgument, `column "odd": Arrow cannot hold`)
	}
	// The client takes 4 MiB in a message.
	for range 3 {
		equal(t, len(c.text(c.Execute(c.ctx, "SELECT repeat('x', 2999) FROM generate_series(1, 4000)"))), 3000*4000-1)
	}
	c.exec("CREATE DATABASE other")
	c.with("database", "other").expect("SELECT current_database()", "other")
	fails(t, c.with("database", "missing").try("SELECT 1"), codes.NotFound, "3D000")
}

func TestCache(t *testing.T) {
	c := connect(t, server.Start(t))
	c.exec("CREATE TABLE t AS SELECT 1 AS n")
	ask := func(c client, sql, want string) {
		t.Helper()
		var header metadata.MD
		info, err := c.Execute(c.ctx, sql)
		text, err := c.read(info, err, grpc.Header(&header))
		check(t, err)
		equal(t, text+" "+strings.Join(header.Get("results-cache-status"), ""), want)
	}
	ask(c, "TABLE t", "1 MISS")
	ask(c, "TABLE t", "1 HIT")
	// Process IDs count the sessions.
	const sessions = "SELECT pg_backend_pid() - "
	before := c.text(c.Execute(c.ctx, sessions+"0"))
	for range 5 {
		ask(c, "TABLE t", "1 HIT")
	}
	c.expect(sessions+before, "2")

	ask(c.with("cache-control", "no-cache"), "TABLE t", "1 BYPASS")
	c.exec("UPDATE t SET n = 2")
	ask(c, "TABLE t", "2 MISS")
	c.exec("ALTER TABLE t ADD m int DEFAULT 3")
	result, err := c.GetExecuteSchema(c.ctx, "TABLE t")
	check(t, err)
	schema, err := flight.DeserializeSchema(result.Schema, c.Alloc)
	check(t, err)
	equal(t, schema.NumFields(), 2)
	ask(c.with("spice-cache-key", "k"), "SELECT 5", "5 MISS")
	ask(c.with("spice-cache-key", "k"), "SELECT 6", "5 HIT")
	fails(t, c.with("cache-control", "only-if-cached").try("SELECT 7"), codes.FailedPrecondition, "only-if-cached")
}

func TestPrepared(t *testing.T) {
	c := connect(t, server.Start(t))
	c.exec("CREATE TABLE t (id int PRIMARY KEY, name text)")
	insert, err := c.Prepare(c.ctx, "INSERT INTO t VALUES ($1, $2)")
	check(t, err)
	equal(t, insert.ParameterSchema().Field(0).Type.ID(), arrow.INT32)
	insert.SetParameters(record(t, idAndName, `[{"id": 1, "the \"name\"": ""}, {"id": 2}]`))
	count, err := insert.ExecuteUpdate(c.ctx)
	check(t, err)
	equal(t, count, 2)
	insert.SetParameters(record(t, idAndName, `[{"id": 3}, {"id": 1}]`))
	_, err = insert.ExecuteUpdate(c.ctx)
	fails(t, err, codes.AlreadyExists, "23505")
	c.expect("TABLE t ORDER BY 1", "1,;2,(null)")

	query, err := c.Prepare(c.ctx, "SELECT id, $2::text IS NULL FROM t WHERE id = $1 OR name = $2 || 'x'")
	check(t, err)
	for json, want := range map[string]string{`[{"id": 2}]`: "2,true", `[{"id": 1, "the \"name\"": ""}, {"id": 2}]`: "1,false;2,true"} {
		query.SetParameters(record(t, idAndName, json))
		equal(t, c.text(query.Execute(c.ctx)), want)
	}
	check(t, query.Close(c.ctx))

	optional, err := c.Prepare(c.ctx, "SELECT count(*), to_json($1) FROM t WHERE $2 IS NULL OR id = $2")
	check(t, err)
	for json, want := range map[string]string{`[{"id": 7}]`: "2,7", `[{"id": 7, "the \"name\"": "02"}]`: "1,7"} {
		optional.SetParameters(record(t, idAndName, json))
		equal(t, c.text(optional.Execute(c.ctx)), want)
	}
}

func (c client) ingest(options *flightsql.ExecuteIngestOpts, batches ...string) (int64, error) {
	var records []arrow.RecordBatch
	for _, json := range batches {
		records = append(records, record(c.t, idAndName, json))
	}
	reader, err := array.NewRecordReader(idAndName, records)
	check(c.t, err)
	return c.ExecuteIngest(c.ctx, reader, options)
}

func TestIngest(t *testing.T) {
	c := connect(t, server.Start(t))
	const table, quoted = `a "b"; --`, `"a ""b""; --"`
	into := func(ifNot flightsql.TableDefinitionOptionsTableNotExistOption, ifSo flightsql.TableDefinitionOptionsTableExistsOption) *flightsql.ExecuteIngestOpts {
		return &flightsql.ExecuteIngestOpts{Table: table, TableDefinitionOptions: &flightsql.TableDefinitionOptions{IfNotExist: ifNot, IfExists: ifSo}}
	}
	create := into(flightsql.TableDefinitionOptionsTableNotExistOptionCreate, flightsql.TableDefinitionOptionsTableExistsOptionFail)
	add := into(flightsql.TableDefinitionOptionsTableNotExistOptionFail, flightsql.TableDefinitionOptionsTableExistsOptionAppend)
	replace := into(flightsql.TableDefinitionOptionsTableNotExistOptionFail, flightsql.TableDefinitionOptionsTableExistsOptionReplace)
	_, err := c.ingest(add, `[{"id": 1}]`)
	fails(t, err, codes.NotFound, "42P01")
	count, err := c.ingest(create, `[{"id": 1}]`, `[]`, `[{"id": 2, "the \"name\"": "x"}]`)
	check(t, err)
	equal(t, count, 2)
	_, err = c.ingest(create)
	fails(t, err, codes.AlreadyExists, "42P07")
	_, err = c.ingest(replace, `[{"id": 3}]`, `[{"id": 4, "the \"name\"": "\u0000"}]`)
	fails(t, err, codes.InvalidArgument, `column "the "name""`)
	c.exec("ALTER TABLE " + quoted + " ALTER id TYPE smallint, ADD extra int DEFAULT 9")
	_, err = c.ingest(add, `[{"id": 3}]`, `[{"id": 40000}]`)
	fails(t, err, codes.InvalidArgument, "22003")
	_, err = c.ingest(add, `[{"id": 3}]`)
	check(t, err)
	c.expect("TABLE "+quoted+" ORDER BY 1", "1,(null),9;2,x,9;3,(null),9")
	_, err = c.ingest(replace, `[{"id": 5}]`)
	check(t, err)
	c.expect("TABLE "+quoted, "5,(null)")
}

func TestTransactions(t *testing.T) {
	s := server.Start(t)
	c := connect(t, s)
	c.exec("CREATE TABLE t (id int PRIMARY KEY)")
	begin := func(c client, sql string) *flightsql.Txn {
		txn, err := c.BeginTransaction(c.ctx)
		check(t, err)
		_, err = txn.ExecuteUpdate(c.ctx, sql)
		check(t, err)
		return txn
	}
	txn := begin(c, "INSERT INTO t VALUES (1)")
	c.expect("TABLE t", "")
	savepoint, err := txn.BeginSavepoint(c.ctx, "s")
	check(t, err)
	_, err = txn.ExecuteUpdate(c.ctx, "INSERT INTO t VALUES (1)")
	fails(t, err, codes.AlreadyExists, "23505")
	check(t, txn.RollbackSavepoint(c.ctx, savepoint))
	equal(t, c.text(txn.Execute(c.ctx, "TABLE t")), "1")
	check(t, txn.Commit(c.ctx))
	check(t, begin(c, "DELETE FROM t").Rollback(c.ctx))

	txn = begin(c, "DELETE FROM t")
	_, err = txn.ExecuteUpdate(c.ctx, "SELECT 1 / 0")
	fails(t, err, codes.InvalidArgument, "22012")
	fails(t, txn.Commit(c.ctx), codes.FailedPrecondition, "25P02")

	const open = "SELECT count(*) FROM pg_stat_activity WHERE state = 'idle in transaction'"
	txn = begin(c, "DELETE FROM t; SET idle_in_transaction_session_timeout = 1")
	c.await(open, "0")
	fails(t, txn.Commit(c.ctx), codes.FailedPrecondition, "has ended")
	leaver := connect(t, s)
	begin(leaver, "DELETE FROM t")
	c.expect(open, "1")
	check(t, leaver.Close())
	c.await(open, "0")
	c.expect("TABLE t", "1")
}

func TestShutdownDrains(t *testing.T) {
	s := server.Start(t, "--shutdown-timeout", "1h")
	c, idle := connect(t, s), connect(t, s)
	idle.exec("CREATE TABLE t (n int)")
	txn, err := c.BeginTransaction(c.ctx)
	check(t, err)
	_, err = txn.ExecuteUpdate(c.ctx, "LOCK t")
	check(t, err)
	ended := make(chan error, 2)
	go func() {
		_, err := idle.ExecuteUpdate(idle.ctx, "INSERT INTO t SELECT 10 FROM pg_sleep(0.2)")
		ended <- err
	}()
	c.await("SELECT count(*) FROM pg_locks WHERE NOT granted", "1")
	go func() { ended <- s.Terminate() }()
	for idle.try("SELECT 1") == nil {
		time.Sleep(5 * time.Millisecond)
	}
	_, err = c.BeginTransaction(c.ctx)
	equal(t, status.Code(err), codes.Unavailable)
	_, err = txn.ExecuteUpdate(c.ctx, "INSERT INTO t VALUES (1)")
	check(t, err)
	check(t, txn.Commit(c.ctx))
	check(t, <-ended)
	check(t, <-ended)
	check(t, s.Restart())
	connect(t, s).expect("SELECT sum(n) FROM t", "11")
}

func TestCallsEnd(t *testing.T) {
	s := server.Start(t, "--shutdown-timeout", "100ms")
	c := connect(t, s)
	const sleeping = "SELECT count(*) FROM pg_stat_activity WHERE query = 'SELECT pg_sleep(600)'"
	ended := make(chan error)
	leaver := c
	ctx, leave := context.WithCancel(c.ctx)
	leaver.ctx = ctx
	go func() { ended <- leaver.try("SELECT pg_sleep(600)") }()
	c.await(sleeping, "1")
	leave()
	equal(t, <-ended != nil, true)
	c.await(sleeping, "0")

	txn, err := c.BeginTransaction(c.ctx)
	check(t, err)
	_, err = txn.ExecuteUpdate(c.ctx, "CREATE TABLE t ()")
	check(t, err)
	go func() { ended <- c.try("SELECT pg_sleep(600)") }()
	c.await(sleeping, "1")
	check(t, s.Terminate())
	equal(t, <-ended != nil, true)
}

func TestUnreadResultsCanBeCancelled(t *testing.T) {
	s := server.Start(t)
	c, admin := connect(t, s), connect(t, s)
	const endless = "SELECT repeat(g::text, 100) FROM generate_series(1, 10000000000) g"
	const sessions = " FROM pg_stat_activity WHERE query = '" + endless + "'"
	for stop, code := range map[string]codes.Code{"pg_cancel_backend": codes.Canceled, "pg_terminate_backend": codes.Unavailable} {
		reader, err := c.DoGet(c.ctx, &flight.Ticket{Ticket: []byte(endless)})
		check(t, err)
		admin.expect("SELECT "+stop+"(pid)"+sessions+" AND pg_sleep(0.5) IS NOT NULL", "true") // by then the buffers are full
		admin.await("SELECT count(*)"+sessions, "0")
		for reader.Next() {
			equal(t, reader.RecordBatch().NumCols(), 1)
		}
		fails(t, reader.Err(), code, "SQLSTATE 57")
		reader.Release()
	}
}
