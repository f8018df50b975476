package txn

import (
	"slices"

	stored "pimento/storage/cayenne/table"
)

// holdings is a transaction's row locks. A savepoint costs only as much as changes after it.
type holdings struct {
	// list is in the order of first use.
	list []*holding
	on   map[target]*holding
	// log has what holdings were before they changed, and saved is its length at the latest savepoint.
	log   []loggedClaim
	saved int
}

// loggedClaim is the earlier claim and logged of a holding.
type loggedClaim struct {
	holding *holding
	claim   stored.Claim
	logged  int
}

// holdingsMark has the lengths of list and log at a savepoint, and what saved was before it.
type holdingsMark struct{ list, log, saved int }

func (s *holdings) add(h *holding) {
	if s.on == nil {
		s.on = map[target]*holding{}
	}
	s.list, s.on[h.table.target] = append(s.list, h), h
}

// willChange logs a holding's claim, unless that has been done since the latest savepoint.
func (s *holdings) willChange(h *holding) {
	if h.logged <= s.saved {
		s.record(loggedClaim{h, h.current(), h.logged})
	}
}

func (s *holdings) record(entry loggedClaim) {
	s.log = append(s.log, entry)
	entry.holding.logged = len(s.log)
}

func (s *holdings) mark() holdingsMark {
	m := holdingsMark{len(s.list), len(s.log), s.saved}
	s.saved = len(s.log)
	return m
}

// release keeps, of the entries since a mark, those that the savepoint before it needs.
func (s *holdings) release(m holdingsMark) {
	all := s.log
	for _, entry := range slices.Backward(all[m.log:]) {
		entry.holding.logged = entry.logged
	}
	s.log, s.saved = all[:m.log], m.saved
	for _, entry := range all[m.log:] {
		if entry.holding.logged <= s.saved {
			s.record(entry)
		}
	}
	clear(all[len(s.log):])
}

// returnTo gives up the locks that were taken since a mark, or all for the zero mark.
func (s *holdings) returnTo(m holdingsMark, locks *rowLocks) {
	for _, entry := range slices.Backward(s.log[m.log:]) {
		h := entry.holding
		h.table.mu.Lock()
		h.claim, h.logged = entry.claim, entry.logged
		h.wakeWaiters()
		h.table.mu.Unlock()
	}
	for _, h := range s.list[m.list:] {
		locks.leave(h)
		delete(s.on, h.table.target)
	}
	s.list, s.log, s.saved = slices.Delete(s.list, m.list, len(s.list)), slices.Delete(s.log, m.log, len(s.log)), m.log
}

func (t *Txn) unlockRows() { t.holdings.returnTo(holdingsMark{}, &t.manager.rows) }
