//go:build integration

package random

import (
	"testing"

	"pimento/tests/peers"
	"pimento/tests/server"
)

// TestOracle compares Pimento, with its optimizer's rules and without them, with PostgreSQL.
func TestOracle(t *testing.T) {
	url := server.Start(t).Uncached().URL("postgres")
	t.Setenv("GODEBUG", "cpu.all=off")
	portable := server.Start(t).Uncached().URL("postgres")
	load(t, connect(t, url), true)
	load(t, connect(t, portable), true)
	compare(t, 3000, loadedOracle(t), target{"optimized", url, nil}, target{"plain and portable", portable, []string{rulesOff, "SET pimento.shortcuts = off"}})
}

func loadedOracle(t *testing.T) target {
	url := peers.StartOracle(t).URL("postgres")
	conn := connect(t, url)
	load(t, conn, false)
	execute(t, conn, "ANALYZE")
	return target{"PostgreSQL", url, []string{"SET jit = off", "SET max_parallel_workers_per_gather = 0", "SET statement_timeout = '20s'"}}
}
