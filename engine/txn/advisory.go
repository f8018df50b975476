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
	if !wait {
		return c.manager.locks.Try(&c.owner, c.advisory(key), mode, span), nil
	}
	ctx, cancel := c.limitWait(ctx)
	defer cancel()
	_, err := c.manager.locks.AcquireFor(ctx, &c.owner, c.advisory(key), mode, span)
	return err == nil, err
}

// UnlockAdvisory undoes one LockAdvisory with the span lock.Manual, and reports whether there was one.
func (c *Connection) UnlockAdvisory(key string, mode lock.Mode) bool {
	return c.manager.locks.Unlock(&c.owner, c.advisory(key), mode)
}

// UnlockAllAdvisory undoes every LockAdvisory with the span lock.Manual.
func (c *Connection) UnlockAllAdvisory() {
	c.manager.locks.UnlockAll(&c.owner, func(t target) bool { return t.kind == advisoryTarget })
}
