package jobs

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pimento/sql/pgerror"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t testing.TB, dir string) *Store {
	s := must(Open(Config{Dir: dir, Retention: time.Hour, MaxRunning: 2, MaxBytes: 4000}))
	t.Cleanup(s.Close)
	return s
}

func write(dir, name, text string) {
	must(0, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
}

// complete runs a job that gives rows, and returns its end.
func complete(s *Store, rows ...string) Job {
	return await(s, must(s.Submit(Request{Run: func(_ context.Context, w *Writer) (err error) {
		w.Begin([]byte("{}"))
		for _, row := range rows {
			err = errors.Join(err, w.Add([]byte(row)))
		}
		return err
	}})))
}

func await(s *Store, job Job) Job {
	for ; !job.Status.HasEnded(); time.Sleep(time.Millisecond) {
		job = must(s.Get(job.Owner, job.ID))
	}
	return job
}

const (
	goldenRecord = `{"format":1,"owner":"role 10:","sql_preview":"SELECT","status":"SUCCEEDED","created_at":"2025-01-01T00:00:00Z",` +
		`"started_at":"2025-01-01T00:00:01Z","completed_at":"2025-01-01T00:00:02Z","expires_at":"2999-01-01T00:00:00Z","rows":2,"bytes":31}` + "\n"
	goldenResult = "{}[1,2]" + "\x02\x00\x00\x00\x00\x00\x00\x00\xaa\xd0\x7b\x29" + "\x07\x00\x00\x00\x00\x00\x00\x00\x85\x1c\x9c\x5d"
)

func TestFormat(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"a.json": goldenRecord, "a.rows": goldenResult, "damaged.json": "{", "damaged.rows": "", "orphan.rows": "", "a.tmp": ""} {
		write(dir, name, text)
	}
	s := open(t, dir)
	if left := must(os.ReadDir(dir)); len(left) != 4 {
		t.Errorf("recovery has left %v", left)
	}
	result := must(s.OpenResult("role 10:", "a"))
	defer result.Close()
	if got := must(io.ReadAll(must(result.Chunk(0)))); string(got) != "[1,2]" {
		t.Errorf("read %s", got)
	}
	must(0, s.save(result.Job))
	for name, want := range map[string]string{"a.json": goldenRecord, complete(s, "1", "2").ID + resultSuffix: goldenResult} {
		if got := must(os.ReadFile(s.path(name))); string(got) != want {
			t.Errorf("wrote %q, want %q", got, want)
		}
	}
}

func TestDiskLimitsAndExpiry(t *testing.T) {
	s, row := open(t, t.TempDir()), strings.Repeat("1", 900)
	if job := complete(s, row, row); job.Status != Failed || job.Error.SQLState != pgerror.ProgramLimitExceeded {
		t.Errorf("one large result: got %+v", job)
	}
	var kept Job
	for range 4 {
		kept = complete(s, row)
	}
	s.Close()
	s = open(t, s.config.Dir)
	if job := complete(s, row); kept.Status != Succeeded || job.Status != Failed || job.Error.SQLState != pgerror.DiskFull {
		t.Errorf("a full store: got %+v after %+v", job, kept)
	}
	s.sweep(time.Now().Add(time.Hour))
	if closed, next := must(s.Get("", kept.ID)), complete(s, row); closed.Status != Closed || next.Status != Succeeded {
		t.Errorf("after expiry: got %+v and %+v", closed, next)
	}
	s.sweep(time.Now().Add(time.Hour + closedFor))
	if left := must(os.ReadDir(s.config.Dir)); len(left) > 0 || len(s.List("", "")) > 0 || s.usedBytes.Load() != 0 {
		t.Errorf("%v and %d bytes are left", left, s.usedBytes.Load())
	}
}

func TestQueueIsFairAndBounded(t *testing.T) {
	s, started := open(t, t.TempDir()), make(chan string, 8)
	submit := func(owner string, size int) (Job, error) {
		return s.Submit(Request{Owner: owner, Bytes: size, Run: func(ctx context.Context, _ *Writer) error {
			started <- owner
			<-ctx.Done()
			return errors.New("a source's own words")
		}})
	}
	first := must(submit("busy", 0))
	must(submit("busy", 0))
	must(submit("busy", maxWaitingBytes))
	if _, err := submit("busy", 1); !pgerror.Is(err, pgerror.TooManyConnections) {
		t.Errorf("a full queue: got %v", err)
	}
	must(submit("other", 0))
	order := <-started + " " + <-started
	s.Cancel(t.Context(), "busy", first.ID)
	if order += " " + <-started; order != "busy busy other" || await(s, first).Status != Cancelled {
		t.Errorf("they started as %s, and the first is %s", order, await(s, first).Status)
	}
}

func TestOutcomeOfACommitIsNotHidden(t *testing.T) {
	s, started := open(t, t.TempDir()), make(chan struct{})
	for want, after := range map[string]func(*Writer) error{
		"SUCCEEDED": func(*Writer) error { return nil },
		"unknown":   func(*Writer) error { return pgerror.New("08007", "the outcome is unknown") },
		"committed": func(w *Writer) error { return w.file.Close() },
	} {
		job := must(s.Submit(Request{Run: func(ctx context.Context, w *Writer) error {
			w.Begin([]byte("{}"))
			started <- struct{}{}
			<-ctx.Done()
			return after(w)
		}}))
		<-started
		s.Cancel(t.Context(), "", job.ID)
		if job = await(s, job); string(job.Status) != want && (job.Status != Failed || !strings.Contains(job.Error.Message, want)) {
			t.Errorf("got %s, %+v; want %s", job.Status, job.Error, want)
		}
	}
}

func FuzzFiles(f *testing.F) {
	f.Add(goldenRecord, goldenResult)
	f.Add(goldenRecord, goldenResult[:20])
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, record, rows string) {
		job, err := decodeRecord([]byte(record))
		if err != nil || job.Status != Succeeded {
			return
		}
		write(dir, "rows", rows)
		result := &Result{job, must(os.Open(filepath.Join(dir, "rows")))}
		defer result.Close()
		for number := range min(job.Chunks()+1, 3) {
			if part, err := result.part(number); err == nil && !bytes.Contains([]byte(rows), must(io.ReadAll(part))) {
				t.Errorf("part %d is not in the file", number)
			}
		}
	})
}
