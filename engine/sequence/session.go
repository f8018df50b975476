package sequence

import (
	"sync"

	"pimento/catalog"
	"pimento/sql/pgerror"
)

// Session is what one connection remembers of sequences. The zero value is
// empty, and it is safe for concurrent use.
type Session struct {
	mu   sync.Mutex
	used map[catalog.OID]*use
	// last is the sequence that nextval advanced last, or 0.
	last catalog.OID
}

type use struct {
	current    int64
	hasCurrent bool
	// cached holds values that were taken under options and are not handed out yet.
	cached  Run
	options catalog.SequenceOptions
}

func (session *Session) useOf(s *catalog.Sequence) *use {
	u := session.used[s.OID]
	if u == nil {
		if u = new(use); session.used == nil {
			session.used = map[catalog.OID]*use{}
		}
		session.used[s.OID] = u
	}
	options := s.SequenceOptions
	if options.Owner = (catalog.Owner{}); u.options != options {
		u.cached, u.options = Run{}, options
	}
	return u
}

// Next fills out with a sequence's next values.
func (session *Session) Next(s *catalog.Sequence, counter *Counter, out []int64) (err error) {
	session.mu.Lock()
	defer session.mu.Unlock()
	u := session.useOf(s)
	for len(out) > 0 {
		if u.cached.Count == 0 {
			caches := (int64(len(out))-1)/s.Cache + 1
			if u.cached, err = counter.Take(s, caches*s.Cache); err != nil {
				return err
			}
		}
		n, next, increment := min(u.cached.Count, int64(len(out))), u.cached.First, s.Increment
		for i := range out[:n] {
			out[i], next = next, next+increment
		}
		u.cached, u.current, u.hasCurrent = Run{next, u.cached.Count - n}, out[n-1], true
		session.last, out = s.OID, out[n:]
	}
	return nil
}

// Set is setval.
func (session *Session) Set(s *catalog.Sequence, counter *Counter, position catalog.Position) error {
	if position.Last < s.Min || position.Last > s.Max {
		return pgerror.New(pgerror.NumericValueOutOfRange, `setval: value %d is out of bounds for sequence "%s" (%d..%d)`, position.Last, s.Name, s.Min, s.Max)
	}
	session.mu.Lock()
	defer session.mu.Unlock()
	if err := counter.Set(position); err != nil {
		return err
	}
	u := session.useOf(s)
	if u.cached = (Run{}); position.Called {
		u.current, u.hasCurrent = position.Last, true
	}
	return nil
}

// Current is currval.
func (session *Session) Current(s *catalog.Sequence) (int64, error) {
	session.mu.Lock()
	defer session.mu.Unlock()
	if u := session.used[s.OID]; u != nil && u.hasCurrent {
		return u.current, nil
	}
	return 0, pgerror.New(pgerror.ObjectNotInPrerequisiteState, `currval of sequence "%s" is not yet defined in this session`, s.Name)
}

// Last returns the sequence that Next advanced last, or 0.
func (session *Session) Last() catalog.OID {
	session.mu.Lock()
	defer session.mu.Unlock()
	return session.last
}

// Discard forgets everything.
func (session *Session) Discard() {
	session.mu.Lock()
	defer session.mu.Unlock()
	session.used, session.last = nil, 0
}
