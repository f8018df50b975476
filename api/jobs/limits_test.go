package jobs

import (
	"context"
	"strconv"
	"strings"
	"testing"
	"time"

	"pimento/sql/pgerror"
)

// wantRoomForOne submits two jobs, which cannot start.
func wantRoomForOne(t *testing.T, s *Store, refusal string) {
	t.Helper()
	s.mu.Lock()
	s.slots = 0
	s.mu.Unlock()
	must(s.Submit(Request{}))
	if _, err := s.Submit(Request{}); !pgerror.Is(err, pgerror.TooManyConnections) || !strings.Contains(err.Error(), refusal) {
		t.Errorf("got %v", err)
	}
}

// fill adds jobs that are only in memory, until the store has count.
func fill(s *Store, count int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for pending := (&entry{Job: Job{Status: Pending}}); len(s.jobs) < count; {
		s.jobs[strconv.Itoa(len(s.jobs))] = pending
	}
}

func TestWaitingJobsAreBounded(t *testing.T) {
	s := open(t, t.TempDir())
	for range 10_000 - 1 {
		s.waiting = append(s.waiting, &task{})
	}
	wantRoomForOne(t, s, "waiting")
}

func TestKeptJobsAreBounded(t *testing.T) {
	s := open(t, t.TempDir())
	job := complete(s, "1")
	for _, count := range []int{50_000, 50_001} {
		fill(s, count)
		s.sweep(time.Now().Add(time.Hour))
		if _, err := s.Get("", job.ID); (err != nil) != (count > 50_000) {
			t.Errorf("a closed job among %d: got %v", count, err)
		}
	}
	s = open(t, t.TempDir())
	fill(s, 100_000-1)
	wantRoomForOne(t, s, "kept")
}

func TestLongErrorsAreCut(t *testing.T) {
	s := open(t, t.TempDir())
	for _, length := range []int{4096, 4097} {
		message := strings.Repeat("x", length)
		job := await(s, must(s.Submit(Request{Run: func(context.Context, *Writer) error { return pgerror.New(pgerror.SyntaxError, "%s", message) }})))
		if job.Error.Message != message[:4096] {
			t.Errorf("%d bytes became %d", length, len(job.Error.Message))
		}
	}
}
