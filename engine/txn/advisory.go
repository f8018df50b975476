package txn

import (
	"context"

	"pimento/engine/lock"
)

func (c *Connection) advisory(key string) target {
	return target{kind: advisoryTarget, store: c.manager.storeOf(c.Database), oid: c.oid, name: key}
}

// LockAdvisory takes a lock whose meaning the application gives. Unless it may wait, it can report false.
func (c *Connection) LockAdvisory(ctx context.Context, key string, mode lock.Mode, span lock.Span, wait bool) (bool, error) {
	c.asking.Lock()
	defer c.asking.Unlock()
	on := c.advisory(key)
	if wait {
		ctx, cancel := c.limitWait(ctx)
		defer cancel()
		if _, err := c.manager.locks.AcquireFor(ctx, &c.owner, on, mode, span); err != nil {
			return false, err
		}
	} else if !c.manager.locks.Try(&c.owner, on, mode, span) {
		return false, nil
	}
	if span == lock.Manual && c.attempts > 0 {
		c.tentative = append(c.tentative, Request{on, mode})
	}
	return true, nil
}

// unlockTentative gives back what an undone attempt took for the session, which would never be unlocked.
func (t *Txn) unlockTentative(from int) {
	for _, request := range t.tentative[from:] {
		t.manager.locks.Unlock(&t.owner, request.target, request.mode)
	}
	t.tentative = t.tentative[:from]
}

// countAttempt notes that an Attempt starts (1) or ends (-1), and returns how many tentative locks there are.
func (l *locker) countAttempt(change int) int {
	l.asking.Lock()
	defer l.asking.Unlock()
	if l.attempts += change; l.attempts == 0 {
		l.tentative = nil
	}
	return len(l.tentative)
}

// UnlockAdvisory undoes one LockAdvisory with the span lock.Manual, and reports whether there was one.
func (c *Connection) UnlockAdvisory(key string, mode lock.Mode) bool {
	return c.manager.locks.Unlock(&c.owner, c.advisory(key), mode)
}

// UnlockAllAdvisory undoes every LockAdvisory with the span lock.Manual.
func (c *Connection) UnlockAllAdvisory() {
	c.manager.locks.UnlockAll(&c.owner, func(t target) bool { return t.kind == advisoryTarget })
}
