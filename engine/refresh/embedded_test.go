package refresh

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	_ "pimento/catalog/source/embedded/sqlite"
	"pimento/sql/pgerror"
)

// embeddedEngines gains duckdb among the integration tests, since that is slow to link.
var embeddedEngines = map[string]string{"sqlite": "sqlite3"}

func onEmbeddedEngines(t *testing.T, test func(t *testing.T, settings string)) {
	for engine := range embeddedEngines {
		for _, mode := range []string{"memory", "file"} {
			t.Run(engine+"-"+mode, func(t *testing.T) { test(t, "engine: "+engine+", mode: "+mode+", ") })
		}
	}
}

func TestEmbeddedRefreshIsAtomic(t *testing.T) {
	onEmbeddedEngines(t, func(t *testing.T, settings string) {
		const columns = "*id int4, Name text, name float8, rowid numeric"
		f := newFixture(t, columns, "1|a|NaN|1.50", "2||-0|NULL")
		f.accelerate("", settings+"indexes: {Name: enabled}")
		f.want(rowsOfT, "1|a|NaN|1.50 2||-0|NULL")
		f.wantPart("EXPLAIN SELECT id FROM t WHERE id > 1", `WHERE t."id" > ?`)

		f.src.set(columns, "3|c|1|1")
		f.src.edit(func() { f.src.failure, f.src.gate = errors.New("the link dropped"), make(chan struct{}) })
		outcome := make(chan string)
		go func() { outcome <- f.query(refreshT) }()
		for s := f.manager.Statuses()[0]; s.State != Refreshing || s.RowsRead == 0; s = f.manager.Statuses()[0] {
			time.Sleep(time.Millisecond)
		}
		f.want("SELECT count(*) FROM t", "2")
		close(f.src.gate)
		if got := <-outcome; got != `HV000 dataset "t": the link dropped` {
			t.Error(got)
		}
		f.want("SELECT sum(id) FROM t", "3")
		f.src.edit(func() { f.src.failure = nil })
		f.want(refreshT, "")
		f.want(rowsOfT, "3|c|1|1")

		f.src.set(columns, "4|d|1|1", "4|e|1|1")
		f.wantPart(refreshT, "23505")
		f.src.set(columns)
		f.want(refreshT, "")
		f.want("SELECT count(*) FROM t", "0")
	})
}

func TestEmbeddedAppendKeepsItsRows(t *testing.T) {
	onEmbeddedEngines(t, func(t *testing.T, settings string) {
		const keys = "time_column: at, time_format: unix_seconds, on_schema_change: sync_all_columns,"
		settings += "refresh_mode: append, primary_key: id, on_conflict: {id: upsert}, retention_sql: 'DELETE FROM t WHERE id IN (SELECT max(id) FROM t WHERE v = ''old'')',"
		f := newFixture(t, "id int4, v text, at int4", "1|a|1", "2|b|1", "9|old|1")
		f.accelerate(keys, settings)
		f.src.set("id int4, v text, at int4", "2|c|2", "3|d|2", "2|e|3")
		f.want(refreshT, "")
		f.want(rowsOfT, "1|a|1 2|e|3 3|d|2")
		f.src.set("id int8, v text, at int4, w date", "5000000000|f|4|infinity")
		f.want(refreshT, "")
		f.accelerate(keys, settings+"indexes: {v: enabled}")
		f.want("SELECT id, w FROM t ORDER BY id", "1|NULL 2|NULL 3|NULL 5000000000|infinity")
		f.want("SELECT rows FROM pimento_datasets", "4")
	})
}

func TestEmbeddedConflictsKeepNullKeysAndFirstRows(t *testing.T) {
	onEmbeddedEngines(t, func(t *testing.T, settings string) {
		f := newFixture(t, "id int4, a int4, b text", "1|NULL|NULL", "2|NULL|NULL", "3|NULL|x", "4|1|NULL", "5|1|y", "6|2|y", "7|3|y", "8|4|NULL")
		for rules, want := range map[string]string{
			"indexes: {a: unique}, on_conflict: {a: drop}":                     "1 2 3 4 6 7 8",
			"indexes: {a: unique}, on_conflict: {a: upsert}":                   "1 2 3 5 6 7 8",
			"indexes: {a: unique, b: unique}, on_conflict: {a: drop, b: drop}": "1 2 3 4 6 8",
		} {
			f.apply("name: empty")
			f.accelerate("", settings+rules)
			f.want("SELECT id FROM t ORDER BY id", want)
		}
		f.src.set("id int4, a int4, b text", "1|NULL|x", "2|NULL|x", "3|1|x", "3|1|x")
		f.apply("name: empty")
		f.accelerate("", settings+"indexes: {a: unique}, on_conflict: {a: upsert_dedup}")
		f.want("SELECT id FROM t ORDER BY id", "1 2 3")
		f.src.set("id int4, a int4, b text", "3|1|x", "4|1|x")
		f.wantPart(refreshT, "21000")
	})
}

