package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pimento/catalog/spicepod"
	"pimento/engine/cache"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func withCache(t *testing.T, config spicepod.ResultsCache, test func(testEngine, *testSession)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		e := openEngineWith(t, config)
		s := e.connect()
		s.do("CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 10), (2, 20)")
		test(e, s)
	})
}

// wantHit checks a query's outcome, and whether the cache gave it.
func (s *testSession) wantHit(isHit bool, sql, want string) {
	s.t.Helper()
	before := s.engine.Counters().Cache.Hits
	if s.want(sql, want); (s.engine.Counters().Cache.Hits > before) != isHit {
		s.t.Fatalf("%s: hit is %t", sql, !isHit)
	}
}

func (s *testSession) wantCached(sql, want string) {
	s.t.Helper()
	s.wantHit(false, sql, want)
	s.wantHit(true, sql, want)
}

// extended runs a statement as drivers do.
func (s *testSession) extended(sql string, params ...vector.Value) string {
	err := s.Prepare("", sql, nil)
	if err == nil {
		err = s.runUnnamed(s.t.Context(), params, s)
	}
	return s.outcome(err)
}

func (s *testSession) wantRequest(r Request, want string, status cache.Status) {
	s.t.Helper()
	if got := s.outcome(s.Run(s.t.Context(), &r, s)); got != want || r.Status != status {
		s.t.Fatalf("%s: got %q %s, want %q %s", r.SQL, got, r.Status, want, status)
	}
}

func int4(n int32) vector.Value { return vector.ValueOf(vector.Int32, n) }

func TestRepeatIsNeitherParsedNorPlanned(t *testing.T) {
	withCache(t, spicepod.ResultsCache{}, func(e testEngine, s *testSession) {
		const sum, byID = "SELECT sum(v) FROM t", "SELECT v FROM t WHERE id = $1"
		s.want(sum, "30")
		s.extended(byID, int4(2))
		s.wantRequest(Request{SQL: byID, Params: [][]byte{[]byte("1")}}, "10", cache.Miss)
		other, before := e.connect(), e.Counters()
		other.want(sum, "30")
		if got := other.extended(byID, int4(2)) + other.extended(byID, int4(1)); got != "2010" {
			t.Errorf("got %s", got)
		}
		other.wantRequest(Request{SQL: byID, Params: [][]byte{[]byte("1")}}, "10", cache.Hit)
		if after := e.Counters(); after.Parses != before.Parses || after.Plans != before.Plans || after.Cache.Hits != before.Cache.Hits+4 {
			t.Errorf("repeats went from %+v to %+v", before, after)
		}
		other.wantHit(true, "select SUM( v ) /* again */ from T;", "30")
		other.do("PREPARE p AS " + sum)
		if after := e.Counters(); after.Plans != before.Plans {
			t.Errorf("a hit was planned")
		}
		if got := other.extended(byID, int4(3)); got != "SELECT 0" {
			t.Errorf("a recalled statement that missed gave %s", got)
		}
		other.wantHit(true, "EXECUTE p", "30")
		s.want("EXECUTE p", "26000")
	})
}

