package postgres

import (
	"cmp"
	"context"
	"io"
	"os"
	"sync"
	"time"

	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

const (
	// A block ends after this many bytes, or vector.BatchRows rows.
	blockBytes = 1 << 20
	// blocksAhead is how far the network may run ahead of the decoder.
	blocksAhead = 16
	// stallTime is how long a consumer may take no rows while others wait for its connection.
	stallTime = 200 * time.Millisecond
)

// blocks holds buffers, as *[]byte.
var blocks = sync.Pool{New: func() any { return new([]byte) }}

// receiver gathers the messages of a COPY, each of which is a row, into blocks for another goroutine.
type receiver struct {
	ctx     context.Context
	pool    *pool
	full    chan *[]byte
	block   *[]byte
	rows    int
	started bool
	// neverWaits is set if the consumer starts only after the last row.
	neverWaits bool
	// Once spool is set, it takes every block, and spooled has their sizes.
	spool   *os.File
	spooled []int
}

func newReceiver(ctx context.Context, p *pool) *receiver {
	r := &receiver{ctx: ctx, pool: p, full: make(chan *[]byte, blocksAhead)}
	r.startBlock()
	return r
}

func (r *receiver) startBlock() {
	r.block, r.rows = blocks.Get().(*[]byte), 0
	*r.block = (*r.block)[:0]
}

func (r *receiver) Write(row []byte) (int, error) {
	*r.block, r.started = append(*r.block, row...), true
	if r.rows++; r.rows < vector.BatchRows && len(*r.block) < blockBytes {
		return len(row), nil
	}
	return len(row), r.flush()
}

func (r *receiver) flush() (err error) {
	for r.spool == nil {
		if !r.neverWaits || len(r.full) < cap(r.full) {
			select {
			case r.full <- r.block:
				r.startBlock()
				return nil
			case <-r.ctx.Done():
				return context.Cause(r.ctx)
			case <-time.After(stallTime):
			}
		}
		if r.neverWaits || r.pool.waiting.Load() > 0 {
			if r.spool, err = os.CreateTemp("", "pimento-rows-"); err != nil {
				return errSpool(err)
			} else if err := os.Remove(r.spool.Name()); err != nil {
				return errSpool(err)
			}
		}
	}
	_, err = r.spool.Write(*r.block)
	r.spooled, *r.block, r.rows = append(r.spooled, len(*r.block)), (*r.block)[:0], 0
	return errSpool(err)
}

// finish takes the outcome of the COPY, whose connection is free by now, and delivers the remaining rows.
func (r *receiver) finish(outcome error) (err error) {
	if r.spool != nil {
		defer func() { err = cmp.Or(err, errSpool(r.spool.Close())) }()
	}
	if outcome != nil {
		return outcome
	}
	offset := int64(0)
	for _, size := range r.spooled {
		block := blocks.Get().(*[]byte)
		*block = vector.Resize(*block, size)
		if _, err := io.ReadFull(io.NewSectionReader(r.spool, offset, int64(size)), *block); err != nil {
			return errSpool(err)
		} else if err := r.deliver(block); err != nil {
			return err
		}
		offset += int64(size)
	}
	return r.deliver(r.block)
}

func (r *receiver) deliver(block *[]byte) error {
	select {
	case r.full <- block:
		return nil
	case <-r.ctx.Done():
		return context.Cause(r.ctx)
	}
}

func errSpool(err error) error {
	if err == nil {
		return nil
	}
	return pgerror.New(pgerror.IOError, "could not keep rows from PostgreSQL in a temporary file: %v", err)
}
