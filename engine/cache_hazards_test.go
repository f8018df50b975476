package engine

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pimento/catalog/spicepod"
	"pimento/engine/cache"
	"pimento/sql/vector"
)

func TestWhatAPlanHidesIsNotCached(t *testing.T) {
	withCache(t, spicepod.ResultsCache{}, func(e testEngine, s *testSession) {
		s.do(`CREATE DOMAIN past AS date CHECK (VALUE < current_date); CREATE TYPE event AS (day past);
			CREATE TABLE days AS SELECT date '1990-01-01' d, '{"day": "1990-01-01"}'::jsonb j;
			CREATE AGGREGATE noise(float8) (sfunc = random_normal, stype = float8, initcond = 1);
			CREATE AGGREGATE latest(timestamp) (sfunc = timestamp_larger, stype = timestamp, initcond = 'now');
			CREATE FUNCTION assigns(d date) RETURNS int STABLE LANGUAGE plpgsql AS 'DECLARE p past; BEGIN FOR p IN SELECT d LOOP END LOOP; RETURN 1; END';
			CREATE FUNCTION pair() RETURNS record STABLE LANGUAGE plpgsql AS 'DECLARE r record; BEGIN SELECT 1, 2 INTO r; RETURN r; END';
			CREATE FUNCTION step(c refcursor) RETURNS int STABLE LANGUAGE plpgsql AS 'DECLARE n int; BEGIN FETCH c INTO n; RETURN n; END';
			DECLARE c CURSOR WITH HOLD FOR SELECT generate_series(1, 5)`)
		for _, sql := range []string{"SELECT d::past FROM days", "SELECT ARRAY[d]::past[] FROM days", "SELECT ROW(d)::event FROM days",
			"SELECT jsonb_populate_record(NULL::event, j) FROM days", "SELECT r.* FROM days, jsonb_to_record(j) r (day past)",
			"SELECT assigns(d) FROM days", "SELECT noise(v) FROM t", "SELECT noise(v) OVER () FROM t", "SELECT latest(d::timestamp) FROM days",
			"SELECT pair()", "SELECT step('c')"} {
			if s.must(s.Query(e.t.Context(), sql, discardedResults{})); e.Counters().Cache.Items != 0 {
				t.Fatalf("%s was stored", sql)
			}
		}
	})
}

func TestKeptPlanDoesNotShareWhatItFolded(t *testing.T) {
	withCache(t, spicepod.ResultsCache{}, func(e testEngine, s *testSession) {
		const q = "SELECT v FROM t WHERE id = tenant()"
		s.do(`CREATE FUNCTION tenant() RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN current_setting(''app.id''); END'`)
		s.do("SET app.id = 1; PREPARE p AS " + q)
		s.want("EXECUTE p", "10")
		s.want("EXECUTE p", "10")
		other := e.connect()
		other.do("SET app.id = 2")
		other.want(q, "20")
	})
}

func TestParameterTypesFollowTheCatalog(t *testing.T) {
	withCache(t, spicepod.ResultsCache{}, func(e testEngine, s *testSession) {
		const q = "SELECT id FROM t WHERE v = $1"
		s.must(s.Prepare("", q, nil))
		s.must(s.Sync())
		other := e.connect()
		other.do("ALTER TABLE t ALTER v TYPE bigint")
		s.must(s.runUnnamed(e.t.Context(), []vector.Value{int4(10)}, s))
		other.must(other.Prepare("", q, nil))
		if got := other.prepared[""].Params[0].Name; got != "int8" {
			t.Errorf("the parameter has the type %s", got)
		}
	})
}

func TestNamesInAnotherCatalogOutdateEntries(t *testing.T) {
	withCache(t, spicepod.ResultsCache{}, func(e testEngine, _ *testSession) {
		s := e.connectTo("Lake")
		s.do("CREATE SCHEMA a; CREATE SCHEMA b; SET search_path = a, b")
		s.wantCached("SELECT current_schema", "a")
		s.do("DROP SCHEMA a")
		s.wantCached("SELECT current_schema", "b")
	})
}

func TestResultWithinARowLimitIsCached(t *testing.T) {
	withCache(t, spicepod.ResultsCache{}, func(e testEngine, s *testSession) {
		for i, c := range []struct {
			sql, want string
			maxRows   int64
			hits      uint64
		}{
			{"SELECT v FROM t ORDER BY v", "10", 1, 0}, {"SELECT v FROM t ORDER BY v", "10 20", 2, 0}, {"SELECT v FROM t ORDER BY v", "10 20", 3, 0},
			{"SELECT v FROM t ORDER BY v", "10 20", 3, 1}, {"SELECT v FROM t ORDER BY v", "10", 1, 2},
			{"SELECT d::date > '1990-01-01' FROM (SELECT 'today' || left('', v) d FROM t) x", "t t", 3, 2},
			{"SELECT d::date > '1990-01-01' FROM (SELECT 'today' || left('', v) d FROM t) x", "t t", 3, 2},
		} {
			s.must(s.Prepare("", c.sql, nil))
			s.must(s.Bind("", s.prepared[""], nil, nil))
			suspended, err := s.Execute(e.t.Context(), s.portals[""], c.maxRows, s)
			if got, hits := s.outcome(err), e.Counters().Cache.Hits; got != c.want || suspended != (c.maxRows < 3) || hits != c.hits {
				t.Errorf("step %d: got %q with %d hits, and suspended is %t", i, got, hits, suspended)
			}
			s.must(s.Sync())
		}
	})
}

