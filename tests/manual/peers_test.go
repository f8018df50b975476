//go:build integration

package manual

import (
	"path/filepath"
	"strings"
	"testing"

	"pimento/tests/peers"
)

// TestManualExamplesRunWithPeers follows the pages that use curl or Python.
func TestManualExamplesRunWithPeers(t *testing.T) {
	for _, p := range pages() {
		if !p.has(runsWithPeers) {
			continue
		}
		t.Run(p.path, func(t *testing.T) {
			t.Parallel()
			r := newReader(t, p)
			r.python = func(program string) string {
				if strings.Contains(program, "adbc") {
					return filepath.Join(peers.Venv(t, "python-adbc", "../flight/requirements.txt"), "python")
				}
				return peers.Python(t)
			}
			r.follow(p, runs, runsWithPeers)
		})
	}
}
