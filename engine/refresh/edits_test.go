package refresh

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
)

func TestColumnNamesThatNoTableCanHave(t *testing.T) {
	long := strings.Repeat("é", 40)
	f := newFixture(t, `*xmin int4, xmin_1 int4, a";DROP/**/TABLE'-- int4,  int4, `+long+"a int4, "+long+"b int4, n\x00\xff int4", "1|2|3|4|5|6|7")
	f.apply("datasets: [{from: fake, name: live}, {from: fake, name: t, on_schema_change: fail, acceleration: {engine: cayenne, mode: file}}]")
	f.want("SELECT attname FROM pg_attribute WHERE attrelid = 't'::regclass AND attnum > 0 ORDER BY attnum",
		`xmin_2 xmin_1 a";DROP/**/TABLE'-- column_1 `+long[:62]+" "+long[:56]+"_1 n__")
	f.restart()
	f.want("REFRESH MATERIALIZED VIEW t", "")
	f.want("TABLE t UNION ALL SELECT * FROM live WHERE xmin_2 = 1", "1|2|3|4|5|6|7 1|2|3|4|5|6|7")
}

func TestRenamedOrRetypedColumnKeepsTheCopy(t *testing.T) {
	f := newFixture(t, "a int4, b int4", "1|2")
	f.accelerate("", "")
	for columns, cause := range map[string]string{"a int4, c int4": `column "b" is gone`, "a int4, b text": "from integer to text"} {
		f.src.set(columns, "3|4")
		f.wantPart("REFRESH MATERIALIZED VIEW t", cause)
		f.want("TABLE t", "1|2")
	}
}

func TestStatementsMeetDatasets(t *testing.T) {
	f := newFixture(t, "n int4, s text", "1|a", "2|b")
	f.apply("datasets: [{from: fake, name: s.live}, {from: fake, name: t, acceleration: {primary_key: n}}]")
	f.want("CREATE TABLE own (LIKE t INCLUDING ALL); INSERT INTO own VALUES (1, 'x'); CREATE VIEW over AS TABLE t", "")
	for _, sql := range []string{"ALTER SCHEMA s RENAME TO z", "DROP SCHEMA s CASCADE", "COMMENT ON TABLE t IS 'x'", "COPY t FROM STDIN", "UPDATE over SET n = 3",
		"MERGE INTO t USING own ON true WHEN MATCHED THEN DELETE", "CREATE INDEX ON t (s)", "TRUNCATE t", "TABLE s.live FOR UPDATE"} {
		f.wantPart(sql, "42501")
	}
	f.want("BEGIN; DECLARE c CURSOR FOR TABLE s.live; MOVE 1 c; FETCH c", "2|b")
	f.want("BEGIN; DECLARE c SCROLL CURSOR FOR SELECT * FROM s.live a JOIN s.live b USING (n) ORDER BY n; FETCH LAST c", "2|b|b")
	f.want("SELECT l.s FROM own JOIN s.live l USING (n) FOR UPDATE OF own", "a")
	f.want("UPDATE own SET s = l.s FROM s.live l WHERE l.n = own.n RETURNING own.s", "a")
	f.want("MERGE INTO own USING s.live l ON l.n = own.n WHEN NOT MATCHED THEN INSERT VALUES (l.n, l.s); SELECT count(*) FROM own", "2")

	// The copies are ordinary tables.
	f.want("CREATE DATABASE other TEMPLATE postgres", "")
	f.want("DELETE FROM other.s.live WHERE n = 1; DELETE FROM other.public.t WHERE n = 2", "")
	f.restart()
	f.want("TABLE other.s.live UNION ALL TABLE other.public.t", "2|b 1|a")
}

func TestCancelledFederatedQuery(t *testing.T) {
	f := newFixture(t, "n int4", "1")
	f.apply("datasets: [{from: fake, name: t}, {from: 'localpod:t', name: child}]")
	f.src.edit(func() { f.src.gate = make(chan struct{}) })
	f.wantPart("SET statement_timeout = 50; SELECT count(*) FROM child", "57014")
	f.want("SELECT count(*) FROM pg_stat_activity WHERE application_name = 'pimento refresh'", "0")
}

func TestProgress(t *testing.T) {
	f := newFixture(t, "n int4", "1", "2")
	gate := make(chan struct{})
	f.src.gate = gate
	f.start("datasets: [{from: fake, name: t, acceleration: {}}]")
	const status = "SELECT state, rows, rows_read, refresh_start IS NULL FROM pimento_datasets"
	f.eventually(status, "Initializing|NULL|2|f")
	close(gate)
	f.eventually(status, "Ready|2|NULL|t")
}

func TestCachedResultsFollowDatasets(t *testing.T) {
	f := newFixture(t, "n int4", "1")
	const pod = "datasets: [{from: fake, name: t, acceleration: {}}, {from: 'localpod:t', name: child}]"
	f.apply(pod)
	both := func(want string) {
		t.Helper()
		for range 3 {
			f.want("TABLE t", want)
			f.want("TABLE child", want)
		}
	}
	both("1")
	if f.engine.Counters().Cache.Hits == 0 {
		t.Error("nothing was cached")
	}
	f.src.set("n int4", "2")
	f.want("REFRESH MATERIALIZED VIEW t", "")
	both("2")
	f.apply(strings.Replace(pod, "{}", "{refresh_sql: SELECT n + 1 AS n FROM t}", 1))
	both("3")
	f.apply("datasets: []")
	f.wantPart("TABLE t", "42P01")
	f.wantPart("TABLE child", "42P01")
}