func TestHitBringsTheTypesUpToDate(t *testing.T) {
	withCache(t, spicepod.ResultsCache{}, func(e testEngine, s *testSession) {
		const q = "TABLE moods"
		s.do("CREATE TYPE mood AS ENUM ('old'); CREATE TABLE moods AS SELECT 'old'::mood m")
		s.must(s.Prepare("p", q, nil))
		s.do("ALTER TYPE mood RENAME VALUE 'old' TO 'new'")
		s.wantCached(q, "new")
		s.must(s.Bind("", s.prepared["p"], nil, nil))
		_, err := s.Execute(e.t.Context(), s.portals[""], 1, s)
		if got := s.outcome(err); got != "new" {
			t.Errorf("got %s", got)
		}
	})
}

func TestTemporaryObjectsAndOtherCatalogsOutdateEntries(t *testing.T) {
	withCache(t, spicepod.ResultsCache{}, func(e testEngine, s *testSession) {
		e.connectTo("Lake").do("CREATE SCHEMA far; CREATE TABLE far.away AS SELECT 1 n")
		s.do("CREATE TEMP TABLE own AS SELECT 1 n; CREATE TEMP VIEW shown AS SELECT 1 n")
		for _, c := range [][4]string{
			{"TABLE own", "1", "DROP TABLE own; CREATE TEMP TABLE own AS SELECT 2 n", "2"},
			{"TABLE own", "2", "ALTER TABLE own ADD m int DEFAULT 3", "2|3"},
			{"TABLE own", "2|3", "TRUNCATE own", "SELECT 0"},
			{"TABLE shown", "1", "CREATE OR REPLACE TEMP VIEW shown AS SELECT 2 n", "2"},
			{"SELECT count(*) FROM t", "2", "CREATE TEMP TABLE t ()", "0"},
			{"SELECT count(*) FROM t", "0", "DISCARD TEMP", "2"},
			{`TABLE "Lake".far.away`, "1", `UPDATE "Lake".far.away SET n = 2`, "2"},
			{`TABLE "Lake".far.away`, "2", `ALTER TABLE "Lake".far.away ADD m int DEFAULT 3`, "2|3"},
		} {
			s.want(c[0], c[1])
			s.wantHit(true, c[0], c[1])
			s.do(c[2])
			s.want(c[0], c[3])
		}
	})
}

func TestImportedSnapshotKeepsItsAnswer(t *testing.T) {
	withCache(t, spicepod.ResultsCache{}, func(e testEngine, s *testSession) {
		const q = "SELECT sum(v) FROM t"
		exporter := e.connect()
		exporter.do("BEGIN ISOLATION LEVEL REPEATABLE READ")
		name := exporter.query("SELECT pg_export_snapshot()")
		s.do("UPDATE t SET v = 1")
		s.wantCached(q, "2")
		s.do("BEGIN ISOLATION LEVEL REPEATABLE READ; SET TRANSACTION SNAPSHOT '" + name + "'")
		s.wantHit(false, q, "30")
	})
}

func TestLargeHitCanTimeOut(t *testing.T) {
	withCache(t, spicepod.ResultsCache{}, func(e testEngine, s *testSession) {
		const q = "SELECT generate_series(1, 50000)"
		s.do(q)
		s.do("SET statement_timeout = '1s'")
		slow := &hookedResults{onRows: func() { time.Sleep(time.Minute) }}
		if got := s.outcome(s.Query(e.t.Context(), q, slow)); got != "57014" || slow.rows == 50000 || e.Counters().Cache.Hits != 1 {
			t.Errorf("got %q after %d rows", got, slow.rows)
		}
	})
}

func TestClientKeyNamesOneStatement(t *testing.T) {
	withCache(t, spicepod.ResultsCache{}, func(_ testEngine, s *testSession) {
		s.wantRequest(Request{SQL: "SELECT 1; SELECT 2", Control: cache.Control{Key: "k"}}, "2", cache.Miss)
	})
}

func TestMissDoesNotWaitForAnOlderSnapshot(t *testing.T) {
	withCache(t, spicepod.ResultsCache{}, func(e testEngine, leader *testSession) {
		var running sync.WaitGroup
		running.Go(func() {
			leader.must(leader.Query(e.t.Context(), "SELECT sum(v) FROM t", &hookedResults{onRows: func() { time.Sleep(time.Hour) }}))
		})
		synctest.Wait()
		s := e.connect()
		s.do("UPDATE t SET v = 1")
		start := time.Now()
		if s.wantCached("SELECT sum(v) FROM t", "2"); time.Since(start) > 0 {
			t.Errorf("it waited for %v", time.Since(start))
		}
		running.Wait()
	})
}

// It is not parallel, as it measures the whole process.
func TestCountedBytesCoverTheHeap(t *testing.T) {
	const maxSize = 4 << 20
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // pools keep their items for one more cycle
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	for name, sql := range map[string]string{
		"tiny":    "SELECT $1::int",
		"wide":    "SELECT $1::int" + strings.Repeat(", nullif($1, 0), 'a text that is not inline'", 100),
		"long":    "SELECT g, md5(g::text), nullif(g, 3) / 7.0 FROM generate_series($1::int, $1 + 300) g",
		"records": "SELECT ROW($1::int" + strings.Repeat(", 1", 50) + ")",
	} {
		t.Run(name, func(t *testing.T) {
			e := openEngineWith(t, spicepod.ResultsCache{MaxSize: maxSize})
			s := e.connect()
			run := func(n int) {
				s.must(s.Run(t.Context(), &Request{SQL: sql, Params: [][]byte{fmt.Append(nil, n)}}, discardedResults{}))
			}
			run(-1) // the first query builds what all later ones share
			before := heap()
			for i := 0; i%256 != 0 || e.Counters().Cache.EvictedForSize == 0; i++ {
				run(i)
			}
			if held := heap() - before; held > maxSize*9/8 {
				t.Errorf("%d entries hold %d bytes", e.Counters().Cache.Items, held)
			}
		})
	}
}
