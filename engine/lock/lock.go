package lock

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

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
	// Turn conflicts with itself, but only sets an order: it is shared rather than let close a cycle.
	Turn
)

// Span is how long a lock is held.
type Span uint8

// The spans.
const (
	Transaction Span = iota // until ReleaseTo
	Manual                  // until it has been unlocked as often as it was taken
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
	Turn:                 Turn.andStronger(),
}

// Owner holds locks, which never conflict with each other. It waits for one at a time.
type Owner[T comparable] struct {
	// ProcessID names the owner in errors.
	ProcessID int32
	// held has the Transaction locks in order, and manual counts the others.
	held    []grant[T]
	manual  map[grant[T]]int
	waiting *wait[T]
}

type grant[T comparable] struct {
	target T
	mode   Mode
}

// Manager holds the locks on targets of type T. The zero value is ready.
type Manager[T comparable] struct {
	mu    sync.Mutex
	locks map[T]*entry[T]
	// waits has the time at which each owner that is blocked started to wait.
	waits map[*wait[T]]time.Time
}

type entry[T comparable] struct {
	holders []holder[T]
	queue   []*wait[T]
}

type holder[T comparable] struct {
	owner *Owner[T]
	// modes is indexed by Span.
	modes [2]modeSet
}

func (e *entry[T]) find(owner *Owner[T]) int {
	return slices.IndexFunc(e.holders, func(h holder[T]) bool { return h.owner == owner })
}

type wait[T comparable] struct {
	grant[T]
	owner   *Owner[T]
	span    Span
	granted chan struct{}
	// holder and released are set if the wait is for something that the manager does not keep.
	holder   *Owner[T]
	released <-chan struct{}
}

// Acquire takes a Transaction lock, and reports whether the owner did not have it before.
// It waits until ctx ends, and then fails with the cause.
func (m *Manager[T]) Acquire(ctx context.Context, owner *Owner[T], target T, mode Mode) (bool, error) {
	return m.AcquireFor(ctx, owner, target, mode, Transaction)
}

// AcquireFor is Acquire for any span.
func (m *Manager[T]) AcquireFor(ctx context.Context, owner *Owner[T], target T, mode Mode, span Span) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	request := wait[T]{grant: grant[T]{target, mode}, owner: owner, span: span}
	if granted, isNew := m.try(&request); granted {
		return isNew, nil
	}
	w, e := request, m.locks[target]
	w.granted, e.queue = make(chan struct{}), append(e.queue, &w)
	err := m.block(ctx, &w, w.granted)
	if owner.waiting == nil {
		return true, nil
	}
	m.dequeue(&w)
	m.wake(target)
	return false, err
}

// Try takes a lock if that needs no wait.
func (m *Manager[T]) Try(owner *Owner[T], target T, mode Mode, span Span) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	granted, _ := m.try(&wait[T]{grant: grant[T]{target, mode}, owner: owner, span: span})
	return granted
}

func (m *Manager[T]) try(w *wait[T]) (granted, isNew bool) {
	e := m.locks[w.target]
	if e == nil {
		if m.locks == nil {
			m.locks = map[T]*entry[T]{}
		}
		e = &entry[T]{}
		m.locks[w.target] = e
	}
	i := e.find(w.owner)
	isNew = i < 0 || (e.holders[i].modes[Transaction]|e.holders[i].modes[Manual])&(1<<w.mode) == 0
	if isNew && len(e.blockers(w)) > 0 {
		return false, false
	}
	e.add(w)
	return true, isNew
}

// Await waits for released to close. That is up to holder, so the wait can be part of a deadlock.
func (m *Manager[T]) Await(ctx context.Context, owner *Owner[T], target T, holder *Owner[T], released <-chan struct{}) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	err := m.block(ctx, &wait[T]{grant: grant[T]{target: target}, owner: owner, holder: holder, released: released}, released)
	owner.waiting = nil
	return err
}

