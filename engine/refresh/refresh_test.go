package refresh

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const refreshT, rowsOfT = "REFRESH MATERIALIZED VIEW t", "SELECT * FROM t ORDER BY 1, 2"

func TestFederated(t *testing.T) {
	f := newFixture(t, "*id int4, Name text", "1|a", "2|b")
	f.apply("datasets: [{from: fake, name: t, description: \"it's\"}, {from: fake, name: Sales.T}]")
	f.want(`SELECT count(*), max(a."Name") FROM t a JOIN spice.sales.t b USING (id) WHERE id > 1`, "1|b")
	f.want("SELECT obj_description('t'::regclass), count(*) FROM information_schema.table_constraints WHERE table_name = 't' AND constraint_type = 'PRIMARY KEY'", "it's|2")
	f.wantPart("EXPLAIN SELECT * FROM t WHERE id = 1", "Remote: 1 filters")
	f.wantPart("SET pimento.pushdown = off; EXPLAIN SELECT * FROM t WHERE id = 1", "Remote: 0 filters")
	f.want("SELECT id FROM t LIMIT 1", "1")
	f.want(rowsOfT, "1|a 2|b")
	f.src.set("*id int4, Name text", "3|c")
	f.eventually(rowsOfT, "3|c") // once the cached result expires

	for _, sql := range []string{"INSERT INTO t VALUES (1)", "DELETE FROM t", "TRUNCATE t", "DROP TABLE t", "ALTER TABLE t ADD x int",
		"CREATE INDEX ON t (id)", "DROP SCHEMA sales CASCADE", "SELECT * FROM t FOR UPDATE"} {
		f.wantPart(sql, "42501")
	}
	f.wantPart("CREATE TABLE child (id int REFERENCES t)", "0A000")
	f.wantPart(refreshT, "not accelerated")
	f.want("CREATE ROLE reader", "")
	f.wantPart("SET ROLE reader; TABLE t", "42501")
	f.want("GRANT SELECT ON t TO reader; CREATE VIEW mine AS SELECT id FROM t", "")
	f.restart()
	f.want("SET ROLE reader; TABLE t", "3|c")
	f.want("TABLE mine", "3")
	f.src.edit(func() { f.src.failure = errors.New("the link dropped") })
	f.want("SELECT sum(id) FROM t", `HV000 dataset "t": the link dropped`)
}

func TestFullRefresh(t *testing.T) {
	for name, settings := range map[string]string{"arrow": "", "memory": "engine: cayenne", "file": "engine: cayenne, mode: file",
		"partitioned": "engine: cayenne, mode: file, partition_by: [{part: 'bucket(3, id)'}], indexes: {'(NAME, id)': enabled}, params: {cayenne_cluster_by: name}"} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, "*id int4, name text", "2|b", "1|a", "3|c")
			f.accelerate("", settings)
			f.want("CHECKPOINT", "")
			files, _ := filepath.Glob(filepath.Join(f.dir, "data", "*", "*", "*.vortex"))
			if isFile := strings.Contains(settings, "file"); isFile != (len(files) > 0) {
				t.Errorf("the files are %v", files)
			}
			f.src.set("*id int4, name text", "2|B")
			f.want(rowsOfT, "1|a 2|b 3|c")
			f.want(refreshT, "")
			f.want(rowsOfT, "2|B")

			f.src.set("*id int4, name text", "4|d")
			f.src.edit(func() { f.src.failure, f.src.gate = errors.New("the link dropped"), make(chan struct{}) })
			outcome := make(chan string)
			go func() { outcome <- f.query(refreshT) }()
			for s := f.manager.Statuses()[0]; s.State != Refreshing || s.RowsRead == 0; s = f.manager.Statuses()[0] {
				time.Sleep(time.Millisecond)
			}
			f.want("SELECT name FROM t", "B")
			close(f.src.gate)
			if got := <-outcome; got != `HV000 dataset "t": the link dropped` {
				t.Error(got)
			}
			f.want("SELECT id FROM t", "2")
			f.wantMessage("Error")
			f.src.edit(func() { f.src.failure = nil })
			f.eventually(rowsOfT, "4|d")

			f.src.set("*id int4, name text")
			if f.restart(); strings.Contains(settings, "file") {
				f.want(rowsOfT, "4|d")
				f.want(refreshT, "")
			}
			f.want(rowsOfT, "")
			f.want("SELECT count(*) FROM t", "0")
		})
	}
}

