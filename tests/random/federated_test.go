//go:build integration

package random

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/tests/server"
)

// TestFederated runs each query on datasets that read PostgreSQL's tables, with pushdown and without.
func TestFederated(t *testing.T) {
	address := federate(t, loadedOracle(t).url)
	pushing, plain := connect(t, address), connect(t, address, "SET pimento.pushdown = off")
	must := func(conn *pgconn.PgConn, sql string) answer {
		a, err := ask(t.Context(), conn, sql)
		if err != nil {
			t.Fatalf("%s: %v", sql, err)
		}
		return a
	}
	first, count := setting(t, "PIMENTO_RANDOM_FIRST", 0), setting(t, "PIMENTO_RANDOM_COUNT", 500)
	var failures []string
	pushed := 0
	for number := first; number < first+count; number++ {
		c := Generate(seed(t), number, 0)
		if c.Check != "" {
			continue
		}
		// Nested subqueries ask the source for each of many rows, which takes long and tests little more.
		plan := fmt.Sprint(must(pushing, "EXPLAIN "+c.SQL).rows)
		if !strings.Contains(plan, "FROM (SELECT") || strings.Count(plan, "SubPlan")+strings.Count(plan, "Apply") > 2 {
			continue
		}
		pushed++
		got, want := must(pushing, c.SQL), must(plain, c.SQL)
		if problem := difference(c, got, want); problem != "" && undecided(c, got, want) == "" {
			failures = append(failures, fmt.Sprintf("PIMENTO_RANDOM_SEED=%d PIMENTO_RANDOM_FIRST=%d PIMENTO_RANDOM_COUNT=1\n%s;\n%s", seed(t), number, c.SQL, problem))
		}
	}
	showShortest(t, failures)
	if t.Logf("%d cases: %d had a part pushed down, %d differ", count, pushed, len(failures)); pushed < count/10 {
		t.Error("too few cases had a part pushed down")
	}
}

// federate starts a server whose tables are views of datasets.
func federate(t *testing.T, source string) string {
	parsed, err := url.Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	pod, path := "datasets:\n", filepath.Join(t.TempDir(), "spicepod.yaml")
	for _, table := range tables {
		pod += fmt.Sprintf("- {from: 'postgres:%[1]s', name: source.%[1]s, params: {pg_host: %s, pg_port: %s, pg_user: postgres, pg_db: postgres, pg_sslmode: disable}}\n",
			table.name, parsed.Hostname(), parsed.Port())
	}
	if err := os.WriteFile(path, []byte(pod), 0o600); err != nil {
		t.Fatal(err)
	}
	address := server.Start(t, "--spicepod", path).Uncached().URL("postgres")
	conn := connect(t, address)
	for end := time.Now().Add(time.Minute); time.Now().Before(end); time.Sleep(20 * time.Millisecond) {
		if a, _ := ask(t.Context(), conn, "SELECT tablename FROM pg_tables WHERE schemaname = 'source'"); len(a.rows) == len(tables) {
			break
		}
	}
	for _, table := range tables {
		execute(t, conn, fmt.Sprintf("CREATE VIEW %[1]s AS TABLE source.%[1]s; CREATE VIEW %[1]s%[2]s AS SELECT * FROM %[1]s WHERE id %% 5 <> 1 OR b",
			table.name, viewSuffix))
	}
	return address
}
