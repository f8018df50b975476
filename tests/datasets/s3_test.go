//go:build integration

package datasets

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	_ "pimento/storage/objstore/s3store"
	"pimento/tests/peers/seaweedfs"
)

func TestS3(t *testing.T) {
	t.Parallel()
	s3 := seaweedfs.Start(t, "data", "open")
	s3.Put(t, "data/sales/year=2023/a.csv", "id,name\n1,a\n2,b\n")
	s3.Put(t, "data/sales/year=2024/b.csv", "id,name\n3,c\n")
	s3.Put(t, "open/one.jsonl", `{"id": 7}`)
	endpoint := "s3_endpoint: '" + s3.Settings.Endpoint + "'"
	key := fmt.Sprintf("%s, allow_http: true, s3_auth: key, s3_key: %s", endpoint, s3.Settings.Key)
	p := startPod(t, strings.NewReplacer("$ENDPOINT", endpoint, "$KEY", key, "$SECRET", s3.Settings.Secret).Replace(`
datasets:
- {from: 's3://data/sales/', name: sales, params: {$KEY, s3_secret: $SECRET, file_format: csv, hive_partitioning_enabled: true}}
- {from: 's3://data/sales/*/b.csv', name: copy, params: {$KEY, s3_secret: $SECRET}, acceleration: {}}
- {from: 's3://open/one.jsonl', name: open, params: {$ENDPOINT, allow_http: true, s3_auth: public}}
- {from: 's3://open/one.jsonl', name: plain, params: {$ENDPOINT, s3_auth: public}}
- {from: 's3://data/sales/', name: denied, params: {$KEY, s3_secret: hunter2}}
- {from: 's3://absent/sales/', name: absent, params: {$KEY, s3_secret: $SECRET}}
`), nil)
	p.expect("SELECT id, name, year FROM sales", "1|a|2023\n2|b|2023\n3|c|2024")
	p.expect("SELECT id FROM copy UNION ALL SELECT id FROM open", "3\n7")
	s3.Put(t, "data/sales/year=2024/b.csv", "id,name\n4,d\n5,e\n")
	p.expect("SELECT sum(id) FROM sales", "12")
	for name, want := range map[string]string{"plain": "allow_http", "denied": "SignatureDoesNotMatch", "absent": "NoSuchBucket"} {
		if got := p.datasetError(name); !strings.Contains(got, want) {
			t.Errorf("%s fails with %q, want %q", name, got, want)
		}
	}
	if strings.Contains(p.Output(), "hunter2") {
		t.Errorf("the log has a secret:\n%s", p.Output())
	}
}

func TestS3RowsAreTheSameOnEveryEngine(t *testing.T) {
	t.Parallel()
	s3 := seaweedfs.Start(t, "data", "lake")
	p := startPod(t, "", nil)
	p.expect(`CREATE TABLE original AS SELECT i AS id, i::int2 AS small, i * 5000000000 AS big, nullif(i % 3, 2) = 0 AS flag, (i / 7.0)::float4 AS f4, i / 7.0::float8 AS f8,
		(i / 3.0)::numeric(20, 4) AS n, nullif(chr(65 + i % 900), 'B') AS t, int4send(i) AS b, date '1999-06-01' + i AS d, time '01:00' + i * interval '1.000001 s' AS tm,
		timestamp '1969-12-01' + i * interval '1:00:00.000001' AS ts, to_timestamp(i * 1000.000001) AS tz, md5(i::text)::uuid AS u, ARRAY[i, NULL] AS a FROM generate_series(1, 3000) i`, "")
	var file strings.Builder
	must(p.conn.CopyTo(t.Context(), &file, "COPY original TO STDOUT (FORMAT parquet)"))
	s3.Put(t, "data/rows.parquet", file.String())
	access := fmt.Sprintf("s3_endpoint: '%s', s3_auth: key, s3_key: %s, s3_secret: %s", s3.Settings.Endpoint, s3.Settings.Key, s3.Settings.Secret)
	onS3 := "engine: cayenne, mode: file, params: {cayenne_s3_allow_http: true, " + strings.ReplaceAll(access, "s3_", "cayenne_s3_")
	kinds := map[string]string{"federated": "enabled: false", "arrow": "", "cayenne": "engine: cayenne, mode: file", "sqlite": "engine: sqlite", "duckdb": "engine: duckdb",
		"remote": onS3 + ", cayenne_file_path: 's3://lake/warm/'}",
		"cold":   onS3 + ", cayenne_datalake_location: 's3://lake/cold/', cayenne_datalake_warm_max_bytes: 0, cayenne_datalake_promotion_interval_ms: 10}"}
	text := "datasets:\n"
	for name, settings := range kinds {
		text += fmt.Sprintf("- {from: 's3://data/rows.parquet', name: %s, params: {allow_http: true, %s}, acceleration: {%s}}\n", name, access, settings)
	}
	p.edit(text)
	p.eventually("SELECT count(*) FROM pimento_datasets WHERE state = 'Ready'", fmt.Sprint(len(kinds)))
	p.expect("CHECKPOINT", "")
	for _, prefix := range []string{"warm", "cold"} {
		p.await("files in "+prefix, func() bool {
			return len(must(must(s3.Remote("s3://lake/"+prefix).Open(t.TempDir())).List("tables"))) > 0
		})
	}
	if err := p.Restart(); err != nil {
		t.Fatal(err)
	}
	p.connect()
	columns, random := strings.Fields("small big flag f4 f8 n t b d tm ts tz u a"), rand.New(rand.NewPCG(3, 4))
	condition := func() string {
		column := columns[random.IntN(len(columns))]
		literal := p.query(fmt.Sprintf("SELECT quote_nullable(%s) FROM original WHERE id = %d", column, 1+random.IntN(3000)))
		return column + []string{" = ", " < ", " >= ", " <> "}[random.IntN(4)] + literal
	}
	for range 60 {
		query := "SELECT count(*), md5(string_agg(r::text, ',' ORDER BY id)) FROM %s r WHERE " + strings.ReplaceAll(condition()+" AND "+condition(), "%", "%%")
		want := p.query(fmt.Sprintf(query, "original"))
		if strings.HasPrefix(want, "ERROR") {
			t.Fatalf("%s: %s", query, want)
		}
		for name := range kinds {
			p.expect(fmt.Sprintf(query, name), want)
		}
		p.expect("SET pimento.pushdown = off; "+fmt.Sprintf(query, "federated")+"; RESET pimento.pushdown", want)
	}
}
