//go:build integration

package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/tests/peers/trino"
	"pimento/tests/server"
)

const (
	ranOnTrino                   = "Ran On: Trino and"
	trinoQueries, trinoFallbacks = "pimento_cluster_trino_queries_total", "pimento_cluster_trino_fallbacks_total"
)

func trinoPod(url string, minRows int) string {
	return fmt.Sprintf("runtime: {scheduler: {state_location: 'file://state', trino: {url: '%s', min_rows: %d, request_timeout: 2m}}}\n", url, minRows)
}

func count(t *testing.T, c *server.Cluster, name string) int {
	return int(must(strconv.ParseFloat(metric(t, c.Scheduler, name), 64)))
}

func TestTrino(t *testing.T) {
	t.Parallel()
	peer := must(trino.Launch(t.TempDir(), trino.QuickStart...))
	t.Cleanup(func() { peer.Kill() })
	must(0, peer.AwaitStart())
	t.Run("TPC-H", func(t *testing.T) {
		c := server.StartCluster(t, trinoPod(peer.URL, 1000), 3, server.Insecure)
		var shuffled []int
		for i, plan := range checkTPCH(t, c) {
			if strings.Contains(plan, ranOnTrino) {
				shuffled = append(shuffled, i+1)
			}
		}
		if t.Logf("on Trino: %v", shuffled); len(shuffled) < 12 || count(t, c, trinoFallbacks) > 0 {
			t.Errorf("queries %v have run on Trino, and %d have fallen back", shuffled, count(t, c, trinoFallbacks))
		}
	})
	t.Run("semantics", func(t *testing.T) {
		rows := filepath.Join(t.TempDir(), "rows.csv")
		must(0, os.WriteFile(rows, []byte("k,name\n1,one\n2,two\n"), 0o600))
		dataset, pod := "datasets: [{from: 'file://"+rows+"', name: outside}]\n", filepath.Join(t.TempDir(), "spicepod.yaml")
		must(0, os.WriteFile(pod, []byte(dataset), 0o600))
		checkSemantics(t, server.StartCluster(t, trinoPod(peer.URL, 1)+dataset, 2, tlsFlags(t)...), server.Start(t, "--spicepod", pod))
	})
	t.Run("failures", func(t *testing.T) { checkFailures(t, peer) })
}

// trinoQuery is what Trino's API shows of one.
type trinoQuery struct{ State, Query string }

func queriesOf(peer *trino.Server) (queries []trinoQuery) {
	request := must(http.NewRequest(http.MethodGet, peer.URL+"/v1/query", nil))
	request.Header.Set("X-Trino-User", "pimento")
	response := must(http.DefaultClient.Do(request))
	defer func() { _ = response.Body.Close() }()
	must(0, json.NewDecoder(response.Body).Decode(&queries))
	return queries
}

// onTrino returns the values of a statement of Trino's own that has one column, or none.
func onTrino(peer *trino.Server, sql string) (values []string) {
	request := must(http.NewRequest(http.MethodPost, peer.URL+"/v1/statement", strings.NewReader(sql)))
	for {
		var page struct {
			NextURI string
			Data    [][]any
			Error   *struct{ Message string }
		}
		request.Header.Set("X-Trino-User", "pimento")
		response := must(http.DefaultClient.Do(request))
		must(0, json.NewDecoder(response.Body).Decode(&page))
		must(0, response.Body.Close())
		for _, row := range page.Data {
			values = append(values, fmt.Sprint(row...))
		}
		if page.Error != nil {
			return []string{page.Error.Message}
		} else if page.NextURI == "" {
			return values
		}
		request = must(http.NewRequest(http.MethodGet, page.NextURI, nil))
	}
}

