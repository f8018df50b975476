package cursor

import (
	"context"
	"sync"

	"pimento/sql/vector"
)

// Series holds the rows of a set-returning function, in a file if they are many. All are added before the first is taken.
type Series struct {
	ctx      context.Context
	spillDir string
	// earlier has the rows before those in last, of which sent have been taken.
	earlier *Cursor
	last    *vector.Batch
	sent    int
	// unwatch keeps the end of the statement from closing earlier.
	unwatch func() bool
	lock    sync.Mutex
}

// NewSeries returns a series that closes itself when it has been read, or ctx ends.
func NewSeries(ctx context.Context, kind vector.Kind, spillDir string) *Series {
	return &Series{ctx: ctx, spillDir: spillDir, last: vector.NewBatch([]vector.Kind{kind})}
}

// Add appends a row.
func (s *Series) Add(v vector.Value) error {
	s.last.Columns[0].PushValue(v)
	if s.last.Rows++; s.last.Rows < vector.BatchRows {
		return nil
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.ctx.Err() != nil {
		return context.Cause(s.ctx)
	} else if s.earlier == nil {
		s.earlier, s.unwatch = New(false, s.spillDir), context.AfterFunc(s.ctx, s.Close)
	}
	defer s.last.Reset()
	return s.earlier.Append(s.last)
}

// Close frees the file, if there is one.
func (s *Series) Close() {
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.earlier != nil {
		s.unwatch()
		s.earlier.Close()
		s.earlier = nil
	}
}

func (s *Series) nextEarlier(out *vector.Vector, limit int) (int64, error) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.earlier == nil {
		return 0, context.Cause(s.ctx)
	}
	return s.earlier.Fetch(s.ctx, Forward, int64(limit), func(batch *vector.Batch) error {
		out.Append(batch.Columns[0])
		return nil
	})
}

// Next implements function.Series.
func (s *Series) Next(out *vector.Vector, limit int) error {
	if count, err := s.nextEarlier(out, limit); count > 0 || err != nil {
		return err
	}
	s.Close()
	for end := min(s.sent+limit, s.last.Rows); s.sent < end; s.sent++ {
		out.PushValue(s.last.Columns[0].Get(s.sent))
	}
	return nil
}
