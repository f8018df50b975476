package datasets

import (
	"net/http"
	"strings"
	"testing"
)

// slowView copies the table t, and stops before its last row for as many seconds as that has in pause.
const slowView = `views:
  - name: v
    sql: SELECT n, pg_sleep(pause)::text AS slept FROM t
    acceleration: {engine: cayenne, mode: `

func TestKillInMidRefreshKeepsTheOldRows(t *testing.T) {
	for _, engine := range []string{"cayenne", "sqlite", "duckdb"} {
		t.Run(engine, func(t *testing.T) { killInMidRefresh(t, engine) })
	}
}

func killInMidRefresh(t *testing.T, engine string) {
	t.Parallel()
	p := startPod(t, "", nil)
	p.expect("CREATE TABLE t AS SELECT n, 0 AS pause FROM generate_series(1, 5000) n", "")
	p.edit(strings.Replace(slowView, "cayenne", engine, 1) + "file, refresh_on_startup: always}\n")
	const sum, whole = "SELECT count(*), sum(n) FROM v", "5000|12502500"
	p.eventually(sum, whole)
	p.expect("INSERT INTO t VALUES (1, 3600)", "")
	p.expectResponse("POST /v1/datasets/v/acceleration/refresh", "", 201, "triggered")
	p.eventually("SELECT state, rows_read > 0 FROM pimento_datasets", "Refreshing|t")
	p.expect(sum, whole)
	if err := p.Restart(); err != nil {
		t.Fatal(err)
	}
	p.connect()
	p.expect(sum, whole)
	if err := p.Terminate(); err != nil {
		t.Errorf("a shutdown in mid-refresh: %v", err)
	}
}

func TestReadyWaitsOnlyForTheFirstLoads(t *testing.T) {
	t.Parallel()
	const broken = "datasets:\n  - {from: 'nowhere:x', name: broken}\n"
	p := startPod(t, broken, nil)
	p.await("the error", func() bool { return strings.Contains(p.datasetError("broken"), "nowhere") })
	p.expect("CREATE TABLE t AS SELECT 1 AS n, 3600 AS pause", "")
	p.edit(broken + slowView + "memory}\n")
	p.eventually("SELECT n FROM v", `ERROR 55000: dataset "v" is not loaded yet`)
	p.expectResponse("GET /v1/ready", "", http.StatusOK, "^ready")

	if err := p.Restart(); err != nil {
		t.Fatal(err)
	}
	p.expectResponse("GET /v1/ready", "", http.StatusServiceUnavailable, "not ready")
	p.expectResponse("POST /v1/sql", "UPDATE t SET pause = 0", http.StatusOK, `"count":1`)
	p.edit(broken + slowView + "file}\n")
	p.connect()
	p.expect("SELECT n FROM v", "1")
}

func TestEditsOfThePod(t *testing.T) {
	t.Parallel()
	const kept = "views:\n  - {name: kept, sql: SELECT 0, acceleration: {}}\n"
	p := startPod(t, kept+"  - ref: a\n", map[string]string{"a/view.yaml": "{name: a, sql_ref: a.sql}", "a.sql": "SELECT 1 AS n"})
	p.expect("TABLE a", "1")
	p.write("a.sql", "SELECT 22 AS n")
	p.eventually("TABLE a", "22")
	p.write("a/view.yaml", "{name: a, sql: SELECT 'x' AS s}")
	p.eventually("TABLE a", "x")

	refused := func(cause string) {
		t.Helper()
		p.await(cause, func() bool { return strings.Contains(p.Output(), cause) })
		p.expect("TABLE a", "x")
	}
	p.edit("veiws: []")
	refused("veiws")
	p.write("spicepod.yaml", "")
	refused("is empty")
	p.edit(kept + "  - ref: b.yaml\n")
	refused("b.yaml")
	p.write("b.yaml", "{name: b, sql: SELECT 3}")
	p.eventually("SELECT to_regclass('a'), * FROM b", "NULL|3")
	p.expect("SELECT count(*) FROM runtime.task_history WHERE task = 'acceleration_refresh'", "1")
}

func TestLargeRefreshSpillsAndWritesDistinctRanges(t *testing.T) {
	t.Parallel()
	p := startPod(t, `views:
  - name: v
    sql: SELECT n * 7919::int8 % 600011 AS k, gen_random_uuid() AS a, gen_random_uuid() AS b, gen_random_uuid() AS c FROM generate_series(1, 600000) n
    acceleration: {engine: cayenne, mode: file, primary_key: k}
`, nil, "--memory-limit", "32MB")
	p.expect("SELECT rows, error FROM pimento_datasets", "600000|NULL")
	p.expectResponse("GET /metrics", "", http.StatusOK, "\nquery_produced_spills [1-9]")
	p.expect(`SELECT count(*) > 1, bool_and(low > before) FROM (SELECT min_value::int8 AS low, lag(max_value::int8, 1, 0) OVER (ORDER BY min_value::int8) AS before
		FROM pimento_columns WHERE column_name = 'k') f`, "t|t")
}

func TestFileWithNamesOfSystemColumns(t *testing.T) {
	t.Parallel()
	p := startPod(t, `datasets:
  - {from: 'file:boxes.csv', name: live}
  - {from: 'file:boxes.csv', name: copy, acceleration: {indexes: {xmin_1: enabled}}}
`, map[string]string{"boxes.csv": "label,xmin,xmax\na,1,2\nb,3,4\n"})
	for _, name := range []string{"live", "copy"} {
		p.expect("SELECT label, xmax_1 FROM "+name+" WHERE xmin_1 = 3", "b|4")
	}
}