// block lets go of the mutex until done closes or ctx ends.
func (m *Manager[T]) block(ctx context.Context, w *wait[T], done <-chan struct{}) error {
	w.owner.waiting = w
	if err := m.breakCycles(w); err != nil {
		return err
	}
	if m.waits == nil {
		m.waits = map[*wait[T]]time.Time{}
	}
	m.waits[w] = time.Now()
	defer delete(m.waits, w)
	m.mu.Unlock()
	defer m.mu.Lock()
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// IsWaiting reports whether an owner is held up by another.
func (m *Manager[T]) IsWaiting(owner *Owner[T]) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return owner.waiting != nil && len(m.blockers(owner.waiting)) > 0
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

// Count returns how many Transaction locks an owner has.
func (m *Manager[T]) Count(owner *Owner[T]) int { return len(owner.held) }

// ReleaseTo gives up all of an owner's Transaction locks but the first count.
func (m *Manager[T]) ReleaseTo(owner *Owner[T], count int) {
	if len(owner.held) == count {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, g := range owner.held[count:] {
		m.release(owner, g, Transaction)
	}
	owner.held = owner.held[:count]
}

// Unlock undoes one taking of a Manual lock, and reports whether there was one.
func (m *Manager[T]) Unlock(owner *Owner[T], target T, mode Mode) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	g := grant[T]{target, mode}
	count := owner.manual[g]
	if count > 1 {
		owner.manual[g]--
	} else if count == 1 {
		delete(owner.manual, g)
		m.release(owner, g, Manual)
	}
	return count > 0
}

// UnlockAll gives up an owner's Manual locks on the chosen targets.
func (m *Manager[T]) UnlockAll(owner *Owner[T], chosen func(T) bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for g := range owner.manual {
		if chosen(g.target) {
			delete(owner.manual, g)
			m.release(owner, g, Manual)
		}
	}
}

func (m *Manager[T]) release(owner *Owner[T], g grant[T], span Span) {
	e := m.locks[g.target]
	i := e.find(owner)
	if e.holders[i].modes[span] &^= 1 << g.mode; e.holders[i].modes == [2]modeSet{} {
		e.holders = slices.Delete(e.holders, i, i+1)
	}
	m.wake(g.target)
}

// conflictingHolders returns the owners that hold what w cannot share.
func (e *entry[T]) conflictingHolders(w *wait[T]) []*Owner[T] {
	var owners []*Owner[T]
	for _, h := range e.holders {
		if h.owner != w.owner && (h.modes[Transaction]|h.modes[Manual])&conflicts[w.mode] != 0 {
			owners = append(owners, h.owner)
		}
	}
	return owners
}

func (m *Manager[T]) blockers(w *wait[T]) []*Owner[T] {
	if w.holder == nil {
		return m.locks[w.target].blockers(w)
	}
	select {
	case <-w.released:
		return nil
	default:
		return []*Owner[T]{w.holder}
	}
}

// blockers adds to conflictingHolders those that asked before w for what it cannot share.
func (e *entry[T]) blockers(w *wait[T]) []*Owner[T] {
	owners := e.conflictingHolders(w)
	for _, earlier := range e.queue {
		if earlier == w {
			break
		}
		if conflicts[w.mode]&(1<<earlier.mode) != 0 {
			owners = append(owners, earlier.owner)
		}
	}
	return owners
}

func (e *entry[T]) add(w *wait[T]) {
	i := e.find(w.owner)
	if i < 0 {
		i, e.holders = len(e.holders), append(e.holders, holder[T]{owner: w.owner})
	}
	modes := &e.holders[i].modes[w.span]
	if w.span == Manual {
		if w.owner.manual == nil {
			w.owner.manual = map[grant[T]]int{}
		}
		w.owner.manual[w.grant]++
	} else if *modes&(1<<w.mode) == 0 {
		w.owner.held = append(w.owner.held, w.grant)
	}
	*modes |= 1 << w.mode
}

// admit ends a wait by granting it.
func (m *Manager[T]) admit(w *wait[T]) {
	m.locks[w.target].add(w)
	m.dequeue(w)
	close(w.granted)
}

func (m *Manager[T]) dequeue(w *wait[T]) {
	e := m.locks[w.target]
	e.queue = slices.DeleteFunc(e.queue, func(other *wait[T]) bool { return other == w })
	w.owner.waiting = nil
}

// wake grants the waits on target that nothing blocks any more.
func (m *Manager[T]) wake(target T) {
	e := m.locks[target]
	for _, w := range slices.Clone(e.queue) {
		if len(e.blockers(w)) == 0 {
			m.admit(w)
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
		i := slices.IndexFunc(cycle, func(w *wait[T]) bool {
			return w.mode == Turn || w.holder == nil && len(m.locks[w.target].conflictingHolders(w)) == 0
		})
		if i < 0 {
			return deadlock(cycle)
		}
		m.admit(cycle[i])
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
