//go:build integration

package random

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/tests/server"
)

// TestViews makes a view of each query, and compares its rows and its definitions with PostgreSQL's.
func TestViews(t *testing.T) {
	pimento := connect(t, server.Start(t).Uncached().URL("postgres"))
	load(t, pimento, true)
	reference := loadedOracle(t)
	oracle := connect(t, reference.url, reference.settings...)

	first, count := setting(t, "PIMENTO_RANDOM_FIRST", 0), setting(t, "PIMENTO_RANDOM_COUNT", 1000)
	var failures []string
	compared := 0
	for number := first; number < first+count; number++ {
		c := Generate(seed(t), number, largeShare(t))
		if c.Check != "" {
			continue
		}
		want, wantText := throughView(t, oracle, c)
		got, gotText := throughView(t, pimento, c)
		problem := firstDifference(gotText, wantText)
		if undecided(c, got, want) == "" {
			problem = cmp.Or(difference(c, got, want), problem)
		}
		if wantText != "" {
			compared++
		}
		if problem != "" {
			failures = append(failures, fmt.Sprintf("PIMENTO_RANDOM_SEED=%d PIMENTO_RANDOM_FIRST=%d PIMENTO_RANDOM_COUNT=1\n%s;\n%s", seed(t), number, c.SQL, problem))
		}
	}
	showShortest(t, failures)
	t.Logf("%d cases: %d made a view, %d differ", count, compared, len(failures))
	if compared < count/2 {
		t.Error("too few cases made a view")
	}
}

// throughView returns the rows of a view of a query, and the view's plain and pretty definitions.
func throughView(t *testing.T, conn *pgconn.PgConn, c Case) (rows answer, definitions string) {
	must := func(sql string) answer {
		a, err := ask(t.Context(), conn, sql)
		if err != nil {
			t.Fatalf("%s: %v", c.SQL, err)
		}
		return a
	}
	defer must("ROLLBACK")
	if created := must("BEGIN; CREATE VIEW random_view AS " + c.SQL); created.err != nil {
		return created, ""
	}
	shown := must("SELECT pg_get_viewdef('random_view'), pg_get_viewdef('random_view', true)")
	if shown.err != nil {
		return shown, ""
	}
	return must("TABLE random_view"), strings.Join(shown.rows[0], "\n")
}

// firstDifference shows the first line in which two texts differ, or is empty.
func firstDifference(got, want string) string {
	if got == want {
		return ""
	}
	gotLines, wantLines := append(strings.Split(got, "\n"), "(end)"), append(strings.Split(want, "\n"), "(end)")
	at := 0
	for gotLines[at] == wantLines[at] {
		at++
	}
	return fmt.Sprintf("line %d of the definitions\n got: %s\nwant: %s", at+1, gotLines[at], wantLines[at])
}
