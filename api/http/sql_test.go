package http

import (
	"encoding/csv"
	"encoding/json"
	"strings"
	"testing"

	"pimento/sql/types"
)

func TestFormats(t *testing.T) {
	s := start(t, nil)
	const sql = `SELECT * FROM (VALUES (1.50::numeric(5,2), E'a,"\n日本'), (NULL, '')) v (n, t)`
	const field = `"nullable":true,"dict_id":0,"dict_is_ordered":false,"metadata":{}}`
	const rows = `[{"n":1.50,"t":"a,\"\n日本"},{"n":null,"t":""}]`
	const table = "+------+------+\n| n    | t    |\n+------+------+\n| 1.50 | a,\"  |\n|      | 日本 |\n|      |      |\n+------+------+\n"
	for range 3 { // from the executor, from an entry's rows, and from its encoded form
		s.want(200, rows, sql)
		s.want(200, "n,t\n1.50,\"a,\"\"\n日本\"\n,\"\"\n", sql, "Accept: text/csv")
		s.want(200, table, sql, "Accept: text/plain")
		s.want(200, `{"schema":{"fields":[{"name":"n","data_type":{"Decimal128":[5,2]},`+field+`],"metadata":{}},"data":[{"n":2.00}],"row_count":1}`,
			"SELECT 2::numeric(5,2) n", "Accept: application/vnd.spiceai.sql.v1+json")
		for _, text := range []string{"SELECT", "select"} {
			s.want(200, `{"schema":{"fields":[],"metadata":{}},"data":[{}],"row_count":1,"sql":"`+text+`"}`, text, "Accept: application/vnd.spiceai.nsql.v1+json")
		}
	}
	s.want(200, `[{"a":"NaN","a_2":"-Infinity","a_1":{"k": [1]},"r":{"f1":[[1,null]]},"ts":"2020-01-02T01:04:05.5+00:00"}]`,
		`SELECT 'nan'::numeric a, '-inf'::float8 a, '{"k":[1]}'::jsonb a_1, row(ARRAY[[1,NULL]]) r, '2020-01-02 03:04:05.5+02'::timestamptz ts`)
	s.want(200, "[]", "SELECT 1 WHERE false")
	s.want(200, "n\n\"\"\n", "SELECT NULL n", "Accept: text/csv")
	for _, typ := range types.All() {
		if typ.Category == types.CategoryPseudo || typ.Element != nil && typ.Element.Category == types.CategoryPseudo {
			continue
		}
		got := s.send("POST /v1/sql", `SELECT NULL::"`+typ.Name+`"`, "Accept: application/vnd.spiceai.sql.v1+json")
		if !json.Valid([]byte(got.body)) {
			t.Errorf("%s: %s", typ, got.body)
		}
	}
}

func TestEnvelopeTypes(t *testing.T) {
	s := start(t, nil)
	for value, want := range map[string]string{
		"1::oid": `"UInt32"`, "1.5": `{"Decimal256":[76,38]}`, "1::numeric(40,2)": `{"Decimal256":[40,2]}`, "100::numeric(3,-2)": `{"Decimal128":[5,0]}`,
		"gen_random_uuid()": `"Utf8"`, "now()": `{"Timestamp":["Microsecond","UTC"]}`, "localtimestamp": `{"Timestamp":["Microsecond",null]}`,
		"ARRAY[1.5]": `{"List":{"name":"item","data_type":{"Decimal256":[76,38]}`, "row(true)": `{"Struct":[{"name":"f1","data_type":"Boolean"`,
		"'1'::jsonb": `"Utf8","nullable":true,"dict_id":0,"dict_is_ordered":false,"metadata":{"ARROW:extension:name":"arrow.json"}`,
	} {
		got := s.send("POST /v1/sql", "SELECT "+value+" a", "Accept: application/vnd.spiceai.sql.v1+json")
		if !strings.Contains(got.body, `{"name":"a","data_type":`+want) {
			t.Errorf("%s: %s", value, got.body)
		}
	}
}

