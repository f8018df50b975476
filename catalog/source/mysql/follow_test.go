package mysql

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pimento/catalog/source"
)

type recordingSink struct {
	source.Sink
	calls []string
}

func (s *recordingSink) Behind(int64, int64) {}

func (s *recordingSink) Commit(position source.Position, _ time.Time) error {
	s.calls = append(s.calls, "commit "+string(position))
	return nil
}

func (s *recordingSink) CaughtUp(position source.Position) error {
	s.calls = append(s.calls, "caught up "+string(position))
	return nil
}

func TestChangesDuringASnapshotAreOneTransaction(t *testing.T) {
	at := func(offset uint64) place { return place{"b.000001", offset} }
	sink := &recordingSink{}
	f := &follower{sink: sink, server: &server{end: at(500)},
		tables: []*followedTable{{start: position{place: at(100)}}, {start: position{place: at(300), isSnapshot: true}}}}
	f.end.Store(new(at(600)))
	for offset := uint64(200); offset <= 600; offset += 100 {
		f.at.place, f.committedAt = at(offset), time.Now()
		if err := f.report(false); err != nil {
			t.Fatal(err)
		}
	}
	if want := []string{"commit b.000001:200", "commit b.000001:500", "commit b.000001:600", "caught up b.000001:600"}; !slices.Equal(sink.calls, want) {
		t.Errorf("got %q, want %q", sink.calls, want)
	}
}

// MySQL 9.6 takes such rows out of its log, so no test against it meets them.
func TestRowsThatAreRolledBack(t *testing.T) {
	f := &follower{open: &transaction{isBegun: true}}
	run := func(text string) error { return f.execute(t.Context(), parseStatement(text, "d", 0)) }
	for i, step := range []struct {
		statement string
		held      int
	}{{"SAVEPOINT `a`", 100}, {"SAVEPOINT `b`", 200}, {"ROLLBACK TO `a`", 100}, {"ROLLBACK", 0}} {
		if err := f.hold(t.Context(), eventOf(100, 1)); err != nil {
			t.Fatal(err)
		} else if err := run(fmt.Sprint("ROLLBACK TO unknown", i)); err == nil {
			t.Error("an unknown savepoint is ignored")
		} else if err := run(step.statement); err != nil || len(f.held.memory) != step.held {
			t.Errorf("%s leaves %d bytes: %v", step.statement, len(f.held.memory), err)
		}
	}
}
