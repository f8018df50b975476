package engine

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"pimento/sql/pgerror"
)

// race runs statements from several sessions at once. Each must give one of the outcomes that allowed accepts.
func race(t *testing.T, e testEngine, statement func(*rand.Rand) string, allowed func(outcome string) bool) {
	const sessions, statements = 4, 150
	var group sync.WaitGroup
	for seed := range uint64(sessions) {
		s, random := e.connect(), rand.New(rand.NewPCG(seed, 0))
		group.Go(func() {
			for range statements {
				sql := statement(random)
				if outcome := s.query(sql); !allowed(outcome) {
					t.Errorf("%s: %s", sql, outcome)
				}
				if s.Status() != 'I' {
					s.query("ROLLBACK")
				}
			}
		})
	}
	group.Wait()
}

func TestConcurrentUpsertsLoseNothing(t *testing.T) {
	t.Parallel()
	e := openEngine(t)
	s := e.connect()
	s.do("CREATE TABLE t (k int PRIMARY KEY, n int) PARTITION BY (n % 2)")
	race(t, e, func(r *rand.Rand) string {
		return fmt.Sprintf("INSERT INTO t VALUES (%d, 1), (%d, 1) ON CONFLICT (k) DO UPDATE SET n = t.n + 1", r.IntN(100), 100+r.IntN(3))
	}, func(outcome string) bool { return outcome == "INSERT 0 2" })
	s.want("SELECT sum(n), count(*) = count(DISTINCT k) FROM t", "1200|t")
}

func TestConcurrentWritesLeaveNoOrphan(t *testing.T) {
	t.Parallel()
	e := openEngine(t)
	e.connect().do(`CREATE TABLE p (k int PRIMARY KEY);
		CREATE TABLE c (k int REFERENCES p ON DELETE CASCADE ON UPDATE CASCADE); CREATE TABLE d (k int REFERENCES p INITIALLY DEFERRED)`)
	writes := []string{"INSERT INTO p VALUES (%d) ON CONFLICT DO NOTHING", "INSERT INTO p VALUES (%d)", "DELETE FROM p WHERE k = %d",
		"UPDATE p SET k = (k + 1) %% 4 WHERE k = %d", "INSERT INTO c VALUES (%d)", "INSERT INTO d VALUES (%d)", "DELETE FROM d WHERE k >= %d"}
	levels := []string{"READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"}
	race(t, e, func(r *rand.Rand) string {
		write := func() string { return fmt.Sprintf(writes[r.IntN(len(writes))], r.IntN(4)) }
		return fmt.Sprintf(`BEGIN ISOLATION LEVEL %s; %s; %s; COMMIT;
			SELECT count(*) FROM (TABLE c UNION ALL TABLE d) x WHERE k NOT IN (TABLE p)`, levels[r.IntN(len(levels))], write(), write())
	}, func(outcome string) bool {
		switch pgerror.Code(outcome) {
		case pgerror.ForeignKeyViolation, pgerror.UniqueViolation, pgerror.SerializationFailure, pgerror.DeadlockDetected:
			return true
		}
		return outcome == "0"
	})
}

func TestOldSnapshotCannotMissANewForeignKey(t *testing.T) {
	withTwoSessions(t, func(a, b *testSession) {
		a.do("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
		b.do("ALTER TABLE u ADD FOREIGN KEY (k) REFERENCES t")
		a.want("DELETE FROM t", "40001")
	})
}

func TestKeysSpill(t *testing.T) {
	t.Parallel()
	opened, err := Open(Config{DataDir: t.TempDir(), MemoryLimit: 32 << 20})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := opened.Close(); err != nil {
			t.Error(err)
		}
	})
	s := testEngine{opened, t}.connect()
	s.do("CREATE TABLE p (k bigint PRIMARY KEY, n int); CREATE TABLE c (k bigint REFERENCES p); INSERT INTO p VALUES (7, 0), (699999, 0)")
	s.want("INSERT INTO p SELECT g % 700000, 1 FROM generate_series(0, 700000) g ON CONFLICT (k) DO UPDATE SET n = 2", "21000")
	s.want("INSERT INTO p SELECT g % 700000, 1 + g / 700000 FROM generate_series(0, 800000) g ON CONFLICT DO NOTHING", "INSERT 0 699998")
	s.want("SELECT count(*), sum(n) FROM p", "700000|699998")
	s.want("INSERT INTO c SELECT generate_series(0, 700000)", "23503")
	if used := opened.memory.Used(); used > 0 {
		t.Errorf("%d bytes stay reserved", used)
	}
}
