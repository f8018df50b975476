// Package isolation tests transactions that run at once: by scripts that interleave
// sessions, and by random histories. See ../README.md.
package isolation

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aymanbagabas/go-udiff"
)

func TestScripts(t *testing.T) {
	forEachScript(t, func(t *testing.T, path, script string) {
		check(t, path, script, play(t, script, openEngine(t)))
	})
}

func forEachScript(t *testing.T, test func(t *testing.T, path, script string)) {
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no scripts: %v", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
			t.Parallel()
			script, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			test(t, path, string(script))
		})
	}
}

func check(t *testing.T, path, want, got string) {
	if got != want {
		t.Errorf("outcomes differ:\n%s", udiff.Unified(path, "actual", want, got))
	}
}

// player is a session and its query in progress.
type player struct {
	session
	name string
	// outcome is nil while the session is idle.
	outcome chan string
}

// play runs a script, and returns it with the outcomes that it had.
func play(t *testing.T, script string, connect func() session) string {
	var out strings.Builder
	var players []*player
	var running sync.WaitGroup
	defer t.Cleanup(running.Wait) // before the sessions close
	for line := range strings.Lines(script) {
		if strings.HasPrefix(line, " ") {
			continue
		}
		out.WriteString(line)
		name, sql, isStep := strings.Cut(line, ": ")
		if !isStep || strings.HasPrefix(line, "#") {
			continue
		}
		i := slices.IndexFunc(players, func(p *player) bool { return p.name == name })
		if i < 0 {
			i, players = len(players), append(players, &player{session: connect(), name: name})
		}
		current := players[i]
		if current.outcome != nil {
			t.Fatalf("%s still waits after:\n%s", name, &out)
		}
		outcome := make(chan string, 1)
		current.outcome = outcome
		running.Go(func() { outcome <- current.query(sql) })
		settle(players)
		fmt.Fprintf(&out, "   %s\n", current.take())
		for _, p := range players {
			if len(p.outcome) > 0 {
				fmt.Fprintf(&out, "   %s: %s\n", p.name, p.take())
			}
		}
	}
	return out.String()
}

func (p *player) take() string {
	select {
	case outcome := <-p.outcome:
		p.outcome = nil
		return outcome
	default:
		return "waits"
	}
}

// settle returns when every query has ended or waits. One pass may miss a query that another has just freed.
func settle(players []*player) {
	for calm := 0; calm < len(players)+1; calm++ {
		if slices.ContainsFunc(players, func(p *player) bool { return p.outcome != nil && len(p.outcome) == 0 && !p.IsWaiting() }) {
			calm = -1
			time.Sleep(200 * time.Microsecond)
		}
	}
}
