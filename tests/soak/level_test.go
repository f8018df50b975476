//go:build integration

package soak

import (
	"fmt"
	"io/fs"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pimento/tests/server"
)

// sample has a value for each of the gauges.
type sample [len(gauges)]float64

const (
	goroutines = iota
	files
	resident
	heap
	disk
)

// gauges are what must stay level. Slack is the growth that means nothing at these sizes.
var gauges = [...]struct {
	name, metric string
	unit, slack  float64
}{
	goroutines: {"goroutines", "go_goroutines", 1, 10},
	files:      {"open files", "process_open_fds", 1, 10},
	resident:   {"resident MB", "process_resident_memory_bytes", 1 << 20, 20},
	heap:       {"heap goal MB", "go_memstats_next_gc_bytes", 1 << 20, 20},
	disk:       {"disk MB", "", 1 << 20, 5},
}

// settlingTime is the shortest run whose first third fills the caches and the task history.
const settlingTime = 30 * time.Minute

// fillStatementCaches brings the caches of parses and results, and pg_stat_statements, to their bounds.
// The loads' new texts would take an hour to do that, and it would look like a leak.
func (s *soak) fillStatementCaches(t *testing.T) {
	conn := server.Connect(t, s.server.URL("postgres"))
	for n := range 12_000 { // each template twice, since a parse is kept only then
		must(t, execute(t.Context(), conn, fmt.Sprintf("SELECT id + commits AS c%d, abs(id), -commits FROM writer WHERE id > 0 AND commits < -%d ORDER BY 1", n/2, n)))
	}
	must(t, conn.Close(t.Context()))
}

func (s *soak) sample(t *testing.T) (values sample) {
	metrics, err := request(t.Context(), s.server, http.MethodGet, "/metrics", "")
	must(t, err)
	for i, gauge := range gauges {
		if i == disk {
			values[i] = sizeOf(s.server.DataDir) / gauge.unit
			continue
		}
		_, rest, _ := strings.Cut(metrics, "\n"+gauge.metric+" ")
		text, _, _ := strings.Cut(rest, "\n")
		value, err := strconv.ParseFloat(text, 64)
		must(t, err)
		values[i] = value / gauge.unit
	}
	return values
}

// sizeOf passes over the files that go while it looks.
func sizeOf(dir string) (bytes float64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			bytes += float64(info.Size())
		}
		return nil
	})
	return bytes
}

func medians(samples []sample) (values sample) {
	for i := range values {
		var series []float64
		for _, s := range samples {
			series = append(series, s[i])
		}
		slices.Sort(series)
		values[i] = series[len(series)/2]
	}
	return values
}

// checkLevel divides the run in six, and sets the last part against the third.
func checkLevel(t *testing.T, samples []sample) {
	if *duration < settlingTime {
		return
	}
	var parts [6]sample
	for i := range parts {
		parts[i] = medians(samples[i*len(samples)/len(parts) : (i+1)*len(samples)/len(parts)])
	}
	for i, gauge := range gauges {
		line := fmt.Sprintf("%-14s", gauge.name)
		for _, part := range parts {
			line += fmt.Sprintf("%6.0f", part[i])
		}
		if t.Log(line); parts[5][i] > 1.1*parts[2][i]+gauge.slack {
			t.Errorf("%s grew", gauge.name)
		}
	}
}

// awaitRelease waits until nothing is left of the clients that have gone.
func (s *soak) awaitRelease(t *testing.T, atRest sample) {
	conn := server.Connect(t, s.server.URL("postgres"))
	eventually(t, func() error {
		if now := s.sample(t)[goroutines]; now > atRest[goroutines]+2*gauges[goroutines].slack {
			return fmt.Errorf("%v goroutines at rest, and %v before the run", now, atRest[goroutines])
		}
		return expect(t.Context(), conn, `SELECT (SELECT count(*) FROM pg_stat_activity WHERE state <> 'idle' AND pid <> pg_backend_pid()),
			(SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'), (SELECT count(*) FROM pg_class WHERE relpersistence = 't')`, "0 0 0")
	})
}
