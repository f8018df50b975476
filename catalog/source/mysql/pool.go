package mysql

import (
	"context"
	"sync"
	"time"
)

const (
	// patience is how long a read waits for a session before it asks another to give one up.
	patience = 250 * time.Millisecond
	// idleLife is how long an unused pool keeps more sessions than its minimum.
	idleLife = time.Minute
	// interruptTimeout bounds the attempt to end an abandoned query.
	interruptTimeout = 10 * time.Second
)

// pool bounds a dataset's sessions. A read may hold one while its own statement waits for another, as in a
// self-join. So a waiter signals on wanted, and a read whose rows are not being taken spools them and lets go.
type pool struct {
	config *config
	slots  chan struct{}
	wanted chan struct{}

	mu      sync.Mutex
	idle    []*session
	trimmer *time.Timer
	closed  bool
}

func newPool(c *config) *pool {
	return &pool{config: c, slots: make(chan struct{}, c.poolMax), wanted: make(chan struct{})}
}

func (p *pool) acquire(ctx context.Context) (*session, error) {
	var ask chan struct{}
	for {
		select {
		case p.slots <- struct{}{}:
			s, err := p.take(ctx)
			if err != nil {
				<-p.slots
			}
			return s, err
		case <-time.After(patience):
			ask = p.wanted
		case ask <- struct{}{}:
			ask = nil
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// use lends a session.
func (p *pool) use(ctx context.Context, work func(*session) error) error {
	s, err := p.acquire(ctx)
	if err != nil {
		return err
	}
	defer p.release(s)
	return work(s)
}

// take returns an idle session that is still alive, or a new one.
func (p *pool) take(ctx context.Context) (*session, error) {
	for s := p.pop(0); s != nil; s = p.pop(0) {
		if s.conn.ResetSession(ctx) == nil {
			return s, nil
		}
		s.close()
	}
	return p.config.connect(ctx)
}

// pop removes an idle session if there are more than keep.
func (p *pool) pop(keep int) (s *session) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= keep {
		s, p.idle = p.idle[last], p.idle[:last]
	}
	return s
}

func (p *pool) release(s *session) {
	if s.busy {
		go p.abandon(s)
		return
	}
	p.keep(s)
	<-p.slots
}

// abandon ends a session's query: MySQL notices a closed connection only when it next writes.
func (p *pool) abandon(s *session) {
	defer func() { <-p.slots }()
	s.close()
	ctx, cancel := context.WithTimeout(context.Background(), interruptTimeout)
	defer cancel()
	other, err := p.take(ctx)
	if err != nil {
		return // nothing more can be done, and the read has had its own error
	}
	if other.interrupt(ctx, s) != nil {
		other.close()
		return
	}
	p.keep(other)
}

func (p *pool) keep(s *session) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		s.close()
		return
	}
	if p.idle = append(p.idle, s); p.trimmer == nil {
		p.trimmer = time.AfterFunc(idleLife, func() { p.trim(p.config.poolMin) })
	}
	p.trimmer.Reset(idleLife)
}

func (p *pool) trim(keep int) {
	for s := p.pop(keep); s != nil; s = p.pop(keep) {
		s.close()
	}
}

func (p *pool) close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.trim(0)
}