func TestAppend(t *testing.T) {
	for name, c := range map[string]struct{ column, keys, early, boundary, late string }{
		"microseconds": {"timestamptz", "", "2020-01-01 00:00:00.000001", "2020-01-01 00:00:00.000002", "2020-01-01 00:00:00.000003"},
		"date":         {"date", "time_format: date,", "2020-01-01", "2020-01-02", "2020-01-03"},
		"nanoseconds":  {"int8", "time_format: unix_nanos,", "1700000000000000001", "1700000000000000002", "1700000000000000003"},
		"text":         {"text", "time_format: ISO8601,", "2020-01-01T12:00:00+09:00", "2020-01-01T04:00:00Z", "2020-01-01T01:00:00-05:00"},
	} {
		t.Run(name, func(t *testing.T) {
			columns := "id int4, body json, at " + c.column
			first := []string{"1|{}|" + c.early, "2|{}|" + c.boundary, "2|{}|" + c.boundary}
			f := newFixture(t, columns, first...)
			f.accelerate("time_column: AT, "+c.keys, "engine: cayenne, mode: file, refresh_mode: append")
			f.src.set(columns, append(first[1:], "2|{}|"+c.boundary, "3|NULL|"+c.boundary, "4|{}|"+c.late, "0|{}|"+c.early)...)
			for range 2 {
				f.want(refreshT, "")
				f.want("SELECT id FROM t ORDER BY id", "1 2 2 2 3 4")
			}
			f.accelerate("time_column: at, "+c.keys, "engine: cayenne, mode: file, refresh_mode: append, refresh_append_overlap: 3d, indexes: {id: enabled}")
			f.want("SELECT id FROM t ORDER BY id", "0 1 2 2 2 3 4")
			f.wantPart("EXPLAIN SELECT * FROM t WHERE id = 1", "Index Scan")
		})
	}
}

func TestIndexesComeAndGo(t *testing.T) {
	f := newFixture(t, "id int4", "1", "2")
	for _, mode := range []string{"memory", "file"} {
		for _, indexes := range []string{"", "id: enabled", ""} {
			f.accelerate("", "engine: cayenne, mode: "+mode+", indexes: {"+indexes+"}")
			if plan := f.query("EXPLAIN SELECT * FROM t WHERE id = 1"); strings.Contains(plan, "Index Scan") != (indexes != "") {
				t.Errorf("mode %s, indexes {%s}: %s", mode, indexes, plan)
			}
			f.want("SELECT * FROM t WHERE id = 1", "1")
		}
	}
}

func TestConflicts(t *testing.T) {
	for rule, want := range map[string]string{"drop": "1|a 2|c", "upsert": "1|e 2|d", "upsert_dedup_by_row_id": "1|e 2|d", "upsert_dedup": "21000"} {
		t.Run(rule, func(t *testing.T) {
			const columns = "id int4, v text, at int4"
			f := newFixture(t, columns, "1|a|1", "1|a|1")
			f.accelerate("time_column: at, time_format: unix_seconds,", "refresh_mode: append, primary_key: id, on_conflict: {id: "+rule+"}")
			f.want("SELECT id, v FROM t", "1|a")
			f.src.set(columns, "1|b|2", "2|c|2", "2|d|3", "1|e|4")
			if got := f.query(refreshT); !strings.HasPrefix(got, want) {
				f.want("SELECT id, v FROM t ORDER BY id", want)
			}
		})
	}
}