func checkFailures(t *testing.T, peer *trino.Server) {
	dropCatalogs := func() {
		for _, name := range onTrino(peer, "SHOW CATALOGS LIKE 'pimento%'") {
			onTrino(peer, "DROP CATALOG "+name)
		}
	}
	dropCatalogs()
	c := server.StartCluster(t, trinoPod(peer.URL, 1), 3, server.Insecure)
	db := connect(t, c.Scheduler)
	db.expect("CREATE TABLE t (id int, k int, n int) PARTITION BY (bucket(9, id)); INSERT INTO t SELECT g, g % 30000 + 1, g % 1000 FROM generate_series(1, 30000) g", "")
	db.expect("CHECKPOINT", "")
	const (
		quick = "SELECT count(*) FROM t a JOIN t b ON a.k = b.id"
		// These have 60 million and 27 billion pairs.
		slow    = "SELECT count(*) FROM t a JOIN t b ON a.n % 15 = b.n % 15 AND a.id + b.k > 0"
		endless = "SELECT count(*) FROM t a JOIN t b ON a.n % 30 = b.n % 30 JOIN t c ON b.n % 30 = c.n % 30 AND a.id + c.k > 0"
	)
	isRunning := func() bool {
		time.Sleep(20 * time.Millisecond)
		for _, q := range queriesOf(peer) {
			if q.State == "RUNNING" && strings.HasPrefix(q.Query, "WITH") {
				return true
			}
		}
		return false
	}
	during := func(sql string, harm func()) string {
		answer := make(chan string, 1)
		go func() { answer <- db.query(sql) }()
		must(0, peer.Await(isRunning))
		harm()
		return <-answer
	}
	expectCounts := func(queries, fallbacks int) {
		t.Helper()
		if q, f := count(t, c, trinoQueries), count(t, c, trinoFallbacks); q != queries || f != fallbacks {
			t.Fatalf("Trino has finished %d queries, and %d have fallen back", q, f)
		}
	}

	const transferred = "pimento_cluster_rows_transferred_total"
	before := count(t, c, transferred)
	if db.expect(quick, "30000"); count(t, c, transferred)-before != 60001 {
		t.Errorf("%d rows have crossed", count(t, c, transferred)-before)
	}
	catalogs := onTrino(peer, "SHOW CATALOGS LIKE 'pimento%'")
	if got := onTrino(peer, "SELECT * FROM TABLE("+catalogs[0]+".system.query(query => 'SELECT 1'))"); len(catalogs) != 3 || got[0] == "1" {
		t.Errorf("the catalogs are %q, and without a login one gives %q", catalogs, got)
	}
	if _, err := pgconn.Connect(t.Context(), "postgres://postgres:x@"+c.Executors[0].NodeAddr+"?sslmode=disable"); err == nil || !strings.Contains(err.Error(), "28P01") {
		t.Errorf("a login at an executor: %v", err)
	}

	dropCatalogs() // as a restart does
	db.expect(quick, "30000")
	expectCounts(2, 0)

	if got := during(endless, func() { must(0, db.conn.CancelRequest(context.Background())) }); !strings.Contains(got, "57014") {
		t.Errorf("a cancelled query: %s", got)
	}
	must(0, peer.Await(func() bool { return !isRunning() }))
	expectCounts(2, 0)

	want := db.query("SET pimento.disabled_rules = 'shuffle'; " + slow)
	db.expect("RESET pimento.disabled_rules", "")
	if got := during(slow, c.Executors[0].Kill); got != want {
		t.Errorf("without an executor: got %s, want %s", got, want)
	}
	expectCounts(2, 1)
	must(c.AddExecutor())
	must(0, c.AwaitExecutors(t.Context(), 3))
	db.expectParts("EXPLAIN ANALYZE "+quick, "Shuffle on Trino", ranOnTrino+" 3 executors", "Join", "Gather from executors")
	if now := onTrino(peer, "SHOW CATALOGS LIKE 'pimento%'"); len(now) != 3 || fmt.Sprint(now) == fmt.Sprint(catalogs) {
		t.Errorf("the catalogs were %q, and are %q", catalogs, now)
	}

	if got := during(slow, peer.Kill); got != want {
		t.Errorf("without Trino: got %s, want %s", got, want)
	}
	db.expectParts("EXPLAIN ANALYZE "+quick, "Shuffle on Trino", "Ran On: the scheduler", "Join", "Ran On: 3 executors")
	expectCounts(3, 3)
	must(0, peer.Relaunch())
	must(0, c.Scheduler.Await(func() bool {
		time.Sleep(50 * time.Millisecond)
		return strings.Contains(c.Scheduler.Output(), "Trino is in use again")
	}))
	db.expect(quick, "30000")
	if expectCounts(4, 3); strings.Count(c.Scheduler.Output(), "could not use Trino") != 1 {
		t.Error("the outage is not logged once")
	}
}
