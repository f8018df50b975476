//go:build integration

package random

import (
	"testing"

	"pimento/tests/peers"
	"pimento/tests/server"
)

// TestOracle compares Pimento with PostgreSQL.
func TestOracle(t *testing.T) {
	pimento := connect(t, server.Start(t).URL("postgres"))
	oracle := connect(t, peers.StartOracle(t).URL("postgres"), "SET jit = off", "SET max_parallel_workers_per_gather = 0")
	load(t, pimento, true)
	load(t, oracle, false)
	execute(t, oracle, "ANALYZE")
	execute(t, oracle, "SET statement_timeout = '2s'")
	compare(t, 3000, pimento, oracle)
}
