package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"pimento/catalog/source"
	"pimento/catalog/source/debezium"
	"pimento/sql/pgerror"
)

// newKeyHeader marks a delete that a create will follow.
const newKeyHeader = "__debezium.newkey"

// missingTime is how long messages that are known to exist are waited for, since a transformation or a topic's retention may have dropped them.
const missingTime = 30 * time.Second

// endPoll is how long the topic of transactions is read before the table's is again.
const endPoll = 20 * time.Millisecond

// transactions passes a topic's events to a sink, and finds where the source's transactions end: none of them says so.
type transactions struct {
	merge
	table   source.Followed
	sink    source.Sink
	changes *debezium.Changes
	// checked is the last event whose schema was found fit for the table, or nil.
	checked        *debezium.Event
	checkedColumns []source.Column

	// count is how many events the open transaction has. The last of them came at lastAt.
	count  int
	id     string
	last   *kgo.Record
	lastAt time.Time
	// bounded is the last change's, and changed counts the changes of its transaction. ends is nil once it has failed.
	bounded debezium.Bounded
	changed int
	ends    *ends
	// resends counts only in a topic of one partition: a crash can leave a gap in one and not in another.
	resends debezium.Resends
	// awaitsCreate is set between the two events of a key's change.
	awaitsCreate bool
	// latest and truncated are the greatest Order of any event, and of a truncate. They count only among several partitions.
	latest, truncated int64
}

func (s *events) follow(ctx context.Context, r *reader, table source.Followed, sink source.Sink) error {
	t := &transactions{merge: merge{s, r, map[int32]*queue{}}, table: table, sink: sink, ends: &ends{source: s},
		changes: s.reader.NewChanges(table, sink.Change, func(columns []source.Column) error { return sink.Columns(0, columns) })}
	if _, orders, found := strings.Cut(string(table.Position), "@"); found {
		_, _ = fmt.Sscanf(orders, "%d/%d", &t.latest, &t.truncated) // position has written them
	} else if _, resends, found := strings.Cut(string(table.Position), "#"); found {
		t.resends = debezium.ParseResends(resends)
	}
	defer t.ends.close()
	tombstones := tombstoneWatch{isOff: table.Position == atStart}
	for {
		tombstones.check(ctx, r, sink)
		wait, err := t.drain(ctx)
		if err == nil {
			wait, err = t.settle(ctx, wait)
		}
		if err == nil {
			err = t.fetch(ctx, wait)
		}
		if err != nil {
			return err
		}
	}
}

func (t *transactions) position(applied offsets) source.Position {
	if resends := t.resends.String(); resends != "" && len(applied) == 1 {
		return applied.position() + "#" + source.Position(resends)
	} else if t.latest == 0 {
		return applied.position()
	}
	return applied.position() + source.Position(fmt.Sprintf("@%d/%d", t.latest, t.truncated))
}

// drain adds the events that are ready, and returns how long the next may take.
func (t *transactions) drain(ctx context.Context) (time.Duration, error) {
	for {
		e, wait, err := t.peek(ctx)
		if err != nil {
			return 0, t.stop(err, pgerror.Is(err, pgerror.ConnectionFailure))
		} else if e.Event == nil {
			return wait, nil
		}
		isChange := e.Op != debezium.Tombstone && e.Op != debezium.Note
		isRest := t.awaitsCreate && e.Op == debezium.Create || e.Transaction == t.id && (t.id != "" || t.count < t.source.batchSize)
		resends := t.resends
		isResent := isChange && len(t.reader.ends) == 1 && resends.Has(e.Event)
		if isChange && !isRest && !isResent {
			if err := t.commit(); err != nil {
				return 0, err
			}
		}
		// A copy with a key takes an event again, as compaction may have removed the first. Readers do not see it go back.
		if !isResent || len(t.table.Key) > 0 {
			if err := t.add(ctx, e); err != nil {
				return 0, t.stop(err, isChange && e.Transaction != "")
			}
		}
		t.pop(e)
		if t.count, t.last, t.lastAt, t.resends = t.count+1, e.Record, time.Now(), resends; isChange && !isResent {
			t.id, t.bounded, t.changed = e.Transaction, e.Bounded, t.changed+1
		}
		if isChange {
			t.awaitsCreate = e.Op == debezium.Delete && slices.ContainsFunc(e.Headers, func(h kgo.RecordHeader) bool { return h.Key == newKeyHeader })
		}
	}
}

