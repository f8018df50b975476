package parallel

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"pimento/sql/vector"
)

// Producer is one worker's part in Produce.
type Producer interface {
	// Claim takes the next piece of the input, or reports that there is none.
	// Claims of all workers happen one at a time, and their order is the output's.
	Claim() (bool, error)
	// Make emits the batches of the piece claimed last.
	Make(emit func(*vector.Batch) error) error
}

// maxAheadBytes is how much each worker may hold back while it waits for its turn.
const maxAheadBytes = 16 << 20

var errAbandoned = errors.New("an earlier piece ended the run")

// Produce runs a Producer on each worker and hands the batches that they make
// to consume, in piece order and one at a time. It bounds how far workers run
// ahead, and returns the first error in piece order.
func Produce(ctx context.Context, workers int, newProducer func() Producer, consume func(*vector.Batch) error) error {
	s := &sequencer{ctx: ctx, consume: consume, finished: map[int64]*piece{}, maxHeld: workers * maxAheadBytes}
	s.changed.L = &s.mu
	return Fork(workers, func(int, *atomic.Bool) error { return s.work(newProducer) })
}

// sequencer puts pieces in order. The worker whose piece's turn it is calls
// consume directly; the others hold copies of their batches back. A worker that
// finishes out of turn leaves its piece to the one that will end the turn before it.
type sequencer struct {
	ctx     context.Context
	consume func(*vector.Batch) error

	claiming  sync.Mutex
	claimed   int64
	exhausted bool

	mu            sync.Mutex
	changed       sync.Cond
	turn          int64
	finished      map[int64]*piece
	held, maxHeld int
	stopped       bool
	// spare batches have been consumed, and hold copies again.
	spare []*vector.Batch
}

type piece struct {
	number  int64
	hasTurn bool
	batches []*vector.Batch
	bytes   int
	err     error
}

func (s *sequencer) work(newProducer func() Producer) (err error) {
	defer func() {
		if err != nil {
			s.mu.Lock()
			s.stopped = true
			s.mu.Unlock()
			s.changed.Broadcast()
		}
	}()
	defer RecoverInto(&err)
	producer := newProducer()
	for {
		p := s.claim(producer)
		if p == nil {
			return nil
		}
		if p.err == nil {
			p.err = producer.Make(func(batch *vector.Batch) error { return s.emit(p, batch) })
		}
		// Operators that have failed once are not fit to run again.
		failed := p.err != nil
		if err := s.finish(p); err != nil || failed {
			return err
		}
	}
}

func (s *sequencer) claim(producer Producer) *piece {
	s.claiming.Lock()
	defer s.claiming.Unlock()
	s.mu.Lock()
	stopped := s.stopped
	s.mu.Unlock()
	if s.exhausted || stopped {
		return nil
	}
	more, err := false, context.Cause(s.ctx)
	if err == nil {
		more, err = producer.Claim()
	}
	if s.exhausted = err != nil || !more; err == nil && !more {
		return nil
	}
	s.claimed++
	return &piece{number: s.claimed - 1, err: err}
}

func (s *sequencer) emit(p *piece, batch *vector.Batch) error {
	if p.hasTurn {
		return s.consume(batch)
	}
	s.mu.Lock()
	for s.turn != p.number && s.held > s.maxHeld && !s.stopped {
		s.changed.Wait()
	}
	stopped, copied := s.stopped, &vector.Batch{}
	if p.hasTurn = s.turn == p.number; !p.hasTurn && len(s.spare) > 0 {
		copied, s.spare = s.spare[len(s.spare)-1], s.spare[:len(s.spare)-1]
	}
	s.mu.Unlock()
	switch {
	case stopped:
		return errAbandoned
	case p.hasTurn:
		if err := s.release(p); err != nil {
			return err
		}
		return s.consume(batch)
	}
	copied.Reset()
	copied.Append(batch)
	const batchOverhead = 256
	size := copied.Size() + batchOverhead*(1+len(copied.Columns))
	p.batches, p.bytes = append(p.batches, copied), p.bytes+size
	s.mu.Lock()
	s.held += size
	s.mu.Unlock()
	return nil
}

// release consumes what a piece held back. It must be the piece's turn.
func (s *sequencer) release(p *piece) error {
	batches, bytes := p.batches, p.bytes
	p.batches, p.bytes = nil, 0
	for _, batch := range batches {
		if err := s.consume(batch); err != nil {
			return err
		}
	}
	s.mu.Lock()
	s.held, s.spare = s.held-bytes, append(s.spare, batches...)
	s.mu.Unlock()
	s.changed.Broadcast()
	return nil
}

// finish ends a piece and, if it is its turn, the finished pieces that follow it.
func (s *sequencer) finish(p *piece) error {
	s.mu.Lock()
	s.finished[p.number] = p
	for mine := s.turn == p.number; mine && !s.stopped; p, mine = s.finished[s.turn] {
		delete(s.finished, p.number)
		s.mu.Unlock()
		if err := s.release(p); err != nil {
			return err
		}
		if p.err != nil {
			return p.err
		}
		s.mu.Lock()
		s.turn++
		s.changed.Broadcast()
	}
	s.mu.Unlock()
	return nil
}
