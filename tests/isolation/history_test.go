package isolation

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// In a history, each transaction reads some lists and appends its own number to others.
// The final lists then give the order of all writes, and so every dependency between
// transactions. An anomaly is a cycle of dependencies.
const (
	lists                 = 6
	clients               = 5
	transactionsPerClient = 40
)

// access is a read of a list, or an append that returned the list.
type access struct {
	list    int
	appends bool
	saw     []string
}

// dependency is why one transaction must precede another.
type dependency struct {
	on string
	// overwrites is set if the later one only changed what the earlier one read.
	overwrites bool
}

type history struct {
	mu        sync.Mutex
	committed map[string][]access
}

func TestHistories(t *testing.T) {
	for _, level := range []string{"READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"} {
		t.Run(level, func(t *testing.T) {
			t.Parallel()
			connect, h := openEngine(t), &history{committed: map[string][]access{}}
			admin := connect()
			admin.query(fmt.Sprintf(`CREATE TABLE t0 (k int PRIMARY KEY, v text); CREATE TABLE t1 (k int, v text);
				INSERT INTO t0 SELECT generate_series(0, %d), 'start'; INSERT INTO t1 TABLE t0`, lists))
			var workers, flusher sync.WaitGroup
			var done atomic.Bool
			flusher.Go(func() {
				for !done.Load() {
					if got := admin.query("CHECKPOINT"); got != "CHECKPOINT" {
						t.Errorf("CHECKPOINT: %s", got)
					}
				}
			})
			for client := range clients {
				s, random := connect(), rand.New(rand.NewPCG(1, uint64(client)))
				workers.Go(func() {
					for i := range transactionsPerClient {
						h.transact(t, s, random, level, fmt.Sprintf("c%dt%d", client, i))
					}
				})
			}
			workers.Wait()
			done.Store(true)
			flusher.Wait()
			h.check(t, admin, level)
		})
	}
}

// Even lists are in the table with a key.
func read(list int) string { return fmt.Sprintf("SELECT v FROM t%d WHERE k = %d", list%2, list) }

func appendTo(list int, name string) string {
	return fmt.Sprintf("UPDATE t%d SET v = v || ',%s' WHERE k = %d RETURNING v", list%2, name, list)
}

func (h *history) transact(t *testing.T, s session, random *rand.Rand, level, name string) {
	var accesses []access
	got := s.query("BEGIN ISOLATION LEVEL " + level)
	for _, list := range random.Perm(lists)[:3] {
		a, sql := access{list: list, appends: true}, appendTo(list, name)
		switch random.IntN(8) {
		case 0, 1, 2:
			a.appends, sql = false, read(list)
		case 3: // the lock must keep the value that was read current
			if sql = read(list) + " FOR UPDATE"; random.IntN(2) == 0 {
				sql = read(list) + " FOR SHARE"
			}
			if got = s.query(sql); strings.HasPrefix(got, "start") {
				sql = fmt.Sprintf("UPDATE t%d SET v = '%s,%s' WHERE k = %d RETURNING v", list%2, got, name, list)
			} else {
				sql = ""
			}
		case 4:
			sql = "SAVEPOINT s; " + appendTo(random.IntN(lists), "undone") + "; ROLLBACK TO s; " + sql
		}
		if sql != "" {
			got = s.query(sql)
		}
		if a.saw = strings.Split(got, ","); a.saw[0] != "start" {
			break
		}
		accesses = append(accesses, a)
	}
	if len(accesses) == 3 {
		got = s.query([]string{"COMMIT", "COMMIT", "COMMIT", "ROLLBACK"}[random.IntN(4)])
	}
	switch {
	case got == "COMMIT":
		h.mu.Lock()
		defer h.mu.Unlock()
		h.committed[name] = accesses
	case got == "ROLLBACK", got == "40P01", got == "40001" && level != "READ COMMITTED":
		s.query("ROLLBACK")
	default:
		t.Errorf("%s: got %q", name, got)
		s.query("ROLLBACK")
	}
}

