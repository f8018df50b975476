//go:build integration

package scripts

import (
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"pimento/tests/peers"
	"pimento/tests/psql"
)

// TestOracle checks the expected output against the real psql on PostgreSQL,
// and with it the script runner.
func TestOracle(t *testing.T) {
	client := peers.Installation(t, peers.Oracle)
	oracle := oracleURL(t)
	forEachScript(t, script.hasOracle, func(t *testing.T, s script) {
		got, err := client.Psql(t.Context(), freshDatabase(t, oracle), s.read(t, ".sql"))
		if err != nil {
			t.Fatal(err)
		}
		if want := s.read(t, ".out"); got != want {
			t.Fatalf("PostgreSQL disagrees:\n%s", udiff.Unified(string(s)+".out", "psql", want, got))
		}
		s.check(t, s.run(t, oracle, psql.Options{}))
	})
}
