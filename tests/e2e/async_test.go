package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"pimento/tests/server"
)

const sleeps = "SELECT pg_sleep(3600)"

func wantRows(t *testing.T, api *server.API, query, want string) {
	t.Helper()
	if got := api.Rows(query); got != want {
		t.Errorf("got %d bytes: %.300s\nwant %d bytes: %.300s", len(got), got, len(want), want)
	}
}

// awaitSleepers waits until so many statements are in pg_sleep, and so past those before it.
func awaitSleepers(t *testing.T, s *server.Server, api *server.API, count int) {
	t.Helper()
	must(t, s.Await(func() bool {
		return api.Want("POST /v1/sql", "SELECT count(*) FROM pg_stat_activity WHERE state = 'active' AND query LIKE '%pg_sleep' || '(%'", 200) == fmt.Sprintf(`[{"count":%d}]`, count)
	}))
}

func TestAsyncQueries(t *testing.T) {
	t.Parallel()
	s := server.Start(t, "--async-max-running", "1")
	s.API(t).Want("POST /v1/sql", "CREATE TABLE t (a int); CREATE TYPE pair AS (n int, s text)", 200)

	t.Run("equal /v1/sql", func(t *testing.T) {
		api := s.API(t, "Content-Type: application/json")
		for _, body := range []string{
			`{"sql": "SELECT g, 'é<\"' || g AS g, nullif(g % 3, 0) / 7.0 n FROM generate_series(1, 25001) g"}`,
			`{"sql": "SELECT g FROM generate_series(1, 20000) g"}`,
			`{"sql": "SELECT 1 WHERE false"}`,
			`{"sql": "SELECT FROM generate_series(1, 2)"}`,
			`{"sql": "SELECT 'NaN'::float8, date '2024-02-29', '{\"a\": [1]}'::jsonb, ARRAY[1, NULL], (1, 'x')::pair, 't'::regclass"}`,
			`{"sql": "SELECT $1 + 1, $2::text, 2 = ANY($3)", "parameters": [12345678901234567890, "'; --", [1, 2]]}`,
			`{"sql": "SELECT :a || :a AS b", "parameters": {"a": "x"}}`,
			`{"sql": "BEGIN; SET TimeZone = 'Asia/Kolkata'; SELECT 1; SELECT to_timestamp(0); COMMIT"}`,
			`{"sql": "CREATE TEMP TABLE u (a int); INSERT INTO u VALUES (1), (2)"}`,
			`{"sql": "DROP TABLE IF EXISTS absent"}`,
		} {
			wantRows(t, api, api.Submit(body), api.Want("POST /v1/sql", body, 200))
		}
		api.Want("POST /v1/sql", `{"sql": "CREATE DATABASE other"}`, 200)
		var accepted struct {
			Results string `json:"results_url"`
		}
		must(t, json.Unmarshal([]byte(api.Want("POST /v1/queries?database=other", `{"sql": "SELECT current_database() d"}`, 202, `"PENDING"`, `/status"`)), &accepted))
		wantRows(t, api, path.Dir(accepted.Results), `[{"d":"other"}]`)
	})
	t.Run("shapes", func(t *testing.T) {
		api := s.API(t)
		q := api.Await(api.Submit(`SELECT g::int8 id, 1::numeric(12, 2) n, now() at, now()::timestamp, now()::time, interval '1d', ARRAY['x'], NULL::pair FROM generate_series(1, 10001) g`), "SUCCEEDED")
		api.Want("GET "+q, "", 200, `"query_id":"`+path.Base(q), `"created_at":"2`, `"started_at":"2`, `"completed_at":"2`, `"expires_at":"2`, `"format":"ARROW_IPC"`,
			`"column_count":8`, `{"name":"id","nullable":true,"position":0,"type_name":"Int64"}`, `"Decimal128(12, 2)"`, `"Timestamp(µs, \"UTC\")"`, `"Timestamp(µs)"`,
			`"Time64(µs)"`, `"Interval(MonthDayNano)"`, `"List(Utf8)"`, `"Struct(\"n\": Int32, \"s\": Utf8)"`, `"total_row_count":10001,"total_chunk_count":2`,
			`"result":{"chunk_index":0,"row_offset":0,"row_count":10000,"next_chunk_index":1,"next_chunk_url":"`+q+`/results/chunks/1","data_array":[{"id":1,`)
		for _, route := range []string{"/results?format=json&partition=", "/results/chunks/"} {
			api.Want("GET "+q+route+"1", "", 200, `{"chunk_index":1,"row_offset":10000,"row_count":1,"data_array":[{"id":10001,`)
			api.Want("GET "+q+route+"2", "", 404, `"error":"there is no chunk 2`)
			api.Want("GET "+q+route+"99999999999999999999", "", 404)
			api.Want("GET "+q+route+"-1", "", 400, "whole number")
		}
		api.Want("POST "+q+"/cancel", "", 200, `"SUCCEEDED"`)
		if got := api.Want("GET /v1/queries?status=succeeded&limit=1", "", 200, path.Base(q), `"sql_preview":"SELECT g::int8 id`, `..."`); strings.Count(got, "query_id") != 1 {
			t.Errorf("got %s", got)
		}
		api.Want("GET /v1/queries?status=CLOSED", "", 200, `{"queries":[],"total_count":0}`)
	})
	t.Run("bad requests", func(t *testing.T) {
		api := s.API(t)
		for body, cause := range map[string]string{
			" ; -- nothing": "no SQL statement", `{"sql":`: "invalid JSON", `{}`: `"sql" is a string`, `{"sql":"SELECT 1","timeout":1}`: "timeout_seconds",
			`{"sql":"SELECT 1","timeout_seconds":-1}`: "whole number", `{"sql":"SELECT 1","maximum_size":"1"}`: "whole number",
			`{"sql":"SELECT 1","timeout_seconds":0.5}`: "whole number", `{"sql":"SELECT :a","parameters":{"b":1}}`: "no value for :a",
		} {
			api.Want("POST /v1/queries", body, 400, cause)
		}
		api.Want("POST /v1/queries?database=absent", "SELECT 1", 404, "3D000")
		api.Want("GET /v1/queries?status=done", "", 400, "SUCCEEDED")
		api.Want("GET /v1/queries?limit=all", "", 400, "whole number")
		api.Want("GET /v1/queries/absent/status?a=1", "", 400, "unknown query parameter")
		api.Want("GET /v1/queries/absent/results?format=csv", "", 400, "json")
		api.Want("GET /v1/queries/absent", "", 404, `"error"`)
		s.API(t, "Origin: https://example.com").Want("GET /v1/queries", "", 403, "cross-origin")
	})
	t.Run("failures", func(t *testing.T) {
		api := s.API(t)
		for body, cause := range map[string]string{
			"SELEC 1": "42601", "SELECT 1 / (g - 15000) FROM generate_series(1, 20000) g": "22012", "BEGIN; INSERT INTO t VALUES (1)": "25000",
			`{"sql": "SELECT $1::int", "parameters": ["x"]}`:                                 "22P02",
			`{"sql": "INSERT INTO t VALUES (1), (2) RETURNING a", "maximum_size": 13}`:       "maximum_size of 13",
			`{"sql": "INSERT INTO t VALUES (1); SELECT pg_sleep(60)", "timeout_seconds": 1}`: `"error_code":"TIMEOUT"`,
			"SET statement_timeout = 10; " + sleeps:                                          `"error_code":"TIMEOUT"`,
		} {
			q := api.Await(api.Submit(body), "FAILED", cause)
			api.Want("GET "+q, "", 200, cause)
			api.Want("GET "+q+"/results", "", 500, `"status":"FAILED"`)
			if _, err := os.Stat(filepath.Join(s.DataDir, "queries", path.Base(q)+".rows")); err == nil {
				t.Errorf("%s has left rows", body)
			}
		}
		api.Want("POST /v1/sql", "SELECT count(*) FROM t", 200, `"count":0`)
		wantRows(t, api, api.Submit(`{"sql": "INSERT INTO t VALUES (1), (2) RETURNING a", "maximum_size": 14, "timeout_seconds": 0}`), `[{"a":1},{"a":2}]`)
		wantRows(t, api, api.Submit(`{"sql": "DELETE FROM t", "maximum_size": 1}`), `[{"count":2}]`)
	})
	t.Run("waiting and cancelling", func(t *testing.T) {
		api := s.API(t)
		running := api.Await(api.Submit("INSERT INTO t VALUES (1); "+sleeps), "RUNNING")
		cancelled, terminated, last := api.Submit("INSERT INTO t VALUES (2)"), api.Submit(sleeps), api.Submit("SELECT count(*) FROM t")
		for q, state := range map[string]string{running: "RUNNING", cancelled: "PENDING"} {
			api.Want("GET "+q, "", 200, state)
			api.Want("GET "+q+"/results", "", 425, state)
			api.Want("GET "+q+"/results/chunks/0", "", 409, state)
		}
		api.Want("GET /v1/queries?status=PENDING&limit=1", "", 200, `"total_count":3`)
		awaitSleepers(t, s, api, 1)
		for _, q := range []string{cancelled, running, running} {
			api.Want("POST "+q+"/cancel", "", 200, `"status":"CANCELLED"`, "completed_at")
			api.Want("GET "+q+"/results", "", 410, "cancelled")
		}
		awaitSleepers(t, s, api, 1)
		api.Want("POST /v1/sql", "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE query LIKE 'SELECT pg_sleep%'", 200, "true")
		api.Await(terminated, "FAILED", "57P01")
		wantRows(t, api, last, `[{"count":0}]`)
	})
}

