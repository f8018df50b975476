package vortex

import "io"

type scratch struct{}

// Scalar is one value of a column that is not nested.
type Scalar struct {
	// Valid is false for a null, or for a bound that is unknown.
	Valid bool
	// Int and High are the low and high halves of a 128-bit integer: a Bool
	// (0 or 1), an integer, a date, a time or an unscaled Decimal. Int alone
	// is the value whenever High == Int>>63.
	Int, High int64
	// Float is a float of any width.
	Float float64
	// Bytes is a Utf8, Binary or UUID.
	Bytes []byte
}

// Stats describe a zone or a whole column.
type Stats struct {
	// Min and Max bound the values that are neither null nor NaN. Strings and
	// UUIDs compare by bytes, and -0 is below +0. A bound that is not Valid is
	// unknown (or there are no such values) and proves nothing.
	Min, Max Scalar
	// Exact reports that Min and Max are values of the column. Bounds of long
	// strings are not.
	Exact bool
	// NullCount and NaNCount are -1 when unknown.
	NullCount, NaNCount int
}

// Zones are the statistics of a column's consecutive row ranges.
type Zones struct {
	// Rows is the length of every zone but the last: ZoneRows in files that
	// this package writes.
	Rows  int
	Stats []Stats
}

// SegmentKey names a segment in a Cache.
type SegmentKey struct {
	// File is unique to each call of Open.
	File uint64
	// Index numbers the file's segments.
	Index int
}

// Segment is a verified and parsed chunk of one column. It is immutable.
type Segment struct{ size int }

// Size is the memory that the segment holds, in bytes.
func (s *Segment) Size() int { return s.size }

// Cache keeps parsed segments for any number of files. It must be safe for
// concurrent use, and may drop any entry at any time.
type Cache interface {
	// Get returns a segment, or nil.
	Get(SegmentKey) *Segment
	Put(SegmentKey, *Segment)
	Delete(SegmentKey)
}

// NewCache returns a Cache that holds about maxBytes of segments.
func NewCache(maxBytes int64) Cache { return nil }

// ReadOptions configure Open.
type ReadOptions struct {
	// Cache keeps parsed segments. Without one, a segment lasts only while a
	// Vector that was read from it does.
	Cache Cache
}

// File is an open Vortex file. It is safe for concurrent use.
type File struct{}

// Open reads the tail of a file of size bytes, usually with one call of r.
// Errors of r are returned wrapped, and are not ErrCorrupt unless the file is
// shorter than size.
func Open(r io.ReaderAt, size int64, opts ReadOptions) (*File, error) {
	return nil, unsupported("reading")
}

// Fields returns the columns' names and types. A file whose root is not a
// non-nullable struct has one column with an empty name.
func (f *File) Fields() []Field { return nil }

// Rows returns the number of rows.
func (f *File) Rows() int { return 0 }

// Column returns the column of Fields()[i].
func (f *File) Column(i int) *Column { return nil }

// Metadata returns the value of a user metadata entry, or nil.
func (f *File) Metadata(key string) []byte { return nil }

// Size estimates the memory that the File holds outside the cache, in bytes.
func (f *File) Size() int { return 0 }

// Evict drops the file's segments from the cache. The File stays usable.
func (f *File) Evict() {}

// Column reads one column of a File. It is safe for concurrent use. Reads are
// fastest when they stay inside one chunk and start at a multiple of 1,024
// rows in it, as a zone does.
type Column struct{}

// Type returns the column's type.
func (c *Column) Type() DType { return DType{} }

// Stats returns the statistics of the whole column, without I/O.
func (c *Column) Stats() Stats { return Stats{} }

// Zones returns the column's zone statistics, which are loaded once and must
// not be changed. A column without any has one zone of unknown statistics.
func (c *Column) Zones() (*Zones, error) { return nil, unsupported("reading") }

// Read decodes the n rows from start into dst, in any Form.
func (c *Column) Read(start, n int, dst *Vector) error { return unsupported("reading") }

// Take decodes the rows start+rows[i] into dst, which gets len(rows) rows in
// any Form. Rows must be sorted. Sparse rows are read one by one, without
// decoding their neighbours, so Take also serves point lookups.
func (c *Column) Take(start int, rows []uint32, dst *Vector) error { return unsupported("reading") }

// Value reads a single row of a column that is not nested.
func (c *Column) Value(row int) (Scalar, error) { return Scalar{}, unsupported("reading") }

// Filter clears bit i of mask, for i below n, unless row start+i is not null
// and lo <= value <= hi. It works on the encoded data, and skips blocks whose
// bits are already clear. The column must be an integer, Date, Time,
// Timestamp or Decimal (compared unscaled).
func (c *Column) Filter(start, n int, lo, hi int64, mask []uint64) error {
	return unsupported("reading")
}

// Flatten turns a Constant or Dictionary vector into a Flat one.
func (v *Vector) Flatten() {}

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
type Writer struct{}

// NewWriter starts a file with the given columns.
func NewWriter(w io.Writer, fields []Field, opts WriteOptions) (*Writer, error) {
	return nil, unsupported("writing")
}

// Append adds rows: one vector per field, all of the same length, which may be
// any. It copies what it does not write at once.
func (w *Writer) Append(columns []Vector) error { return unsupported("writing") }

// Chunk is an encoded group of rows. It shares no memory with its source.
type Chunk struct{}

// Rows returns the number of rows.
func (c *Chunk) Rows() int { return 0 }

// Size returns the encoded size in bytes.
func (c *Chunk) Size() int { return 0 }

// EncodeChunk compresses up to ChunkRows rows, one vector per field, without
// changing the Writer. It may run on many goroutines, alongside any other
// method. The chunk suits any Writer with the same fields.
func (w *Writer) EncodeChunk(columns []Vector) (*Chunk, error) { return nil, unsupported("writing") }

// WriteChunk adds an encoded chunk's rows. Zones have a fixed length, so this
// is cheap only when the rows so far are a multiple of ZoneRows; otherwise the
// chunk is decoded and appended. Write short chunks last.
func (w *Writer) WriteChunk(c *Chunk) error { return unsupported("writing") }

// SetMetadata sets a user metadata entry at any time before Close. A file has
// at most 14, with keys of 1 to 64 bytes. Open loads them all.
func (w *Writer) SetMetadata(key string, value []byte) error { return unsupported("writing") }

// Rows returns the number of rows added.
func (w *Writer) Rows() int { return 0 }

// Size returns the bytes written so far: after Close, the file's size.
func (w *Writer) Size() int64 { return 0 }

// Stats returns a column's statistics over the rows written so far: after
// Close, those of the file.
func (w *Writer) Stats(column int) Stats { return Stats{} }

// Close writes the remaining rows and the file's tail. It does not sync or
// close the underlying writer.
func (w *Writer) Close() error { return unsupported("writing") }