func TestEmbeddedFilesFollowThePod(t *testing.T) {
	for engine, driver := range embeddedEngines {
		t.Run(engine, func(t *testing.T) {
			f := newFixture(t, "id int4", "1")
			files := func() int {
				found, _ := filepath.Glob(filepath.Join(f.dir, "accelerated", "*", "copy."+engine))
				return len(found)
			}
			f.accelerate("", "mode: file, engine: "+engine)
			f.src.set("id int4", "2")
			f.restart()
			if f.want("TABLE t", "1"); files() != 1 {
				t.Errorf("there are %d files", files())
			}
			f.close()
			if err := os.RemoveAll(filepath.Join(f.dir, "accelerated")); err != nil {
				t.Fatal(err)
			}
			f.open()
			f.apply(f.pod)
			f.want("TABLE t", "2")
			f.src.set("id int4", "3")
			f.accelerate("", "mode: file, engine: cayenne")
			f.manager.databases.dropAllRetired()
			if f.want("TABLE t", "3"); files() != 0 {
				t.Errorf("%d files are left", files())
			}
			f.accelerate("", "on_zero_results: use_source, engine: "+engine)
			f.src.set("id int4", "4")
			f.want("SELECT id FROM t WHERE id = 3 UNION ALL SELECT id FROM t WHERE id = 4", "3 4")
			f.restart()
			f.want("TABLE t", "4")

			path := filepath.Join(t.TempDir(), "a dir", "shared.db")
			dataset := func(name string) string {
				return fmt.Sprintf("{from: fake, name: %s, acceleration: {mode: file, engine: %s, params: {%[2]s_file: %q}}}", name, engine, path)
			}
			f.apply("datasets: [" + dataset("t") + ", " + dataset("u") + "]")
			f.want("TABLE t UNION ALL TABLE u", "4 4")
			f.apply("datasets: [" + dataset("u") + "]")
			f.manager.Close()
			db, err := sql.Open(driver, path)
			if err != nil {
				t.Fatal(err)
			}
			var tables string
			if err := errors.Join(db.QueryRow("SELECT group_concat(substr(name, 1, 7)) FROM sqlite_master").Scan(&tables), db.Close()); err != nil || tables != "copy_u_" {
				t.Errorf("the file has the tables %q (%v)", tables, err)
			}
		})
	}
}

func TestEmbeddedRefusals(t *testing.T) {
	f := newFixture(t, "id numeric", "1")
	f.accelerate("", "engine: sqlite, primary_key: id")
	f.wantMessage("a key of the type numeric")
	f.accelerate("", "engine: sqlite, partition_by: id")
	f.wantMessage("partition_by")
	f.accelerate("access: read_write,", "")
	f.wantMessage(`access: read_write on the connector "fake"`)
}

func TestReplacedCopyOutlastsItsReaders(t *testing.T) {
	onEmbeddedEngines(t, func(t *testing.T, settings string) {
		f := newFixture(t, "id int4", "1")
		f.accelerate("", settings)
		reader, err := f.engine.ConnectAsServer("postgres")
		if err != nil {
			t.Fatal(err)
		}
		defer reader.Close()
		results := &rowResults{}
		read := func(sql string) error { return reader.Query(t.Context(), sql, results) }
		if err := read("BEGIN ISOLATION LEVEL REPEATABLE READ; TABLE t"); err != nil {
			t.Fatal(err)
		}
		f.accelerate("", settings+"indexes: {id: enabled}")
		if err := read("TABLE t"); err != nil || len(results.rows) != 1 {
			t.Errorf("after the change: %v, %v", results.rows, err)
		}
		f.manager.databases.dropAllRetired()
		if err := read("TABLE t"); !pgerror.Is(err, pgerror.SerializationFailure) {
			t.Errorf("after the drop: %v", err)
		}
		for _, indexes := range []string{"", "indexes: {id: enabled}"} { // a dropped name comes back, and then a retired one
			f.accelerate("", settings+indexes)
		}
		f.manager.databases.dropAllRetired()
		f.want("TABLE t", "1")
	})
}