func TestEntriesAreNotShared(t *testing.T) {
	withCache(t, spicepod.ResultsCache{}, func(e testEngine, s *testSession) {
		s.do("CREATE ROLE reader; GRANT SELECT ON t TO reader; CREATE SCHEMA other; CREATE TABLE other.t AS SELECT 7 v")
		const q = "SELECT sum(v), current_user, '2020-01-01 00:00+00'::timestamptz::text FROM t"
		s.wantCached(q, "30|postgres|2020-01-01 00:00:00+00")
		for _, c := range [][2]string{
			{"SET ROLE reader", "30|reader|2020-01-01 00:00:00+00"},
			{"SET search_path = other", "7|postgres|2020-01-01 00:00:00+00"},
			{"SET TimeZone = 'Asia/Tokyo'", "30|postgres|2020-01-01 09:00:00+09"},
			{"SET DateStyle = German", "30|postgres|01.01.2020 00:00:00 UTC"},
		} {
			other := e.connect()
			other.do(c[0])
			other.wantCached(q, c[1])
		}
		other := e.connect()
		other.do("SET application_name = x; SET statement_timeout = '1h'; SET work_mem = '1GB'")
		other.wantHit(true, q, "30|postgres|2020-01-01 00:00:00+00")
		other.do("SET pimento.results_cache = off")
		other.wantHit(false, q, "30|postgres|2020-01-01 00:00:00+00")
		other.do("RESET ALL; CREATE TEMP TABLE t AS SELECT 5 v")
		other.wantCached("SELECT sum(v) FROM t", "5")
		s.wantCached("SELECT sum(v) FROM t", "30")
		other.do("INSERT INTO t VALUES (1)")
		other.wantHit(false, "SELECT sum(v) FROM t", "6")
	})
}

func TestPreparedLiteralsKeepTheirMeaning(t *testing.T) {
	withCache(t, spicepod.ResultsCache{}, func(e testEngine, s *testSession) {
		const q = "SELECT extract(month FROM date '01/02/2020')"
		s.must(s.Prepare("p", q, nil))
		s.do("SET DateStyle = DMY")
		s.want("EXECUTE p", "1")
		s.wantCached(q, "2")
		s.want("EXECUTE p", "1")
	})
}

func TestChangesOutdateEntries(t *testing.T) {
	withCache(t, spicepod.ResultsCache{}, func(e testEngine, s *testSession) {
		s.do(`CREATE TABLE child (id int REFERENCES t ON DELETE CASCADE); INSERT INTO child VALUES (1), (2);
			CREATE VIEW children AS SELECT count(*) FROM child;
			CREATE MATERIALIZED VIEW kept AS SELECT count(*) FROM child;
			CREATE TABLE parted (id int) PARTITION BY LIST (id); CREATE TABLE part PARTITION OF parted DEFAULT;
			CREATE FUNCTION total() RETURNS bigint STABLE LANGUAGE plpgsql AS 'DECLARE n bigint; BEGIN EXECUTE ''SELECT sum(v) FROM t'' INTO n; RETURN n; END';
			CREATE FUNCTION twice() RETURNS bigint STABLE LANGUAGE plpgsql AS 'BEGIN RETURN 2 * total(); END';
			CREATE FUNCTION one() RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT 1'`)
		for _, c := range [][4]string{
			{"SELECT sum(v) FROM t", "30", "UPDATE t SET v = v + 1", "32"},
			{"SELECT twice()", "64", "UPDATE t SET v = v + 1", "68"},
			{"TABLE children", "2", "DELETE FROM t WHERE id = 1", "1"},
			{"TABLE kept", "2", "REFRESH MATERIALIZED VIEW kept", "1"},
			{"SELECT count(*) FROM parted", "0", "INSERT INTO part VALUES (1)", "1"},
			{"SELECT count(*) FROM part", "1", "TRUNCATE parted", "0"},
			{"SELECT one()", "1", "CREATE OR REPLACE FUNCTION one() RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT 2'", "2"},
			{"TABLE t", "2|22", "ALTER TABLE t ADD w int DEFAULT 3", "2|22|3"},
		} {
			s.wantCached(c[0], c[1])
			e.connect().do(c[2])
			s.wantCached(c[0], c[3])
		}
		s.do("INSERT INTO child VALUES (2)")
		s.do("CHECKPOINT")
		s.do("BEGIN; DELETE FROM child; DELETE FROM t")
		s.wantHit(false, "TABLE t", "SELECT 0")
		s.do("ROLLBACK")
		s.wantHit(true, "TABLE t", "2|22|3")
	})
}

