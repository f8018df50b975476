package txn

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"pimento/catalog"
	"pimento/engine/lock"
	"pimento/engine/partitioned"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/cayenne"
	stored "pimento/storage/cayenne/table"
)

// Strength is the mode of a lock on a row or a key.
type Strength = stored.Strength

// The strengths.
const (
	// KeyShare conflicts only with Update.
	KeyShare = stored.KeyShare
	Share    = stored.Share
	// NoKeyUpdate is what a writer takes on each unique key of a row that it inserts or updates.
	NoKeyUpdate = stored.NoKeyUpdate
	// Update is what a writer takes on each unique key that it deletes or changes.
	Update = stored.Update
)

// WaitPolicy is what to do about a row that another transaction has locked.
type WaitPolicy uint8

// The policies.
const (
	Block WaitPolicy = iota
	SkipLocked
	NoWait
	// WaitOnly is Block, but keeps no lock.
	WaitOnly
)

const (
	// maxLockedKeyBytes bounds the keys that LockKeys and LockRows keep for one table. Beyond it they lock all keys.
	maxLockedKeyBytes = 32 << 20
	// A statement that has rerun patientReruns times, or been overtaken patientWaits times, takes its table's turn.
	patientReruns, patientWaits = 4, 16
	// maxTurnWait bounds a wait for a table's turn, whose holder may itself be waiting for an idle transaction.
	maxTurnWait = time.Second
)

// LockKeys locks values of one of a table's indexes, waiting as needed. keys has the index's columns,
// in their types and in vectors of any shape. A key that equals no other is not locked. The snapshot stays as it
// is: what the keys' rows are now is in Latest. The caller holds ROW SHARE or more on the table.
func (t *Txn) LockKeys(ctx context.Context, table *catalog.Table, index *catalog.Index, keys *vector.Batch, strength Strength) error {
	if table.IsPartitioned() {
		return t.lockLeafKeys(ctx, table, index, keys, strength)
	}
	var columns []*types.Type
	for _, column := range table.StoredKey(index) {
		columns = append(columns, column.Type)
	}
	var flat vector.Batch
	flat.Append(keys)
	return t.claim(ctx, table, t.bounded(table, stored.ClaimKeys(uint32(index.OID), columns, &flat, index.EqualNulls(), strength)), Block)
}

// LockRows locks the rows at addresses that a scan of contents gave: all or, under SkipLocked, none.
// It fails with TargetChanged, and keeps the locks, if a commit has changed one of the rows since.
func (t *Txn) LockRows(ctx context.Context, table *catalog.Table, contents scan.Table, addresses []int64, strength Strength, wait WaitPolicy) (locked bool, err error) {
	if whole, ok := contents.(*partitioned.Table); ok {
		return t.lockLeafRows(ctx, whole, addresses, strength, wait)
	}
	version, ok := contents.(*stored.Version)
	if !ok {
		return false, pgerror.Unsupported(`locking the rows of "%s"`, table.Name)
	}
	rows, err := locate(version, addresses)
	if err != nil {
		return false, err
	}
	check := func() error {
		return t.part(t.manager.storeOf(table.Database)).CheckCurrent(cayenne.TableID(table.OID), rows)
	}
	// A row that has changed since the snapshot was locked while the statement ran, so it may be skipped.
	skipsChanged := wait == SkipLocked && !t.keepsSnapshot
	if skipsChanged && errors.Is(check(), stored.ErrChanged) {
		return false, nil
	}
	claim, err := version.Claim(rows, strength, nil)
	if err == nil {
		err = t.claim(ctx, table, t.bounded(table, claim), wait)
	}
	if errors.Is(err, errSkipped) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	err = check()
	return err == nil, err
}

var errSkipped = errors.New("the row is locked")

func (t *Txn) bounded(table *catalog.Table, claim stored.Claim) stored.Claim {
	t.asking.Lock()
	defer t.asking.Unlock()
	if h := t.holdings.on[t.manager.tableTarget(tableTurnTarget, table)]; h != nil && h.current().Bytes() > maxLockedKeyBytes {
		return claim.Widened()
	}
	return claim
}

// rowLocks finds the holders of locks on a table's rows.
type rowLocks struct {
	mu     sync.Mutex
	tables map[target]*tableLocks
}

// tableLocks is each transaction's claim on one table. A request is compared with all the others.
type tableLocks struct {
	target target
	// users is guarded by rowLocks.mu.
	users int

	mu       sync.Mutex
	holdings []*holding
}

// holding is one transaction's part of tableLocks, whose mutex guards it.
type holding struct {
	table *tableLocks
	owner *lock.Owner[target]
	claim stored.Claim
	// shrunk is made by the first to wait, and closed when the claim loses anything.
	shrunk chan struct{}
	// logged counts the log of its transaction's holdings up to its last entry there. Only that transaction uses it.
	logged int
}