func (h *history) check(t *testing.T, s session, level string) {
	var final [lists][]string
	unexplained := 0
	for list := range final {
		final[list] = strings.Split(s.query(read(list)), ",")
		unexplained += len(final[list]) - 1
	}
	successors := map[string][]dependency{}
	for name, accesses := range h.committed {
		for _, a := range accesses {
			order, before := final[a.list], len(a.saw)
			if before > len(order) || !slices.Equal(a.saw, order[:before]) {
				t.Fatalf("%s saw %v, but the list became %v", name, a.saw, order)
			}
			if a.appends {
				before, unexplained = before-1, unexplained-1
			} else if before < len(order) {
				successors[name] = append(successors[name], dependency{order[before], true})
			}
			successors[order[before-1]] = append(successors[order[before-1]], dependency{on: name})
		}
	}
	if unexplained != 0 || len(h.committed) == 0 {
		t.Fatalf("%d commits leave %d appends unexplained in %v", len(h.committed), unexplained, final)
	}
	// allows reports whether a level forbids no cycle that has next after last.
	allows := map[string]func(last, next dependency) bool{
		"READ COMMITTED":  func(_, next dependency) bool { return next.overwrites },
		"REPEATABLE READ": func(last, next dependency) bool { return last.overwrites && next.overwrites },
		"SERIALIZABLE":    func(_, _ dependency) bool { return false },
	}[level]
	visiting, visited := map[dependency]bool{}, map[dependency]bool{}
	var visit func(path []dependency)
	visit = func(path []dependency) {
		last := path[len(path)-1]
		if visiting[last] {
			t.Fatalf("a cycle of dependencies ends %v", path)
		} else if visited[last] {
			return
		}
		visiting[last], visited[last] = true, true
		for _, next := range successors[last.on] {
			if !allows(last, next) {
				visit(append(path, next))
			}
		}
		visiting[last] = false
	}
	visit([]dependency{{on: "start"}})
}

// A statement that changes every row must get through while others keep changing some.
func TestBulkUpdateIsNotStarved(t *testing.T) {
	for _, key := range []string{"PRIMARY KEY", ""} {
		connect := openEngine(t)
		bulk := connect()
		bulk.query("CREATE TABLE t (k int " + key + ", v int); INSERT INTO t SELECT generate_series(1, 20000), 0")
		var workers sync.WaitGroup
		var done atomic.Bool
		var updates atomic.Int64
		for client := range clients {
			s, random := connect(), rand.New(rand.NewPCG(2, uint64(client)))
			workers.Go(func() {
				for !done.Load() {
					if got := s.query(fmt.Sprintf("UPDATE t SET v = v + 1 WHERE k = %d", 1+random.IntN(20000))); got != "UPDATE 1" {
						t.Errorf("got %s", got)
					}
					updates.Add(1)
				}
			})
		}
		for range 3 {
			if got := bulk.query("UPDATE t SET v = v + 1"); got != "UPDATE 20000" {
				t.Errorf("got %s", got)
			}
		}
		done.Store(true)
		workers.Wait()
		if got, want := bulk.query("SELECT count(*), sum(v) FROM t"), fmt.Sprint("20000|", 60000+updates.Load()); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestQueueHandsOutEachJobOnce(t *testing.T) {
	const jobs = 200
	connect := openEngine(t)
	admin := connect()
	admin.query(fmt.Sprintf("CREATE TABLE jobs (id int PRIMARY KEY, runs int); INSERT INTO jobs SELECT generate_series(1, %d), 0", jobs))
	var workers sync.WaitGroup
	for range clients {
		s := connect()
		workers.Go(func() {
			const take = "UPDATE jobs SET runs = runs + 1 WHERE id IN (SELECT id FROM jobs WHERE runs = 0 ORDER BY id LIMIT 3 FOR UPDATE SKIP LOCKED)"
			for got := ""; got != "UPDATE 0"; {
				if got = s.query(take); !strings.HasPrefix(got, "UPDATE") {
					t.Errorf("got %s", got)
					return
				}
			}
		})
	}
	workers.Wait()
	if got := admin.query("SELECT min(runs), max(runs) FROM jobs"); got != "1|1" {
		t.Errorf("got %s", got)
	}
}

func TestTablesCreatedAtOnceAllExist(t *testing.T) {
	connect := openEngine(t)
	var workers sync.WaitGroup
	var counts []string
	for i := range 4 * clients {
		s := connect()
		counts = append(counts, fmt.Sprintf("(TABLE t%d)", i))
		workers.Go(func() { s.query(fmt.Sprintf("CREATE TABLE t%d AS SELECT 1", i)) })
	}
	workers.Wait()
	if got := connect().query("SELECT " + strings.Join(counts, " + ")); got != fmt.Sprint(len(counts)) {
		t.Errorf("got %s", got)
	}
}
