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
)

// event is the keys with which one write concerns one constraint.
type event struct {
	kind eventKind
	// table is the one that was written, and owner the one that has the constraint.
	table, owner, constraint catalog.OID
	database                 string
	// deferral is the zero value for an action, which cannot be deferred.
	deferral catalog.Deferral
	// write identifies the write. The last column of rows numbers its changes.
	write   int
	rows    spill.Queue
	space   spill.Space
	account memory.Account
}

func (e *event) push(c *Checker, rows *vector.Batch) error {
	if e.rows.Space == nil {
		e.space.Dir, e.account.Budget = c.SpillDir, c.Memory
		e.rows = spill.Queue{Space: &e.space, Held: e.account.Reserve()}
	}
	return e.rows.Push(rows)
}

func (e *event) close() {
	e.space.Close()
	e.account.Close()
	e.rows = spill.Queue{}
}

// eachChunk visits the event's rows in order.
func (e *event) eachChunk(visit func(*vector.Batch) error) error {
	chunks := chunker{visit: visit}
	if err := e.rows.Replay(chunks.add); err != nil {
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
