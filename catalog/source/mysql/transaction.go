package mysql

import (
	"context"
	"errors"
	"slices"
	"time"

	events "github.com/go-mysql-org/go-mysql/replication"
	"github.com/google/uuid"

	"pimento/catalog/source"
)

// transaction is the events from a GTID, which may be anonymous, to a commit or a statement that commits itself.
type transaction struct {
	id    gtid
	start place
	at    time.Time
	// isBegun is set after BEGIN or its like. xid names an XA transaction.
	isBegun bool
	xid     string
	// mapped has the tables that need the rows of each number in the table maps so far.
	mapped map[uint64][]*followedTable
}

// isNewTo reports whether a table's copy lacks the transaction.
func (x *transaction) isNewTo(t *followedTable) bool {
	if t.start.gtids != nil {
		return !t.start.gtids.has(x.id)
	}
	return x.start.compare(t.start.place) >= 0
}

// lacking returns those of some tables that lack the open transaction.
func (f *follower) lacking(tables []*followedTable) []*followedTable {
	has := func(t *followedTable) bool { return f.open != nil && !f.open.isNewTo(t) }
	if !slices.ContainsFunc(tables, has) {
		return tables
	}
	return slices.DeleteFunc(slices.Clone(tables), has)
}

// unreadable is the error of an event that may be any table's.
type unreadable struct{ cause string }

func (e unreadable) Error() string { return e.cause }

// blame stops the first table that needs an unreadable event. The others then meet it in turn.
func (f *follower) blame(err error) error {
	failure, isUnreadable := errors.AsType[unreadable](err)
	if errors.Is(err, errMalformed) {
		failure, isUnreadable = unreadable{"is malformed"}, true
	}
	if tables := f.lacking(f.tables); isUnreadable && len(tables) > 0 {
		return tables[0].fail(tables[0].stranded("", "the event that ends at %s %s", f.read, failure.cause))
	}
	return err
}

// guard runs the library's decoders, which trust their input, and whose errors quote users' rows.
func guard(decode func() error) (err error) {
	defer func() {
		if recover() != nil || err != nil {
			err = errMalformed
		}
	}()
	return decode()
}

func (f *follower) handle(ctx context.Context, e event) error {
	switch e.kind() {
	case events.ROTATE_EVENT:
		var rotation events.RotateEvent
		err := guard(func() error { return rotation.Decode(e.body()) })
		f.read, f.at.created = place{string(rotation.NextLogName), rotation.Position}, 0
		return err
	case events.FORMAT_DESCRIPTION_EVENT:
		return f.startFile(e)
	case events.GTID_EVENT, events.ANONYMOUS_GTID_EVENT, events.GTID_TAGGED_LOG_EVENT:
		return f.begin(e)
	case events.HEARTBEAT_EVENT, events.PREVIOUS_GTIDS_EVENT, events.STOP_EVENT, events.ROWS_QUERY_EVENT, events.INTVAR_EVENT, events.RAND_EVENT,
		events.USER_VAR_EVENT, events.BEGIN_LOAD_QUERY_EVENT, events.APPEND_BLOCK_EVENT, events.DELETE_FILE_EVENT, events.TRANSACTION_CONTEXT_EVENT, events.VIEW_CHANGE_EVENT:
		return nil
	case events.INCIDENT_EVENT:
		if len(f.lacking(f.tables)) == 0 {
			return f.commit(ctx)
		}
		return unreadable{"says that the source has failed to log some changes"}
	default:
		if e.isIgnorable() {
			return nil
		} else if f.open == nil {
			return unreadable{"is outside any transaction"}
		}
		return f.handleWithin(ctx, e)
	}
}

func (f *follower) handleWithin(ctx context.Context, e event) error {
	switch e.kind() {
	case events.TRANSACTION_PAYLOAD_EVENT:
		return unpack(e.body(), f.decompressor, func(inner event) error { return f.handle(ctx, inner) })
	case events.QUERY_EVENT, events.EXECUTE_LOAD_QUERY_EVENT:
		s, err := statementOf(e)
		if err != nil {
			return err
		}
		return f.execute(ctx, s)
	case events.XID_EVENT, events.XA_PREPARE_LOG_EVENT:
		if e.kind() == events.XA_PREPARE_LOG_EVENT && len(e.body()) > 0 && e.body()[0] != 0 { // it has one phase
			delete(f.prepared, f.open.xid)
		}
		return f.commit(ctx)
	case events.TABLE_MAP_EVENT:
		return f.mapTable(ctx, e)
	case events.WRITE_ROWS_EVENTv1, events.UPDATE_ROWS_EVENTv1, events.DELETE_ROWS_EVENTv1,
		events.WRITE_ROWS_EVENTv2, events.UPDATE_ROWS_EVENTv2, events.DELETE_ROWS_EVENTv2, events.PARTIAL_UPDATE_ROWS_EVENT:
		tables, isMapped := f.open.mapped[tableNumber(e)]
		if !isMapped && len(e.body()) > emptyRowsSize {
			return errMalformed
		} else if len(tables) == 0 {
			return nil
		}
		return f.hold(ctx, e)
	default:
		if len(f.lacking(f.tables)) == 0 {
			return nil
		}
		return unreadable{"is of an unknown kind"}
	}
}

