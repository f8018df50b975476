package lock

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"sync"
	"testing"

	"pimento/sql/pgerror"
)

type fixture struct {
	Manager[string]
	*testing.T
}

// ask requests a lock, and returns once it is granted, refused or queued.
func (f *fixture) ask(ctx context.Context, owner *Owner[string], target string, mode Mode) <-chan error {
	result := make(chan error, 1)
	go func() {
		_, err := f.Acquire(ctx, owner, target, mode)
		result <- err
	}()
	for len(result) == 0 && !f.waits(owner) {
		runtime.Gosched()
	}
	return result
}

func (f *fixture) waits(owner *Owner[string]) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return owner.waiting != nil
}

func (f *fixture) take(owner *Owner[string], target string, mode Mode) {
	f.Helper()
	if result := f.ask(f.Context(), owner, target, mode); f.waits(owner) || <-result != nil {
		f.Fatalf("mode %d on %s was not granted at once", mode, target)
	}
}

func (f *fixture) wantGranted(result <-chan error) {
	f.Helper()
	if err := <-result; err != nil {
		f.Fatal(err)
	}
}

func TestConflictsAreThoseOfPostgreSQL(t *testing.T) {
	table := []string{".......X", "......XX", "....XXXX", "...XXXXX", "..XX.XXX", "..XXXXXX", ".XXXXXXX", "XXXXXXXX"}
	for held := AccessShare; held <= AccessExclusive; held++ {
		for wanted := AccessShare; wanted <= AccessExclusive; wanted++ {
			f := fixture{T: t}
			var a, b Owner[string]
			f.take(&a, "t", held)
			result := f.ask(t.Context(), &b, "t", wanted)
			if want := table[held-1][wanted-1] == 'X'; f.waits(&b) != want {
				t.Errorf("mode %d after mode %d: waits = %v", wanted, held, !want)
			}
			f.ReleaseTo(&a, 0)
			f.wantGranted(result)
		}
	}
}

func TestCancelledWaitUnblocksThoseBehindIt(t *testing.T) {
	f := fixture{T: t}
	var a, b, c Owner[string]
	f.take(&a, "t", RowExclusive)
	ctx, cancel := context.WithCancelCause(t.Context())
	strong, weak := f.ask(ctx, &b, "t", AccessExclusive), f.ask(t.Context(), &c, "t", RowExclusive)
	if !f.waits(&c) {
		t.Fatal("a later request overtook an earlier one")
	}
	reason := errors.New("enough")
	cancel(reason)
	if err := <-strong; err != reason {
		t.Fatalf("got %v", err)
	}
	f.wantGranted(weak)
}

func TestDeadlockFailsTheLastToWait(t *testing.T) {
	f := fixture{T: t}
	var a, b Owner[string]
	f.take(&a, "t", Share)
	f.take(&b, "t", Share)
	first := f.ask(t.Context(), &a, "t", Exclusive)
	if err := <-f.ask(t.Context(), &b, "t", Exclusive); !pgerror.Is(err, pgerror.DeadlockDetected) {
		t.Fatalf("got %v", err)
	}
	f.ReleaseTo(&b, 0)
	f.wantGranted(first)
}

func TestQueueOrderMakesNoDeadlock(t *testing.T) {
	f := fixture{T: t}
	var a, b, c Owner[string]
	f.take(&a, "t", RowExclusive)
	f.take(&c, "u", Exclusive)
	strong := f.ask(t.Context(), &b, "t", AccessExclusive)
	f.wantGranted(f.ask(t.Context(), &a, "t", Share)) // a holder passes those that wait for it
	f.ReleaseTo(&a, 0)
	f.wantGranted(strong)
	f.ReleaseTo(&b, 0)

	f.take(&a, "t", RowExclusive)
	strong = f.ask(t.Context(), &b, "t", AccessExclusive)
	queued := f.ask(t.Context(), &c, "t", RowExclusive)
	closing := f.ask(t.Context(), &a, "u", Exclusive)
	f.wantGranted(queued)
	f.ReleaseTo(&c, 0)
	f.wantGranted(closing)
	f.ReleaseTo(&a, 0)
	f.wantGranted(strong)
}

// A missed deadlock or a lost wake-up hangs this test.
func TestRandomOwnersExcludeEachOtherAndFinish(t *testing.T) {
	var m Manager[int]
	var guarded [4]int
	var expected [8][len(guarded)]int
	var group sync.WaitGroup
	for worker := range expected {
		group.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(worker)))
			for range 500 {
				var owner Owner[int]
				for range 3 {
					target, mode := random.IntN(len(guarded)), Mode(1+random.IntN(int(AccessExclusive)))
					if _, err := m.Acquire(t.Context(), &owner, target, mode); err != nil {
						break
					}
					before := 0
					if mode >= ShareRowExclusive {
						before = guarded[target]
					}
					runtime.Gosched()
					if mode >= ShareRowExclusive {
						guarded[target] = before + 1
						expected[worker][target]++
					}
				}
				m.ReleaseTo(&owner, 0)
			}
		})
	}
	group.Wait()
	for _, counts := range expected {
		for target, count := range counts {
			guarded[target] -= count
		}
	}
	if guarded != [len(guarded)]int{} || len(m.locks) > 0 {
		t.Errorf("lost updates: %v; locks left: %d", guarded, len(m.locks))
	}
}
