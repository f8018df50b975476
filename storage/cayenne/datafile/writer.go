package datafile

import (
	"bufio"
	"errors"
	"io"
	"slices"

	"pimento/sql/vector"
	"pimento/storage/cayenne/index"
	"pimento/storage/cayenne/schema"
	"pimento/storage/cayenne/stats"
	"pimento/storage/objstore"
	"pimento/storage/vortex"
)

const (
	// ZoneRows is the length of the ranges of rows that have their own bounds.
	ZoneRows = vortex.ZoneRows
	// ChunkRows is the most rows in a Chunk.
	ChunkRows = vortex.ChunkRows
)

// Chunk is rows that are encoded, summarized and indexed, and not yet in a file.
type Chunk struct {
	fields    []vortex.Field
	encoded   *vortex.Chunk
	summaries []stats.Summary
	runs      []*index.Run
}

// Encode does all the costly work on up to ChunkRows rows in flat vectors.
// The result shares no memory with them.
func Encode(table *schema.Table, batch *vector.Batch, compression vortex.Compression) (*Chunk, error) {
	chunk := &Chunk{}
	columns := make([]vortex.Vector, len(table.Columns))
	for i := range table.Columns {
		column, values := &table.Columns[i], narrowed(batch.Columns[i])
		summary := stats.Summarize(column.Type, values)
		stored, exported := exportColumn(column, values, summary.Bounds)
		chunk.summaries = append(chunk.summaries, summary)
		chunk.fields = append(chunk.fields, vortex.Field{Name: column.Name, Type: stored})
		columns[i] = exported
	}
	for i := range table.Indexes {
		chunk.runs = append(chunk.runs, index.NewRun(table, &table.Indexes[i], batch, 0))
	}
	encoder, err := vortex.NewWriter(io.Discard, chunk.fields, vortex.WriteOptions{Compression: compression})
	if err != nil {
		return nil, err
	}
	chunk.encoded, err = encoder.EncodeChunk(columns)
	return chunk, err
}

// Rows returns the number of rows.
func (c *Chunk) Rows() int { return c.encoded.Rows() }

// Writer streams chunks to a new file. It holds their keys until Finish.
type Writer struct {
	Place
	table    *schema.Table
	fields   []vortex.Field
	object   objstore.Writer // nil once closed
	buffered *bufio.Writer
	out      *vortex.Writer
	columns  []*stats.Collector
	runs     [][]*index.Run
	keyBytes int
}

// Create starts a file that accepts the given chunk, without adding it.
func Create(place Place, table *schema.Table, like *Chunk) (*Writer, error) {
	object, err := place.Store.Create(place.data().Name)
	if err != nil {
		return nil, err
	}
	w := &Writer{Place: place, table: table, fields: like.fields, object: object,
		buffered: bufio.NewWriterSize(object, 32<<10), runs: make([][]*index.Run, len(table.Indexes))}
	for i := range table.Columns {
		w.columns = append(w.columns, stats.NewCollector(table.Columns[i].Type))
	}
	if w.out, err = vortex.NewWriter(w.buffered, w.fields, vortex.WriteOptions{}); err != nil {
		return nil, errors.Join(err, w.Abort())
	}
	return w, nil
}

// Accepts reports whether a chunk has the file's types and would start a zone.
func (w *Writer) Accepts(c *Chunk) bool {
	return w.Rows()%ZoneRows == 0 && slices.EqualFunc(w.fields, c.fields, func(a, b vortex.Field) bool {
		return a.Type.String() == b.Type.String()
	})
}

// Add appends a chunk that the file Accepts, and takes it over.
func (w *Writer) Add(c *Chunk) error {
	for i, summary := range c.summaries {
		w.columns[i].Add(summary)
	}
	for i, run := range c.runs {
		run.Shift(w.Rows())
		w.runs[i] = append(w.runs[i], run)
		w.keyBytes += run.Bytes()
	}
	return w.out.WriteChunk(c.encoded)
}

// Rows returns the number of rows so far.
func (w *Writer) Rows() int { return w.out.Rows() }

// Size returns the bytes written so far.
func (w *Writer) Size() int64 { return w.out.Size() }

// KeyBytes returns the memory that the keys so far take.
func (w *Writer) KeyBytes() int { return w.keyBytes }

// Finish writes the file's tail and its index runs, and syncs their contents
// but not their names. After a failure the caller must Abort.
func (w *Writer) Finish(full bool) (*File, error) {
	if err := w.out.Close(); err != nil {
		return nil, err
	}
	if err := w.buffered.Flush(); err != nil {
		return nil, err
	}
	object := w.object
	w.object = nil
	if err := objstore.Seal(object); err != nil {
		return nil, err
	}
	meta := Meta{Rows: w.Rows(), Size: int(w.Size()), Full: full}
	for i, column := range w.table.Columns {
		meta.Columns = append(meta.Columns, ColumnMeta{column.ID, column.Type.OID, w.columns[i].Summary()})
	}
	for i, definition := range w.table.Indexes {
		summary, err := writeIndex(w.index(definition.ID), index.Cursors(w.runs[i]), objstore.Seal)
		if err != nil {
			return nil, err
		}
		meta.Indexes = append(meta.Indexes, IndexMeta{definition.ID, summary})
	}
	return New(w.Place, meta), nil
}

func writeIndex(object objstore.Object, runs []index.Cursor, end func(objstore.Writer) error) (index.Summary, error) {
	out, err := object.Store.Create(object.Name)
	if err != nil {
		return index.Summary{}, err
	}
	summary, err := index.Write(out, runs)
	if err != nil {
		return summary, errors.Join(err, objstore.Abandon(out))
	}
	return summary, end(out)
}

// Abort removes whatever was written.
func (w *Writer) Abort() error {
	var err error
	if w.object != nil {
		err, w.object = objstore.Abandon(w.object), nil
	}
	for _, definition := range w.table.Indexes {
		err = errors.Join(err, w.Store.Remove(w.index(definition.ID).Name))
	}
	return errors.Join(err, w.Store.Remove(w.data().Name))
}
