package datasets

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

const everyType = `
CREATE TYPE mood AS ENUM ('sad', 'fine');
CREATE TYPE pair AS (a int, b text);
CREATE DOMAIN small AS numeric(3,1) CHECK (VALUE > 0);
CREATE TABLE every (id int, b bool, i2 int2, i8 int8, f4 float4, f8 float8, n numeric, n9 numeric(9,2), n38 numeric(38,10), n50 numeric(50,5),
	nneg numeric(3,-2), t text, v varchar(5), c char(4), by bytea, u uuid, d date, tm time, tz timetz, ts timestamp, tstz timestamptz, iv interval,
	j json, jb jsonb, ip inet, bits bit(3), o oid, r int4range, m money, rc regclass, e mood, p pair, s small,
	ai int[], at text[], an numeric(20,2)[], ad date[], ae mood[], aiv interval[]);
INSERT INTO every (id) VALUES (0);
INSERT INTO every VALUES
	(1, true, -32768, 9223372036854775807, 'NaN', '-Infinity', 'NaN', -9999999.99, -1234567890123456789012345678.0123456789, 1e44, 12300,
	'a long string with é and "quotes"', 'abc', 'ab', '\x00ff', 'ffeebc99-9c0b-4ef8-bb6d-6bb9bd380a11', 'infinity', '24:00', '01:02:03+04', '-infinity',
	'2024-02-29 01:02:03.456789+02', '-1 mon 2 days 00:00:00.000001', '{"a":  1}', '{"b": [1.50]}', '10.0.0.0/8', '101', 4000000000, '[1,5)', 1.5, 'every',
	'fine', '(1,"x y")', 1.5, '{1,NULL,3}', '{"","a very long element of a list",NULL}', '{1.25,NULL}', '{-infinity,2000-01-01}', '{sad}', '{"1 day"}'),
	(2, false, 7, -1, 0.1, '-0', 1.2300, 0, 0, -0.00001, -100, '', '', '', '', '00000000-0000-0000-0000-000000000000', '0044-03-15 BC', '00:00', '00:00+00',
	'9999-12-31 23:59:59.999999', 'infinity', '0', 'null', '"x"', '::1', '000', 0, 'empty', -2, 'pg_class', 'sad', '(,)', 99.9, '{}', '{}', '{}', '{}', '{}', '{}');
CREATE TABLE many AS SELECT g AS id, CASE WHEN g % 7 > 0 THEN 'name number ' || g % 50 END AS name, md5(g::text) AS hash,
	CASE WHEN g % 3 > 0 THEN g / 100.0 END::numeric(12,2) AS price, CASE WHEN g % 5 > 0 THEN ARRAY[g, NULL, -g] END AS list,
	CASE WHEN g = 10 THEN 'NaN' ELSE g::float8 END AS x FROM generate_series(1, 300000) g`

func eachColumnarFormat(t *testing.T, test func(p *pod, format string)) {
	for _, format := range []string{"parquet", "vortex"} {
		t.Run(format, func(t *testing.T) { test(startPod(t, "", nil), format) })
	}
}

// copyFile runs a COPY in which %s stands for a file of the pod's directory.
func (p *pod) copyFile(statement, name, format, want string) {
	p.t.Helper()
	p.expect(strings.Replace(statement, "%s", fmt.Sprintf("'%s' (FORMAT %s)", filepath.Join(p.dir, name), format), 1), want)
}

