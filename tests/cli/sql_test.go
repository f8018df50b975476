package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"pimento/tests/server"
)

func TestSQL(t *testing.T) {
	s := server.Start(t)
	shared := newUser(t).at(s.PGAddr)
	for name, test := range map[string]func(user){"table": testTable, "formats": testFormats, "scripts": testScripts, "failures": testFailures, "copy": testCopy,
		"commands": testCommands, "interrupt": func(u user) { testInterrupt(u, s) }} {
		t.Run(name, func(t *testing.T) { test(shared.in(t)) })
	}
}

func testTable(u user) {
	u.sql(strings.Join([]string{
		"  n  |  word  |   lines   | none ",
		"-----+--------+-----------+------",
		"   1 | 日本語 | a        +| ",
		"     |        | b       c | ",
		" 100 | é      | \\x1B[0m   | ",
		"(2 rows)", "", ""}, "\n"),
		"-c", `SELECT * FROM (VALUES (1, '日本語', E'a\nb\tc', NULL), (100, 'é', E'\x1b[0m', NULL)) v (n, word, lines, "none")`)
	out, _ := u.run(0, "sql", "-c", "SELECT generate_series(1, 25000)")
	if wantParts(u.t, out, " 10001\n", "(25000 rows)"); strings.Count(out, "\n") != 25004 {
		u.t.Errorf("got %d lines", strings.Count(out, "\n"))
	}
	_, errs := u.run(0, "sql", "--timing", "-c", "DO $$BEGIN RAISE NOTICE 'hello'; END$$")
	wantParts(u.t, errs, "NOTICE:  hello\nTime: ")
}

func testFormats(u user) {
	const values = `SELECT NULL AS "a,b", '' AS a, E'x"\ny' AS a, 12345678901234567890.10 AS n, 'NaN'::float8 AS f, true AS t, '{"k": [1]}'::jsonb AS j, '{{1,2},{3,NULL}}'::int[] AS m`
	u.sql("\"a,b\",a,a,n,f,t,j,m\n,\"\",\"x\"\"\ny\",12345678901234567890.10,NaN,t,\"{\"\"k\"\": [1]}\",\"{{1,2},{3,NULL}}\"\n", "--format", "csv", "-c", "SET work_mem = 100; "+values)
	u.sql(`[{"a,b":null,"a":"","a_2":"x\"\ny","n":12345678901234567890.10,"f":"NaN","t":true,"j":{"k":[1]},"m":[[1,2],[3,null]]}]`+"\n", "--format", "json", "-c", values)
	u.sql("[]\n[{\"i\":1},\n{\"i\":2}]\na\n", "--format", "json", "-c", `SELECT 1 WHERE false; SELECT generate_series(1, 2) i; \format csv`, "-c", "SELECT 1 a WHERE false")
	u.fails(1, "table, csv or json", "sql", "--format", "xml")
}

func testScripts(u user) {
	u.write("inner.sql", "SELECT 'inner' AS a")
	u.write("outer.sql", "\ufeff"+`-- a comment; with a semicolon
CREATE FUNCTION sign_of(x int) RETURNS text BEGIN ATOMIC SELECT CASE WHEN x > 0 THEN '+;' END; END;
SELECT sign_of(1) || $a$;$$;$a$ || E'\';' /* ; /* ; */ */ AS "b;"; \i inner.sql
\set name 'it''s'
SELECT :'name' AS c;`+"\r\n")
	u.piping(`SELECT 'piped' AS d; \q`+"\nSELECT 1/0;").sql("b;\n+;;$$;';\na\ninner\nc\nit's\nd\npiped\n", "--format", "csv", "-f", "outer.sql", "-f", "-")
	u.piping("CREATE TABLE tags (a int); INSERT INTO tags VALUES (1) RETURNING a").sql("CREATE TABLE\n a \n---\n 1\n(1 row)\n\nINSERT 0 1\n")
}

func testFailures(u user) {
	u.write("bad.sql", "CREATE TABLE kept (a int);\nINSERT INTO kept VALUES (1);\nSELECT '日本',\n  '語', nope;\nINSERT INTO kept VALUES (2);\n")
	u.fails(1, "bad.sql:4: ERROR:  column \"nope\" does not exist (SQLSTATE 42703)\nLINE 2:   '語', nope;\n                ^\n", "sql", "-f", "bad.sql")
	u.fails(1, "22012", "sql", "-1", "-c", "INSERT INTO kept VALUES (3)", "-c", "SELECT 1/0")
	u.fails(0, "left a transaction open", "sql", "-c", "BEGIN; INSERT INTO kept VALUES (4)")
	u.sql("", "-q", "-1", "-c", "INSERT INTO kept VALUES (5)")
	u.piping("DELETE FROM kept\x00 WHERE false;").fails(1, "zero byte", "sql")
	u.sql("a\n1\n5\n", "--format", "csv", "-c", "TABLE kept ORDER BY a")
	u.fails(1, "absent.sql", "sql", "-f", "absent.sql")
	u.fails(1, `no command \nope`, "sql", "-c", `\nope`)
	u.fails(1, "64 deep", "sql", "-f", u.write("loop.sql", `\i loop.sql`))
	u.fails(1, "commands are off", "sql", "-c", `\restrict a \unrestrict a \restrict b \i loop.sql`)
	u.fails(2, "3D000", "sql", "absent", "-c", "SELECT")
	u.fails(2, "no server listens", "sql", "-h", u.home, "-c", "SELECT")
	u.fails(2, "57P01", "sql", "-c", "SELECT pg_terminate_backend(pg_backend_pid()); SELECT pg_sleep(10)")
	for status, args := range map[int][]string{1: {"-c", "ALTER ROLE a PASSWORD 'hunter2' nonsense"}, 2: {"postgres://a:hunter2@127.0.0.1:port/b"}} {
		if _, errs := u.run(status, append([]string{"sql"}, args...)...); strings.Contains(errs, "hunter2") {
			u.t.Errorf("the password is shown: %s", errs)
		}
	}
}