func TestEditsThatChangeTheRowsReload(t *testing.T) {
	f := newFixture(t, "at date", "2001-01-01", "2999-01-01")
	f.accelerate("time_column: at,", "refresh_data_window: 1d")
	f.want("SELECT count(*) FROM t", "1")
	f.accelerate("time_column: at,", "")
	f.want("SELECT count(*) FROM t", "2")

	for _, page := range []string{"1", "2"} {
		src := &fakeSource{}
		src.set("n int4", page)
		fakeSources.Store("pages?page="+page, src)
		f.apply("datasets: [{from: 'fake:pages?page=" + page + "', name: p, acceleration: {}}]")
		f.want("TABLE p", page)
	}
}

func TestViewsThroughEdits(t *testing.T) {
	f := newFixture(t, "n int4", "1")
	f.apply("{datasets: [{from: fake, name: t, on_schema_change: drop_and_recreate, acceleration: {}}], views: [{name: v, sql: TABLE t}]}")
	f.want("GRANT SELECT ON v TO pg_monitor", "")
	f.src.set("n text", "a")
	f.want("REFRESH MATERIALIZED VIEW t", "")
	f.eventually("SET ROLE pg_monitor; TABLE v", "a")

	f.apply("{datasets: [{from: fake, name: u}], views: [{name: v, sql: TABLE u}]}")
	f.want("SELECT to_regclass('t'), n FROM v", "NULL|a")

	f.apply("datasets: [{from: fake, name: u}, {from: 'localpod:u', name: child}]")
	f.apply("datasets: [{from: 'localpod:u', name: child}]")
	f.wantMessage("names no dataset")
}

func TestZeroResultsUseTheSource(t *testing.T) {
	f := newFixture(t, "n int4, s text", "1|old", "2|old", "3|old")
	f.accelerate("", "on_zero_results: use_source, refresh_sql: SELECT * FROM t WHERE n < 3, primary_key: n, partition_by: n")
	f.src.set("n int4, s text", "1|new", "3|new")
	f.want("SELECT * FROM t WHERE n <> 2", "1|old")
	f.want("SELECT * FROM t WHERE n = 3", "3|new")
	f.want("SELECT count(*), max(n) FROM t WHERE n > 2", "1|3")
	f.want("SELECT * FROM t WHERE s || 'x' = 'newx' ORDER BY n LIMIT 1", "1|new")
	f.want("SELECT * FROM t WHERE n = 4", "")
	f.want("SELECT * FROM t JOIN generate_series(3, 3) n USING (n)", "")
	f.want("SELECT n FROM t a JOIN t b USING (n) WHERE a.s = 'new' AND b.s = 'new' ORDER BY n", "1 3")
	f.want("SELECT count(l.s) FROM generate_series(1, 200) g LEFT JOIN LATERAL (SELECT s FROM t WHERE n = 3 + g / 1000 OFFSET 0) l ON true", "200")
	f.want("BEGIN; DECLARE c CURSOR FOR SELECT * FROM t WHERE n = 3; FETCH c", "3|new")
	f.src.set("n int4, s text", "3|new")
	f.want("REFRESH MATERIALIZED VIEW t", "")
	f.want("SELECT count(*) FROM t", "1")
	f.accelerate("", "refresh_sql: SELECT * FROM t WHERE n < 3, primary_key: n, partition_by: n")
	f.want("SELECT count(*) FROM t", "0")
}

func TestRefreshesRetentionAndEditsAtOnce(t *testing.T) {
	f := newFixture(t, "n int4", "1", "2")
	pod := func(edit int) string {
		return fmt.Sprintf(`{datasets: [{from: fake, name: t, description: d%d, acceleration: {partition_by: n + %d, refresh_check_interval: 1ms,
  retention_sql: DELETE FROM t WHERE n = 2, retention_check_enabled: true, retention_check_interval: 1ms}},
  {from: 'localpod:t', name: child, acceleration: {}}], views: [{name: v, sql: TABLE t}, {name: w, sql: TABLE v, description: d%[1]d}]}`, edit, edit/2)
	}
	f.apply(pod(0))
	var askers sync.WaitGroup
	for edit := range 10 {
		askers.Go(func() {
			if got := f.query("REFRESH MATERIALIZED VIEW t"); got != "" && !strings.Contains(got, "reloaded or removed") {
				t.Error(got)
			}
		})
		f.start(pod(edit))
		f.want("TABLE t", "1")
		f.apply(pod(edit))
	}
	askers.Wait()
	f.eventually("TABLE child UNION ALL TABLE w", "1 1")
}

// It measures the heap, so it runs before the parallel tests.
func TestMemoryCopiesAreFreed(t *testing.T) {
	f := &fixture{t: t, dir: t.TempDir()}
	f.open()
	t.Cleanup(f.close)
	f.apply(`views: [{name: t, sql: 'SELECT n, gen_random_uuid() AS a, gen_random_uuid() AS b FROM generate_series(1, 100000) n', acceleration: {indexes: {n: enabled}}}]`)
	const copyBytes = 100_000 * 32
	heap := func(refreshes int) uint64 {
		for range refreshes {
			f.want("REFRESH MATERIALIZED VIEW t", "")
		}
		f.want("VACUUM FULL t", "")
		f.want("CHECKPOINT; SELECT count(*) FROM t WHERE n IN (1, 100000)", "2")
		runtime.GC()
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return stats.HeapAlloc
	}
	if before, after := heap(1), heap(10); after > before+5*copyBytes {
		t.Errorf("ten refreshes have grown the heap from %d to %d bytes", before, after)
	}
	f.restart()
	f.want("SELECT count(*) FROM t", "100000")
}
