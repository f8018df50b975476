package mysql

import (
	"context"
	"database/sql/driver"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"io"
	"math"
	"os"

	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

const (
	// chunkBytes ends a chunk of wide rows early.
	chunkBytes = 1 << 20
	// nullLength stands for the length of a NULL.
	nullLength = math.MaxUint32
)

// chunk is some rows as MySQL gave them: each value's length in four bytes, and then its text.
type chunk struct {
	Rows int
	Data []byte
}

func (c *chunk) add(row []driver.Value) {
	c.Rows++
	for _, value := range row {
		start := len(c.Data)
		if c.Data = binary.LittleEndian.AppendUint32(c.Data, nullLength); value != nil {
			c.Data = appendText(c.Data, value)
			binary.LittleEndian.PutUint32(c.Data[start:], uint32(len(c.Data)-start-4))
		}
	}
}

func (c *chunk) decode(columns []*column, batch *vector.Batch) error {
	batch.Reset()
	batch.Rows = c.Rows
	data := c.Data
	for range c.Rows {
		for i, column := range columns {
			length := binary.LittleEndian.Uint32(data)
			if data = data[4:]; length == nullLength {
				batch.Columns[i].PushNull()
				continue
			}
			if err := column.push(data[:length], batch.Columns[i]); err != nil {
				return err
			}
			data = data[length:]
		}
	}
	return nil
}

// stream runs a query and releases its session. Another goroutine fetches, so that it can go on while emit blocks.
func stream(ctx context.Context, p *pool, s *session, query *selection, emit func(*vector.Batch) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	r := &relay{pool: p, chunks: make(chan chunk, 1)}
	var failure error
	go func() {
		defer close(r.chunks)
		failure = r.run(ctx, s, query.sql)
	}()
	batch := &vector.Batch{}
	for _, c := range query.columns {
		batch.Columns = append(batch.Columns, vector.New(c.Type.Kind))
	}
	for c := range r.chunks {
		if err := c.decode(query.columns, batch); err != nil {
			return err
		}
		if err := emit(batch); err != nil {
			return err
		}
	}
	return failure
}

// relay passes a result on in chunks. Once its session is wanted, the rest goes by way of a temporary file.
type relay struct {
	pool    *pool
	chunks  chan chunk
	spool   *os.File
	encoder *gob.Encoder
}

func (r *relay) run(ctx context.Context, s *session, sql string) error {
	var pending chunk
	err := s.query(ctx, sql, func(row []driver.Value) error {
		if pending.add(row); pending.Rows < vector.BatchRows && len(pending.Data) < chunkBytes {
			return nil
		}
		full := pending
		pending = chunk{Data: make([]byte, 0, min(len(full.Data), chunkBytes))}
		return r.offer(ctx, full)
	})
	r.pool.release(s)
	if r.spool != nil {
		defer func() { _ = r.spool.Close() }() // it has no name, and has been read or is not needed
		if err == nil {
			err = r.replay(ctx)
		}
	}
	if err != nil || pending.Rows == 0 {
		return err
	}
	return r.send(ctx, pending)
}

func (r *relay) offer(ctx context.Context, c chunk) (err error) {
	if r.spool == nil {
		select {
		case r.chunks <- c:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-r.pool.wanted:
		}
		if r.spool, err = unnamedFile(); err != nil {
			return spoolError(err)
		}
		r.encoder = gob.NewEncoder(r.spool)
	}
	return spoolError(r.encoder.Encode(c))
}

func (r *relay) replay(ctx context.Context) error {
	decoder := gob.NewDecoder(io.NewSectionReader(r.spool, 0, math.MaxInt64))
	for {
		var c chunk
		if err := decoder.Decode(&c); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return spoolError(err)
		}
		if err := r.send(ctx, c); err != nil {
			return err
		}
	}
}

func (r *relay) send(ctx context.Context, c chunk) error {
	select {
	case r.chunks <- c:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// unnamedFile returns a temporary file that goes when it is closed.
func unnamedFile() (*os.File, error) {
	file, err := os.CreateTemp("", "pimento-mysql-")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}

func spoolError(err error) error {
	if err == nil {
		return nil
	}
	return pgerror.New(pgerror.IOError, "could not keep rows in a temporary file: %v", err).WithHint("With a larger mysql_pool_max, none is needed.")
}
