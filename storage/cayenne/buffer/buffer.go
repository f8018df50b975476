// Package buffer holds a table's recent rows in memory.
//
// A Buffer is immutable. Append returns a longer one that shares its memory and
// writes only past its end, so readers need no lock and an append costs what it
// adds. The price is that history is linear: appending to a Buffer invalidates
// every Buffer that was made from it before.
package buffer

import (
	"math"
	"slices"

	"pimento/sql/expr"
	"pimento/sql/vector"
	"pimento/storage/cayenne/codec"
	"pimento/storage/cayenne/index"
	"pimento/storage/cayenne/rowset"
	"pimento/storage/cayenne/schema"
	"pimento/storage/cayenne/stats"
)

// BlockRows is the length of every block but the last.
const BlockRows = vector.BatchRows

// Buffer is a list of rows, with their indexes.
type Buffer struct {
	schema      *schema.Table
	full        []*block
	tail        *block // nil if the last block is full
	rows, bytes int
	indexes     []indexRuns
}

type indexRuns struct {
	id   uint32
	runs index.Stack
}

// New returns an empty buffer.
func New(table *schema.Table) *Buffer {
	b := &Buffer{schema: table, indexes: make([]indexRuns, len(table.Indexes))}
	for i := range b.indexes {
		b.indexes[i].id = table.Indexes[i].ID
	}
	return b
}

// Schema returns the definition under which the rows were written.
func (b *Buffer) Schema() *schema.Table { return b.schema }

// Rows returns the number of rows.
func (b *Buffer) Rows() int { return b.rows }

// Bytes estimates the memory that the rows and their keys take.
func (b *Buffer) Bytes() int { return b.bytes }

// Append returns the buffer with a copy of a batch of flat vectors at its end.
// Its indexes may leave out the positions in deleted.
func (b *Buffer) Append(batch *vector.Batch, deleted rowset.Set) *Buffer {
	next := *b
	for from := 0; from < batch.Rows; {
		to := min(batch.Rows, from+BlockRows-next.rows%BlockRows)
		next.tail = next.tail.extended(batch, from, to)
		next.rows += to - from
		if from = to; next.tail.rows == BlockRows {
			next.full, next.tail = append(next.full, next.tail), nil
		}
	}
	next.bytes += codec.BatchBytes(batch)
	next.indexes = slices.Clone(b.indexes)
	for i := range b.schema.Indexes {
		run := index.NewRun(b.schema, &b.schema.Indexes[i], batch, b.rows)
		next.indexes[i].runs, next.bytes = next.indexes[i].runs.Push(run, deleted), next.bytes+run.Bytes()
	}
	return &next
}

// Index returns the runs of an index, and whether the buffer has it.
func (b *Buffer) Index(id uint32) (index.Stack, bool) {
	for _, x := range b.indexes {
		if x.id == id {
			return x.runs, true
		}
	}
	return nil, false
}

// WithIndex returns the buffer with an index that its schema lacks.
func (b *Buffer) WithIndex(id uint32, runs index.Stack) *Buffer {
	next := *b
	next.indexes = append(slices.Clip(b.indexes), indexRuns{id, runs})
	return &next
}

func (b *Buffer) block(number int) *block {
	if number < len(b.full) {
		return b.full[number]
	}
	return b.tail
}

// Read resets out to all of a block's values of the column at a position in
// Schema. The result is flat and shallow.
func (b *Buffer) Read(column, block int, out *vector.Vector) {
	b.block(block).columns[column].view(out)
}

// Summary returns the statistics of a column in one block. They are computed on first use.
func (b *Buffer) Summary(column, block int) stats.Summary {
	return b.block(block).summary(column, b.schema.Columns[column].Type)
}

// EncodeRows returns the log record of a batch of a table's rows, in flat vectors.
func EncodeRows(table *schema.Table, batch *vector.Batch) []byte {
	record := codec.AppendInt(make([]byte, 0, codec.BatchBytes(batch)+8*len(table.Columns)+8), len(table.Columns))
	for i := range table.Columns {
		record = codec.AppendInt(record, int(table.Columns[i].ID))
	}
	return codec.AppendBatch(record, batch)
}

// DecodeRows appends the rows of a log record to out, which has the table's
// columns. A column that the record lacks has its Missing value.
func DecodeRows(table *schema.Table, record []byte, out *vector.Batch) error {
	r := codec.NewReader(record)
	ids := make([]expr.ColumnID, r.Count())
	for i := range ids {
		ids[i] = expr.ColumnID(r.Int(math.MaxInt32))
	}
	var stored vector.Batch
	r.Batch(&stored)
	r.Require(len(stored.Columns) == len(ids) && stored.Rows <= BlockRows)
	if err := r.Finish(); err != nil {
		return err
	}
	for i, column := range table.Columns {
		var values *vector.Vector
		if at := slices.Index(ids, column.ID); at >= 0 {
			values = stored.Columns[at]
		} else {
			values = &vector.Vector{}
			values.SetConstant(column.Type.Kind, column.Missing, stored.Rows)
		}
		if min(values.Kind, vector.Decimal64) != column.Type.Kind {
			return codec.ErrMalformed
		}
		out.Columns[i].Append(values)
	}
	out.Rows += stored.Rows
	return nil
}
