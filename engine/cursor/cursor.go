package cursor

import (
	"context"
	"errors"
	"iter"
	"slices"

	"pimento/engine/exec/spill"
	"pimento/sql/memory"
	"pimento/sql/vector"
)

// keptBudget is the budget of one cursor's rows, which go to a file from half of it.
const keptBudget = 4 << 20

// Emit takes a batch that is valid only during the call.
type Emit func(*vector.Batch) error

// Cursor is a position in a result. Rows are numbered from 1. It belongs to one goroutine at a time.
type Cursor struct {
	// query is nil once every row has been pulled from it.
	query   *query
	scrolls bool
	// pulled counts the rows that the query has made so far.
	pulled int64
	// position is the current row, 0 before the first, or pulled+1 after the last.
	position int64

	// kept has batches, and firsts the number of each one's first row.
	space  spill.Space
	kept   spill.Queue
	firsts []int64

	// batch is the one that was used last, and first the number of its first row.
	batch *vector.Batch
	first int64
	// part and reversed are what is emitted.
	part, reversed vector.Batch
}

type query struct {
	// next returns a batch that is valid until the next call, or nil at the end.
	next func() (*vector.Batch, error)
	// interrupt makes a call of next return soon. It may be called from any goroutine.
	interrupt context.CancelCauseFunc
	stop      func()
}

var errClosed = errors.New("the cursor was closed")

// New returns a cursor without rows. It gets them from Stream or Append.
func New(scrolls bool, spillDir string) *Cursor {
	c := &Cursor{scrolls: scrolls, space: spill.Space{Dir: spillDir}}
	c.kept = spill.Queue{Space: &c.space, Held: (&memory.Account{Budget: memory.NewBudget(keptBudget)}).Reserve()}
	return c
}

// Stream has the rows come from run, which starts at the first fetch.
func (c *Cursor) Stream(run func(context.Context, Emit) error) {
	ctx, cancel := context.WithCancelCause(context.Background())
	var failure error
	next, stop := iter.Pull(func(yield func(*vector.Batch) bool) {
		failure = run(ctx, func(batch *vector.Batch) error {
			if batch.Rows > 0 && !yield(batch) {
				return errClosed
			}
			return nil
		})
	})
	c.query = &query{interrupt: cancel, stop: stop, next: func() (*vector.Batch, error) {
		batch, _ := next()
		return batch, failure
	}}
}

// Append adds rows to a cursor that does not stream.
func (c *Cursor) Append(batch *vector.Batch) error {
	if batch.Rows == 0 {
		return nil
	}
	c.pulled += int64(batch.Rows)
	return c.keep(batch, c.pulled-int64(batch.Rows)+1)
}

func (c *Cursor) keep(batch *vector.Batch, first int64) error {
	c.firsts = append(c.firsts, first)
	return c.kept.Push(batch)
}

// Scrolls reports whether the cursor can go back.
func (c *Cursor) Scrolls() bool { return c.scrolls }

// Close stops the query and frees the rows.
func (c *Cursor) Close() {
	c.stopQuery()
	c.space.Close()
}

func (c *Cursor) stopQuery() {
	if c.query != nil {
		c.query.interrupt(errClosed)
		c.query.stop()
		c.query = nil
	}
}

// watch has the end of ctx interrupt the query, until the result is called.
func (c *Cursor) watch(ctx context.Context) (stop func() bool) {
	q := c.query
	if q == nil {
		return func() bool { return false }
	}
	return context.AfterFunc(ctx, func() { q.interrupt(context.Cause(ctx)) })
}

// Detach runs the query to its end and keeps its rows, so that the cursor no longer needs a transaction.
func (c *Cursor) Detach(ctx context.Context) error {
	defer c.watch(ctx)()
	if c.query != nil && !c.scrolls && c.batch != nil {
		if err := c.keep(c.batch, c.first); err != nil {
			return err
		}
	}
	for c.query != nil {
		if err := c.pull(true); err != nil {
			return err
		}
	}
	return nil
}

// pull makes the query's next batch the current one, if there is any.
func (c *Cursor) pull(keep bool) (err error) {
	if c.batch, err = c.query.next(); c.batch == nil {
		c.stopQuery()
		return err
	}
	c.first = c.pulled + 1
	if c.pulled += int64(c.batch.Rows); keep {
		return c.keep(c.batch, c.first)
	}
	return nil
}

// reach pulls until the query has made a row or has ended.
func (c *Cursor) reach(row int64) error {
	for c.query != nil && c.pulled < row {
		if err := c.pull(c.scrolls); err != nil {
			return err
		}
	}
	return nil
}

// load makes batch the one with a row that has been pulled, and returns the row's place in it.
func (c *Cursor) load(row int64) (place int, err error) {
	if c.batch == nil || row < c.first || row >= c.first+int64(c.batch.Rows) {
		i, found := slices.BinarySearch(c.firsts, row)
		if !found {
			i--
		}
		c.first = c.firsts[i]
		c.batch, err = c.kept.Read(i)
	}
	return int(row - c.first), err
}

func (c *Cursor) isOnRow() bool { return c.position >= 1 && c.position <= c.pulled }

// Current returns the number and some columns of the current row. The number is 0 if the cursor is on none.
func (c *Cursor) Current(columns []int) (row int64, values []vector.Value, err error) {
	if !c.isOnRow() {
		return 0, nil, nil
	}
	place, err := c.load(c.position)
	if err != nil {
		return 0, nil, err
	}
	for _, column := range columns {
		values = append(values, c.batch.Columns[column].Get(place).Clone())
	}
	return c.position, values, nil
}
