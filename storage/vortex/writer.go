package vortex

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"unicode/utf8"

	"pimento/storage/vortex/internal/wire"
)

const (
	// ZoneRows is the length of the zones that a Writer makes.
	ZoneRows = 8192
	// ChunkRows is the most rows that a Writer puts in a chunk.
	ChunkRows = 8 * ZoneRows
)

// Compression is a Writer's strategy.
type Compression uint8

const (
	// BtrBlocks cascades lightweight encodings, chosen by sampling each chunk.
	// Every value can be read without decoding its neighbours.
	BtrBlocks Compression = iota
	// Zstd also tries Zstandard on strings: smaller files, slower cold reads.
	Zstd
)

// WriteOptions configure NewWriter.
type WriteOptions struct {
	Compression Compression
}

// Writer streams a table to a file. Only EncodeChunk is safe for concurrent
// use. After a failed write, every later call fails with the same error.
type Writer struct {
	typ     DType // of the root; immutable, as are schema and encoder
	schema  string
	encoder encoder

	out  io.Writer
	size int64
	err  error

	written  int
	columns  []writtenColumn
	pending  []*builder
	buffered int // rows in pending
	// short is a chunk that ends inside a zone. It waits, in place of pending
	// rows, to learn whether it is the last.
	short *Chunk

	segments  []wire.Locator
	checksums []byte
	metadata  map[string][]byte
}

// NewWriter starts a file with the given columns. The writer does not check
// values against their types: other readers expect valid UTF-8, decimals within
// their precision, and times before 24:00.
func NewWriter(w io.Writer, fields []Field, opts WriteOptions) (*Writer, error) {
	if err := checkByteOrder(); err != nil {
		return nil, err
	}
	t := DType{Kind: Struct, Fields: slices.Clone(fields)}
	if err := t.check(0); err != nil {
		return nil, invalid("%v", err)
	}
	if opts.Compression > Zstd {
		return nil, invalid("unknown compression %d", opts.Compression)
	}
	writer := &Writer{
		typ: t, schema: schemaOf(t), encoder: encoder{zstd: opts.Compression == Zstd}, out: w,
		columns: make([]writtenColumn, len(fields)), metadata: map[string][]byte{},
	}
	writer.resetPending()
	writer.write(wire.Buffer{Data: []byte(magic), Align: 1})
	return writer, writer.err
}

// Append adds rows: one vector per field, all of the same length, which may be
// any. It copies what it does not write at once.
func (w *Writer) Append(columns []Vector) error {
	if w.err != nil {
		return w.err
	}
	columns, n, err := w.normalize(columns)
	if err != nil {
		return err
	}
	w.append(columns, n)
	return w.err
}

// Chunk is an encoded group of rows. It shares no memory with its source.
type Chunk struct {
	schema     string
	rows, size int
	pieces     [][]piece   // by column
	zones      [][]summary // by column
}

// Rows returns the number of rows.
func (c *Chunk) Rows() int { return c.rows }

// Size returns the encoded size in bytes.
func (c *Chunk) Size() int { return c.size }

// EncodeChunk compresses up to ChunkRows rows, one vector per field, without
// changing the Writer. It may run on many goroutines, alongside any other
// method. The chunk suits any Writer with the same fields.
func (w *Writer) EncodeChunk(columns []Vector) (*Chunk, error) {
	columns, n, err := w.normalize(columns)
	if err != nil {
		return nil, err
	}
	if n > ChunkRows {
		return nil, invalid("a chunk has %d rows, more than %d", n, ChunkRows)
	}
	return w.encode(columns, 0, n)
}

// WriteChunk adds an encoded chunk's rows. Zones have a fixed length, so this
// is cheap only when the rows so far are a multiple of ZoneRows; otherwise the
// chunk is decoded and appended. Write short chunks last.
func (w *Writer) WriteChunk(c *Chunk) error {
	if c.schema != w.schema {
		return invalid("the chunk has other columns than the file")
	}
	if w.buffered%ZoneRows == 0 {
		w.flush()
	}
	switch {
	case w.err != nil || c.rows == 0:
	case w.buffered > 0 || w.short != nil:
		w.unpack(w.short)
		w.unpack(c)
	case c.rows%ZoneRows != 0:
		w.short = c
	default:
		w.writeChunk(c)
	}
	return w.err
}

