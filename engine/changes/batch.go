package changes

import (
	"slices"
	"time"

	"pimento/catalog/source"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

const (
	// A batch is full at batchBytes, which bounds a stream's memory at a few times that.
	batchBytes = 16 << 20
	// valueBytes and eventBytes are about what each takes, besides a value's data.
	valueBytes, eventBytes = 12, 32
)

// batch is the events that have been read and not applied.
type batch struct {
	// logs has those of each table, or nil. opened lists the tables that the open transaction has changed.
	logs, opened []*eventLog
	bytes        int
	// isBegun is set if an earlier batch has taken the start of its first transaction.
	isBegun                bool
	receipts, openReceipts []string
	// position is the end of the last whole transaction, or "". The source had nothing else until freshAt, which may be zero.
	position   source.Position
	freshAt    time.Time
	isCaughtUp bool
	// oldest and newest are the commits of the first and the last transaction that changed a table.
	oldest, newest time.Time
}

// event is a change, whose values are in its log's batches. A row number of -1 is none.
type event struct {
	operation source.Operation
	// In a table without a key, oldKey is a row of rows, and newKey means nothing.
	oldKey, newKey, row int32
	unchanged           []bool
}

// eventLog is one table's part of a batch.
type eventLog struct {
	*member
	events     []event
	keys, rows *vector.Batch
	// ended is the number of events whose transactions have, and transactions the number of those.
	ended, transactions int
}

func newBatch(tables int) *batch { return &batch{logs: make([]*eventLog, tables)} }

func (b *batch) isFull() bool { return b.bytes >= batchBytes }

func (b *batch) isEmpty() bool {
	return b.receipts == nil && !slices.ContainsFunc(b.logs, func(l *eventLog) bool { return l != nil && len(l.events) > 0 })
}

func (m *member) keyTypes() []*types.Type {
	list := make([]*types.Type, len(m.Key))
	for i, at := range m.Key {
		list[i] = m.types[at]
	}
	return list
}

func (b *batch) add(m *member, c *source.Change) error {
	l := b.logs[m.place]
	if l == nil {
		l = &eventLog{member: m, keys: vector.NewBatch(types.Kinds(m.keyTypes())), rows: vector.NewBatch(types.Kinds(m.types))}
		b.logs[m.place] = l
	}
	if err := l.check(c); err != nil {
		return err
	} else if len(l.events) == l.ended {
		b.opened = append(b.opened, l)
	}
	e := event{operation: c.Operation, oldKey: -1, newKey: -1, row: -1}
	if c.Old != nil && (c.Operation == source.Update || c.Operation == source.Delete) {
		if len(m.Key) > 0 {
			e.oldKey = b.pushKey(l, c.Old, nil, nil)
		} else {
			e.oldKey = b.pushRow(l, c.Old, nil)
		}
	}
	if c.Operation == source.Insert || c.Operation == source.Update {
		if slices.Contains(c.Unchanged, true) {
			e.unchanged = slices.Clone(c.Unchanged)
		}
		e.newKey, e.row = b.pushKey(l, c.New, c.Old, e.unchanged), b.pushRow(l, c.New, e.unchanged)
	}
	l.events, b.bytes = append(l.events, e), b.bytes+eventBytes+len(e.unchanged)
	return nil
}

// check fails for a change that does not say which row it means.
func (l *eventLog) check(c *source.Change) error {
	needsOld := c.Operation == source.Delete || c.Operation == source.Update && len(l.Key) == 0
	if needsOld && c.Old == nil || len(l.Key) == 0 && slices.Contains(c.Unchanged, true) {
		return pgerror.New(pgerror.DataException, "a change has no values by which to find its row").WithHint("Give the dataset a primary_key.")
	}
	for _, at := range l.Key {
		key := c.New
		if c.Operation == source.Truncate {
			break
		} else if c.Operation == source.Delete || c.Unchanged != nil && c.Unchanged[at] {
			key = c.Old
		}
		if key == nil || key[at].IsNull() {
			return pgerror.New(pgerror.NotNullViolation, `a change has no value for the key column "%s"`, l.Columns[at].Name)
		}
	}
	return nil
}

func (b *batch) pushKey(l *eventLog, row, old []vector.Value, unchanged []bool) int32 {
	for i, at := range l.Key {
		value := &row[at]
		if unchanged != nil && unchanged[at] {
			value = &old[at]
		}
		l.keys.Columns[i].PushValue(*value)
		b.bytes += valueBytes + len(value.Data)
	}
	l.keys.Rows++
	return int32(l.keys.Rows - 1)
}

func (b *batch) pushRow(l *eventLog, row []vector.Value, unchanged []bool) int32 {
	for i, column := range l.rows.Columns {
		if unchanged != nil && unchanged[i] {
			column.PushNull()
		} else {
			column.PushValue(row[i])
			b.bytes += valueBytes + len(row[i].Data)
		}
	}
	l.rows.Rows++
	return int32(l.rows.Rows - 1)
}

// end closes the open transaction. at may be zero.
func (b *batch) end(position source.Position, at time.Time, isCaughtUp bool) {
	if len(b.opened) > 0 || b.isBegun {
		if b.newest = at; at.IsZero() {
			b.newest = time.Now()
		}
		if b.oldest.IsZero() {
			b.oldest = b.newest
		}
	}
	for _, l := range b.opened {
		l.ended, l.transactions = len(l.events), l.transactions+1
	}
	b.receipts, b.openReceipts = append(b.receipts, b.openReceipts...), nil
	if b.opened, b.isBegun, b.position, b.isCaughtUp = b.opened[:0], false, position, isCaughtUp; at.After(b.freshAt) {
		b.freshAt = at
	}
}

// split moves the open transaction to a new batch.
func (b *batch) split() *batch {
	rest := newBatch(len(b.logs))
	rest.openReceipts = b.openReceipts
	for _, l := range b.opened {
		for _, e := range l.events[l.ended:] {
			_ = rest.add(l.member, l.change(e)) // it has been checked
		}
		l.events = l.events[:l.ended]
	}
	return rest
}

// change undoes add.
func (l *eventLog) change(e event) *source.Change {
	c := &source.Change{Operation: e.operation, Unchanged: e.unchanged}
	if e.row >= 0 {
		c.New = valuesOf(l.rows, int(e.row))
	}
	if e.oldKey >= 0 && len(l.Key) == 0 {
		c.Old = valuesOf(l.rows, int(e.oldKey))
	} else if e.oldKey >= 0 {
		c.Old = make([]vector.Value, len(l.Columns))
		for i, at := range l.Key {
			c.Old[at] = l.keys.Columns[i].Get(int(e.oldKey))
		}
	}
	return c
}

func valuesOf(rows *vector.Batch, row int) []vector.Value {
	values := make([]vector.Value, len(rows.Columns))
	for i, column := range rows.Columns {
		values[i] = column.Get(row)
	}
	return values
}