func testCopy(u user) {
	var rows strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&rows, "%d,row %d\n", i, i)
	}
	u.write("it's in.csv", rows.String())
	u.piping("CREATE TABLE c (a int, \"from\" text);\nCOPY c FROM STDIN; \\echo after\n-1\t;'\n\\.\n" + `\copy c (a, "from") FROM 'it''s in.csv' WITH (FORMAT csv);`).
		sql("CREATE TABLE\nCOPY 1\nafter\nCOPY 100000\n")
	u.piping("-2,piped").sql("COPY 1\n", "-c", "COPY c FROM STDIN CSV")
	u.sql("-2\tpiped\n-1\t;'\n", "-c", `\copy (SELECT * FROM c WHERE a < 0 ORDER BY a) TO stdout`)
	u.write("out.csv", rows.String()+"more than there will be")
	u.fails(1, "42P01", "sql", "-c", `\copy absent TO out.csv`)
	wantParts(u.t, u.read("out.csv"), "more than there will be")
	if u.sql("COPY 100000\n", "-c", `\copy (SELECT * FROM c WHERE a >= 0 ORDER BY a) TO ~/out.csv csv`); u.read("out.csv") != rows.String() {
		u.t.Error("the rows have changed on their way in and out")
	}
	u.sql("COPY 100002\nCOPY 100002\n", "-c", `\copy c TO c.bin (FORMAT binary)`, "-c", `\copy c FROM c.bin (FORMAT binary)`)
	u.piping("bad,row\n"+strings.Repeat(rows.String(), 10)).fails(1, "22P02", "sql", "-c", "COPY c FROM STDIN CSV")
	u.fails(1, "is a directory", "sql", "-c", `\copy c FROM .`)
	u.fails(1, "the form is", "sql", "-c", `\copy c`)
	u.sql("count\n200004\n", "--format", "csv", "-c", "SELECT count(*) FROM c")
}

func testCommands(u user) {
	u.sql("", "-q", "-c", `CREATE DATABASE "Other db"`, "-c", `\c "Other db"`, "-c", `CREATE SCHEMA s; CREATE TABLE s."Big" (id int PRIMARY KEY, note text DEFAULT 'x');
		CREATE INDEX ON s."Big" (note); CREATE TABLE small (); CREATE VIEW v AS SELECT 1 AS one`)
	u = u.with("PGDATABASE=Other db")
	u.sql("Schema,Name,Type,Owner\npublic,small,table,postgres\ns,Big,table,postgres\n", "--format", "csv", "-c", `\dt`)
	u.sql("Schema,Name,Type,Owner\ns,Big,table,postgres\n", "--format", "csv", "-c", `\dt S."B"*;`)
	out, _ := u.run(0, "sql", "-c", `\d s."Big" \d v \l \dn \du \di \dv \d \conninfo \?`)
	wantParts(u.t, out, " note   | text    |          | 'x'::text", "PRIMARY KEY (id)", `CREATE INDEX "Big_note_idx"`, "SELECT 1 AS one", " Other db ", `database "Other db"`, `\timing`)
	u.fails(1, "no table or view absent", "sql", "-c", `\d absent`)
	u.sql("d\npostgres\nd\nOther db\n", "-q", "--format", "csv", "postgres:///postgres?sslmode=disable", "-c", `SELECT current_database() d; \c 'Other db'`, "-c", "SELECT current_database() d")
}

func testInterrupt(u user, s *server.Server) {
	var out strings.Builder
	cmd := u.command("sql", "-c", "SELECT pg_sleep(600)", "-c", `\echo went on`)
	cmd.Stdout, cmd.Stderr = &out, &out
	if err := cmd.Start(); err != nil {
		u.t.Fatal(err)
	}
	awaitStatement(u.t, s, "SELECT pg_sleep(600)")
	_, _ = cmd.Process.Signal(os.Interrupt), cmd.Wait()
	if wantParts(u.t, out.String(), "57014"); cmd.ProcessState.ExitCode() != 130 || strings.Contains(out.String(), "went on") {
		u.t.Errorf("got %v: %s", cmd.ProcessState, &out)
	}
}