func TestNegotiation(t *testing.T) {
	for accept, want := range map[string]string{
		"text/*":                               "text/csv",
		"TEXT/Plain; charset=utf-8, text/csv":  "text/plain",
		"*/*, text/plain":                      "text/plain",
		"text/csv;q=0.2, text/plain;q=0.7":     "text/plain",
		"application/json;q=0, */*":            "text/csv",
		"text/html, image/gif, *; q=.2":        "application/json",
		"text/*;q=0.1, application/*;q=0.5, ,": "application/json",
	} {
		if got, err := negotiate(accept); err != nil || got.mediaType != want {
			t.Errorf("%s: got %v, %v, want %s", accept, got, err, want)
		}
	}
}

func TestParameters(t *testing.T) {
	s := start(t, nil)
	for body, want := range map[string]string{
		`{"sql":"SELECT $1 a, $2 b, $3 c, $4 d, $5 e","parameters":[9007199254740993,1.000000000000000000001,true,"",null]}`:               `[{"a":9007199254740993,"b":1.000000000000000000001,"c":true,"d":"","e":null}]`,
		`{"sql":"SELECT date '2020-01-02' = $1 a, left('xyz', $2) b","parameters":["2020-1-2",2]}`:                                         `[{"a":true,"b":"xy"}]`,
		`{"sql":"SELECT $1::text[] a, $2::jsonb b, $3::int[] c, $4::json[] d","parameters":[["\"\\",null,"NULL"],[],[[1],[2]],["x",[1]]]}`: `[{"a":["\"\\",null,"NULL"],"b":[],"c":[[1],[2]],"d":["x",[1]]}]`,
		`{"sql":"SELECT :n::text a, ':n' b /* :x */, $$:x$$ \":n\" LIMIT :n -- :x","parameters":{"n":1}}`:                                  `[{"a":"1","b":":n",":n":":x"}]`,
		`{"sql":"SELECT a[:n] x, a[n:n] y, a[(:n) : :n] z FROM (SELECT ARRAY[:n,5,6] a, 2 n) s","parameters":{"n":3}}`:                     `[{"x":[3,5],"y":[5],"z":[6]}]`,
		`{"sql":"SELECT $1 IS NULL a, concat($2, $3) b, $5 c","parameters":[null,"x",null,"unused",1]}`:                                    `[{"a":true,"b":"x","c":1}]`,
		`{"sql":"SELECT g FROM generate_series(3, 4) g WHERE :g IS NULL OR g = :g","parameters":{"g":null}}`:                               `[{"g":3},{"g":4}]`,
		`{"sql":"SELECT g FROM generate_series(3, 4) g WHERE :g IS NULL OR g = :g","parameters":{"g":"04"}}`:                               `[{"g":4}]`,
		`{"sql":"SELECT to_json($1) a, to_json($2) b WHERE 5 = $3","parameters":["x","y","05"]}`:                                           `[{"a":"x","b":"y"}]`,
		`{"sql":"SELECT :v v","parameters":{"v":"'; SELECT 1 --"}}`:                                                                        `[{"v":"'; SELECT 1 --"}]`,
		`{"sql":"SELECT 1 a; SELECT 2 b","parameters":[]}`:                                                                                 `[{"b":2}]`,
	} {
		for range 3 {
			s.want(200, want, body, asJSON)
		}
	}
}

