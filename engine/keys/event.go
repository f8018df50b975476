package keys

import (
	"pimento/catalog"
	"pimento/engine/exec/spill"
	"pimento/sql/memory"
	"pimento/sql/vector"
)

// Keys are looked up this many at a time. Each chunk may cost a pass over an index or a table.
const (
	chunkRows  = 64 * vector.BatchRows
	chunkBytes = 16 << 20
)

// eventKind says what happened to an event's keys.
type eventKind uint8

const (
	referenced eventKind = iota // rows now refer to them
	deleted                     // their rows were deleted
	updated                     // their rows got other keys, which follow them in the event
	entered                     // they entered a deferrable unique index
	triggered                   // none: the event is a trigger's turn
)

// event is the keys with which one write concerns one constraint.
type event struct {
	kind eventKind
	// table is the one that was written, and owner the one that has the constraint.
	table, owner, constraint catalog.OID
	database                 string
	// deferral is the zero value for an action, which cannot be deferred.
	deferral catalog.Deferral
	// acts is set if the event changes rows, and does not just check them.
	acts bool
	// The last column of the rows numbers the transaction's changes, from first on.
	first int64
	// The rows are those of full and then the first kept ones of tail.
	full *overflow
	tail vector.Batch
	kept int
	// These are set if the kind is triggered.
	trigger  *catalog.Trigger
	occasion Occasion
}

// overflow holds whole batches, within the memory budget.
type overflow struct {
	spill.Queue
	space   spill.Space
	account memory.Account
}

func (e *event) isEmpty() bool { return e.full == nil && e.kept == 0 }

func (e *event) push(c *Checker, rows *vector.Batch) error {
	if e.isEmpty() {
		e.first = changeAt(rows, 0)
	}
	if e.kept > 0 && e.kept+rows.Rows > vector.BatchRows {
		if e.full == nil {
			e.full = &overflow{space: spill.Space{Dir: c.SpillDir}, account: memory.Account{Budget: c.Memory}}
			e.full.Queue = spill.Queue{Space: &e.full.space, Held: e.full.account.Reserve()}
			c.Pending.own(e)
		}
		if err := e.full.Push(&e.tail); err != nil {
			return err
		}
		e.tail.Reset()
	}
	e.tail.Append(rows)
	e.kept = e.tail.Rows
	return nil
}

func changeAt(rows *vector.Batch, row int) int64 {
	return rows.Columns[len(rows.Columns)-1].Get(row).Int()
}

// absorb adds the rows of a later event of the same sort, if they are few and none of e's has been undone.
func (e *event) absorb(later *event) bool {
	if e.kind == triggered || later.full != nil || e.kept < e.tail.Rows || e.kept+later.kept > vector.BatchRows {
		return false
	}
	e.tail.Append(&later.tail)
	e.kept = e.tail.Rows
	return true
}

// eachChunk visits the event's rows in order.
func (e *event) eachChunk(visit func(*vector.Batch) error) error {
	tail := gather(&e.tail, vector.Identity(e.kept))
	if e.full == nil {
		return visit(tail)
	}
	chunks := chunker{visit: visit}
	if err := e.full.Replay(chunks.add); err != nil {
		return err
	}
	if err := chunks.add(tail); err != nil {
		return err
	}
	return chunks.flush()
}

// chunker gathers batches into chunks.
type chunker struct {
	visit func(*vector.Batch) error
	rows  vector.Batch
}

func (c *chunker) add(batch *vector.Batch) error {
	if c.rows.Append(batch); c.rows.Rows < chunkRows && c.rows.Size() < chunkBytes {
		return nil
	}
	return c.flush()
}

func (c *chunker) flush() error {
	rows := c.rows
	if c.rows = (vector.Batch{}); rows.Rows == 0 {
		return nil
	}
	return c.visit(&rows)
}
