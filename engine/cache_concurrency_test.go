package engine

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"pimento/catalog/spicepod"
)

var cacheSeeds = flag.Int("cache-seeds", 3, "the number of seeds of TestCachedAnswersEqualUncached")

const cacheSchema = `
	CREATE TABLE a (id int PRIMARY KEY, v int); INSERT INTO a SELECT g, g FROM generate_series(1, 8) g;
	CREATE TABLE b (id int REFERENCES a ON DELETE CASCADE, w int);
	CREATE TABLE p (k int) PARTITION BY HASH (k);
	CREATE TABLE p0 PARTITION OF p FOR VALUES WITH (MODULUS 2, REMAINDER 0); CREATE TABLE p1 PARTITION OF p FOR VALUES WITH (MODULUS 2, REMAINDER 1);
	CREATE SCHEMA s; CREATE TABLE s.a AS SELECT 1 id, -1 v;
	CREATE VIEW joined AS SELECT count(*) n FROM a JOIN b USING (id);
	CREATE FUNCTION total() RETURNS bigint STABLE LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT sum(w) FROM b); END';
	CREATE ROLE reader; GRANT USAGE ON SCHEMA s TO reader; GRANT SELECT ON a, b, p, s.a, joined TO reader`

var cacheReads = []string{"SELECT sum(v), count(*) FROM a", "SELECT * FROM a WHERE id = 2", "SELECT count(*) FROM b", "TABLE joined",
	"SELECT total()", "SELECT count(*), sum(k) FROM p", "SELECT current_user, '2020-01-01 00:00+00'::timestamptz::text"}

func cacheChange(r *rand.Rand) string {
	id := r.IntN(8) + 1
	if r.IntN(12) == 0 {
		return []string{"ALTER TABLE a ADD IF NOT EXISTS x int DEFAULT 4", "ALTER TABLE a DROP IF EXISTS x", "TRUNCATE b", "CHECKPOINT",
			fmt.Sprintf("CREATE OR REPLACE VIEW joined AS SELECT count(*) + %d n FROM a JOIN b USING (id)", id),
			"REVOKE SELECT ON b FROM reader", "GRANT SELECT ON b TO reader"}[r.IntN(7)]
	}
	return fmt.Sprintf([]string{"UPDATE a SET v = v + 1 WHERE id = %d", "DELETE FROM a WHERE id = %d", "INSERT INTO a VALUES (%d, 0) ON CONFLICT DO NOTHING",
		"INSERT INTO b VALUES (%d, 1)", "INSERT INTO p VALUES (%d)", "BEGIN; UPDATE a SET v = 99 WHERE id = %d; SELECT sum(v), count(*) FROM a; ROLLBACK"}[r.IntN(6)], id)
}

// Readers compare each answer with the uncached one in the same snapshot, while others change everything that it depends on.
func TestCachedAnswersEqualUncached(t *testing.T) {
	for seed := range uint64(*cacheSeeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			e := openEngineWith(t, []spicepod.ResultsCache{{}, {Compresses: true}, {MaxSize: 16 << 10, TinyLFU: true}}[seed%3])
			e.connect().do(cacheSchema)
			// Privileges are those of the latest commit and not of the snapshot, so they stay put during one comparison.
			var privileges sync.RWMutex
			var sessions sync.WaitGroup
			for worker := range uint64(6) {
				s, r := e.connect(), rand.New(rand.NewPCG(seed, worker))
				sessions.Go(func() {
					for range 300 {
						if r.IntN(8) > 0 {
							compareWithUncached(s, r, &privileges)
							continue
						}
						change := cacheChange(r)
						if change[:5] == "GRANT" || change[:5] == "REVOK" {
							privileges.Lock()
							s.query(change)
							privileges.Unlock()
						} else {
							s.query(change) // conflicts with other changes are expected
						}
						s.query("ROLLBACK")
					}
				})
			}
			sessions.Wait()
			if stats := e.Counters().Cache; stats.Hits < 100 || stats.Invalidated == 0 {
				t.Errorf("the cache had too small a part: %+v", stats)
			}
		})
	}
}

func compareWithUncached(s *testSession, r *rand.Rand, privileges *sync.RWMutex) {
	s.query("BEGIN ISOLATION LEVEL REPEATABLE READ")
	defer s.query("ROLLBACK")
	s.query([]string{"", "", "", "SET LOCAL ROLE reader", "SET LOCAL search_path = s, public", "SET LOCAL TimeZone = 'Asia/Tokyo'"}[r.IntN(6)])
	for range 3 {
		sql := cacheReads[r.IntN(len(cacheReads))]
		answer := func(setting string) string {
			s.query("SET LOCAL pimento.results_cache = " + setting + "; SAVEPOINT reading")
			defer s.query("ROLLBACK TO reading")
			if r.IntN(2) == 0 {
				return s.extended(sql)
			}
			return s.query(sql)
		}
		privileges.RLock()
		cached, uncached := answer("on"), answer("off")
		if privileges.RUnlock(); cached != uncached {
			s.t.Errorf("%s: the cache gave %q, and the tables %q", sql, cached, uncached)
		}
	}
}
