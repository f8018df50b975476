//go:build integration

package datasets

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"pimento/tests/peers"
	"pimento/tests/server"
)

// pyiceberg is a process that runs Python with the names of testdata/iceberg_peer.py and iceberg_writer.py.
type pyiceberg struct {
	dir      string
	requests *json.Encoder
	answers  *json.Decoder
}

func startPyiceberg(t *testing.T) *pyiceberg {
	python := filepath.Join(peers.Venv(t, "pyiceberg", "testdata/iceberg-requirements.txt"), "python")
	cmd := exec.CommandContext(t.Context(), python, "-B", must(filepath.Abs("testdata/iceberg_peer.py")))
	cmd.Dir, cmd.Stderr = t.TempDir(), os.Stderr
	cmd.Env = []string{"HOME=" + cmd.Dir, "AWS_EC2_METADATA_DISABLED=true"}
	py := &pyiceberg{cmd.Dir, json.NewEncoder(must(cmd.StdinPipe())), json.NewDecoder(must(cmd.StdoutPipe()))}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's end kills it
	return py
}

// expect runs some code, and compares what it prints.
func (py *pyiceberg) expect(t *testing.T, code, want string) {
	t.Helper()
	var answer struct{ Output, Failure string }
	if err := py.requests.Encode(code); err != nil {
		t.Fatal(err)
	} else if err := py.answers.Decode(&answer); err != nil || answer.Failure != "" {
		t.Fatalf("%s: %v %s", code, err, answer.Failure)
	} else if answer.Output != want {
		t.Errorf("%s\ngot:\n%s\nwant:\n%s", code, answer.Output, want)
	}
}

// session returns the pod with another connection, for a subtest.
func (p *pod) session(t *testing.T, database string) *pod {
	return &pod{Server: p.Server, t: t, dir: p.dir, conn: server.Connect(t, p.URL(database)+"&pimento.results_cache=off&TimeZone=UTC").PgConn()}
}