func (r *rowLocks) join(on target, owner *lock.Owner[target]) *holding {
	r.mu.Lock()
	table := r.tables[on]
	if table == nil {
		if r.tables == nil {
			r.tables = map[target]*tableLocks{}
		}
		table = &tableLocks{target: on}
		r.tables[on] = table
	}
	table.users++
	r.mu.Unlock()
	h := &holding{table: table, owner: owner}
	table.mu.Lock()
	defer table.mu.Unlock()
	table.holdings = append(table.holdings, h)
	return h
}

func (r *rowLocks) leave(h *holding) {
	h.table.mu.Lock()
	h.table.holdings = slices.DeleteFunc(h.table.holdings, func(other *holding) bool { return other == h })
	h.wakeWaiters()
	h.table.mu.Unlock()
	r.mu.Lock()
	defer r.mu.Unlock()
	if h.table.users--; h.table.users == 0 {
		delete(r.tables, h.table.target)
	}
}

func (h *holding) wakeWaiters() {
	if h.shrunk != nil {
		close(h.shrunk)
		h.shrunk = nil
	}
}

func (h *holding) current() stored.Claim {
	h.table.mu.Lock()
	defer h.table.mu.Unlock()
	return h.claim
}

// conflict is a row or key that a request needs, and who has it.
type conflict struct {
	name   string
	holder *lock.Owner[target]
	shrunk <-chan struct{}
}

// add grants all of a request, or none of it. Unless keep is set, it only looks for a conflict.
func (h *holding) add(request *stored.Claim, s *store, keep bool) (*conflict, error) {
	h.table.mu.Lock()
	defer h.table.mu.Unlock()
	// Every claim here was made at this snapshot or an earlier one.
	latest := s.Latest().Version(cayenne.TableID(h.table.target.oid))
	for _, other := range h.table.holdings {
		if other == h || latest == nil {
			continue
		}
		name, found, err := request.Conflict(&other.claim, latest)
		if err != nil {
			return nil, err
		}
		if found {
			if other.shrunk == nil {
				other.shrunk = make(chan struct{})
			}
			return &conflict{name, other.owner, other.shrunk}, nil
		}
	}
	if keep {
		h.claim = h.claim.Union(*request)
	}
	return nil, nil
}

// claim takes locks on rows and keys. Those who wait for the same one queue for a turn, so only the first is woken.
func (t *Txn) claim(ctx context.Context, table *catalog.Table, request stored.Claim, wait WaitPolicy) error {
	t.asking.Lock()
	defer t.asking.Unlock()
	locks, on := &t.manager.locks, t.manager.tableTarget(tableTurnTarget, table)
	t.contested = on
	h := t.holdings.on[on]
	if h == nil {
		if wait == Block && locks.Holders(on) > 0 { // let a starving statement go first
			if err := t.awaitTurn(ctx, on); err != nil {
				return err
			}
			locks.Unlock(&t.owner, on, lock.Turn)
		}
		h = t.manager.rows.join(on, &t.owner)
		t.holdings.add(h)
	}
	t.holdings.willChange(h)
	var turn target
	defer func() {
		if turn.kind == rowTurnTarget {
			locks.Unlock(&t.owner, turn, lock.Turn)
		}
	}()
	for waits := 1; ; waits++ {
		c, err := h.add(&request, t.manager.stores[on.store], wait != WaitOnly)
		switch {
		case c == nil:
			return err
		case wait == SkipLocked:
			return errSkipped
		case wait == NoWait:
			return pgerror.New(pgerror.LockNotAvailable, `could not obtain lock on row in relation "%s"`, table.Name)
		}
		limited, cancel := t.limitWait(ctx)
		switch row := (target{rowTurnTarget, on.store, on.oid, c.name}); {
		case row != turn:
			locks.Unlock(&t.owner, turn, lock.Turn)
			turn = row
			_, err = locks.AcquireFor(limited, &t.owner, turn, lock.Turn, lock.Manual)
		case waits == patientWaits:
			err = t.awaitTurn(limited, on)
			defer locks.Unlock(&t.owner, on, lock.Turn)
		default:
			err = locks.Await(limited, &t.owner, row, c.holder, c.shrunk)
		}
		if cancel(); err != nil {
			return err
		}
	}
}

// awaitTurn takes a table's turn, unless that takes too long.
func (t *Txn) awaitTurn(ctx context.Context, on target) error {
	limited, cancel := context.WithTimeout(ctx, maxTurnWait)
	defer cancel()
	if _, err := t.manager.locks.AcquireFor(limited, &t.owner, on, lock.Turn, lock.Manual); err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return nil
}

// takeTurn holds back newcomers to the table whose rows keep changing under the statement, until giveUpTurn.
func (t *Txn) takeTurn(ctx context.Context) error {
	if t.contested.kind != tableTurnTarget {
		return nil
	}
	t.hasTurn = true
	return t.awaitTurn(ctx, t.contested)
}

func (t *Txn) giveUpTurn() {
	if t.hasTurn {
		t.hasTurn = false
		t.manager.locks.UnlockAll(&t.owner, func(on target) bool { return on.kind == tableTurnTarget })
	}
}