func TestSnapshotsAndPrivileges(t *testing.T) {
	withCache(t, spicepod.ResultsCache{}, func(e testEngine, s *testSession) {
		const q = "SELECT sum(v) FROM t"
		s.do("CREATE ROLE reader; GRANT SELECT ON t TO reader")
		old, late := e.connect(), e.connect()
		old.do("SET ROLE reader; BEGIN ISOLATION LEVEL REPEATABLE READ")
		late.do("SET ROLE reader")
		old.wantCached(q, "30")
		s.do("UPDATE t SET v = 1")
		old.wantHit(false, q, "30") // it is stored after the commit, and must not be served
		late.wantCached(q, "2")
		old.wantHit(false, q, "30")
		late.wantHit(true, q, "2")
		late.do("BEGIN ISOLATION LEVEL REPEATABLE READ")
		late.wantHit(true, q, "2")
		s.do("REVOKE SELECT ON t FROM reader")
		late.want(q, "42501")

		s.do("CREATE TABLE log (n int)")
		s.want(q, "2")
		s.do("BEGIN ISOLATION LEVEL SERIALIZABLE")
		s.wantHit(true, q, "2")
		e.connect().do("UPDATE t SET v = 2")
		s.do("INSERT INTO log VALUES (2)")
		s.want("COMMIT", "40001")
	})
}

func TestWhatIsNotCached(t *testing.T) {
	withCache(t, spicepod.ResultsCache{}, func(e testEngine, s *testSession) {
		s.do(`CREATE SEQUENCE s; CREATE TABLE words AS SELECT 'today'::text word;
			CREATE FUNCTION clock() RETURNS timestamptz STABLE LANGUAGE plpgsql AS 'BEGIN RETURN now(); END';
			CREATE FUNCTION inlined() RETURNS timestamptz STABLE LANGUAGE sql AS 'SELECT now()';
			CREATE FUNCTION talks() RETURNS int STABLE LANGUAGE plpgsql AS 'BEGIN RAISE NOTICE ''hi''; RETURN 1; END';
			CREATE FUNCTION plain() RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN 1; END'`)
		for _, sql := range []string{"SELECT now()", "SELECT current_date", "SELECT 'now'::timestamp", "SELECT word::date FROM words",
			"SELECT age(timestamptz '2000-01-01')", "SELECT random()", "SELECT nextval('s')", "TABLE s", "SELECT count(*) FROM pg_stat_activity",
			"SELECT pg_backend_pid()", "SELECT current_setting('work_mem')", "SELECT * FROM t FOR SHARE", "SELECT ctid FROM t",
			"SELECT * FROM (SELECT * FROM t FOR SHARE) x", "SELECT * FROM t TABLESAMPLE BERNOULLI (50)",
			"WITH w AS (UPDATE t SET v = v RETURNING v) TABLE w", "SELECT clock()", "SELECT inlined()", "SELECT talks()", "SELECT plain()",
			"SELECT 1 / (v - 20) FROM t", "SELECT (SELECT max(now()) FROM t)"} {
			s.query(sql)
			s.extended(sql)
			if stats := e.Counters().Cache; stats.Items != 0 || stats.Bytes != 0 {
				t.Fatalf("%s left %+v", sql, stats)
			}
		}
		s.must(s.Prepare("", "TABLE t", nil))
		s.must(s.Bind("", s.prepared[""], nil, nil))
		if suspended, err := s.Execute(e.t.Context(), s.portals[""], 1, s); err != nil || !suspended {
			t.Fatal(suspended, err)
		}
		s.must(s.Sync())
		ctx, cancel := context.WithCancel(e.t.Context())
		if err := s.Query(ctx, "SELECT generate_series(1, 100000)", &hookedResults{onRows: cancel}); err == nil {
			t.Error("the query was not cancelled")
		}
		if stats := e.Counters().Cache; stats.Items != 0 || stats.Bytes != 0 {
			t.Fatalf("parts of results left %+v", stats)
		}
		if plan := s.query("EXPLAIN SELECT random()"); !strings.Contains(plan, "not cacheable, as it calls the volatile function random") {
			t.Error(plan)
		}
	})
}

// hookedResults counts rows.
type hookedResults struct {
	discardedResults
	onRows func()
	rows   int
}

