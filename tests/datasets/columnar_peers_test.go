//go:build integration

package datasets

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pimento/catalog/source/columnar"
	_ "pimento/catalog/source/columnar/parquet"
	_ "pimento/catalog/source/columnar/vortexfile"
	"pimento/sql/vector"
	"pimento/tests/peers"
)

func (p *pod) columnarPeers(args ...string) string {
	p.t.Helper()
	script, err := filepath.Abs("testdata/columnar_peers.py")
	if err != nil {
		p.t.Fatal(err)
	}
	var failure strings.Builder
	command := exec.CommandContext(p.t.Context(), peers.Python(p.t), append([]string{script}, args...)...)
	command.Dir, command.Stderr = p.dir, &failure
	output, err := command.Output()
	if err != nil {
		p.t.Fatalf("%v: %s", err, &failure)
	}
	return string(output)
}

func TestColumnarFilesOfPeers(t *testing.T) {
	p := startPod(t, "", nil)
	p.columnarPeers()
	p.edit(`datasets:
  - {from: 'file:types.parquet', name: from_parquet}
  - {from: 'file:types.vortex', name: from_vortex}
  - {from: 'file:int96.parquet', name: int96}
  - {from: 'file:duck.parquet', name: duck}
`)
	p.eventually("SET TimeZone = UTC; SELECT * FROM int96", "9999-12-31 00:00:00\n1500-01-01 00:00:00")
	p.eventually("SELECT * FROM duck", `1 year 2 mons 3 days 00:00:04.5|b|{"a": 1}|infinity|1.50|{00000000-0000-0000-0000-000000000001}|{"k": [1]}`)
	for _, table := range []string{"from_parquet", "from_vortex"} {
		p.eventually("SELECT * FROM "+table, "-128|255|65535|4294967295|18446744073709551615|-1.5|-1.25|-1"+strings.Repeat("0", 50)+".5|2024-02-29 01:02:03+00|"+
			"1970-01-01 00:00:01.000002|01:02:03|01:02:03.000004|1969-12-31|80000000-0000-0000-0000-000000000000|NULL|{1,NULL}|[[1], [], null]|"+
			`{"a": [{"b": "x\""}], "t": "2024-02-29T01:02:03+00:00"}|{"1": 2.5, "2": null}`+"\nNULL"+strings.Repeat("|NULL", 18))
		p.expect("SELECT pg_typeof(half) FROM "+table+" WHERE i8 < 0 AND u8 = 255 AND u32 > 1 AND u64 > 1 AND half = '-1.5' AND d9 < 0 AND d60 < 0 AND nothing IS NULL", "real")
	}
	for _, format := range []string{"parquet", "vortex"} {
		const half = 5
		data := must(os.ReadFile(filepath.Join(p.dir, "types."+format)))
		b := must(columnar.Find(format).Open(bytes.NewReader(data), int64(len(data)))).Bounds(0, half)
		if b.Min.IsNull() || b.Max.IsNull() || vector.As[float32](b.Min) != -1.5 || vector.As[float32](b.Max) != -1.5 {
			t.Errorf("a float16 column in %s has the bounds %+v", format, b)
		}
	}

	p.expect(`CREATE TABLE want AS SELECT g::int AS id, (g * 7919 % 1000 - 500) * 9000000000000000 AS big, g::float8 / 8 AS x,
		CASE WHEN g % 7 > 0 THEN 'name number ' || g % 50 END AS name, md5(g::text) AS hash,
		CASE WHEN g % 11 > 0 THEN g % 3 = 0 END AS flag, CASE WHEN g % 5 > 0 THEN ARRAY[g, NULL] END AS list
		FROM generate_series(1::int8, 30000) g; CREATE TABLE got (LIKE want)`, "")
	paths, err := filepath.Glob(filepath.Join(p.dir, "rows_*"))
	if len(paths) != 17 {
		t.Fatal(paths, err)
	}
	for _, path := range paths {
		p.copyFile("TRUNCATE got; COPY got FROM %s; SELECT count(*) FROM got; SELECT count(*) FROM (TABLE want EXCEPT TABLE got) d", filepath.Base(path), filepath.Ext(path)[1:], "30000\n0")
	}

	for _, format := range []string{"parquet", "vortex"} {
		p.copyFile(`COPY (SELECT 1::int2 AS a, (-1.5)::numeric(9,2) AS b, 2::numeric(30,1) AS c, 'é' AS d, date '2024-02-29' AS e, timestamp '1969-01-02 03:04:05.6' AS f,
			time '01:02:03' AS g, ARRAY[1, NULL] AS h, NULL::bool AS i, interval '1 day' AS j) TO %s`, "ours."+format, format, "")
	}
	if got, want := p.columnarPeers("read"), "1|-1.50|2.0|é|2024-02-29|1969-01-02 03:04:05.600000|01:02:03|[1, None]|None|1 day\n"; got != strings.Repeat(want, 3) {
		t.Errorf("pyarrow, DuckDB and vortex-data read:\n%swant:\n%s", got, want)
	}
}