func TestAsyncQueriesAcrossRestarts(t *testing.T) {
	t.Parallel()
	s := server.Start(t, "--async-max-running", "1", "--shutdown-timeout", "100ms")
	api := s.API(t)
	const large = "SELECT g, md5(g::text) FROM generate_series(1, 35000) g"
	want := api.Want("POST /v1/sql", "CREATE TABLE t (a int); "+large, 200)
	failed, done := api.Submit("SELECT 1 / 0"), api.Await(api.Submit(large), "SUCCEEDED")
	before := api.Want("GET "+done, "", 200)
	for i, c := range []struct {
		stop    func()
		message string
	}{{func() { s.Kill() }, "check whether it has committed"}, {func() { must(t, s.Terminate()) }, "shut down while the query ran"}} {
		running := api.Submit("INSERT INTO t VALUES (1); COMMIT; INSERT INTO t VALUES (10); " + sleeps)
		must(t, s.Await(func() bool {
			return api.Want("POST /v1/sql", "SELECT count(*) FROM t", 200) == fmt.Sprintf(`[{"count":%d}]`, i+1)
		}))
		waiting := api.Submit("INSERT INTO t VALUES (100)")
		c.stop()
		must(t, s.Restart())
		api.Await(running, "FAILED", "57P01", c.message)
		api.Await(waiting, "FAILED", "57P01", "before the query started")
		api.Await(failed, "FAILED", "22012")
		if wantRows(t, api, done, want); api.Want("GET "+done, "", 200) != before {
			t.Error("a restart has changed a finished query")
		}
		if n := countFiles(t, s.DataDir, ".rows"); n != i+1 {
			t.Errorf("there are %d results, want %d", n, i+1)
		}
		wantRows(t, api, api.Submit("SELECT sum(a) FROM t"), fmt.Sprintf(`[{"sum":%d}]`, i+1))
	}

	file := filepath.Join(s.DataDir, "queries", path.Base(done))
	rows, err := os.ReadFile(file + ".rows")
	must(t, err)
	must(t, os.WriteFile(file+".rows", []byte(strings.Replace(string(rows), `"g":15000`, `"g":15001`, 1)), 0o600))
	api.Want("GET "+done+"/results/chunks/1", "", 500, "XX001")
	api.Want("GET "+done+"/results/chunks/2", "", 200)

	s.Kill()
	must(t, os.WriteFile(file+".json", []byte(`{"format": 2, "status": {}}`), 0o600))
	wantRefusal(t, []string{"--data-dir", s.DataDir}, "newer version", "format 2", file)
}

func TestAsyncResultsExpire(t *testing.T) {
	t.Parallel()
	s := server.Start(t, "--async-retention", "3s")
	api := s.API(t)
	failed, q := api.Submit("SELECT 1 / 0"), api.Submit("SELECT 1 a")
	wantRows(t, api, q, `[{"a":1}]`)
	for range 2 {
		api.Await(failed, "CLOSED")
		api.Await(q, "CLOSED")
		for _, route := range []string{"", "/results", "/results/chunks/0"} {
			api.Want("GET "+q+route, "", 410, "expired", `"CLOSED"`)
		}
		api.Want("GET /v1/queries?status=CLOSED", "", 200, `"total_count":2`)
		must(t, s.Await(func() bool { return countFiles(t, filepath.Join(s.DataDir, "queries"), ".rows") == 0 }))
		must(t, s.Restart())
	}
}
