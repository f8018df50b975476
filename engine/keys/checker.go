package keys

import (
	"context"
	"errors"
	"slices"

	"pimento/catalog"
	"pimento/engine/exec"
	"pimento/engine/lock"
	"pimento/engine/txn"
	"pimento/sql/memory"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
	"pimento/sql/types"
)

// Checker enforces keys for one statement, from one goroutine at a time.
type Checker struct {
	Txn     *txn.Txn
	Pending *Pending
	Env     *types.Env
	// Memory is nil if there is no limit. Past it, keys spill to files in SpillDir.
	Memory   *memory.Budget
	SpillDir string
	// OpenWriter starts the changes of an action to a locked table, which it reads
	// as contents. The writer enforces all constraints but this package's.
	OpenWriter func(table *catalog.Table, contents scan.Table) (exec.Writer, error)
	// OpenRouted is OpenWriter for a partitioned table. Its writer enforces these constraints too, through c.
	OpenRouted func(c *Checker, table *catalog.Table, contents scan.Table) (exec.Writer, error)
	Host       TriggerHost
	// IsReplica is the session's replication role, which decides what is enforced.
	IsReplica bool

	// triggers is nil until a table has any.
	triggers Triggers
	// queue holds the events that are still to run, while running is set.
	queue   []*event
	running bool
}

// Hold makes the events of writers wait for Resume, so that several writes are checked as one.
func (c *Checker) Hold() { c.running = true }

// Resume runs the events that have waited since Hold.
func (c *Checker) Resume() error {
	c.running = false
	return c.fire(nil)
}

// fire runs or defers the events of a write, and all that follow from them.
func (c *Checker) fire(events []*event) error {
	for _, e := range events {
		c.enqueue(e)
	}
	if c.running {
		return nil
	}
	c.running = true
	defer func() { c.queue, c.running = nil, false }()
	defer c.closeTriggers()
	for len(c.queue) > 0 {
		e := c.queue[0]
		if e.kind == triggered {
			var err error
			if c.queue, err = c.fireTriggers(c.queue); err != nil {
				return err
			}
			continue
		}
		if c.queue = c.queue[1:]; c.Env.Context.Err() != nil {
			return context.Cause(c.Env.Context)
		}
		if err := c.run(e, true); err == nil {
			c.Pending.release(e)
		} else if !c.postpone(e, err) {
			return c.earliest(err, c.queue)
		}
	}
	return nil
}

func (c *Checker) enqueue(e *event) {
	if c.Pending.defers(e) {
		c.Pending.add(c, e)
	} else {
		c.queue = append(c.queue, e)
	}
}

// postpone puts a failed check behind the actions for earlier changes, if there are any.
// PostgreSQL goes row by row, so there they come first, and may remove the offending row.
func (c *Checker) postpone(e *event, err error) bool {
	failure, ok := errors.AsType[*violation](err)
	if !ok || e.acts {
		return false
	}
	for i, later := range slices.Backward(c.queue) {
		if later.acts && later.first < failure.change {
			c.queue = slices.Insert(c.queue, i+1, e)
			return true
		}
	}
	return false
}

// violation is a broken constraint, and the number of the change that broke it.
type violation struct {
	err    *pgerror.Error
	change int64
}

func (v *violation) Error() string { return v.err.Message }

// earliest turns the failure of an event into the one that PostgreSQL, which
// goes row by row, meets first: a later event may fail on an earlier change.
func (c *Checker) earliest(err error, later []*event) error {
	first, ok := errors.AsType[*violation](err)
	if !ok {
		return err
	}
	for _, e := range later {
		if e.kind == triggered || e.first >= first.change {
			continue
		}
		if other, ok := errors.AsType[*violation](c.run(e, false)); ok && other.change < first.change {
			first = other
		}
	}
	return first.err
}

// run checks an event's keys or, if mayAct is set, takes its action. The constraint may be gone by now.
func (c *Checker) run(e *event, mayAct bool) error {
	if e.kind == entered {
		return c.checkUnique(e)
	}
	r, err := c.lockReference(e)
	switch {
	case r == nil:
		return err
	case e.kind == referenced:
		return e.eachChunk(r.checkReferences)
	case !e.acts:
		return e.eachChunk(r.checkRemoval(actionOf(r.key, e.kind)))
	case mayAct:
		return r.act(e)
	}
	return nil
}

// table returns a table's current definition, or nil.
func (c *Checker) table(database string, oid catalog.OID) (*catalog.Table, error) {
	mount, err := c.Txn.Mount(database)
	if err != nil {
		return nil, err
	}
	table, _ := mount.Catalog.Object(oid).(*catalog.Table)
	return table, nil
}

// lockReference finds an event's foreign key, and locks the table that the write has not.
func (c *Checker) lockReference(e *event) (*reference, error) {
	for {
		child, err := c.table(e.database, e.owner)
		if child == nil {
			return nil, err
		}
		at := slices.IndexFunc(child.ForeignKeys, func(key catalog.ForeignKey) bool { return key.OID == e.constraint })
		if at < 0 {
			return nil, nil
		}
		parent, err := c.table(e.database, child.ForeignKeys[at].Table)
		if parent == nil {
			return nil, err
		}
		r, request := c.newReference(child, &child.ForeignKeys[at], parent), txn.Object(child.OID, lock.RowShare)
		if e.kind == referenced {
			request = txn.Object(parent.OID, lock.RowShare)
		} else if e.acts {
			request = txn.Object(child.OID, lock.RowExclusive)
		}
		if err := c.Txn.Lock(c.Env.Context, e.database, request); err == nil {
			return r, nil
		} else if !errors.Is(err, txn.ErrCatalogChanged) {
			return nil, err
		}
	}
}

// mayRetry reports whether err says that a row has changed, at a level that may look at it again.
func (c *Checker) mayRetry(err error) bool {
	return !c.Txn.KeepsSnapshot() && txn.IsTargetChanged(err)
}
