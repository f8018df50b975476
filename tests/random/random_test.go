package random

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/tests/server"
)

const (
	// statementTimeout turns a hang into the failure of one case.
	statementTimeout = 20 * time.Second
	// Of the failures, the shortest are shown.
	maxShown = 10
	// minComparedShare keeps a generator of invalid statements from passing.
	minComparedShare = 0.8
)

// TestOptimizations compares Pimento with itself without rules, pruning, indexes and workers.
func TestOptimizations(t *testing.T) {
	url := server.Start(t).URL("postgres")
	tuned := connect(t, url)
	load(t, tuned, true)
	compare(t, 300, tuned, connect(t, url,
		"SET pimento.disabled_rules = 'all'", "SET pimento.pruning = off", "SET pimento.indexes = off", "SET pimento.workers = 1"))
}

func setting(t *testing.T, name string, otherwise int) int {
	value, err := strconv.Atoi(cmp.Or(os.Getenv(name), strconv.Itoa(otherwise)))
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return value
}

func seed(t *testing.T) uint64 { return uint64(setting(t, "PIMENTO_RANDOM_SEED", 1)) }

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
	ctx, cancel := context.WithTimeout(ctx, statementTimeout)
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

func compare(t *testing.T, defaultCount int, subject, reference *pgconn.PgConn) {
	first, count := setting(t, "PIMENTO_RANDOM_FIRST", 0), setting(t, "PIMENTO_RANDOM_COUNT", defaultCount)
	var failures []string
	compared := 0
	for number := first; number < first+count; number++ {
		c := Generate(seed(t), number)
		report := func(problem any) string {
			return fmt.Sprintf("PIMENTO_RANDOM_SEED=%d PIMENTO_RANDOM_FIRST=%d PIMENTO_RANDOM_COUNT=1\n%s;\n%v", seed(t), number, c.SQL, problem)
		}
		want, wantTable, err := run(t.Context(), reference, c)
		got, gotTable, errSubject := run(t.Context(), subject, c)
		if err = cmp.Or(err, errSubject); err != nil {
			t.Fatal(report(err))
		}
		if undecided(c, got, want) {
			continue
		}
		if want.err == nil {
			compared++
		}
		if problem := cmp.Or(difference(c, got, want), difference(c, gotTable, wantTable)); problem != "" {
			failures = append(failures, report(problem))
		}
	}
	slices.SortFunc(failures, func(a, b string) int { return len(a) - len(b) })
	for _, failure := range failures[:min(len(failures), maxShown)] {
		t.Error(failure)
	}
	t.Logf("%d cases: %d had a result to compare, %d differ", count, compared, len(failures))
	if compared < int(minComparedShare*float64(count)) {
		t.Error("too few cases had a result")
	}
}