// SetMetadata sets a user metadata entry at any time before Close. A file has
// at most 14, with keys of 1 to 64 bytes. Open loads them all.
func (w *Writer) SetMetadata(key string, value []byte) error {
	if key == "" || len(key) > maxKeyLen || key == checksumKey || !utf8.ValidString(key) || len(value) > math.MaxInt32 {
		return invalid("cannot store %d bytes of metadata under the key %q", len(value), key)
	}
	if _, replaces := w.metadata[key]; !replaces && len(w.metadata) == maxUserMetadata {
		return invalid("more than %d metadata entries", maxUserMetadata)
	}
	w.metadata[key] = bytes.Clone(value)
	return w.err
}

// Rows returns the number of rows added.
func (w *Writer) Rows() int {
	if w.short != nil {
		return w.written + w.short.rows
	}
	return w.written + w.buffered
}

// Size returns the bytes written so far: after Close, the file's size.
func (w *Writer) Size() int64 { return w.size }

// Stats returns a column's statistics over the rows that have reached the
// underlying writer: after Close, those of the file.
func (w *Writer) Stats(column int) Stats {
	t := w.typ.Fields[column].Type
	return parseStats(fileStats(w.columns[column].zones, t), t)
}

// Close writes the remaining rows and the file's tail. It does not sync or
// close the underlying writer.
func (w *Writer) Close() error {
	if w.short != nil {
		w.writeChunk(w.short)
		w.short = nil
	}
	w.flush()
	w.writeTail(w.writeZones())
	if w.err != nil {
		return w.err
	}
	w.err = invalid("the writer is closed")
	return nil
}

const (
	maxKeyLen       = 64
	maxUserMetadata = 14
	// maxPendingBytes is the size at which Append ends a chunk at the next zone.
	maxPendingBytes = 64 << 20
)

// writtenColumn is what the tail needs to know of a column.
type writtenColumn struct {
	chunks []*wire.Layout
	zones  []summary
}

// schemaOf identifies the columns' types, whatever their names.
func schemaOf(root DType) string {
	types := make([]DType, len(root.Fields))
	for i, f := range root.Fields {
		types[i] = f.Type
	}
	return fmt.Sprint(types)
}

func (w *Writer) normalize(columns []Vector) (normal []Vector, n int, err error) {
	if len(columns) != len(w.typ.Fields) {
		return nil, 0, invalid("%d vectors for %d columns", len(columns), len(w.typ.Fields))
	}
	normal = make([]Vector, len(columns))
	for i, f := range w.typ.Fields {
		n = columns[0].Len
		if err = checkShape(&columns[i], f.Type, n); err == nil {
			normal[i], err = normalize(&columns[i], f.Type, nil)
		}
		if err != nil {
			return nil, 0, fmt.Errorf("column %q: %w", f.Name, err)
		}
	}
	return normal, n, nil
}

// encode compresses the n rows from start of normalized columns.
func (w *Writer) encode(columns []Vector, start, n int) (*Chunk, error) {
	c := &Chunk{schema: w.schema, rows: n, zones: make([][]summary, len(columns))}
	for i := 0; n > 0 && i < len(columns); i++ {
		f := w.typ.Fields[i]
		for done := 0; done < n; done += ZoneRows {
			zone := columns[i].slice(f.Type, start+done, min(ZoneRows, n-done))
			c.zones[i] = append(c.zones[i], summarize(&zone, f.Type))
		}
		pieces, err := w.encoder.pieces(new(columns[i].slice(f.Type, start, n)), f.Type)
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", f.Name, err)
		}
		c.pieces = append(c.pieces, pieces)
		for _, p := range pieces {
			c.size += len(p.Data)
		}
	}
	return c, nil
}

func (w *Writer) append(columns []Vector, n int) {
	w.unpack(w.short)
	for start := 0; start < n && w.err == nil; {
		if w.buffered == 0 && n-start >= ChunkRows {
			w.encodeAndWrite(columns, start, ChunkRows)
			start += ChunkRows
			continue
		}
		rows, size := min(n-start, ZoneRows-w.buffered%ZoneRows), 0
		for i, b := range w.pending {
			b.add(&columns[i], start, rows)
			size += b.size()
		}
		start, w.buffered = start+rows, w.buffered+rows
		if w.buffered == ChunkRows || w.buffered%ZoneRows == 0 && size >= maxPendingBytes {
			w.flush()
		}
	}
}

// unpack appends the rows of a chunk, if there is one.
func (w *Writer) unpack(c *Chunk) {
	if c == nil || w.err != nil {
		return
	}
	w.short = nil
	defer catch(&w.err)
	columns := make([]Vector, len(c.pieces))
	for i, pieces := range c.pieces {
		t := w.typ.Fields[i].Type
		b := newBuilder(t, true)
		for _, piece := range pieces {
			root, err := wire.UnmarshalNode(piece.Data, wire.WrittenEncodings)
			must(err)
			p := newParser(len(piece.Data))
			b.add(p.vector(p.array(node{root, t, piece.rows})), 0, piece.rows)
		}
		columns[i] = b.vector()
	}
	w.append(columns, c.rows)
}

