//go:build integration

package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/prometheus/client_golang/prometheus/testutil/promlint"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"pimento/tests/server"
)

func getMetrics(t *testing.T, address string) (status int, body []byte) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+address+"/metrics", nil)
	must(t, err)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	body, err = io.ReadAll(response.Body)
	must(t, err)
	must(t, response.Body.Close())
	return response.StatusCode, body
}

// scrape returns each value by its name and then its labels' values, in the order of their names. A histogram's is its count.
func scrape(t *testing.T, address string) map[string]float64 {
	t.Helper()
	status, body := getMetrics(t, address)
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(bytes.NewReader(body))
	if status != http.StatusOK || err != nil {
		t.Fatalf("status %d, %v:\n%s", status, err, body)
	}
	problems, err := promlint.New(bytes.NewReader(body)).Lint()
	must(t, err)
	for _, problem := range problems {
		if isSpices := strings.HasPrefix(problem.Metric, "query_") || strings.HasPrefix(problem.Metric, "results_cache_"); !isSpices {
			t.Errorf("%s: %s", problem.Metric, problem.Text)
		}
	}
	values := map[string]float64{}
	for name, family := range families {
		for _, m := range family.GetMetric() {
			key := name
			for _, label := range m.GetLabel() {
				key += "|" + label.GetValue()
			}
			values[key] = m.GetCounter().GetValue() + m.GetGauge().GetValue() + float64(m.GetHistogram().GetSampleCount())
		}
	}
	return values
}

func TestMetricsFollowTheWork(t *testing.T) {
	t.Parallel()
	s := server.Start(t, "--memory-limit", "8MB")
	conn := server.Connect(t, s.URL("postgres"))
	const name, probes, rises = "o\"dd \\ {é},\nname", "cayenne_lookup_index_probe_total|", 0.5
	odd := pgx.Identifier{name}.Sanitize()
	type changes = map[string]float64
	for _, step := range []struct {
		sql  string
		want changes
	}{
		{`CREATE TABLE ` + odd + ` (id int PRIMARY KEY, a int, "b""" int); CREATE INDEX ON ` + odd + ` (a, "b""")`,
			changes{"pimento_stored_tables|postgres": 1, "pimento_commits_total|postgres": 1, "pimento_commit_syncs_total|postgres": 1}},
		{`INSERT INTO ` + odd + ` SELECT i, i % 2, i FROM generate_series(1, 2000) i`,
			changes{"pimento_rows|postgres": 2000, "pimento_write_buffer_rows|postgres": 2000, "pimento_write_buffer_bytes|postgres": rises, probes + "empty|id|" + name: 0}},
		{`CHECKPOINT`, changes{"pimento_write_buffer_rows|postgres": -2000, "pimento_flushes_total|postgres": 1, "pimento_data_files|postgres": 1,
			"pimento_data_file_bytes|postgres": rises, "pimento_index_file_bytes|postgres": rises}},
		{`SELECT * FROM ` + odd + ` WHERE id = 7`, changes{probes + "selected|id|" + name: 1, "results_cache_misses": 1, "results_cache_requests": 1,
			"results_cache_items_count": 1, "results_cache_size_bytes": rises, "pimento_plans_total": 1, "pimento_storage_cache_misses_total|segments": rises,
			"query_executions|postgres": 1, "query_duration_ms|postgres": 1, "query_returned_rows|postgres": 1, "query_failures|postgres": 0}},
		{`SELECT * FROM ` + odd + ` WHERE id = 7`, changes{probes + "selected|id|" + name: 0, "results_cache_hits": 1, "results_cache_hit_ratio": rises,
			"pimento_parses_total": 0, "pimento_plans_total": 0, "query_executions|postgres": 1}},
		{`SELECT * FROM ` + odd + ` WHERE id = 8 OR id = 9 AND a = 1`, changes{probes + "selected|id|" + name: rises,
			"pimento_storage_cache_hits_total|indexes": rises, "pimento_storage_cache_hits_total|footers": rises}},
		{`SELECT * FROM ` + odd + ` WHERE id = -1`, changes{probes + "empty|id|" + name: 1}},
		{`EXPLAIN SELECT * FROM ` + odd + ` WHERE id = 3`, changes{probes + "selected|id|" + name: 0}},
		{`SELECT * FROM ` + odd + ` WHERE a = 1`, changes{probes + `unselective|(a, b")|` + name: 1}},
		{`DELETE FROM ` + odd + ` WHERE id = 7`, changes{probes + "selected|id|" + name: 1, "pimento_deleted_rows|postgres": 1, "results_cache_evictions|invalidated": rises}},
		{`VACUUM`, changes{"pimento_compactions_total|postgres": 1, "pimento_deleted_rows|postgres": -1}},
		{`TRUNCATE ` + odd, changes{probes + "selected|id|" + name: 0, "pimento_data_files|postgres": -1}},
		{`CREATE SCHEMA s; CREATE TABLE s.t (k text); CREATE INDEX ON s.t (lower(k)); INSERT INTO s.t VALUES ('A')`, nil},
		{`SELECT * FROM s.t WHERE lower(k) = 'a'`, changes{probes + "selected|expr|s.t": 1}},
		{`SELECT md5(i::text) FROM generate_series(1, 300000) i ORDER BY 1 OFFSET 299999`, changes{"query_produced_spills": rises, "query_spilled_bytes": rises}},
		{`BEGIN`, changes{"pimento_sessions|idle in transaction": 1, "pimento_sessions|idle": -1}},
	} {
		before := scrape(t, s.HTTPAddr)
		_, err := conn.Exec(t.Context(), step.sql)
		must(t, err)
		after := scrape(t, s.HTTPAddr)
		for key, want := range step.want {
			if got := after[key] - before[key]; got != want && (want != rises || got <= 0) {
				t.Errorf("%s: %q changed by %v, want %v", step.sql, key, got, want)
			}
		}
	}

	_, err := conn.Exec(t.Context(), "DROP TABLE "+odd+"; COMMIT")
	must(t, err)
	if _, err := conn.Exec(t.Context(), "SELECT 1 / 0"); err == nil {
		t.Error("the division did not fail")
	}
	last := scrape(t, s.HTTPAddr)
	for key := range last {
		if strings.HasSuffix(key, name) {
			t.Errorf("%q has outlived its table", key)
		}
	}
	if last["query_failures|postgres"] != 1 || last["results_cache_max_size_bytes"] != 128<<20 || last["process_resident_memory_bytes"] == 0 {
		t.Errorf("got %v", last)
	}
}

func TestMetricsOnTheirOwnPort(t *testing.T) {
	t.Parallel()
	s := server.Start(t, "--metrics", "127.0.0.1:0")
	address := regexp.MustCompile(`"metrics":"([^"]+)"`).FindStringSubmatch(s.Output())
	if address == nil {
		t.Fatal("the log does not have the address")
	}
	if scrape(t, address[1])["pimento_writable|postgres"] != 1 {
		t.Error("the engine's metrics are missing")
	}
	if status, _ := getMetrics(t, s.HTTPAddr); status != http.StatusNotFound {
		t.Errorf("the HTTP port answers %d", status)
	}
	wantRefusal(t, []string{"--metrics", address[1]}, fmt.Sprint(address[1], ": address already in use"), "--metrics")
	wantRefusal(t, []string{"--metrics", "9090"}, "--metrics", "HOST:PORT")
}
