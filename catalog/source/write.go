package source

import (
	"context"

	"pimento/sql/types"
	"pimento/sql/vector"
)

// Writable is a Source whose rows can be changed.
type Writable interface {
	// Link is equal for sources that one Transaction can change.
	Link() string
	// Begin does no I/O. isolation is a level as SQL spells it.
	Begin(isolation string) Transaction
}

// Transaction is one of another system. Its Writers may be read at once, and all else is for one goroutine.
type Transaction interface {
	// Join returns a source of the same Link as the transaction sees it.
	Join(s Source) Writer
	// Mark returns the current point, which is not 0, for RollbackTo, after which later ones are invalid.
	Mark() int
	RollbackTo(mark int)
	// Release forgets a mark and the later ones, or all with 0.
	Release(mark int)
	// Commit ends the transaction even if it fails. Rollback does nothing once it has ended.
	Commit(ctx context.Context) error
	Rollback()
}

// Writer is a Source inside a transaction. A request that has the column Address locks the rows that it reads.
type Writer interface {
	Source
	// Write returns which of the rows it has acted on, and those as they were stored, or had been.
	// Of an Insert that leaves some out, only the number is known, and so made names the first ones.
	Write(ctx context.Context, w *Write) (made []uint32, stored *vector.Batch, err error)
}

// Address is the column by which a Write names the rows that it updates or deletes. No table has one of its name.
var Address = Column{Name: "\x00", Type: types.Int8, Mod: types.NoMod}

// What a Write's Mask says of a column.
const (
	Given     = 'v'
	Defaulted = 'd'
	Untouched = '-'
	// Forced and Offered stand for Given in an Insert with OVERRIDING SYSTEM VALUE and OVERRIDING USER VALUE.
	Forced, Offered = 's', 'u'
)

// Operation is what a Write or a Change does.
type Operation uint8

// The operations. No Write truncates.
const (
	Insert Operation = iota
	Update
	Delete
	Truncate
)

// Write is one Operation on some rows.
type Write struct {
	Operation Operation
	Columns   []Column
	// Mask has a byte for each column, unless the rows are deleted.
	Mask string
	// Addresses is nil in an Insert. Old is set only in an Update, and New is nil in a Delete.
	Addresses []int64
	Old, New  *vector.Batch
	// Conflict, if set, is an Insert's ON CONFLICT.
	Conflict *Conflict
}

// Conflict is an ON CONFLICT clause. Its SQL is PostgreSQL's, and calls the rows "t" and "excluded".
type Conflict struct {
	// Key and Constraint are empty if any conflict counts.
	Key        []string
	Constraint string
	// Set is nil for DO NOTHING.
	Set   []Assignment
	Where string
}

// Assignment sets one of a Write's columns. An empty Value means that column of the excluded row.
type Assignment struct {
	Column int
	Value  string
}

// InTransaction reports whether the table's Source is a Writer.
func (t *Table) InTransaction() bool {
	_, ok := t.Source.(Writer)
	return ok
}

// Write changes the table, whose Source is a Writer.
func (t *Table) Write(ctx context.Context, w *Write) (made []uint32, stored *vector.Batch, err error) {
	w.Columns = t.Columns
	if made, stored, err = t.Source.(Writer).Write(ctx, w); ctx.Err() != nil {
		return nil, nil, context.Cause(ctx)
	} else if err != nil {
		return nil, nil, t.Explain(err)
	} else if t.Wrote != nil {
		err = t.Wrote(w, stored)
	}
	return made, stored, err
}
