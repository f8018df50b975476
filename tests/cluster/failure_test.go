package cluster

import (
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"pimento/tests/peers"
	"pimento/tests/server"
)

func portOf(address string) int {
	_, port, _ := net.SplitHostPort(address)
	return must(strconv.Atoi(port))
}

// linkedExecutor is reached by its scheduler through a link.
type linkedExecutor struct {
	*server.Server
	link *peers.Link
}

func addLinkedExecutor(t *testing.T, c *server.Cluster) linkedExecutor {
	link := peers.StartLink(t, 0)
	link.Cut()
	e := linkedExecutor{must(c.AddExecutor("--node-advertise-address", fmt.Sprint("127.0.0.1:", link.Port))), link}
	link.Redirect(portOf(e.NodeAddr))
	link.Mend()
	return e
}

const (
	counters = `CREATE TABLE t (id int, n int, pad text) PARTITION BY (bucket(9, id)); CREATE TABLE s LIKE t;
		INSERT INTO t SELECT g, 0, md5(g::text) FROM generate_series(1, 60000) g; INSERT INTO s TABLE t`
	increment = "MERGE INTO t USING s ON t.id = s.id WHEN MATCHED THEN UPDATE SET n = t.n + 1"
	counted   = "SELECT count(*), min(n), max(n) FROM t"
)

// Each MERGE adds one to every row, so a part of one, or a lost one, would show.
func TestKillsAndCutsDuringQueriesAndMerges(t *testing.T) {
	t.Parallel()
	c := server.StartCluster(t, server.SharedDirectory, 0, server.Insecure)
	executors := []linkedExecutor{addLinkedExecutor(t, c), addLinkedExecutor(t, c), addLinkedExecutor(t, c)}
	must(0, c.AwaitExecutors(t.Context(), 3))
	db, random, merges, retries := connect(t, c.Scheduler), rand.New(rand.NewPCG(1, 1)), 0, 0
	db.expect(counters, "")
	for round := range 12 {
		victim, harmed, killsScheduler := executors[round%3], make(chan struct{}), round%4 == 3
		if killsScheduler {
			retries += must(strconv.Atoi(metric(t, c.Scheduler, "pimento_cluster_task_retries_total")))
		}
		time.AfterFunc(time.Duration(20+random.IntN(200))*time.Millisecond, func() {
			defer close(harmed)
			[]func(){victim.Kill, victim.link.Cut, victim.Kill, c.Scheduler.Kill}[round%4]()
		})
		isInDoubt := false
		for isOver := false; !isOver; {
			select {
			case <-harmed:
				isOver = true
			default:
			}
			if failure := db.query(increment); failure == "" {
				merges++
			} else if isInDoubt = true; !killsScheduler {
				t.Fatalf("MERGE: %s", failure)
			}
			want := fmt.Sprintf("60000|%d|%[1]d", merges)
			if got := db.query(counted); got != want && (!killsScheduler || !db.conn.IsClosed()) {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
		if victim.link.Mend(); killsScheduler {
			must(0, c.Scheduler.Restart())
			if db = connect(t, c.Scheduler); isInDoubt && db.query("SELECT min(n) FROM t") == strconv.Itoa(merges+1) {
				merges++
			}
			db.expect(counted, fmt.Sprintf("60000|%d|%[1]d", merges))
		} else if victim.Exited() {
			must(0, victim.Restart())
			victim.link.Redirect(portOf(victim.NodeAddr))
		}
		if round%2 == 1 {
			must(0, c.AwaitExecutors(t.Context(), 3))
		}
	}
	if retries == 0 {
		t.Error("no task has been run again")
	}
}

// The executor is stopped before it reads its task, and carries it out after the scheduler has given that to others.
func TestLateExecutorCommitsNothing(t *testing.T) {
	t.Parallel()
	c := server.StartCluster(t, server.SharedDirectory, 2, server.Insecure)
	db, late := connect(t, c.Scheduler), c.Executors[0].PID()
	db.expect(counters, "")
	db.expect(increment, "")
	must(0, syscall.Kill(late, syscall.SIGSTOP))
	db.expect(increment, "")
	db.expect("SELECT count(*) FROM pimento_executors WHERE state = 'down'", "1")
	must(0, c.Scheduler.Restart())
	db = connect(t, c.Scheduler)
	db.expect("UPDATE t SET n = n + 1 WHERE random() < 2", "")
	must(0, syscall.Kill(late, syscall.SIGCONT))
	must(0, c.AwaitExecutors(t.Context(), 2))
	db.expect(increment, "")
	db.expect(counted, "60000|4|4")
}

func TestReadThatCannotBeRepeatedFails(t *testing.T) {
	t.Parallel()
	c := server.StartCluster(t, server.SharedDirectory, 1, server.Insecure)
	db := connect(t, c.Scheduler)
	db.expect(counters, "")
	db.expect("BEGIN; DECLARE c CURSOR FOR SELECT repeat(t.pad, 100) FROM t JOIN s USING (id); MOVE 1 IN c", "")
	c.Executors[0].Kill()
	if got := db.query("MOVE ALL IN c"); !strings.Contains(got, "SQLSTATE 40001") {
		t.Errorf("the rest of the rows: %q", got)
	}
	db.expect("ROLLBACK; "+counted, "60000|0|0")
}
