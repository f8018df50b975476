package ranged

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"time"
)

const text = "0123456789"

// piecemeal ends each transfer after three bytes, and sends nothing from limit on.
func piecemeal(limit int64) Object {
	return Object{Size: int64(len(text)), Stall: time.Minute, Fetch: func(_ context.Context, first, last int64) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(text[first:min(first+3, last+1, limit)])), nil
	}}
}

func TestResumes(t *testing.T) {
	if got, err := io.ReadAll(piecemeal(10).Open(t.Context())); string(got) != text || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	for offset, want := range map[int64]error{0: nil, 5: nil, 6: io.EOF, 10: io.EOF, 11: io.EOF} {
		p := make([]byte, 5)
		n, err := piecemeal(10).OpenRanges(t.Context()).ReadAt(p, offset)
		if string(p[:n]) != text[min(offset, 10):min(offset+5, 10)] || err != want {
			t.Errorf("at %d: got %q, %v", offset, p[:n], err)
		}
	}
}

func TestNeverEndsShort(t *testing.T) {
	_, err := io.ReadAll(piecemeal(7).Open(t.Context()))
	if err == nil || errors.Is(err, io.EOF) || !strings.Contains(err.Error(), "byte 7 of 10") {
		t.Errorf("got %v", err)
	}
}

func TestStall(t *testing.T) {
	silent := Object{Size: 1, Stall: time.Millisecond, Fetch: func(ctx context.Context, _, _ int64) (io.ReadCloser, error) {
		r, w := io.Pipe()
		context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
		return r, nil
	}}
	if _, err := io.ReadAll(silent.Open(t.Context())); err == nil || !strings.Contains(err.Error(), "no data came") {
		t.Errorf("got %v", err)
	}
}
