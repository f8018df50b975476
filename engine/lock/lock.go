// Package lock is the table of locks that transactions wait for.
//
// Locks have PostgreSQL's eight modes and are granted in order of arrival. A
// cycle of waits can only be closed by a new wait, so deadlocks are looked for
// then, with no timer, and the owner that would close the cycle fails.
package lock

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"pimento/sql/pgerror"
)

// Mode is a strength of lock, numbered as in PostgreSQL.
type Mode uint8

// The modes.
const (
	AccessShare Mode = iota + 1
	RowShare
	RowExclusive
	ShareUpdateExclusive
	Share
	ShareRowExclusive
	Exclusive
	AccessExclusive
)

// modeSet has a bit for each Mode.
type modeSet uint16

// andStronger returns m and the modes after it.
func (m Mode) andStronger() modeSet { return ^modeSet(0) << m }

var conflicts = [...]modeSet{
	AccessShare:          AccessExclusive.andStronger(),
	RowShare:             Exclusive.andStronger(),
	RowExclusive:         Share.andStronger(),
	ShareUpdateExclusive: ShareUpdateExclusive.andStronger(),
	Share:                RowExclusive.andStronger() &^ (1 << Share),
	ShareRowExclusive:    RowExclusive.andStronger(),
	Exclusive:            RowShare.andStronger(),
	AccessExclusive:      AccessShare.andStronger(),
}

// Owner holds locks, which never conflict with each other. It asks for one at a time.
type Owner[T comparable] struct {
	// ProcessID names the owner in errors.
	ProcessID int32
	held      []T
	waiting   *wait[T]
}

// Manager holds the locks on targets of type T. The zero value is ready.
type Manager[T comparable] struct {
	mu    sync.Mutex
	locks map[T]*entry[T]
}

type entry[T comparable] struct {
	holders map[*Owner[T]]modeSet
	queue   []*wait[T]
}

type wait[T comparable] struct {
	owner   *Owner[T]
	target  T
	mode    Mode
	granted chan struct{}
}

// Acquire takes a lock, and reports whether the owner did not have it before.
// It waits until ctx ends, and then fails with the cause.
func (m *Manager[T]) Acquire(ctx context.Context, owner *Owner[T], target T, mode Mode) (bool, error) {
	w, isNew, err := m.request(owner, target, mode)
	if w == nil {
		return isNew, err
	}
	select {
	case <-w.granted:
	case <-ctx.Done():
		m.mu.Lock()
		defer m.mu.Unlock()
		if owner.waiting != nil {
			m.withdraw(w)
			return false, context.Cause(ctx)
		}
	}
	return true, nil
}

// request returns a wait unless the lock is granted or refused at once.
func (m *Manager[T]) request(owner *Owner[T], target T, mode Mode) (_ *wait[T], isNew bool, _ error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	e := m.locks[target]
	if e == nil {
		if m.locks == nil {
			m.locks = map[T]*entry[T]{}
		}
		e = &entry[T]{holders: map[*Owner[T]]modeSet{}}
		m.locks[target] = e
	}
	if e.holders[owner]&(1<<mode) != 0 {
		return nil, false, nil
	}
	w := &wait[T]{owner: owner, target: target, mode: mode}
	if len(m.blockers(w)) == 0 {
		m.grant(w)
		return nil, true, nil
	}
	w.granted, owner.waiting, e.queue = make(chan struct{}), w, append(e.queue, w)
	if err := m.breakCycles(w); err != nil {
		m.withdraw(w)
		return nil, false, err
	}
	return w, true, nil
}

// Holders returns how many owners hold a lock on target.
func (m *Manager[T]) Holders(target T) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	if e := m.locks[target]; e != nil {
		return len(e.holders)
	}
	return 0
}

// Release gives up all of an owner's locks.
func (m *Manager[T]) Release(owner *Owner[T]) {
	if len(owner.held) == 0 {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, target := range owner.held {
		delete(m.locks[target].holders, owner)
		m.wake(target)
	}
	owner.held = nil
}

// conflictingHolders returns the owners that hold what w cannot share.
func (m *Manager[T]) conflictingHolders(w *wait[T]) []*Owner[T] {
	var owners []*Owner[T]
	for holder, modes := range m.locks[w.target].holders {
		if holder != w.owner && modes&conflicts[w.mode] != 0 {
			owners = append(owners, holder)
		}
	}
	return owners
}

// blockers adds to conflictingHolders those that asked before w for what it cannot share.
func (m *Manager[T]) blockers(w *wait[T]) []*Owner[T] {
	owners := m.conflictingHolders(w)
	for _, earlier := range m.locks[w.target].queue {
		if earlier == w {
			break
		}
		if conflicts[w.mode]&(1<<earlier.mode) != 0 {
			owners = append(owners, earlier.owner)
		}
	}
	return owners
}

func (m *Manager[T]) grant(w *wait[T]) {
	e := m.locks[w.target]
	if e.holders[w.owner] == 0 {
		w.owner.held = append(w.owner.held, w.target)
	}
	e.holders[w.owner] |= 1 << w.mode
	if w.granted != nil {
		m.dequeue(w)
		close(w.granted)
	}
}

func (m *Manager[T]) dequeue(w *wait[T]) {
	e := m.locks[w.target]
	e.queue = slices.DeleteFunc(e.queue, func(other *wait[T]) bool { return other == w })
	w.owner.waiting = nil
}

func (m *Manager[T]) withdraw(w *wait[T]) {
	m.dequeue(w)
	m.wake(w.target)
}

// wake grants the waits on target that nothing blocks any more.
func (m *Manager[T]) wake(target T) {
	e := m.locks[target]
	for _, w := range slices.Clone(e.queue) {
		if len(m.blockers(w)) == 0 {
			m.grant(w)
		}
	}
	if len(e.holders) == 0 {
		delete(m.locks, target)
	}
}

// breakCycles fails if w is part of a deadlock. A cycle in which some wait is
// held up only by the order of a queue is none: that wait goes first.
func (m *Manager[T]) breakCycles(w *wait[T]) error {
	for w.owner.waiting != nil {
		cycle := m.pathTo(w.owner, w, map[*Owner[T]]bool{})
		if cycle == nil {
			return nil
		}
		i := slices.IndexFunc(cycle, func(w *wait[T]) bool { return len(m.conflictingHolders(w)) == 0 })
		if i < 0 {
			return deadlock(cycle)
		}
		m.grant(cycle[i])
	}
	return nil
}

// pathTo returns a chain of waits that leads from w to goal, or nil.
func (m *Manager[T]) pathTo(goal *Owner[T], w *wait[T], seen map[*Owner[T]]bool) []*wait[T] {
	seen[w.owner] = true
	for _, blocker := range m.blockers(w) {
		if blocker == goal {
			return []*wait[T]{w}
		}
		if !seen[blocker] && blocker.waiting != nil {
			if path := m.pathTo(goal, blocker.waiting, seen); path != nil {
				return slices.Insert(path, 0, w)
			}
		}
	}
	return nil
}

func deadlock[T comparable](cycle []*wait[T]) error {
	lines := make([]string, len(cycle))
	for i, w := range cycle {
		lines[i] = fmt.Sprintf("Process %d waits for a lock on %v; blocked by process %d.",
			w.owner.ProcessID, w.target, cycle[(i+1)%len(cycle)].owner.ProcessID)
	}
	return pgerror.New(pgerror.DeadlockDetected, "deadlock detected").WithDetail("%s", strings.Join(lines, "\n"))
}
