package metrics

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/rs/zerolog"

	"pimento/engine"
)

func TestEveryMetricIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/observability.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range families {
		if !strings.Contains(string(page), "`"+f.name+"`") {
			t.Errorf("docs/observability.md lacks %s", f.name)
		}
	}
}

func TestScrapesFromRecoveryToShutdown(t *testing.T) {
	var faults strings.Builder
	exporter := New(zerolog.New(zerolog.SyncWriter(&faults)))
	want := func(stage, line string, present bool) {
		response := httptest.NewRecorder()
		exporter.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/metrics", nil))
		if response.Code != http.StatusOK || strings.Contains(response.Body.String(), line) != present {
			t.Errorf("%s: status %d, and %q should be there: %t\n%s", stage, response.Code, line, present, response.Body)
		}
	}
	want("in recovery", "go_goroutines", true)
	want("in recovery", "pimento_writable", false)

	db, err := engine.Open(engine.Config{DataDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	exporter.Watch(db)
	want("open", `pimento_writable{store="postgres"} 1`, true)
	want("open", "results_cache_hit_ratio 0\n", true)

	var scrapers sync.WaitGroup
	scrapers.Go(func() {
		for range 20 {
			want("closing", "results_cache_hits 0", true)
		}
	})
	if err := db.Close(); err != nil {
		t.Error(err)
	}
	scrapers.Wait()
	want("closed", `pimento_writable{store="postgres"} 0`, true)
	if faults.Len() > 0 {
		t.Error(faults.String())
	}
}
