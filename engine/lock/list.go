package lock

import (
	"slices"
	"time"
)

var modeNames = [...]string{AccessShare: "AccessShareLock", RowShare: "RowShareLock", RowExclusive: "RowExclusiveLock",
	ShareUpdateExclusive: "ShareUpdateExclusiveLock", Share: "ShareLock", ShareRowExclusive: "ShareRowExclusiveLock",
	Exclusive: "ExclusiveLock", AccessExclusive: "AccessExclusiveLock", Turn: "ExclusiveLock"}

// String returns the mode's name in pg_locks.
func (m Mode) String() string { return modeNames[m] }

// Listed is a lock that is held or awaited.
type Listed[T comparable] struct {
	Target T
	// Mode is 0 for a wait in Await.
	Mode      Mode
	ProcessID int32
	// WaitingSince is zero if the lock is held. Otherwise Blockers has the processes that are in the way.
	WaitingSince time.Time
	Blockers     []int32
}

// List returns every lock and every wait at one moment.
func (m *Manager[T]) List() (list []Listed[T]) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for target, e := range m.locks {
		for _, h := range e.holders {
			for mode := AccessShare; mode <= Turn; mode++ {
				if (h.modes[Transaction]|h.modes[Manual])&(1<<mode) != 0 {
					list = append(list, Listed[T]{Target: target, Mode: mode, ProcessID: h.owner.ProcessID})
				}
			}
		}
	}
	for w, since := range m.waits {
		if w.owner.waiting != w { // it has been granted, and is about to wake
			continue
		}
		listed := Listed[T]{Target: w.target, Mode: w.mode, ProcessID: w.owner.ProcessID, WaitingSince: since}
		for _, blocker := range m.blockers(w) {
			if !slices.Contains(listed.Blockers, blocker.ProcessID) {
				listed.Blockers = append(listed.Blockers, blocker.ProcessID)
			}
		}
		if len(listed.Blockers) > 0 {
			list = append(list, listed)
		}
	}
	return list
}
