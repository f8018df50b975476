package protocol

import (
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
)

// step is messages to send and the answers that they get.
type step struct {
	send []message
	want string
}

func say(messages ...message) []message { return messages }

func withFormats(m *pgproto3.Bind, params, results []int16) message {
	m.ParameterFormatCodes, m.ResultFormatCodes = params, results
	return m
}

func countIs(n string) step {
	return step{say(query("SELECT count(*) FROM t")), "fields count:20/0; row " + n + "; SELECT 1; ready I"}
}

const bound = "ParseComplete; BindComplete; "

// Each of the exchanges starts with an empty t (a int PRIMARY KEY, b text).
var exchanges = map[string][]step{
	"empty queries": {
		{say(query(""), query("; -- nothing")), "EmptyQueryResponse; ready I; EmptyQueryResponse; ready I"},
		{say(parse("", ""), bind("", ""), describe('P', ""), execute("", 0), sync), bound + "NoData; EmptyQueryResponse; ready I"},
	},
	"several statements are one transaction": {
		{say(query("INSERT INTO t VALUES (1); SELECT 'é', nope; SELECT 1")), "INSERT 0 1; ERROR 42703 at 39; ready I"},
		countIs("0"),
		{say(parse("", "SELECT 1; SELECT 2"), sync), "ERROR 42601; ready I"},
	},
	"an error skips to Sync and rolls back": {
		{say(run("INSERT INTO t VALUES (1)"), run("INSERT INTO t VALUES (1)"), run("SELECT 1"), query("SELECT 1"), flush),
			bound + "INSERT 0 1; " + bound + "ERROR 23505"},
		{say(sync), "ready I"},
		countIs("0"),
	},
	"ReadyForQuery has the true status": {
		{say(run("BEGIN"), sync, bind("", "nope"), sync), bound + "BEGIN; ready T; ERROR 26000; ready E"},
		{say(run("SELECT 1"), sync, run("COMMIT"), sync), "ERROR 25P02; ready E; " + bound + "ROLLBACK; ready I"},
	},
	"parameter types are inferred": {
		{say(parse("s", "SELECT $1, b, $4 FROM t WHERE a = $2 LIMIT $3", 0, 0, 705, 1043), describe('S', "s"), flush),
			"ParseComplete; params [25 23 20 1043]; fields ?column?:25/0 b:25/0 ?column?:1043/0"},
		{say(parse("", "INSERT INTO t VALUES ($1, $2)"), describe('S', ""), sync), "ParseComplete; params [23 25]; NoData; ready I"},
		{say(parse("", "SELECT $2::int"), sync), "ERROR 42P18; ready I"},
	},
	"formats are per column": {
		{say(parse("", "SELECT $1::int2 a, $2::int2 b, NULL::int c"),
			withFormats(bind("", "", "16706", "\x00\x07"), []int16{0, 1}, []int16{1, 0, 1}), describe('P', ""), execute("", 0), sync),
			bound + "fields a:21/1 b:21/0 c:23/1; row AB 7 NULL; SELECT 1; ready I"},
		{say(bind("", "", "1", "2"), execute("", 0), sync), "BindComplete; row 1 2 NULL; SELECT 1; ready I"},
	},
	"bad Binds": {
		{say(parse("", "SELECT $1::int, $2::text"), sync), "ParseComplete; ready I"},
		{say(bind("", "", "1"), sync), "ERROR 08P01; ready I"},
		{say(bind("", "", "x", ""), sync), "ERROR 22P02; ready I"},
		{say(bind("", "", "1", "\xff"), sync), "ERROR 22021; ready I"},
		{say(withFormats(bind("", "", "1234", "\x00"), []int16{1}, nil), sync), "ERROR 22021; ready I"},
		{say(withFormats(bind("", "", "12345", ""), []int16{1}, nil), sync), "ERROR 22P03; ready I"},
		{say(withFormats(bind("", "", "1", ""), []int16{1}, nil), sync), "ERROR 08P01; ready I"},
		{say(withFormats(bind("", "", "1", ""), []int16{2}, nil), sync), "ERROR 22023; ready I"},
		{say(withFormats(bind("", "", "1", ""), []int16{0, 0, 0}, nil), sync), "ERROR 08P01; ready I"},
		{say(withFormats(bind("", "", "1", ""), nil, []int16{0, 0, 0}), sync), "ERROR 08P01; ready I"},
		{say(framed("B", "\x00\x00\x00\x00\x00\x02\xff\xff\xff\xf0"), sync), "ERROR 08P01; ready I"},
	},
	"bad bodies": {
		{say(framed("Q", "SELECT 1")), "ERROR 08P01; ready I"},
		{say(framed("Q", "")), "ERROR 08P01; ready I"},
		{say(query("SELECT '\xc3'")), "ERROR 22021; ready I"},
		{say(framed("P", "\x00SELECT 1\x00\x00\x09"), sync), "ERROR 08P01; ready I"},
		{say(framed("E", "\x00"), sync), "ERROR 08P01; ready I"},
		{say(describe('x', ""), sync, framed("C", "x\x00"), sync), "ERROR 08P01; ready I; ERROR 08P01; ready I"},
		{say(copyData("stray"), copyDone, framed("f", "stray\x00"), sync), "ready I"},
	},
	"row limits": {
		{say(parse("", "SELECT * FROM generate_series(1, 3)"), bind("p", ""), execute("p", 2), flush), bound + "row 1; row 2; PortalSuspended"},
		{say(bind("q", ""), execute("q", 1), execute("p", 2), execute("p", 2), execute("q", 2), execute("q", 0), sync),
			"BindComplete; row 1; PortalSuspended; row 3; SELECT 1; SELECT 0; row 2; row 3; PortalSuspended; SELECT 0; ready I"},
		{say(execute("q", 0), sync), "ERROR 34000; ready I"},
	},
	"a row limit does not cut a write short": {
		{say(parse("", "INSERT INTO t SELECT * FROM generate_series(1, 3) RETURNING a"), bind("", ""), execute("", 1), sync),
			bound + "row 1; PortalSuspended; ready I"},
		countIs("3"),
	},
	"a portal outlives Sync in a transaction, and keeps its snapshot": {
		{say(query("INSERT INTO t VALUES (1), (2); COMMIT; BEGIN")), "INSERT 0 2; WARNING 25P01; COMMIT; BEGIN; ready T"},
		{say(parse("", "SELECT a FROM t ORDER BY a"), bind("p", ""), execute("p", 1), sync), bound + "row 1; PortalSuspended; ready T"},
		{say(query("DELETE FROM t"), execute("p", 0), sync), "DELETE 2; ready T; row 2; SELECT 1; ready T"},
		{say(framed("C", "Pp\x00"), execute("p", 0), sync), "CloseComplete; ERROR 34000; ready E"},
	},
	"names": {
		{say(parse("s", "SELECT 1"), parse("s", "SELECT 1"), sync), "ParseComplete; ERROR 42P05; ready I"},
		{say(bind("p", "s"), bind("p", "s"), sync), "BindComplete; ERROR 42P03; ready I"},
		{say(query("DEALLOCATE s"), describe('S', "s"), sync), "DEALLOCATE; ready I; ERROR 26000; ready I"},
		{say(framed("C", "Snope\x00"), framed("C", "Pnope\x00"), sync), "CloseComplete; CloseComplete; ready I"},
		{say(parse("", "SELECT 1"), query("RESET ALL"), bind("", ""), sync), "ParseComplete; RESET; ready I; ERROR 26000; ready I"},
	},
	"a table changes under a prepared statement": {
		{say(parse("s", "SELECT * FROM t"), sync), "ParseComplete; ready I"},
		{say(query("DROP TABLE t; CREATE TABLE t AS SELECT 5 a, 'x' b")), "DROP TABLE; SELECT 1; ready I"},
		{say(bind("", "s"), execute("", 0), sync), "BindComplete; row 5 x; SELECT 1; ready I"},
		{say(query("DROP TABLE t; CREATE TABLE t (a date)")), "DROP TABLE; CREATE TABLE; ready I"},
		{say(bind("", "s"), execute("", 0), sync), "ERROR 0A000; ready I"},
	},
	"notices and parameter changes": {
		{say(query("DROP TABLE IF EXISTS nope")), "NOTICE 00000; DROP TABLE; ready I"},
		{say(query("BEGIN; SET application_name = 'x'")), "BEGIN; SET; application_name=x; ready T"},
		{say(query("ROLLBACK")), "ROLLBACK; application_name=; ready I"},
	},
	"COPY in": {
		{say(query("COPY t FROM STDIN; SELECT 1 a")), "copy in 0 [0 0]"},
		{say(copyData("1\tx"), copyData(""), flush, sync, copyData("y\n2"), copyData("\t\\N\n\\.\nignored"), copyDone),
			"COPY 2; fields a:23/0; row 1; SELECT 1; ready I"},
		{say(run("COPY t (a) FROM STDIN"), sync), bound + "copy in 0 [0]"},
		{say(copyData("3\n"), copyDone, sync), "COPY 1; ready I"},
		countIs("3"),
	},
	"COPY in fails": {
		{say(query("COPY t (a) FROM STDIN"), copyData("1\n"), framed("f", "no\x00")), "copy in 0 [0]; ERROR 57014; ready I"},
		{say(run("COPY t (a) FROM STDIN"), copyData("1\nx\n"), copyDone, run("SELECT 1"), sync), bound + "copy in 0 [0]; ERROR 22P02; ready I"},
		{say(query("COPY t FROM STDIN BINARY"), copyData("not the signature"), copyDone), "copy in 1 [1 1]; ERROR 22P04; ready I"},
		countIs("0"),
	},
	"COPY out": {
		{say(query("COPY (VALUES (1), (2)) TO STDOUT CSV HEADER")), "copy out 0 [0]; data column1\n; data 1\n; data 2\n; CopyDone; COPY 2; ready I"},
		{say(parse("", "COPY t TO STDOUT BINARY"), bind("", ""), describe('P', ""), execute("", 1), sync),
			bound + "NoData; copy out 1 [1 1]; data PGCOPY\n\xff\r\n\x00\x00\x00\x00\x00\x00\x00\x00\x00\xff\xff; CopyDone; COPY 0; ready I"},
	},
}

func testExchanges(t *testing.T, d database) {
	admin := d.connect(t)
	for name, steps := range exchanges {
		t.Run(name, func(t *testing.T) {
			exec(t, admin, "DROP TABLE IF EXISTS t; CREATE TABLE t (a int PRIMARY KEY, b text)")
			c := d.logIn(t)
			for _, s := range steps {
				c.send(s.send...)
				c.expect(s.want)
			}
		})
	}
}