func TestColumnarRoundTrip(t *testing.T) {
	eachColumnarFormat(t, func(p *pod, format string) {
		p.expect(everyType+"; SET DateStyle = 'SQL, DMY'; SET IntervalStyle = sql_standard", "")
		for _, table := range []string{"every", "many"} {
			p.expect(fmt.Sprintf("CREATE TABLE %[1]s_file (LIKE %[1]s); CREATE TABLE %[1]s_stream (LIKE %[1]s)", table), "")
			p.copyFile("COPY "+table+" TO %s", table+"."+format, format, "")
			p.copyFile("COPY "+table+"_file FROM %s", table+"."+format, format, "")
			var stream bytes.Buffer
			if _, err := p.conn.CopyTo(t.Context(), &stream, "COPY "+table+" TO STDOUT (FORMAT "+format+")"); err != nil {
				p.t.Fatal(err)
			} else if _, err := p.conn.CopyFrom(t.Context(), &stream, "COPY "+table+"_stream FROM STDIN (FORMAT "+format+")"); err != nil {
				p.t.Fatal(err)
			}
		}
		p.edit(fmt.Sprintf("datasets:\n  - {from: 'file:every.%[1]s', name: every_set}\n  - {from: 'file:many.%[1]s', name: many_set}\n", format))
		p.eventually("SELECT (SELECT count(*) FROM many_set), (SELECT count(*) FROM every_set)", "300000|3")
		for _, suffix := range []string{"_file", "_stream", "_set"} {
			p.expect("SELECT * FROM every"+suffix+" ORDER BY id", p.query("SELECT * FROM every ORDER BY id"))
			const digest = "SELECT md5(string_agg(t::text, '' ORDER BY id)) FROM many%s t"
			p.expect(fmt.Sprintf(digest, suffix), p.query(fmt.Sprintf(digest, "")))
		}
		p.expect("SELECT pg_typeof(n), pg_typeof(iv), pg_typeof(jb), pg_typeof(an), pg_typeof(e) FROM every_set LIMIT 1", "numeric|interval|jsonb|numeric[]|text")
		for _, condition := range []string{"id = 131073", "id > 299999", "id <= 1", "id IN (0, 5, 262145)", "x > 400000", "x = 'NaN'", "x < 3", "name IS NULL",
			"id IS NULL", "price = 1310.720", "price > 2999.975", "hash > 'ffff'", "name = 'name number 9'"} {
			p.expect("SELECT count(*), sum(id) FROM many_set WHERE "+condition, p.query("SELECT count(*), sum(id) FROM many WHERE "+condition))
		}
		for _, condition := range []string{"u > 'f0000000-0000-0000-0000-000000000000'", "n38 < -1", "n38 = 0", "d = 'infinity'", "ts < '2000-01-01'", "f4 > 1", "f8 = 0", "b", "i2 < 0", "by > '\\x00'"} {
			p.expect("SELECT id FROM every_set WHERE "+condition, p.query("SELECT id FROM every WHERE "+condition))
		}
	})
}

func TestColumnarCopyMatchesAndChecks(t *testing.T) {
	eachColumnarFormat(t, func(p *pod, format string) {
		load := func(query, into, want string) {
			p.t.Helper()
			p.copyFile("COPY ("+query+") TO %s", "in", format, "")
			p.copyFile("COPY "+into, "in", format, want)
		}
		p.expect("CREATE TABLE t (n serial, id int PRIMARY KEY CHECK (id > 0), name varchar(3) DEFAULT 'x', twice int GENERATED ALWAYS AS (id * 2) STORED)", "")
		load(`SELECT 'a' AS name, 1.4::numeric(2,1) AS "ID", 0 AS twice`, "t FROM %s", "")
		load("SELECT 2::int8 AS p, 'b' AS q", "t (id, name) FROM %s", "")
		load("SELECT g AS id, 1 AS other FROM generate_series(3, 4) g", "t (id) FROM %s WHERE id < 4", "")
		load("SELECT 9 AS id WHERE false", "t FROM %s", "")
		p.expect("SELECT * FROM t ORDER BY id", "1|1|a|2\n2|2|b|4\n3|3|x|6")
		load("SELECT 5 AS id, 1 AS other", "t FROM %s", `ERROR 42703: the file's column "other" matches no column of relation "t"`)
		load("SELECT 5 AS id", "t (id, name) FROM %s", `ERROR 22P04: the file has no column "name"`)
		load("SELECT 5 AS p", "t FROM %s", "ERROR 22P04: the file has 1 columns, but COPY expects 3")
		load("SELECT true AS id", "t FROM %s", `ERROR 42804: column "id" is of type integer but expression is of type boolean`)
		load("SELECT 5 AS id, 'long' AS name", "t FROM %s", "ERROR 22001: value too long for type character varying(3)")
		load("SELECT 1 AS id", "t FROM %s", `ERROR 23505: duplicate key value violates unique constraint "t_pkey"`)
		load("SELECT 140010 - g AS id FROM generate_series(1, 140010) g", "t FROM %s", `ERROR 23514: new row for relation "t" violates check constraint "t_id_check"`)
		_, err := p.conn.Exec(t.Context(), fmt.Sprintf("COPY t FROM '%s/in' (FORMAT %s)", p.dir, format)).ReadAll()
		if failure, _ := errors.AsType[*pgconn.PgError](err); failure == nil || failure.Where != "COPY t, line 140010" {
			p.t.Errorf("the error does not name the row: %#v", err)
		}
		_, err = p.conn.CopyFrom(t.Context(), strings.NewReader("1,this is not a columnar file\n"), "COPY t FROM STDIN (FORMAT "+format+")")
		if failure, _ := errors.AsType[*pgconn.PgError](err); failure == nil || failure.Code != "XX001" {
			p.t.Errorf("text as %s gave %v", format, err)
		}
		p.expect("SELECT count(*) FROM t", "3")
		p.copyFile("COPY t TO %s", "out", format+", HEADER", "ERROR 42601: cannot specify HEADER with a columnar format")
		p.copyFile("COPY (SELECT '{{1}}'::int[] AS a) TO %s", "out", format, `ERROR 22000: column "a": the format cannot hold an array with the bounds [1:1][1:1]`)
		p.copyFile("COPY (SELECT 'NaN'::numeric(3) AS a) TO %s", "out", format, `ERROR 22000: column "a": the format cannot hold the numeric value NaN`)
	})
}