func (h *hookedResults) Rows(batch *vector.Batch) error {
	if h.rows += batch.Rows; h.onRows != nil {
		h.onRows()
	}
	return nil
}

func TestMissesTogetherRunOnce(t *testing.T) {
	for name, c := range map[string]struct {
		stall  time.Duration
		misses uint64
	}{"quick client": {10 * time.Millisecond, 1}, "stalled client": {time.Hour, 0}} {
		t.Run(name, func(t *testing.T) {
			withCache(t, spicepod.ResultsCache{}, func(e testEngine, leader *testSession) {
				var all, followers sync.WaitGroup
				all.Go(func() {
					leader.must(leader.Query(e.t.Context(), "SELECT sum(v) FROM t", &hookedResults{onRows: func() { time.Sleep(c.stall) }}))
				})
				synctest.Wait()
				start := time.Now()
				for range 8 {
					s := e.connect()
					followers.Go(func() { s.want("SELECT sum(v) FROM t", "30") })
				}
				followers.Wait()
				if waited, misses := time.Since(start), e.Counters().Cache.Misses; waited > time.Second || c.misses != 0 && misses != c.misses {
					t.Errorf("%d misses, and a wait of %v", misses, waited)
				}
				all.Wait()
			})
		})
	}
}

func TestMemoryStaysWithinMaxSize(t *testing.T) {
	for name, config := range map[string]spicepod.ResultsCache{"lru": {}, "tiny_lfu": {TinyLFU: true}, "zstd": {Compresses: true}} {
		t.Run(name, func(t *testing.T) {
			config.MaxSize = 256 << 10
			withCache(t, config, func(e testEngine, s *testSession) {
				s.wantCached("SELECT sum(v) FROM t", "30")
				for i := range 200 {
					s.do(fmt.Sprintf("SELECT md5((g + %d)::text) FROM generate_series(1, 200) g", i))
					s.wantHit(true, "SELECT sum(v) FROM t", "30")
					if stats := e.Counters().Cache; stats.Bytes > config.MaxSize {
						t.Fatalf("%+v", stats)
					}
				}
				if stats := e.Counters().Cache; stats.Items < 5 || stats.Items > 100 {
					t.Errorf("%+v", stats)
				}
				for range 2 {
					hits, large := e.Counters().Cache.Hits, &hookedResults{}
					s.must(s.Query(e.t.Context(), "SELECT md5(g::text) FROM generate_series(1, 50000) g", large))
					if large.rows != 50000 || e.Counters().Cache.Hits != hits {
						t.Errorf("a large result has %d rows, or was cached", large.rows)
					}
				}
				s.do("CREATE TABLE u ()")
				if stats := e.Counters().Cache; stats.Items != 0 || stats.Bytes != 0 || stats.Invalidated == 0 {
					t.Errorf("after DDL: %+v", stats)
				}
			})
		})
	}
}

func TestSecondReadDecompresses(t *testing.T) {
	withCache(t, spicepod.ResultsCache{Compresses: true}, func(e testEngine, s *testSession) {
		const q = "SELECT repeat('x', 100), nullif(g % 3, 0), g / 7.0, ARRAY[g], g % 2 = 0, NULL FROM generate_series(1, 5000) g"
		want := s.query(q)
		stored := e.Counters().Cache.Bytes
		s.wantHit(true, q, want)
		first := e.Counters().Cache.Bytes
		s.wantHit(true, q, want)
		if second := e.Counters().Cache.Bytes; first != stored || second < 4*stored {
			t.Errorf("the sizes are %d, %d and %d", stored, first, second)
		}
		s.wantHit(true, q, want)
	})
}

