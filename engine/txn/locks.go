package txn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"pimento/catalog"
	"pimento/catalog/spicepod"
	"pimento/engine/lock"
	"pimento/sql/pgerror"
)

// ErrCatalogChanged tells a statement that has taken a lock to resolve its names again.
var ErrCatalogChanged = errors.New("the catalog changed while a lock was being taken")

// target is what a lock protects.
type target struct {
	kind  targetKind
	store int
	oid   catalog.OID
	name  string
}

type targetKind uint8

const (
	objectTarget     targetKind = iota
	nameTarget                  // a name among the children of oid
	tableTurnTarget             // the turn to lock a table's rows, which only a starving statement keeps
	rowTurnTarget               // the turn to wait for the row or key in name
	advisoryTarget              // a number in name that an application chose, in the database oid
	connectionTarget            // the right to be connected to a database
)

func (t target) String() string {
	switch t.kind {
	case nameTarget:
		return fmt.Sprintf(`the name "%s"`, catalog.Key{Name: t.name}.Identifier())
	case tableTurnTarget, rowTurnTarget:
		return fmt.Sprintf("a row of relation %d", t.oid)
	case advisoryTarget:
		return "advisory key " + t.name
	}
	return fmt.Sprintf("object %d", t.oid)
}

// Request asks for one lock.
type Request struct {
	target target
	mode   lock.Mode
}

// Object asks for a lock on a database, a schema or a table.
func Object(oid catalog.OID, mode lock.Mode) Request { return Request{target{oid: oid}, mode} }

// Name asks for the sole right to give a name, and keeps its parent from being dropped.
func Name(key catalog.Key) []Request {
	return []Request{Object(key.Parent, lock.AccessShare), {target{kind: nameTarget, oid: key.Parent, name: key.Name}, lock.Exclusive}}
}

// Lock takes locks on what a database holds, in order.
func (t *Txn) Lock(ctx context.Context, database string, requests ...Request) error {
	store, acquired := t.manager.storeOf(database), false
	for _, request := range requests {
		request.target.store = store
		isNew, err := t.acquire(ctx, request)
		if err != nil {
			return err
		}
		if acquired = acquired || isNew; t.keepsSnapshot && t.outdated(request) {
			return pgerror.New(pgerror.SerializationFailure, "could not serialize access due to a concurrent change of definitions").
				WithHint("The transaction might succeed if retried.")
		}
	}
	if acquired && !t.keepsSnapshot && t.refresh() {
		return ErrCatalogChanged
	}
	return nil
}

// locker is who holds locks: a connection, through each of its transactions in turn.
type locker struct {
	// asking makes a statement's workers ask one at a time, and guards their transaction's holdings.
	asking      sync.Mutex
	owner       lock.Owner[target]
	lockTimeout time.Duration
	// tentative has the session's advisory locks that were taken during the attempts under way.
	attempts  int
	tentative []Request
}

func newLocker(processID int32) *locker {
	return &locker{owner: lock.Owner[target]{ProcessID: processID}}
}

// limitWait returns a context that lock_timeout ends.
func (l *locker) limitWait(ctx context.Context) (context.Context, context.CancelFunc) {
	if l.lockTimeout == 0 {
		return ctx, func() {}
	}
	return context.WithTimeoutCause(ctx, l.lockTimeout, pgerror.New(pgerror.LockNotAvailable, "canceling statement due to lock timeout"))
}

func (t *Txn) acquire(ctx context.Context, request Request) (bool, error) {
	t.asking.Lock()
	defer t.asking.Unlock()
	ctx, cancel := t.limitWait(ctx)
	defer cancel()
	return t.manager.locks.Acquire(ctx, &t.owner, request.target, request.mode)
}

// TryLockTable is Lock for a table, but fails rather than wait.
func (t *Txn) TryLockTable(table *catalog.Table, mode lock.Mode) error {
	before := t.manager.locks.Count(&t.owner)
	if !t.manager.locks.Try(&t.owner, t.manager.tableTarget(objectTarget, table), mode, lock.Transaction) {
		return pgerror.New(pgerror.LockNotAvailable, `could not obtain lock on relation "%s"`, table.Name)
	}
	if t.manager.locks.Count(&t.owner) > before && !t.keepsSnapshot && t.refresh() {
		return ErrCatalogChanged
	}
	return nil
}