func TestColumnarFilesThatDiffer(t *testing.T) {
	eachColumnarFormat(t, func(p *pod, format string) {
		p.copyFile("COPY (SELECT 1::int2 AS id, 1.5::numeric(3,1) AS price, 0.5::real AS x) TO %s", "part1."+format, format, "")
		p.copyFile(`COPY (SELECT 'new' AS note, 5000000000 AS "ID", 0.25::numeric(3,2) AS price, 0.1::float8 AS x) TO %s`, "part2."+format, format, "")
		p.edit("datasets:\n  - {from: 'file:part*." + format + "', name: parts}\n")
		const want = "1|1.50|0.5|NULL\n5000000000|0.25|0.1|new"
		p.eventually("SELECT * FROM parts ORDER BY id", want)
		p.expect("SELECT id FROM parts WHERE note IS NULL AND price = 1.5 AND id < 2", "1")
		p.expect("CREATE TABLE t (LIKE parts)", "")
		p.copyFile("COPY t FROM %s", "part?."+format, format, "")
		p.expect("SELECT * FROM t ORDER BY id", want)
		p.copyFile("COPY (SELECT 0.125::numeric(4,3) AS price) TO %s", "part3."+format, format, "")
		if got := p.query("SELECT price FROM parts"); !strings.Contains(got, `column "price" has type numeric(4,3), but numeric(4,2) in the dataset`) {
			p.t.Errorf("a value that would be rounded gave %s", got)
		}
	})
}

func TestCopyFromPatternsAndCompressedFiles(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := w.Write([]byte("name\nb\nc\n")); errors.Join(err, w.Close()) != nil {
		t.Fatal(err)
	}
	p := startPod(t, "", map[string]string{"in/1.csv": "name\na\n", "in/2.csv.gz": packed.String(), "in/.hidden": "name\nz\n", "in/folder/x": "", "cut.gz": packed.String()[:packed.Len()-3]})
	p.expect("CREATE TABLE t (n serial, name text)", "")
	p.copyFile("COPY t (name) FROM %s", "in/*", "csv, HEADER", "")
	p.copyFile("COPY t (name) FROM %s", "cut.gz", "csv", "ERROR 22P04: could not decompress COPY file: unexpected EOF")
	p.copyFile("COPY t (name) FROM %s", "none*", "csv", `ERROR 58P01: could not open file "`+p.dir+string(os.PathSeparator)+`none*" for reading: No such file or directory`)
	p.expect("SELECT * FROM t ORDER BY n", "1|a\n2|b\n3|c")
}
