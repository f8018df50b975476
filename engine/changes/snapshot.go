package changes

import (
	"context"
	"time"

	"pimento/catalog/source"
	"pimento/engine/parallel"
)

// gatherTime is how long a shared stream's snapshot waits for other tables that need one.
const gatherTime = 50 * time.Millisecond

// snapshotRequest is a table that waits for its rows, and needs them until ctx ends.
type snapshotRequest struct {
	ctx   context.Context
	table source.Followed
	// These are set before done is closed.
	rows     source.Source
	position source.Position
	err      error
	done     chan struct{}
}

// Snapshot returns the rows with which a copy starts, or nil for none, and their bookmark. It needs only the
// copy's Columns and Key. The rows can be read until ctx ends, and the source keeps what follows them until Join or Fail.
func (s *Seat) Snapshot(ctx context.Context, c *Copy) (rows source.Source, b Bookmark, err error) {
	st := s.stream
	s.stopAs(copying, func() {})
	st.update(func() { s.mark, s.seen = Bookmark{}, nil })
	if b.Identity, err = s.check(ctx, c, Bookmark{}); err != nil {
		return nil, b, err
	} else if err := s.forgetDelivered(ctx); err != nil {
		return nil, b, err
	}
	r := &snapshotRequest{ctx: ctx, table: s.followed(c, Bookmark{}), done: make(chan struct{})}
	r.table.Waits = s.Waits
	st.update(func() {
		if st.requests = append(st.requests, r); !st.isSnapshotting {
			st.isSnapshotting = true
			st.working.Go(st.takeSnapshots)
		}
	})
	select {
	case <-r.done:
		b.Position = r.position
		return r.rows, b, r.err
	case <-ctx.Done():
		return nil, b, context.Cause(ctx)
	}
}

// takeSnapshots serves the requests that come at about the same time with one snapshot.
func (st *stream) takeSnapshots() {
	for {
		if st.key != "" {
			time.Sleep(gatherTime)
		}
		var requests []*snapshotRequest
		st.update(func() { requests, st.requests, st.isSnapshotting = st.requests, nil, len(st.requests) > 0 })
		if len(requests) == 0 {
			return
		}
		err := st.takeSnapshot(requests)
		for _, r := range requests {
			r.err = err
			close(r.done)
		}
	}
}

func (st *stream) takeSnapshot(requests []*snapshotRequest) (err error) {
	defer parallel.RecoverInto(&err)
	needed, release := context.WithCancel(st.ctx)
	go func() {
		for _, r := range requests {
			<-r.ctx.Done()
		}
		release()
	}()
	tables := make([]source.Followed, len(requests))
	for i, r := range requests {
		tables[i] = r.table
	}
	snapshot, err := st.Snapshot(needed, tables)
	if err != nil {
		return err
	} else if snapshot.Close != nil {
		context.AfterFunc(needed, snapshot.Close)
	}
	for i, r := range requests {
		if r.position = snapshot.Position; snapshot.Tables != nil {
			r.rows = snapshot.Tables[i]
		}
	}
	return nil
}
