//go:build integration

package datasets

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"pimento/tests/peers"
	"pimento/tests/server"
)

func (p *pod) scrape() string {
	p.t.Helper()
	answer := must(http.Get("http://" + regexp.MustCompile(`"metrics":"([^"]+)"`).FindStringSubmatch(p.Output())[1] + "/metrics"))
	defer func() { _ = answer.Body.Close() }()
	return string(must(io.ReadAll(answer.Body)))
}

func testFreshness(t *testing.T, cluster *peers.Cluster) {
	s := followedDatabase(t, cluster, "CREATE TABLE t (id int PRIMARY KEY, n int); INSERT INTO t SELECT g, 0 FROM generate_series(1, 5000) g")
	goals := "acceleration: {engine: cayenne, mode: file, refresh_mode: changes, params: {cayenne_cdc_durability: file, cayenne_goal_%s}}"
	p := startPod(t, "runtime: {params: {cayenne_goal_replication_lag: 1h}}\ndatasets:\n"+s.dataset("t", "t", fmt.Sprintf(goals, "freshness: 1ns"))+
		s.dataset("t", "slow", fmt.Sprintf(goals, "query_latency: 1ns"))+s.dataset("t", "lite", "acceleration: {engine: sqlite, refresh_mode: changes}"), nil, "--metrics", "127.0.0.1:0")
	cached := &pod{t: t, conn: server.Connect(t, p.URL("postgres")).PgConn()}
	for n := 1; n <= 20; n++ {
		s.expect("UPDATE t SET n = n + 1 WHERE id = 1", "")
		s.sync(p, "lite")
		for range 3 {
			cached.expect("SELECT sum(n) FROM t", fmt.Sprint(n))
			cached.expect("SELECT sum(n) FROM lite", fmt.Sprint(n))
		}
	}
	p.expect("SELECT pimento_wait_for('t', 'FFFF/0', '10 ms')", "f")
	p.expectPart("SELECT pimento_wait_for('t', 'soon')", "is not a position")
	p.expectPart("SELECT pimento_wait_for('pg_class', '0/0')", "is not a dataset")
	p.expect("CREATE ROLE stranger; SET ROLE stranger; SELECT count(*) FROM pimento_replication", "0")
	p.expectPart("SELECT pimento_wait_for('t', '0/0')", "ERROR 42501")
	p.expect("RESET ROLE", "")
	p.eventually("SELECT state, lag_ms, lag_bytes >= 0, missed_goals FROM pimento_replication WHERE tablename = 't'", "streaming|0|t|{freshness}")

	// Slow queries have the rows that lie in the buffer written to a file.
	p.eventually("SELECT (SELECT max(n) FROM slow), missed_goals FROM pimento_replication WHERE tablename = 'slow'", "20|{query_latency}")
	p.eventually("SELECT (SELECT max(n) FROM slow), sum(deleted_rows) FROM pimento_files WHERE tablename = 'slow'", "20|0")
	p.await("a warning", func() bool { return strings.Contains(p.Output(), `"goal":"cayenne_goal_freshness"`) })
	metrics := p.scrape()
	for _, line := range []string{`dataset_postgres_replication_updates_total{name="t"} 20`, `dataset_postgres_replication_lag_bytes{name="t"}`, `dataset_replication_lag_ms{dataset="t"}`,
		`dataset_goal_missed{dataset="t",goal="freshness"} 1`, `dataset_goal_missed{dataset="t",goal="replication_lag"} 0`} {
		if !strings.Contains(metrics, line) {
			t.Errorf("the metrics lack %s", line)
		}
	}

	// The server is not ready before it has read what it has missed.
	p.Kill()
	s.expect("UPDATE t SET n = 100", "")
	p.kill()
	p.connect()
	p.expect("SELECT lag_ms < 2000 FROM pimento_replication WHERE tablename = 't'", "t")
}

func testWholeDatabase(t *testing.T, cluster *peers.Cluster) {
	s := followedDatabase(t, cluster, `CREATE SCHEMA other; CREATE TABLE other.left_out (id int PRIMARY KEY); DO $$BEGIN FOR i IN 1..80 LOOP
		EXECUTE format('CREATE TABLE t%s (id int PRIMARY KEY, n int); INSERT INTO t%1$s VALUES (1, 100)', i); END LOOP; END$$; CREATE VIEW seen AS TABLE t1`)
	p := startPod(t, "catalogs:\n  - {from: postgres, name: shop, include: ['public.*'], params: {"+s.params+"}, "+onCayenne+"}\n", nil)
	var terms []string
	for i := range 80 {
		terms = append(terms, fmt.Sprintf("(SELECT sum(n) FROM shop.public.t%d)", i+1))
	}
	total, random := "SELECT "+strings.Join(terms, " + "), rand.New(rand.NewPCG(1, 1))
	for i := range 60 {
		s.expect(fmt.Sprintf("UPDATE t%d SET n = n - 7; UPDATE t%d SET n = n + 7", 1+random.IntN(80), 1+random.IntN(80)), "")
		if p.expect(total, "8000"); i == 30 {
			p.kill()
		}
	}
	s.expect("CREATE TABLE later (id int PRIMARY KEY); INSERT INTO later VALUES (1)", "")
	p.eventually("TABLE shop.public.later", "1")
	s.expect("INSERT INTO later VALUES (2); UPDATE t1 SET n = -1", "")
	s.sync(p, "shop.public.later")
	p.expect("SELECT count(*) FROM shop.public.later", "2")
	p.expect("TABLE shop.public.seen UNION TABLE shop.public.t1", "1|-1")
	p.eventually("SELECT count(*), count(DISTINCT stream) FROM pimento_replication WHERE datname = 'shop' AND state = 'streaming'", "81|1")
	(&pod{t: t, conn: server.Connect(t, p.URL("shop")).PgConn()}).expect("SELECT sum(refreshes) FROM pimento_datasets", "1")
	if count := s.slots("count(*)"); count != "1" {
		t.Errorf("%s slots", count)
	}
	p.edit("datasets: []")
	s.eventually("SELECT count(*) FROM pg_replication_slots WHERE database = current_database()", "0")
}