// raceInserts writes at once through datasets that are one empty table, which the server cannot tell.
func (p *pod) raceInserts(names ...string) {
	const rows = 10
	var writers sync.WaitGroup
	for _, name := range names {
		conn := p.session(p.t, "postgres").conn
		writers.Go(func() {
			for range rows {
				if err := conn.Exec(p.t.Context(), "INSERT INTO "+name+" VALUES (1)").Close(); err != nil {
					p.t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	p.expect("SELECT sum(id) FROM "+names[0], fmt.Sprint(rows*len(names)))
}

var (
	partitionedTables = []string{"by_bucket", "by_time", "by_hour", "by_prefix", "by_value"}
	// icebergFilters has conditions on the rows of make_pruned, with the IDs that pass each.
	icebergFilters = map[string]string{
		"n = 10": "4", "n IN (-11, 1099511627776)": "1 6", "n < 0": "1", "n <= 9": "1 2 3", "n > 9": "4 6", "n IS NULL": "5", "n IS NOT NULL": "1 2 3 4 6",
		"n > -9223372036854775807": "1 2 3 4 6", "n <> 0": "1 3 4 6",
		"moment < '1970-01-01'": "1", "moment = '1969-12-31 12:30'": "1", "moment < '2024-02-01'": "1 2 3", "moment > '2024-01-31 23:59:59.999998'": "3 4 6",
		"moment < 'infinity'": "1 2 3 4 6", "moment > '-infinity'": "1 2 3 4 6", "moment < '294000-01-01'": "1 2 3 4 6", "moment IS NULL": "5",
		"day = '1969-12-31'": "1", "day >= '2024-02-01'": "4 6", "day < 'infinity'": "1 2 3 4 6", "day BETWEEN '1970-01-01' AND '2024-01-31'": "2 3",
		"name = ''": "1", "name = 'a/b=c'": "2", "name > 'éé'": "3", "name = 'éé' || repeat('z', 40)": "3", "name LIKE 'é%'": "3 4", "name < 'b'": "1 2", "name IS NULL": "5",
		"price = 1.5": "4", "price = 1.500": "4", "price IN (-128, 1.495)": "6", "price > 1.495": "4", "price < 0": "1 6", "price < 'NaN'": "1 2 3 4 6", "price <= 1e30": "1 2 3 4 6",
		"x = 'NaN'": "1", "x > 2": "1 4", "x = 0": "2", "x >= 0": "1 2 3 4", "x < 0": "6", "x IS NULL": "5",
	}
)

const everyIcebergType = `1|t|-9223372036854775808|1.5|NaN|-1.25|9999999999999999999999999999999999.0001|1969-12-31|01:02:03.000004|1969-12-31 23:59:59.999999|` +
	`2024-02-29 01:00:00+00|é|80000000-0000-0000-0000-000000000000|\x6162|\x00|{1,NULL}|{"1": "a", "2": null}|{"x": 0.5, "tags": ["t"]}` +
	"\n2|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL"

func TestIcebergFolders(t *testing.T) {
	t.Parallel()
	py := startPyiceberg(t)
	py.expect(t, "use_folder(); make_types(); make_evolved(); make_imported(); make_pruned(); make_deletes(); make_writable()", "")
	py.expect(t, "create('changing', dict(id=INT, a=STRING)); append('changing', (1, 'x')); create('damaged', dict(id=INT)); append('damaged', (1,))", "")
	started := startPod(t, strings.ReplaceAll(`
catalogs:
- {from: 'iceberg:file://$LAKE', name: lake, access: read_write, exclude: ['*.imported']}
datasets:
- {from: 'iceberg:file://$LAKE/db/imported', name: imported}
- {from: 'iceberg:$LAKE/db/first_format', name: pinned, params: {metadata_path: 'file://$LAKE/db/first_format/metadata/v1.metadata.json'}}
- {from: 'iceberg:file://$LAKE/db/first_format/metadata/v1.metadata.json', name: named}
- {from: 'iceberg:file://$LAKE/db/by_position', name: position_copy, acceleration: {}}
- {from: 'iceberg:file://$LAKE/db/by_equality', name: equality_copy, acceleration: {engine: cayenne}}
- {from: 'iceberg:file://$LAKE/db/shared', name: shared, access: read_write, params: {iceberg_s3_region: elsewhere}}
- {from: 'iceberg:file://$LAKE/db/changing', name: changing, on_schema_change: drop_and_recreate}
`, "$LAKE", py.dir+"/lake"), nil)
	run := func(name string, test func(*testing.T, *pod)) {
		t.Run(name, func(t *testing.T) { test(t, started.session(t, "postgres")) })
	}
	run("types", func(t *testing.T, p *pod) {
		p.expect("TABLE lake.db.types", everyIcebergType)
		p.expect("SELECT count(*) FROM lake.db.types a JOIN lake.db.types b USING (flag, big, single, wide, price, huge, day, clock, moment, instant, name, key, code, blob)", "1")
		p.expect("SELECT count(*) FROM lake.db.empty", "0")
		p.expect("SELECT * FROM lake.db.first_format WHERE id > 1", "2")
		p.session(t, "lake").expect("SELECT string_agg(format_type(atttypid, atttypmod) || CASE WHEN attnotnull THEN '!' ELSE '' END, ', ' ORDER BY attnum) FROM pg_attribute WHERE attrelid = 'db.types'::regclass AND attnum > 0",
			"integer!, boolean, bigint, real, double precision, numeric(9,2), numeric(38,4), date, time without time zone, timestamp without time zone, timestamp with time zone, text, uuid, bytea, bytea, bigint[], jsonb, jsonb")
		p.expectPart("TABLE lake.db.imported", "42P01")
	})
	run("evolution", func(t *testing.T, p *pod) {
		p.expect("SELECT id, c, a, ratio, price, point, list, old FROM lake.db.evolved", `1|a1|b1|0.10000000149011612|1.50|{"x": 0.10000000149011612, "y": null, "z": 2}|{1}|NULL`+"\n"+
			`1099511627776|c2|a2|0.1|111111111111111111.25|{"x": 1, "y": "new", "z": 3}|{1099511627776}|8`)
		for _, filter := range []string{"a = 'b1'", "c = 'a1'", "old IS NULL", "id < 5", "ratio > 0.1", "price = 1.5"} {
			p.expect("SELECT id FROM lake.db.evolved WHERE "+filter, "1")
		}
		p.expectPart("EXPLAIN SELECT id FROM lake.db.evolved WHERE c = 'a1'", "data files read 1, skipped 1")
		p.expect("SELECT * FROM imported WHERE label = 'b'", "2|b")
		py.expect(t, "table('changing').update_schema().rename_column('a', 'b').commit(); append('changing', (2, 'y'))", "")
		p.expect("SELECT * FROM changing WHERE id > 0", "1|x\n2|y")
		py.expect(t, "table('changing').update_schema().update_column('id', LONG).commit(); append('changing', (2**40, 'z'))", "")
		p.eventually("SELECT max(id) FROM changing", "1099511627776")
		p.expect("SELECT string_agg(b, '') FROM changing", "xyz")
	})
	run("pruning", func(t *testing.T, p *pod) {
		tables := []string{"by_statistics"}
		for _, name := range partitionedTables {
			p.expect("INSERT INTO lake.db.our_"+name+" TABLE lake.db.by_statistics", "")
			py.expect(t, fmt.Sprintf("assert_equal(partitions_of(hadoop('our_%s')), partitions_of(table('%[1]s')))", name), "")
			tables = append(tables, name, "our_"+name)
		}
		for _, name := range tables {
			for filter, want := range icebergFilters {
				p.expect("SELECT string_agg(id::text, ' ' ORDER BY id) FROM lake.db."+name+" WHERE "+filter, want)
			}
		}
		for query, want := range map[string]string{"by_statistics WHERE n = 10": "1, skipped 3", "by_statistics WHERE name IS NULL": "1, skipped 3", "by_statistics WHERE price < -1": "1, skipped 3",
			"by_bucket WHERE n IS NULL": "1, skipped", "by_bucket WHERE n = 10 AND name = 'éé' AND price = 1.5": "1, skipped", "by_time WHERE moment < '2024-02-01'": "3, skipped 3",
			"by_hour WHERE moment = '2024-02-01 01:10'": "1, skipped 5", "by_hour WHERE day > '2024-01-31'": "2, skipped 4", "by_prefix WHERE name = 'ééz'": "2, skipped 4",
			"by_prefix WHERE n < 10": "3, skipped 3", "by_value WHERE price = 1.5": "1, skipped 5"} {
			p.expectPart("EXPLAIN SELECT id FROM lake.db."+query, "data files read "+want)
		}
		for _, name := range partitionedTables { // a delete file must be in its data file's partition
			p.expect("DELETE FROM lake.db.our_"+name+" WHERE id <> 3 RETURNING 0", "0\n0\n0\n0\n0")
			p.expect("SELECT id FROM lake.db.our_"+name, "3")
			py.expect(t, "show(hadoop('our_"+name+"'), 'id')", "3")
		}
	})
	run("deletes", func(t *testing.T, p *pod) {
		for _, name := range []string{"lake.db.by_position", "position_copy"} {
			p.expect("SELECT count(*) FROM "+name, "19998")
			p.expect("SELECT string_agg(g::text, ' ' ORDER BY g) FROM generate_series(0, 20002) g WHERE g NOT IN (TABLE "+name+")", "0 4096 4999 5000 19999 20001")
			p.expect("SELECT id FROM "+name+" WHERE id >= 19998 ORDER BY id", "19998\n20000\n20002\n30001")
		}
		py.expect(t, "print(len(table('by_position').scan().to_arrow()))", "19998")
		for _, name := range []string{"lake.db.by_equality", "equality_copy"} {
			p.expect("SELECT * FROM "+name+" ORDER BY id, region", "1|eu|upserted\n1|us|a\n2|eu|\n4|NULL|c\n5|us|again")
			p.expect("SELECT count(*) FROM "+name, "5")
			p.expect("SELECT label FROM "+name+" WHERE region = 'us' ORDER BY 1", "a\nagain")
		}
		p.expectPart("TABLE lake.db.by_nested", "0A000")
		p.expectPart("TABLE lake.db.in_orc", "0A000")
	})
	run("writes", func(t *testing.T, p *pod) {
		p.expect("INSERT INTO lake.db.written TABLE lake.db.types", "")
		p.expect("UPDATE lake.db.written SET id = id RETURNING *", everyIcebergType)
		p.expect("TABLE lake.db.written", everyIcebergType)
		py.expect(t, "assert_equal(*[str(t.scan().to_arrow().to_pylist()) for t in (hadoop('written'), table('types'))])", "")
		for values, want := range map[string]string{"(flag) VALUES (true)": "23502", "(id, day) VALUES (3, 'infinity')": "22008", "(id, moment) VALUES (3, '-infinity')": "22008",
			"(id, price) VALUES (3, 'NaN')": "22003", "(id, code) VALUES (3, 'abc')": "22000", "(id, clock) VALUES (3, '24:00')": "22008", "(id, list) VALUES (3, '{{1}}')": "22000",
			`(id, point) VALUES (3, '{"x": 1, "y": 2}')`: "42804", `(id, point) VALUES (3, '{}')`: "23502", `(id, point) VALUES (3, '[]')`: "42804", `(id, map) VALUES (3, '{"a": "b"}')`: "22P02",
			"(id) VALUES (3) ON CONFLICT DO NOTHING": "0A000"} {
			p.expectPart("INSERT INTO lake.db.written "+values, "ERROR "+want)
		}
		p.expect("INSERT INTO lake.db.written (id, name) VALUES (3, 'm'), (4, repeat('z', 5000)), (5, repeat('a', 5000))", "")
		p.expect("SELECT id FROM lake.db.written WHERE name > 'y' AND id > 2 UNION ALL SELECT id FROM lake.db.written WHERE name < 'b'", "4\n5")
		py.expect(t, `show(hadoop('written'), 'id', "name < 'b' or (name > 'y' and id > 2)")`, "4\n5")
		p.expect("INSERT INTO lake.db.first_format VALUES (3)", "")
		py.expect(t, "show(hadoop('first_format'))", "1\n2\n3")
		p.expect("SELECT count(*) FROM pinned UNION ALL SELECT count(*) FROM named", "2\n2")
		p.expectPart("DELETE FROM lake.db.first_format", "0A000")
		p.expectPart("INSERT INTO lake.db.empty VALUES (1)", "no numbered version-hint.text")
		p.expectPart("INSERT INTO imported VALUES (1)", "42501")
	})
	run("writes after evolution", func(t *testing.T, p *pod) {
		p.expect("UPDATE lake.db.evolved SET old = 9, a = 'moved'", "")
		py.expect(t, "show(hadoop('evolved'), 'id a old')", "1|moved|9\n1099511627776|moved|9")
		p.expect("DELETE FROM lake.db.upgraded WHERE id = 1; INSERT INTO lake.db.upgraded VALUES (4), (3)", "")
		p.expect("SELECT id FROM lake.db.upgraded ORDER BY id", "2\n3\n4")
		py.expect(t, "show(hadoop('upgraded'), 'id')", "2\n3\n4")
		p.expect("DELETE FROM lake.db.unpartitioned WHERE id = 1; INSERT INTO lake.db.unpartitioned VALUES (3)", "")
		p.expect("TABLE lake.db.unpartitioned", "2\n3")
	})
	run("partitions of every type", func(t *testing.T, p *pod) {
		p.expect("INSERT INTO lake.db.by_everything TABLE lake.db.types; UPDATE lake.db.by_everything SET id = id", "")
		p.expect("SELECT * FROM lake.db.by_everything ORDER BY id", everyIcebergType)
		for _, column := range strings.Fields("flag big single wide price day clock moment instant name key code blob") {
			query := fmt.Sprintf("SELECT id FROM lake.db.by_everything WHERE %s = '%s'", column, p.query("SELECT "+column+" FROM lake.db.types WHERE id = 1"))
			p.expect(query, "1")
			p.expectPart("EXPLAIN "+query, "data files read 2, skipped 2")
		}
		py.expect(t, "show(hadoop('by_everything'), 'id')", "1\n2")
	})
	run("large writes", func(t *testing.T, p *pod) {
		p.expect("INSERT INTO lake.db.large SELECT g, repeat('x', 1000) || g FROM generate_series(1, 100000) g; DELETE FROM lake.db.large WHERE id % 10 > 0", "")
		p.expectPart("EXPLAIN TABLE lake.db.large", "data files read 2")
		p.expect("SELECT count(*) FROM lake.db.large WHERE id % 10 = 0 AND note = repeat('x', 1000) || id", "10000")
		py.expect(t, "print(len(hadoop('large').scan(selected_fields=('id',)).to_arrow()))", "10000")
	})
	run("races", func(t *testing.T, p *pod) { p.raceInserts("shared", "lake.db.shared") })
	run("damage", func(t *testing.T, p *pod) {
		file := must(filepath.Glob(py.dir + "/lake/db/damaged/data/*.parquet"))[0]
		if err := os.Truncate(file, 20); err != nil {
			t.Fatal(err)
		}
		p.expectPart("TABLE lake.db.damaged", "XX001")
		if err := os.Remove(file); err != nil {
			t.Fatal(err)
		}
		p.expectPart("TABLE lake.db.damaged", "58P01")
		py.expect(t, "append('damaged', (2,)); os.truncate(table('damaged').current_snapshot().manifest_list.removeprefix('file://'), 30)", "")
		p.expectPart("SELECT count(*) FROM lake.db.damaged", "XX001")
	})
}
