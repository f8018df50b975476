package cluster

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"pimento/tests/server"
)

const (
	apiPassword, apiToken, clientKey = "secret-password", "secret-token", "secret-key"
	apiPages, apiPageRows            = 7, 1800
)

// pagedAPI wants a password and a header on every page, and gives each page's cursor only in the one before.
type pagedAPI struct {
	served    atomic.Int32
	isRevoked atomic.Bool
	// stalled, while isStalling, hears of each request that then gets no answer.
	isStalling atomic.Bool
	stalled    chan struct{}
}

func (p *pagedAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	page, _ := strconv.Atoi(strings.TrimPrefix(r.URL.Query().Get("after"), "page"))
	if user, password, _ := r.BasicAuth(); user != "ann" || password != apiPassword || r.Header.Get("X-Token") != apiToken || page > 2 && p.isRevoked.Load() {
		http.Error(w, "refused "+password+" "+r.Header.Get("X-Token"), http.StatusUnauthorized)
		return
	} else if p.isStalling.Load() {
		p.stalled <- struct{}{}
		<-r.Context().Done()
		return
	}
	p.served.Add(1)
	var rows []map[string]int
	for id := page*apiPageRows + 1; id <= (page+1)*apiPageRows; id++ {
		rows = append(rows, map[string]int{"id": id, "score": id % 97})
	}
	body := map[string]any{"data": rows}
	if page+1 < apiPages {
		body["next"] = fmt.Sprint("page", page+1)
	}
	_ = json.NewEncoder(w).Encode(body)
}

func TestAsyncQueryOverAnHTTPDataset(t *testing.T) {
	t.Parallel()
	source := &pagedAPI{stalled: make(chan struct{}, 1)}
	site := httptest.NewServer(source)
	t.Cleanup(site.Close)
	c := server.StartCluster(t, fmt.Sprintf(`
runtime:
  scheduler: {state_location: 'file://state'}
  auth: {api-key: {keys: ['%s:rw']}}
  caching: {sql_results: {enabled: false}}
datasets:
  - from: %s/scores
    name: scores
    params: {http_username: ann, http_password: %s, http_headers: 'X-Token:%s',
      pagination_data_pointer: /data, pagination_next_pointer: /next, pagination_token_param: after}
`, clientKey, site.URL, apiPassword, apiToken), 2, server.Insecure, "--log-level", "debug")
	db, api := connect(t, c.Scheduler), c.Scheduler.API(t, "X-API-Key: "+clientKey)
	db.expect(`CREATE TABLE orders (id bigint, customer bigint, total int) PARTITION BY (bucket(8, id));
		INSERT INTO orders SELECT g, g % 15000 + 1, g % 13 FROM generate_series(0, 44999) g`, "")
	db.eventually("SELECT count(*) FROM scores", strconv.Itoa(apiPages*apiPageRows))

	const joined = `SELECT customer, (content::jsonb->>'score')::int AS score, sum(total) AS total
		FROM orders JOIN scores ON customer = (content::jsonb->>'id')::bigint GROUP BY 1, 2 ORDER BY 1`
	var objects, lines []string
	for id := 1; id <= apiPages*apiPageRows; id++ {
		total := (id-1)%13 + (id+14999)%13 + (id+29999)%13
		objects, lines = append(objects, fmt.Sprintf(`{"customer":%d,"score":%d,"total":%d}`, id, id%97, total)), append(lines, fmt.Sprintf("%d|%d|%d", id, id%97, total))
	}
	want, tasks := "["+strings.Join(objects, ",")+"]", metric(t, c.Scheduler, "pimento_cluster_tasks_total")
	source.served.Store(0)
	query := api.Submit(joined)
	if got := api.Rows(query); got != want || source.served.Load() != apiPages || metric(t, c.Scheduler, "pimento_cluster_tasks_total") == tasks {
		t.Errorf("after %d pages, and %s tasks before it, the async query gives %.300s", source.served.Load(), tasks, got)
	}
	if got := api.Want("POST /v1/sql", joined, 200); got != want {
		t.Errorf("/v1/sql gives %.300s", got)
	}
	db.expect(joined, strings.Join(lines, "\n"))

	var shown []string
	for _, explain := range []string{"EXPLAIN ", "EXPLAIN (ANALYZE, VERBOSE) "} {
		db.expectParts(explain+joined, "Gather from executors")
		shown = append(shown, db.query(explain+joined), api.Rows(api.Submit(explain+joined)))
	}
	source.isRevoked.Store(true)
	shown = append(shown, api.Want("GET "+api.Await(api.Submit(joined), "FAILED", "401")+"/results", "", 500))
	source.isStalling.Store(true)
	stalled := api.Submit(joined)
	<-source.stalled
	api.Want("POST "+stalled+"/cancel", "", 200, "CANCELLED")
	expectNoFallback(t, c)

	for _, node := range append(c.Executors, c.Scheduler) {
		shown = append(shown, node.Output())
	}
	for _, dir := range []string{filepath.Join(c.Scheduler.DataDir, "queries"), c.Executors[0].DataDir, c.Executors[1].DataDir} {
		must(0, filepath.WalkDir(dir, func(path string, file fs.DirEntry, err error) error {
			if err == nil && !file.IsDir() {
				shown = append(shown, string(must(os.ReadFile(path))))
			}
			return err
		}))
	}
	for _, text := range shown {
		for _, secret := range []string{apiPassword, apiToken, clientKey, base64.RawStdEncoding.EncodeToString([]byte("ann:" + apiPassword))} {
			if at := strings.Index(text, secret); at >= 0 {
				t.Errorf("a secret is shown: %.300s", text[max(at-100, 0):])
			}
		}
	}

	must(0, c.Scheduler.Restart())
	if got := api.Rows(query); got != want {
		t.Errorf("after kill -9, the result is %.300s", got)
	}
}
