//go:build integration

package flight

import (
	"os/exec"
	"path/filepath"
	"testing"

	"pimento/tests/peers"
	"pimento/tests/process"
	"pimento/tests/server"
)

func TestADBC(t *testing.T) {
	python := filepath.Join(peers.Venv(t, "python-adbc", "requirements.txt"), "python")
	run := func(t *testing.T, args ...string) {
		check(t, process.Run(exec.CommandContext(t.Context(), python, append([]string{"use_adbc.py"}, args...)...)))
	}
	t.Run("open", func(t *testing.T) { run(t, "grpc://"+server.Start(t).FlightAddr) })
	t.Run("guarded", func(t *testing.T) {
		s, certificate := startGuarded(t)
		run(t, "grpc+tls://"+s.FlightAddr, string(certificate))
	})
}