func (w *Writer) resetPending() {
	w.pending, w.buffered = w.pending[:0], 0
	for _, f := range w.typ.Fields {
		w.pending = append(w.pending, newBuilder(f.Type, false))
	}
}

func (w *Writer) flush() {
	if w.buffered == 0 || w.err != nil {
		return
	}
	columns := make([]Vector, len(w.pending))
	for i, b := range w.pending {
		columns[i] = b.vector()
	}
	w.encodeAndWrite(columns, 0, w.buffered)
	w.resetPending()
}

func (w *Writer) encodeAndWrite(columns []Vector, start, n int) {
	var c *Chunk
	if c, w.err = w.encode(columns, start, n); w.err == nil {
		w.writeChunk(c)
	}
}

func (w *Writer) writeChunk(c *Chunk) {
	for i, pieces := range c.pieces {
		column := &w.columns[i]
		column.zones = append(column.zones, c.zones[i]...)
		for _, p := range pieces {
			column.chunks = append(column.chunks, w.writeSegment(p))
		}
	}
	w.written += c.rows
}

func (w *Writer) writeSegment(p piece) *wire.Layout {
	w.segments, w.checksums = append(w.segments, w.write(p.Buffer)), le.AppendUint32(w.checksums, p.checksum)
	return &wire.Layout{ID: wire.FlatLayout, Rows: uint64(p.rows), Segments: []uint32{uint32(len(w.segments) - 1)}}
}

// write adds aligned bytes to the file, unless a write has failed.
func (w *Writer) write(b wire.Buffer) wire.Locator {
	for _, data := range [][]byte{make([]byte, wire.Padding(w.size, b.Align)), b.Data} {
		if w.err == nil && len(data) > 0 {
			var n int
			n, w.err = w.out.Write(data)
			w.size += int64(n)
		}
	}
	return wire.Locator{Offset: uint64(w.size) - uint64(len(b.Data)), Length: uint32(len(b.Data)), Align: b.Align}
}

// writeZones writes the zone tables, and returns the layout of the whole file.
func (w *Writer) writeZones() *wire.Layout {
	rows := uint64(w.written)
	root := &wire.Layout{ID: wire.StructLayout, Rows: rows}
	for i, column := range w.columns {
		layout := &wire.Layout{ID: wire.ChunkedLayout, Rows: rows, Children: column.chunks}
		if len(column.chunks) == 1 {
			layout = column.chunks[0]
		}
		if rows > 0 {
			table, metadata := zoneTable(column.zones, w.typ.Fields[i].Type)
			layout = &wire.Layout{ID: wire.ZonedLayout, Rows: rows, Metadata: metadata, Children: []*wire.Layout{layout, w.writeSegment(table)}}
		}
		root.Children = append(root.Children, layout)
	}
	return root
}

func (w *Writer) writeTail(root *wire.Layout) {
	stats := make([]wire.Stats, len(w.columns))
	for i, column := range w.columns {
		stats[i] = fileStats(column.zones, w.typ.Fields[i].Type)
	}
	footer := wire.Footer{Encodings: wire.WrittenEncodings, Layouts: wire.WrittenLayouts, Segments: w.segments}
	covered := [][]byte{
		wire.DTypePart: marshalDType(w.typ), wire.LayoutPart: root.Marshal(),
		wire.StatsPart: wire.MarshalStats(stats), wire.FooterPart: footer.Marshal(),
	}
	var script wire.Postscript
	write := func(data []byte) wire.Locator { return w.write(wire.Buffer{Data: data, Align: 8}) }
	for _, key := range slices.Sorted(maps.Keys(w.metadata)) {
		script.Metadata = append(script.Metadata, wire.Entry{Key: key, Locator: write(w.metadata[key])})
		covered = append(covered, []byte(key), w.metadata[key])
	}
	sums := le.AppendUint32(w.checksums, tailChecksum(append(covered, w.checksums)))
	script.Metadata = append(script.Metadata, wire.Entry{Key: checksumKey, Locator: write(sums)})
	for i := range script.Parts {
		script.Parts[i] = write(covered[i])
	}
	end := script.Marshal()
	write(append(le.AppendUint16(le.AppendUint16(end, formatVersion), uint16(len(end))), magic...))
}