func (f *follower) begin(e event) error {
	var header events.GtidTaggedLogEvent
	decode := header.GTIDEvent.Decode
	if e.kind() == events.GTID_TAGGED_LOG_EVENT {
		decode = header.Decode
	}
	if f.open != nil {
		return unreadable{"starts a transaction inside another"}
	} else if err := guard(func() error { return decode(e.body()) }); err != nil || len(header.SID) != len(uuid.UUID{}) {
		return errMalformed
	}
	f.held.reset()
	f.open = &transaction{id: gtid{origin{uuid.UUID(header.SID), header.Tag}, header.GNO}, start: f.at.place, at: header.ImmediateCommitTime(), mapped: map[uint64][]*followedTable{}}
	if f.open.at.IsZero() {
		f.open.at = time.Unix(int64(e.seconds()), 0)
	}
	return nil
}

func (f *follower) commit(ctx context.Context) error {
	if f.open == nil {
		return nil
	} else if err := f.release(ctx); err != nil {
		return err
	}
	if f.at.gtids != nil {
		f.at.gtids.add(f.open.id)
	}
	f.held.reset()
	f.committedAt, f.open = f.open.at, nil
	return nil
}

// hold keeps an event back, as a rollback may follow. That of a whole transaction is too rare to put a large one in a file for.
func (f *follower) hold(ctx context.Context, e event) error {
	if err := f.held.add(e); err != nil || !f.held.isFull() {
		return err
	}
	return f.release(ctx)
}

func (f *follower) release(ctx context.Context) error {
	return f.held.drain(func(e event) error { return f.decodeRows(ctx, e) })
}

const xaFix = "XA transactions are not supported on a table that is followed."

func (f *follower) mapTable(ctx context.Context, e event) error {
	name, err := mappedName(e)
	if err != nil {
		return err
	}
	name = f.fold(name)
	tables := f.lacking(f.named[name])
	if xid := f.open.xid; xid != "" {
		if !slices.Contains(f.prepared[xid], name) {
			f.prepared[xid] = append(f.prepared[xid], name)
		}
		if len(tables) > 0 {
			return tables[0].fail(tables[0].stranded(xaFix, "an XA transaction changes %s at %s", tables[0].quotedTable(), f.open.start))
		}
	}
	if f.open.mapped[tableNumber(e)] = tables; len(tables) == 0 {
		return nil
	}
	return f.hold(ctx, e)
}

func (f *follower) fold(name tableName) tableName {
	return tableName{f.server.fold(name.database), f.server.fold(name.table)}
}

// execute takes a statement of the open transaction.
func (f *follower) execute(ctx context.Context, s statement) error {
	switch s.kind {
	case beginStatement:
		if f.open.isBegun, f.open.xid = true, s.label; s.label != "" {
			f.prepared[s.label] = nil
		}
	case commitStatement:
		return f.commit(ctx)
	case rollbackStatement:
		if f.held.hasPassed {
			return source.Reload(errUnfit("the large transaction at %s has been rolled back", f.open.start))
		}
		f.held.reset()
		return f.commit(ctx)
	case savepointStatement:
		f.held.mark(s.label)
	case rollbackToStatement:
		if !f.held.rollBack(s.label) && !f.held.isUnused() {
			return unreadable{"rolls back to an unknown savepoint"}
		}
	case xaCommitStatement:
		// The rows are where it was prepared, which may be before a snapshot that could not see them.
		changed, isKnown := f.prepared[s.label]
		for _, t := range f.lacking(f.tables) {
			if !isKnown || slices.Contains(changed, t.name) {
				return t.fail(source.Reload(errUnfit("the XA transaction that commits at %s was prepared before the copy's position", f.open.start)))
			}
		}
		delete(f.prepared, s.label)
	case xaRollbackStatement:
		delete(f.prepared, s.label)
	case truncateStatement, redefineStatement, writeStatement:
		if err := f.affect(s); err != nil {
			return err
		}
	default:
	}
	if f.open.isBegun {
		return nil
	}
	return f.commit(ctx)
}

// affect applies a statement to the tables that it names.
func (f *follower) affect(s statement) error {
	names := make([]tableName, len(s.names))
	for i, name := range s.names {
		names[i] = f.fold(name)
	}
	for _, t := range f.lacking(f.tables) {
		isNamed := slices.Contains(names, t.name) || slices.Contains(names, tableName{database: t.name.database})
		switch {
		case !isNamed && (!s.isForeign || isASCII(t.name.database+t.name.table)):
			if sink, ok := f.sink.(source.WarningSink); ok && s.kind == writeStatement && !t.isWarned {
				t.isWarned = true
				sink.Warn(t.index, errUnfit("the log has a statement in place of its rows at %s; if that has changed %s through a view, a trigger or a function, the copy lacks the change",
					f.open.start, t.quotedTable()))
			}
		case s.kind == writeStatement:
			return t.fail(t.stranded(settingFix("binlog_format", "ROW"), "the log has a statement on %s in place of its rows at %s", t.quotedTable(), f.open.start))
		case s.kind == redefineStatement || !isNamed:
			return t.fail(source.Reload(errUnfit("%s has been altered, renamed or dropped at %s", t.quotedTable(), f.open.start)))
		default:
			if err := f.sink.Change(&source.Change{Table: t.index, Operation: source.Truncate}); err != nil {
				return err
			}
		}
	}
	return nil
}
