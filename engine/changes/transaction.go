package changes

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"pimento/catalog"
	"pimento/catalog/source"
	"pimento/catalog/source/embedded"
	"pimento/engine/lock"
	"pimento/engine/settings"
	"pimento/engine/txn"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// transaction takes whole transactions of a source to the copies. It commits Cayenne's together, and then each other database's.
type transaction struct {
	session  *session
	local    *txn.Txn
	embedded map[*embedded.Database]*embedded.Transaction
	// parts has what it does to each member.
	parts []part
}

type part struct {
	counts Counts
	// rows is what it adds to their number, which is all there are if it isTruncated.
	rows                  int64
	isTruncated           bool
	isCommitted, isSynced bool
	identity              string
}

func (s *session) begin() *transaction {
	return &transaction{session: s, local: s.stream.hub.stores.BeginMaintenance(), embedded: map[*embedded.Database]*embedded.Transaction{}, parts: make([]part, len(s.members))}
}

// rollback does nothing to nil, or to what has been committed.
func (t *transaction) rollback() {
	if t == nil {
		return
	}
	t.local.Rollback()
	for _, open := range t.embedded {
		open.Rollback()
	}
}

// beginEmbedded starts transactions in the databases of some members, in the order in which every stream takes them.
func (t *transaction) beginEmbedded(ctx context.Context, needs func(*member) bool) error {
	members := slices.DeleteFunc(slices.Clone(t.session.members), func(m *member) bool { return m.Embedded == nil || !needs(m) })
	slices.SortFunc(members, func(a, b *member) int {
		return cmp.Compare(a.Table.Dataset.Embedded.File, b.Table.Dataset.Embedded.File)
	})
	for _, m := range members {
		if t.embedded[m.Embedded] == nil {
			open, err := m.Embedded.Begin(ctx)
			if err != nil {
				return err
			}
			t.embedded[m.Embedded] = open
		}
	}
	return nil
}

// lock returns a table as of the latest commit.
func (t *transaction) lock(ctx context.Context, table *catalog.Table, mode lock.Mode) (*target, error) {
	t.local.StartStatement(settings.ReadCommitted, 0)
	if err := t.local.Lock(ctx, table.Database, txn.Object(table.OID, mode)); err != nil && !errors.Is(err, txn.ErrCatalogChanged) {
		return nil, err
	}
	now, err := t.local.Dataset(table.OID)
	if err == nil && now == nil {
		err = pgerror.New(pgerror.UndefinedTable, `relation "%s" has been dropped`, table.Name)
	}
	env := types.DefaultEnv()
	env.Context = ctx
	return &target{env: env, table: now, txn: t.local}, err
}

func (t *transaction) add(ctx context.Context, b *batch) error {
	if err := t.beginEmbedded(ctx, func(m *member) bool { return b.position == "" || b.logs[m.place] != nil }); err != nil {
		return err
	} else if err := t.takeReceipts(ctx, b.receipts); err != nil {
		return err
	}
	for _, l := range b.logs {
		if l == nil || len(l.events) == 0 {
			continue
		} else if err := t.apply(ctx, l); err != nil && isLasting(err) {
			return &source.TableError{Table: l.place, Err: err}
		} else if err != nil {
			return err
		}
	}
	return t.local.EndStatement(ctx)
}

func (t *transaction) apply(ctx context.Context, l *eventLog) error {
	p, mode, start := &t.parts[l.place], lock.RowExclusive, 0
	p.counts.Transactions += int64(l.transactions)
	for i, e := range l.events {
		if p.counts.Changes[e.operation]++; e.operation == source.Truncate {
			mode, start = lock.AccessExclusive, i+1
		}
	}
	if l.seat.WritesBack != "" { // clients' writes then neither change a row under it, nor hide from it in the outbox
		mode = max(mode, lock.Exclusive)
	}
	to, err := t.lock(ctx, l.Table, mode)
	if err != nil {
		return err
	}
	if to.embedded, l.events = t.embedded[l.Embedded], l.events[start:]; start > 0 {
		p.rows, p.isTruncated = 0, true
		if err := to.truncate(); err != nil {
			return err
		}
	}
	var added int64
	var held *vector.Batch
	if len(l.Key) == 0 {
		added, err = applyKeyless(to, l)
	} else if held, err = t.pendingKeys(ctx, l.member); err == nil {
		added, err = applyKeyed(to, l, held)
	}
	if p.rows += added; source.NeedsReload(err) && l.seat.Info.Replays { // to read it all again would not help
		return pgerror.From(err)
	}
	return err
}

// commit stores the bookmarks of the tables that it has changed, or at a checkpoint of all whose latest is not durable.
func (t *transaction) commit(ctx context.Context, isCheckpoint bool) error {
	st, members := t.session.stream, t.session.members
	isDue := make([]bool, len(members))
	st.mu.Lock()
	for i, m := range members {
		p := &t.parts[i]
		p.identity = m.seat.mark.Identity
		isDue[i] = !m.Table.Dataset.InMemory && (p.counts != Counts{} || isCheckpoint && m.seat.durable != Bookmark{m.position, p.identity})
	}
	st.mu.Unlock()
	if err := t.beginEmbedded(ctx, func(m *member) bool { return isDue[m.place] }); err != nil {
		return err
	}
	syncs := isCheckpoint
	for i, m := range members {
		if !isDue[i] {
			continue
		}
		text := m.seat.Encode(Bookmark{m.position, t.parts[i].identity})
		if m.Embedded == nil {
			t.local.SetBookmark(m.Table.OID, text)
			syncs = syncs || m.seat.SyncsEach
		} else if err := t.embedded[m.Embedded].SetBookmark(ctx, m.Table.Dataset.Embedded.Table, text); err != nil {
			return err
		}
	}
	if !syncs {
		t.local.SkipSync()
	}
	if err := t.local.Commit(); err != nil {
		return err
	}
	t.markCommitted(nil, isDue, syncs)
	for db, open := range t.embedded {
		err := open.Commit()
		if st.hub.stores.NoteSourceChange(); err != nil {
			return err
		}
		t.markCommitted(db, isDue, true)
	}
	return nil
}

func (t *transaction) markCommitted(db *embedded.Database, hasBookmark []bool, isSynced bool) {
	for i, m := range t.session.members {
		if m.Embedded == db {
			t.parts[i].isCommitted, t.parts[i].isSynced = true, isSynced && hasBookmark[i]
		}
	}
}