func TestExpiryAndControl(t *testing.T) {
	withCache(t, spicepod.ResultsCache{ItemTTL: 10 * time.Second}, func(e testEngine, s *testSession) {
		const q = "SELECT sum(v) FROM t"
		with := func(sql string, c cache.Control) Request { return Request{SQL: sql, Control: c} }
		for _, sql := range []string{q, "DELETE FROM t", "DROP TABLE t"} {
			if r := with(sql, cache.Control{OnlyIfCached: true}); !errors.Is(s.Run(e.t.Context(), &r, s), ErrNotCached) {
				t.Errorf("%s ran", sql)
			}
		}
		s.wantRequest(with(q, cache.Control{NoStore: true}), "30", cache.Miss)
		s.wantRequest(with(q, cache.Control{NoCache: true}), "30", cache.Bypass)
		s.wantRequest(with(q, cache.Control{OnlyIfCached: true}), "30", cache.Hit)
		time.Sleep(6 * time.Second)
		s.wantRequest(with(q, cache.Control{MinFresh: 3 * time.Second}), "30", cache.Hit)
		s.wantRequest(with(q, cache.Control{MinFresh: 5 * time.Second}), "30", cache.Miss)
		time.Sleep(10 * time.Second)
		s.wantRequest(Request{SQL: q}, "30", cache.Miss)
		s.wantRequest(Request{SQL: "SELECT count(*) > 0 FROM pg_class"}, "t", "")

		key := cache.Control{Key: "mine"}
		s.wantRequest(with("SELECT min(v) FROM t", key), "10", cache.Miss)
		s.wantRequest(with("SELECT max(v) FROM t", key), "10", cache.Hit)
		s.wantRequest(Request{SQL: "SELECT max(v) FROM t"}, "20", cache.Miss)
		s.wantRequest(with("UPDATE t SET v = v + 1", key), "UPDATE 2", "")
		s.wantRequest(with("SELECT max(v) FROM t", key), "21", cache.Miss)
	})
}

func TestStaleWhileRevalidate(t *testing.T) {
	withCache(t, spicepod.ResultsCache{ItemTTL: time.Second, StaleWindow: 10 * time.Second}, func(e testEngine, s *testSession) {
		s.do("CREATE SCHEMA other; ALTER TABLE t SET SCHEMA other; SET search_path = other")
		r, writer := Request{SQL: "SELECT v FROM t WHERE id = $1", Params: [][]byte{[]byte("2")}, ParamOIDs: []uint32{types.Int8.OID}}, e.connect()
		s.wantRequest(r, "20", cache.Miss)
		for v := 20; v < 22; v++ { // the renewed entry has the same parameters and tables
			writer.do("UPDATE other.t SET v = v + 1")
			s.wantRequest(r, fmt.Sprint(v), cache.Stale)
			e.renewals.wait.Wait()
			s.wantRequest(r, fmt.Sprint(v+1), cache.Hit)
		}
		time.Sleep(5 * time.Second)
		s.wantRequest(r, "22", cache.Stale)
		e.renewals.wait.Wait()
		time.Sleep(5 * time.Second)
		strict := r
		strict.Control = cache.Control{HasMaxStale: true, MaxStale: time.Second}
		s.wantRequest(strict, "22", cache.Miss)
		time.Sleep(11 * time.Second)
		s.wantRequest(r, "22", cache.Miss)
		writer.do("UPDATE other.t SET v = 0")
		s.do("BEGIN")
		s.wantRequest(r, "0", cache.Miss)
		s.do("COMMIT")
		writer.do("DROP TABLE other.t")
		s.wantRequest(r, "42P01", "")
	})
}

func TestLookupsThatNeverRepeatAreNotStored(t *testing.T) {
	withCache(t, spicepod.ResultsCache{}, func(e testEngine, s *testSession) {
		for i := range 5000 {
			s.do(fmt.Sprintf("SELECT v FROM t WHERE id = %d", i+10))
		}
		if stats := e.Counters().Cache; stats.Items > 2100 || stats.Misses != 5000 {
			t.Errorf("%+v", stats)
		}
		s.wantHit(false, "SELECT v FROM t WHERE id = 1", "10")
		s.wantCached("SELECT v FROM t WHERE id = 1", "10")
	})
}
