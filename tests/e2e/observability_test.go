package e2e

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"pimento/tests/server"
)

func TestHitsOverHTTPReachTheHistoryAndTheLog(t *testing.T) {
	t.Parallel()
	s := server.Start(t, "--log-min-duration", "0")
	for i := range 4 {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+s.HTTPAddr+"/v1/sql", strings.NewReader("SELECT 7 AS seven"))
		must(t, err)
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		_, err = io.Copy(io.Discard, response.Body)
		must(t, err)
		must(t, response.Body.Close())
		must(t, s.Await(func() bool { return strings.Count(s.Output(), "AS seven") > i }))
	}
	wantOutput(t, s.URL("postgres"), `
		SELECT labels->>'protocol' AS protocol, count(*), count(labels->>'results_cache_hit') AS hits FROM runtime.task_history WHERE input LIKE '%seven' GROUP BY 1;
		SELECT calls FROM pg_stat_statements WHERE query = 'SELECT $1 AS seven';
		SHOW log_min_duration_statement;`,
		"protocol|count|hits http|4|3 (1 row) calls 4 (1 row) log_min_duration_statement 0 (1 row)")
}

func TestSpicepodDisablesTaskHistory(t *testing.T) {
	t.Parallel()
	s := server.Start(t, "--spicepod", writePod(t, t.TempDir(), "runtime: {task_history: {enabled: false}}"))
	wantOutput(t, s.URL("postgres"), "SELECT 1 AS a; SELECT count(*) FROM runtime.task_history;", "a 1 (1 row) count 0 (1 row)")
}
