package flight

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"

	"pimento/tests/server"
)

func fetch(t *testing.T, s *server.Server, method, path, body string) (string, http.Header) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, "http://"+s.HTTPAddr+path, strings.NewReader(body))
	check(t, err)
	response, err := http.DefaultClient.Do(request)
	check(t, err)
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	check(t, err)
	return string(text), response.Header
}

func wantMetric(t *testing.T, s *server.Server, line string) {
	t.Helper()
	if metrics, _ := fetch(t, s, http.MethodGet, "/metrics", ""); !strings.Contains(metrics, "\n"+line+"\n") {
		t.Errorf("the metrics lack %s", line)
	}
}

// withStatus returns a query's rows and the cache's part in them.
func (c client) withStatus(sql string) string {
	c.t.Helper()
	var header metadata.MD
	info, err := c.Execute(c.ctx, sql)
	text, err := c.read(info, err, grpc.Header(&header))
	check(c.t, err)
	return text + " " + strings.Join(header.Get("results-cache-status"), "")
}

func TestHistoryHasOnlyTheClientsStatements(t *testing.T) {
	s := server.Start(t)
	c := connect(t, s)
	_, err := c.ingest(&flightsql.ExecuteIngestOpts{Table: "t",
		TableDefinitionOptions: &flightsql.TableDefinitionOptions{IfNotExist: flightsql.TableDefinitionOptionsTableNotExistOptionCreate}}, `[{"id": 1}]`)
	check(t, err)
	c.text(c.GetCatalogs(c.ctx))
	txn, err := c.BeginTransaction(c.ctx)
	check(t, err)
	equal(t, c.text(txn.Execute(c.ctx, "SELECT id FROM t")), "1")
	_, err = txn.Prepare(c.ctx, "SELECT $1 + $2") // valid once they have types
	check(t, err)
	check(t, txn.Commit(c.ctx))
	_, err = c.Prepare(c.ctx, "TABLE missing LIMIT $1")
	fails(t, err, codes.NotFound, "42P01")
	wantMetric(t, s, `query_failures{protocol="flightsql"} 1`)
	c.expect("SELECT split_part(input, ' ', 1) FROM runtime.task_history WHERE labels->>'protocol' = 'flightsql' ORDER BY start_time", "CREATE;COPY;BEGIN;SELECT;COMMIT;TABLE")

	sleeper := c
	ctx, leave := context.WithCancel(c.ctx)
	defer leave()
	sleeper.ctx = ctx
	go func() { _ = sleeper.try("SELECT pg_sleep(600)") }() // until it is cancelled
	c.await("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'", "1")
	wantMetric(t, s, `query_active_count{protocol="flightsql"} 1`)
	wantMetric(t, s, `query_active_count{protocol="http"} 0`)
}

func TestFrontEndsShareAStaleEntry(t *testing.T) {
	pod := "version: v1\nkind: Spicepod\nname: test\nruntime:\n  caching:\n    sql_results: {item_ttl: 1h, stale_while_revalidate_ttl: 1h}\n"
	s := server.Start(t, "--spicepod", writeFile(t, "spicepod.yaml", []byte(pod)))
	c, conn := connect(t, s), server.Connect(t, s.URL("postgres"))
	c.exec("CREATE TABLE t AS SELECT 1 AS n")
	_, err := conn.Exec(t.Context(), "select n from t")
	check(t, err)
	_, header := fetch(t, s, http.MethodPost, "/v1/sql", "SELECT n  FROM t")
	equal(t, header.Get("Results-Cache-Status"), "HIT")
	equal(t, c.withStatus("SELECT n FROM t"), "1 HIT")
	wantMetric(t, s, "results_cache_items_count 1")

	c.exec("UPDATE t SET n = 2")
	equal(t, c.withStatus("SELECT n FROM t"), "1 STALE")
	wantMetric(t, s, "results_cache_swr_background_query_count 1")
	c.await("SELECT n FROM t", "2")
}

func TestGuessedParametersStayOffThePostgreSQLPort(t *testing.T) {
	s := server.Start(t)
	c, conn := connect(t, s), server.Connect(t, s.URL("postgres"))
	const sql = "SELECT $1::int8, $2 IS NULL"
	query, err := c.Prepare(c.ctx, sql)
	check(t, err)
	for range 3 {
		query.SetParameters(record(t, idAndName, `[{"id": 1}]`))
		equal(t, c.text(query.Execute(c.ctx)), "1,true")
	}
	if _, err := conn.PgConn().Prepare(t.Context(), "", sql, []uint32{0, 0}); err == nil || !strings.Contains(err.Error(), "42P18") {
		t.Errorf("got %v, want 42P18", err)
	}
}