func (m *Manager) tableTarget(kind targetKind, table *catalog.Table) target {
	return target{kind: kind, store: m.storeOf(table.Database), oid: table.OID}
}

// outdated reports whether the definition that a lock protects differs from the snapshot's.
func (t *Txn) outdated(request Request) bool {
	on := request.target
	seen, latest := catalogOf(t.part(on.store).Snapshot()), catalogOf(t.manager.stores[on.store].Latest())
	switch {
	case seen == latest:
		return false
	case on.kind == nameTarget:
		key := catalog.Key{Parent: on.oid, Name: on.name}
		return seen.Holder(key) != latest.Holder(key)
	case request.mode >= lock.RowExclusive && !slices.Equal(seen.Referencing(on.oid), latest.Referencing(on.oid)):
		return true
	case !seen.RoutesAlike(latest, on.oid):
		return true
	case request.mode == lock.AccessExclusive && !slices.Equal(slices.Collect(seen.Children(on.oid)), slices.Collect(latest.Children(on.oid))):
		return true
	}
	return seen.Object(on.oid) != latest.Object(on.oid)
}

// LockForWrite takes the table lock for changing a table's rows.
func (t *Txn) LockForWrite(ctx context.Context, table *catalog.Table) error {
	if table.Remote != nil { // a refresh has its own transaction there
		return nil
	} else if table.IsRemoteTarget() {
		return t.beginRemote(table)
	} else if err := cmp.Or(table.CheckNotSystem(), t.mayChangeRows(table)); err != nil {
		return err
	}
	if err := t.mayWrite(t.manager.storeOf(table.Database), spicepod.ReadWrite); err != nil && !table.IsTemporary() {
		return err
	}
	return t.Lock(ctx, table.Database, Object(table.OID, lock.RowExclusive))
}

// Connection keeps a database from being dropped.
type Connection struct {
	// Database is the database's own name.
	Database string
	manager  *Manager
	// presence holds the database, and outlasts the locks of transactions.
	presence lock.Owner[target]
	*locker
	oid       catalog.OID
	maintains bool
	// timed is guarded by its transaction's mu.
	timed []*catalog.Table
	// temporary names its temporary schema, once it has needed one.
	temporary string
}

// Connect finds a database and holds on to it. It waits for a DROP DATABASE under way.
func (m *Manager) Connect(name string, processID int32) (*Connection, error) {
	c := &Connection{manager: m, presence: lock.Owner[target]{ProcessID: processID}, locker: newLocker(processID)}
	t := m.Begin(processID)
	defer t.Rollback()
	for isNew := true; isNew; t.refresh() {
		mount, err := t.Mount(name)
		if err == nil {
			c.Database, c.oid = mount.Name, mount.OID
			isNew, err = m.locks.Acquire(context.Background(), &c.presence, m.connections(mount.Database), lock.AccessShare)
		}
		if err != nil {
			c.Close()
			return nil, err
		}
	}
	return c, nil
}

// Close lets go of the database and of the session's advisory locks.
func (c *Connection) Close() {
	c.UnlockAllAdvisory()
	c.manager.locks.ReleaseTo(&c.presence, 0)
}

// IsWaiting reports whether the connection waits for a lock. It may be called from any goroutine.
func (c *Connection) IsWaiting() bool { return c.manager.locks.IsWaiting(&c.owner) }

func (m *Manager) connections(database *catalog.Database) target {
	return target{kind: connectionTarget, store: m.storeOf(database.Name), oid: database.OID}
}

// disconnectGrace is how long sessions that are closing get to finish.
const disconnectGrace = 5 * time.Second

// ExcludeConnections keeps sessions out of a database. It returns how many are in it, if they stay.
func (t *Txn) ExcludeConnections(ctx context.Context, database *catalog.Database) (remaining int, err error) {
	grace, cancel := context.WithTimeout(ctx, disconnectGrace)
	defer cancel()
	on := t.manager.connections(database)
	if _, err = t.acquire(grace, Request{on, lock.AccessExclusive}); errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return max(t.manager.locks.Holders(on), 1), nil
	}
	return 0, err
}
