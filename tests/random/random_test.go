package random

import (
	"cmp"
	"context"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/tests/server"
)

const (
	// hangTimeout ends the test at a statement that does not end. The slowest take minutes under the race detector.
	hangTimeout = 8 * time.Minute

	rulesOff = "SET pimento.disabled_rules = 'all'"
)

// TestOptimizations compares Pimento with itself without rules, pruning, indexes, shortcuts and workers.
func TestOptimizations(t *testing.T) {
	url := server.Start(t).Uncached().URL("postgres")
	load(t, connect(t, url), true)
	plain := []string{rulesOff, "SET pimento.pruning = off", "SET pimento.indexes = off", "SET pimento.shortcuts = off", "SET pimento.workers = 1"}
	compare(t, 300, target{"reference", url, plain}, target{"optimized", url, nil})
}

func setting(t *testing.T, name string, otherwise int) int {
	value, err := strconv.Atoi(cmp.Or(os.Getenv(name), strconv.Itoa(otherwise)))
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return value
}

func seed(t *testing.T) uint64 { return uint64(setting(t, "PIMENTO_RANDOM_SEED", 1)) }

func largeShare(t *testing.T) int { return setting(t, "PIMENTO_RANDOM_LARGE", 100) }

func connect(t *testing.T, url string, settings ...string) *pgconn.PgConn {
	conn := server.Connect(t, url).PgConn()
	for _, sql := range append(settings, "SET TimeZone = 'UTC'") {
		execute(t, conn, sql)
	}
	return conn
}

func execute(t *testing.T, conn *pgconn.PgConn, sql string) {
	t.Helper()
	if err := conn.Exec(t.Context(), sql).Close(); err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
}

func load(t *testing.T, conn *pgconn.PgConn, cayenne bool) {
	for _, step := range Setup(seed(t), cayenne) {
		if !strings.HasPrefix(step.SQL, "COPY") {
			execute(t, conn, step.SQL)
		} else if _, err := conn.CopyFrom(t.Context(), strings.NewReader(step.Data), step.SQL); err != nil {
			t.Fatalf("%s: %v", step.SQL, err)
		}
	}
}

// run returns the answers to a case's statement and to its check, and leaves the tables as they were.
func run(ctx context.Context, conn *pgconn.PgConn, c Case) (result, check answer, err error) {
	ctx, cancel := context.WithTimeout(ctx, hangTimeout)
	defer cancel()
	if c.Check == "" {
		result, err = ask(ctx, conn, c.SQL)
		return result, check, err
	}
	if err = conn.Exec(ctx, "BEGIN").Close(); err == nil {
		result, err = ask(ctx, conn, c.SQL)
	}
	if err == nil {
		check, err = ask(ctx, conn, c.Check)
	}
	return result, check, cmp.Or(err, conn.Exec(ctx, "ROLLBACK").Close())
}

// TestCluster compares a scheduler and its executors with a single node.
func TestCluster(t *testing.T) {
	single, cluster := server.Start(t).Uncached().URL("postgres"), server.StartCluster(t, server.SharedDirectory, 2, server.Insecure)
	scheduler := cluster.Scheduler.Uncached().URL("postgres")
	load(t, connect(t, single), true)
	load(t, connect(t, scheduler), true)
	compare(t, 300, target{"single node", single, nil}, target{"cluster", scheduler, nil})
	if strings.Contains(cluster.Scheduler.Output(), "could not run a task") {
		t.Error("an executor has refused a task")
	}
}