// stop keeps what precedes an event that cannot be applied, unless that may be a part of its transaction.
func (t *transactions) stop(err error, isInside bool) error {
	if isInside || t.awaitsCreate {
		return err
	}
	return cmp.Or(t.commit(), err)
}

func (t *transactions) add(ctx context.Context, e event) error {
	isOrdered := len(t.reader.ends) > 1 && e.Op != debezium.Tombstone && e.Op != debezium.Note
	if isOrdered && (e.Order < t.truncated || e.Op == debezium.Truncate && e.Order < t.latest) {
		return forTable(errLost(`a truncate and another change of "%s" have come out of order, at offset %d of partition %d`, t.source.name, e.Offset, e.Partition).
			WithDetail("Kafka keeps their order only in a topic of one partition."))
	} else if err := t.checkColumns(ctx, e); err != nil {
		return err
	} else if err := t.changes.Add(e.Event); err != nil {
		return t.source.errAt(e.Record, err)
	}
	if isOrdered {
		if t.latest = max(t.latest, e.Order); e.Op == debezium.Truncate {
			t.truncated = e.Order
		}
	}
	return nil
}

// checkColumns reports a schema that is not the table's, unless a later one has undone the difference.
func (t *transactions) checkColumns(ctx context.Context, e event) error {
	if !e.HasSchema() || e.SharesSchema(t.checked) {
		return nil
	}
	columns, err := t.source.reader.Columns(e.Event)
	if err != nil {
		return t.source.errAt(e.Record, err)
	}
	if !slices.Equal(columns, t.table.Columns) && !slices.Equal(columns, t.checkedColumns) {
		latest, err := t.source.latestColumns(ctx, e)
		if err != nil {
			return forTable(err)
		} else if err := t.sink.Columns(0, latest); err != nil {
			return err
		}
	}
	t.checked, t.checkedColumns = e.Event, columns
	return nil
}

func (t *transactions) commit() error {
	if t.count == 0 {
		return nil
	} else if err := t.changes.End(); err != nil {
		return err
	}
	applied := t.applied()
	t.count, t.changed, t.id = 0, 0, ""
	return t.sink.Commit(t.position(applied), t.reader.timeOf(t.last, applied))
}

// settle is for when no event is ready. It ends the open transaction if nothing has come of it for a while, and returns how long to wait for more.
func (t *transactions) settle(ctx context.Context, wait time.Duration) (time.Duration, error) {
	t.sink.Behind(-1, t.applied().before(t.reader.ends))
	if t.awaitsCreate || t.id != "" && !t.isAtEnd() || t.resends.IsRepeating() && time.Since(t.lastAt) < missingTime {
		return wait, nil
	} else if t.id != "" {
		if left, err := t.timeLeft(ctx); err != nil || left > 0 {
			return min(wait, left), forTable(err)
		}
	}
	if err := t.commit(); err != nil || !t.isAtEnd() {
		return wait, err
	}
	return wait, t.sink.CaughtUp(t.position(t.applied()))
}

// timeLeft returns how long to wait for more of the open transaction before asking again, or 0 if it has ended.
func (t *transactions) timeLeft(ctx context.Context) (time.Duration, error) {
	timeout := t.source.timeout
	if t.bounded.Transaction != "" && t.ends != nil {
		events, err := t.ends.await(ctx, t.bounded, t.last.Timestamp, endPoll)
		switch _, isTables := errors.AsType[*source.TableError](forTable(err)); {
		case isTables && t.source.transactionTopic == "":
			if sink, ok := t.sink.(source.WarningSink); ok {
				sink.Warn(0, fmt.Errorf("transactions are taken to end after debezium_transaction_timeout, unless debezium_transaction_topic says where their ends are: %w", err))
			}
			t.ends = nil
		case err != nil || events < 0 && t.ends.expects(t.bounded):
			return time.Millisecond, err
		case events >= 0 && t.changed >= events:
			return 0, nil
		default:
			timeout = missingTime
		}
	}
	if left := timeout - time.Since(t.lastAt); left > 0 {
		return left, nil
	} else if err := t.reader.look(ctx); err != nil || !t.isAtEnd() { // the silence may be the link's
		return lookInterval, err
	}
	return 0, nil
}
