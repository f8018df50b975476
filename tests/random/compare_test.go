package random

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	// lanes is how many cases run at once.
	lanes = 4
	// Of the failures, the shortest are shown.
	maxShown = 10
	// minComparedShare keeps a generator of invalid statements from passing.
	minComparedShare = 0.8
	// progressEvery is how many cases lie between the reports of a long run.
	progressEvery = 5_000

	sameResult = "same result"
)

// target is a server with the settings of a session.
type target struct {
	name, url string
	settings  []string
}

// comparison runs cases on its targets, the first of which is the reference.
type comparison struct {
	t       *testing.T
	seed    uint64
	targets []target
	// changing keeps changes from waiting for each other's rows. Queries never see them.
	changing sync.Mutex

	mu       sync.Mutex
	done     int
	tally    map[string]int
	failures []string
}

// compare runs each case on the reference and on every subject.
func compare(t *testing.T, defaultCount int, reference target, subjects ...target) {
	first, count, large := setting(t, "PIMENTO_RANDOM_FIRST", 0), setting(t, "PIMENTO_RANDOM_COUNT", defaultCount), largeShare(t)
	c := &comparison{t: t, seed: seed(t), targets: append([]target{reference}, subjects...), tally: map[string]int{}}
	var taken atomic.Int64
	var running sync.WaitGroup
	for range lanes {
		conns := mapped(c.targets, func(to target) *pgconn.PgConn { return connect(t, to.url, to.settings...) })
		running.Add(1)
		go func() {
			defer running.Done()
			// A session takes a whole group, so that a case can meet the cached plan of the one before.
			for from := 0; from < count && !t.Failed(); {
				from = int(taken.Add(groupSize)) - groupSize
				for i := from; i < min(from+groupSize, count); i++ {
					c.try(t.Context(), conns, first+i, Generate(c.seed, first+i, large))
				}
			}
		}()
	}
	running.Wait()
	showShortest(t, c.failures)
	c.summarize()
	for _, subject := range subjects {
		if c.tally[subject.name+": "+sameResult] < int(minComparedShare*float64(count)) {
			t.Errorf("%s: too few cases had a result", subject.name)
		}
	}
}

func (c *comparison) try(ctx context.Context, conns []*pgconn.PgConn, number int, tried Case) {
	if tried.Check != "" {
		c.changing.Lock()
		defer c.changing.Unlock()
	}
	var want, wantTable answer
	var verdicts, failures []string
	for i, conn := range conns {
		report := func(problem any) string {
			return fmt.Sprintf("PIMENTO_RANDOM_SEED=%d PIMENTO_RANDOM_FIRST=%d PIMENTO_RANDOM_COUNT=1\n%s;\n%s: %v", c.seed, number, tried.SQL, c.targets[i].name, problem)
		}
		got, gotTable, err := run(ctx, conn, tried)
		if err != nil {
			c.t.Error(report(err))
			return
		} else if i == 0 {
			want, wantTable = got, gotTable
			continue
		}
		verdict := sameResult
		if reason := undecided(tried, got, want); reason != "" {
			verdict = "left out, " + reason
		} else if problem := cmp.Or(difference(tried, got, want), difference(tried, gotTable, wantTable)); problem != "" {
			verdict, failures = "different", append(failures, report(problem))
			c.t.Logf("case %d differs: %s", number, c.targets[i].name)
		} else if want.err != nil {
			verdict = "same error"
		}
		verdicts = append(verdicts, c.targets[i].name+": "+verdict)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.failures = append(c.failures, failures...)
	for _, verdict := range verdicts {
		c.tally[verdict]++
	}
	if c.done++; c.done%progressEvery == 0 {
		c.summarize()
	}
}

func (c *comparison) summarize() {
	summary := fmt.Sprintf("%d cases", c.done)
	for _, verdict := range slices.Sorted(maps.Keys(c.tally)) {
		summary += fmt.Sprintf("\n%7d %s", c.tally[verdict], verdict)
	}
	c.t.Log(summary)
}

func showShortest(t *testing.T, failures []string) {
	slices.SortFunc(failures, func(a, b string) int { return len(a) - len(b) })
	for _, failure := range failures[:min(len(failures), maxShown)] {
		t.Error(failure)
	}
}
