package cayenne

import (
	"context"
	"errors"
	"sync"
)

// lanes is a set of the kinds of segment that a rewrite replaces. Each has one
// rewrite at a time, so a long merge of files never holds up a flush.
type lanes uint8

const (
	bufferLane lanes = 1 << iota
	fileLane
	bothLanes = bufferLane | fileLane
)

// gates keeps the rewrites of a table apart from each other, and from
// transactions that need its segments to stay.
type gates struct {
	mu      sync.Mutex
	passing map[*passage]struct{}
	holds   map[TableID]int
}

// passage is a rewrite under way.
type passage struct {
	table  TableID
	lanes  lanes
	cancel context.CancelCauseFunc
	done   chan struct{}
}

var errHeld = errors.New("a transaction is changing the table's indexes")

// pass runs work once the lanes are free. If the table is held, or comes to be,
// it gives up without an error: waiting could deadlock with the holder.
func (g *gates) pass(ctx context.Context, id TableID, lanes lanes, work func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	own := &passage{id, lanes, cancel, make(chan struct{})}
	for {
		other, held := g.enter(own)
		if held {
			return nil
		}
		if other == nil {
			break
		}
		if err := other.wait(ctx); err != nil {
			return err
		}
	}
	defer g.leave(own)
	if err := work(ctx); !errors.Is(context.Cause(ctx), errHeld) {
		return err
	}
	return nil
}

// enter admits a passage unless the table is held or another is in its way.
func (g *gates) enter(own *passage) (other *passage, held bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if other, held = g.find(own.table, own.lanes), g.holds[own.table] > 0; other == nil && !held {
		g.passing[own] = struct{}{}
	}
	return other, held
}

func (g *gates) leave(own *passage) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.passing, own)
	close(own.done)
}

func (g *gates) find(id TableID, lanes lanes) *passage {
	for p := range g.passing {
		if p.table == id && p.lanes&lanes != 0 {
			return p
		}
	}
	return nil
}

func (p *passage) wait(ctx context.Context) error {
	select {
	case <-p.done:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// hold cancels a table's rewrites, waits for their end, and keeps others from starting until release.
func (g *gates) hold(id TableID) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.holds[id]++
	for p := g.find(id, bothLanes); p != nil; p = g.find(id, bothLanes) {
		g.mu.Unlock()
		p.cancel(errHeld)
		<-p.done
		g.mu.Lock()
	}
}

func (g *gates) release(id TableID) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.holds[id]--; g.holds[id] == 0 {
		delete(g.holds, id)
	}
}