func TestRefreshSQLWindowAndRetention(t *testing.T) {
	row := func(id int, age time.Duration) string {
		return fmt.Sprintf("%d|x|%d", id, time.Now().Add(-age).UnixMilli())
	}
	f := newFixture(t, "*id int4, v text, at int8", row(1, 0), row(2, 0), row(3, 2*time.Hour), row(4, 0), row(5, time.Hour-3*time.Second))
	f.accelerate("time_column: at, time_format: unix_millis,", `refresh_sql: "SELECT id, at FROM public.t WHERE id <> 2; -- not that", refresh_data_window: 90m,
  retention_check_enabled: true, retention_check_interval: 50ms, retention_period: 1h, retention_sql: DELETE FROM t WHERE id = 4`)
	f.eventually("SELECT id FROM t", "1")
	f.wantPart("SELECT v FROM t", "42703")
	if err := f.manager.Refresh(f.manager.Find("T"), Override{SQL: "SELECT * FROM t WHERE id = 2"}); err != nil {
		t.Fatal(err)
	}
	f.eventually("SELECT id FROM t", "2")
	for _, sql := range []string{"SELECT * FROM pg_authid", "DELETE FROM t", "SELECT * FROM t; DROP TABLE t", "SELECT"} {
		if f.manager.Refresh(f.manager.Find("t"), Override{SQL: sql}) == nil {
			t.Errorf("%s was accepted", sql)
		}
	}
}

func TestSchedules(t *testing.T) {
	for _, setting := range []string{"refresh_check_interval: 20ms, refresh_jitter_enabled: true", "refresh_cron: '* * * * * *'"} {
		t.Run(setting[:12], func(t *testing.T) {
			f := newFixture(t, "id int4", "1")
			f.accelerate("", setting)
			f.src.set("id int4", "2")
			f.eventually("TABLE t", "2")
		})
	}
}

func TestSchemaChanges(t *testing.T) {
	changes := [][2]string{{"id int4, v text, w text", "2|b|c"}, {"id int8, v text", "2|b"}, {"id text", "x"}}
	const refused = "1|a"
	for policy, wants := range map[string][3]string{"block": {"2|b", refused, refused}, "fail": {refused, refused, refused},
		"append_new_columns": {"2|b|c", refused, refused}, "sync_all_columns": {"2|b|c", "2|b", refused}, "drop_and_recreate": {"2|b|c", "2|b", "x"}} {
		for i, change := range changes {
			t.Run(fmt.Sprint(policy, i), func(t *testing.T) {
				f := newFixture(t, "id int4, v text", "1|a")
				f.accelerate("on_schema_change: "+policy+",", "")
				f.want("CREATE ROLE reader; GRANT SELECT ON t TO reader", "")
				f.src.set(change[0], change[1])
				if got := f.query(refreshT); (wants[i] == refused) != strings.Contains(got, "columns have changed") {
					t.Errorf("the refresh gave %q", got)
				}
				f.want("SET ROLE reader; TABLE t", wants[i])
			})
		}
	}
}

func TestReadyStates(t *testing.T) {
	f := newFixture(t, "id int4", "1")
	f.src.gate = make(chan struct{})
	f.start("datasets: [{from: fake, name: t, acceleration: {}}, {from: fake, name: early, ready_state: on_registration, acceleration: {partition_by: id % 2}}]")
	f.eventually("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'", "2")
	f.wantPart("TABLE t", "55000")
	f.want("SELECT id FROM early WHERE id % 2 = 1 LIMIT 1", "1")
	if f.manager.Ready() {
		t.Error("the manager is ready")
	}
	close(f.src.gate)
	f.eventually("TABLE t", "1")
}