func TestStatementsAndTransactions(t *testing.T) {
	s := start(t, nil)
	s.want(200, "[]", "CREATE TABLE t (id int PRIMARY KEY, parent int REFERENCES t DEFERRABLE INITIALLY DEFERRED)")
	s.want(200, `[{"count":2}]`, "INSERT INTO t VALUES (1), (2);")
	s.want(200, "count\n1\n", "BEGIN; SELECT generate_series(1, 200000); DELETE FROM t WHERE id = 2; COMMIT", "Accept: text/csv")
	s.want(400, "open transaction", "BEGIN; INSERT INTO t VALUES (3)")
	s.want(400, "23503", "INSERT INTO t VALUES (4, 9) RETURNING id")
	s.want(400, "23503", `{"sql":"INSERT INTO t VALUES ($1, 9)","parameters":[5]}`, asJSON)
	s.want(400, "23503", "BEGIN; INSERT INTO t VALUES (6, 9); COMMIT")
	if got := s.send("POST /v1/sql", "INSERT INTO t SELECT generate_series(10, 40000), 9 RETURNING id"); got.broken == nil {
		t.Errorf("a failed commit ends in %.100s", got.body)
	}
	s.want(200, `[{"id":1}]`, "SELECT id FROM t")
	s.want(200, "[]", "SET timezone = 'Asia/Tokyo'")
	s.want(200, `[{"same":false}]`, "SELECT current_setting('timezone') = 'Asia/Tokyo' AS same")
	s.want(409, "40001", "DO $$ BEGIN RAISE serialization_failure; END $$")
	s.want(504, "statement timeout", "SET statement_timeout = 1; SELECT pg_sleep(600)")
	s.want(200, "[]", "CREATE DATABASE other")
	s.wantAt("POST /v1/sql?database=other", 200, `[{"d":"other"}]`, "SELECT current_database() d")
	s.wantAt("POST /v1/sql?database=absent", 404, `"absent" does not exist`, "SELECT 1")
}

func TestStreaming(t *testing.T) {
	s := start(t, nil)
	for _, f := range formats {
		accept := "Accept: " + f.mediaType
		got := s.send("POST /v1/sql", "SELECT 'x' || i AS v FROM generate_series(1, 100000) i", accept)
		if got.broken != nil || strings.Count(got.body, "x") < 100000 || strings.HasSuffix(f.mediaType, "json") && !json.Valid([]byte(got.body)) {
			t.Errorf("%s: %d bytes, %v", accept, len(got.body), got.broken)
		}
		got = s.send("POST /v1/sql", "SELECT i, 1 / (i - 200000) FROM generate_series(1, 200000) i", accept)
		_, csvErr := csv.NewReader(strings.NewReader(got.body)).ReadAll()
		if got.broken == nil || csvErr == nil || json.Valid([]byte(got.body)) || !strings.Contains(got.body, "division by zero") {
			t.Errorf("%s: a failed result of %d bytes looks whole", accept, len(got.body))
		}
	}
}

func TestBodyTooLargeToKeepIsStreamed(t *testing.T) {
	s := start(t, func(s *Server) { s.options.ResultsCache.MaxSize = 16 })
	for range 3 {
		s.want(200, `[{"a":1},{"a":2},{"a":3}]`, "SELECT generate_series(1, 3) a")
	}
}

func TestCacheHeaders(t *testing.T) {
	s := start(t, nil)
	want := func(status, text, sql string, headers ...string) {
		t.Helper()
		if got := s.want(200, text, sql, headers...).Get("Results-Cache-Status"); got != status {
			t.Errorf("%s %q: got %q, want %q", sql, headers, got, status)
		}
	}
	const count = "SELECT count(*) n FROM t"
	want("", "[]", "CREATE TABLE t (a int)")
	s.want(504, "only-if-cached", count, "Cache-Control: only-if-cached")
	want("MISS", `[{"n":0}]`, count)
	want("HIT", `[{"n":0}]`, count)
	want("HIT", `[{"n":0}]`, count, "Cache-Control: max-stale=5, only-if-cached")
	want("BYPASS", `[{"n":0}]`, count, "Cache-Control: no-transform", "Cache-Control: No-Cache")
	want("", `[{"count":1}]`, count+"; INSERT INTO t VALUES (1)")
	want("MISS", `[{"n":1}]`, count)
	want("MISS", `[{"a":1}]`, "SELECT 1 a", "Spice-Cache-Key: k")
	want("HIT", `[{"a":1}]`, "SELECT 2 b", "Spice-Cache-Key: k")
	want("MISS", `[{"b":2}]`, "SELECT 2 b")
}