func TestFailuresStayApart(t *testing.T) {
	f := newFixture(t, "")
	f.want("CREATE TABLE taken (n int); INSERT INTO taken VALUES (7)", "")
	f.apply(`datasets: [{from: fake, name: t, params: {fake_pass: hunter2}}, {from: 'nosuch:x', name: u}, {from: fake, name: taken},
  {from: 'localpod:b', name: a}, {from: 'localpod:a', name: b}]
views: [{name: v, sql: SELECT 1}, {name: w, sql: TABLE t}]`)
	f.want("TABLE v", "1")
	for _, part := range []string{"no route to the source with ********", `connector "nosuch"`, "already exists", "cycle: a -> b -> a"} {
		f.wantMessage(part)
	}
	f.src.set("id int4", "1")
	f.eventually("TABLE w", "1")
	f.want("TABLE taken", "7")
}

func TestSettingsThatCannotWork(t *testing.T) {
	f := newFixture(t, "id int4, x float8, shape polygon2", "1|1|a")
	f.accelerate("", "")
	f.wantMessage("unsupported_type_action")
	for action, want := range map[string]string{"warn": "1|1", "ignore": "1|1", "string": "1|1|a"} {
		f.accelerate("", "params: {cayenne_unsupported_type_action: "+action+"}")
		f.want("TABLE t", want)
	}
	for settings, want := range map[string]string{
		"refresh_mode: append":                                       "needs a time_column",
		"indexes: {x: enabled}":                                      `floating-point column "x"`,
		"params: {cayenne_cluster_by: nope}":                         `cayenne_cluster_by: there is no column "nope"`,
		"params: {cayenne_cluster_by: id, cayenne_sort_columns: id}": "remove cayenne_sort_columns",
		"params: {cayenne_datalake_clustering_columns: id}":          "rename it to cayenne_cluster_by",
		"on_conflict: {id: upsert}":                                  "neither the primary_key",
		"refresh_sql: SELECT nope FROM t":                            `refresh_sql: column "nope"`,
	} {
		f.accelerate("unsupported_type_action: ignore,", settings)
		f.wantMessage(want)
	}
}

func TestChildrenFollowTheirParent(t *testing.T) {
	f := newFixture(t, "*id int4, v text", "1|a", "2|b")
	pod := func(refreshSQL string) string {
		return `datasets:
- {from: 'localpod:child', name: grandchild, acceleration: {}}
- {from: 'localpod:spice.public.t', name: child, acceleration: {engine: cayenne, mode: file}}
- {from: 'localpod:t', name: direct}
- {from: fake, name: t, acceleration: {refresh_sql: "` + refreshSQL + `"}}
views:
- {name: top, sql: TABLE plain}
- {name: plain, sql: 'SELECT * FROM t; -- all'}
- {name: total, sql: SELECT count(*) n FROM t, acceleration: {}}`
	}
	f.apply(pod("TABLE t"))
	f.want("SELECT (SELECT count(*) FROM grandchild), (SELECT count(*) FROM top), n FROM total", "2|2|2")
	f.want("SELECT max(id) FROM direct", "2")
	f.src.set("*id int4, v text", "3|c", "4|d")
	f.want(refreshT, "")
	f.want("SELECT max(id) FROM direct", "4")
	f.eventually("SELECT max(id) FROM grandchild", "4")
	f.apply(pod("SELECT * FROM t WHERE id = 3"))
	f.eventually("TABLE grandchild", "3|c")
	f.eventually("TABLE total", "1")
	f.apply(pod("SELECT v FROM t WHERE id = 4"))
	for _, name := range []string{"top", "direct", "grandchild"} {
		f.eventually("TABLE "+name, "d")
	}
	f.apply("name: empty")
	f.want("SELECT count(*) FROM pg_class WHERE relnamespace = 'public'::regnamespace", "0")
}

func TestManyLoadIntoOneSchema(t *testing.T) {
	f := newFixture(t, "*id int4", "1")
	pod := "datasets:\n"
	for i := range 30 {
		pod += fmt.Sprintf("- {from: fake, name: s.t%d, acceleration: {enabled: %t}}\n", i, i%2 == 0)
	}
	f.apply(pod)
	f.want("SELECT count(*) FROM pg_tables WHERE schemaname = 's'", "30")
	if strings.Contains(f.messages(), "Error") {
		t.Error(f.messages())
	}
}
