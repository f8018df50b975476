package jobs

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash"
	"hash/crc32"
	"io"
	"os"

	"pimento/sql/pgerror"
	"pimento/storage/objstore"
)

const (
	// ChunkRows is how many rows each chunk but the last has.
	ChunkRows = 10_000
	// A result's file has parts, which are its schema and its chunks, and then an index entry for each: its end and its checksum.
	entryBytes = 8 + 4
	// resultsPerStore keeps a runaway query from taking the room of all others.
	resultsPerStore = 4
	bufferBytes     = 256 << 10
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Writer takes a job's result.
type Writer struct {
	store *Store
	file  *os.File
	// buffer keeps its first error, and writes to file and checksum.
	buffer   *bufio.Writer
	checksum hash.Hash32
	index    []byte
	// bytes is what has been written, and rowBytes the part of that which maxBytes limits.
	rows, bytes, rowBytes, maxBytes int64
}

func (s *Store) createResult(id string, maxBytes int64) (*Writer, error) {
	file, err := s.create(id + resultSuffix)
	if err != nil {
		return nil, writeFailure(err)
	}
	checksum := crc32.New(castagnoli)
	return &Writer{store: s, file: file, buffer: bufio.NewWriterSize(io.MultiWriter(file, checksum), bufferBytes), checksum: checksum, maxBytes: maxBytes}, nil
}

// Begin takes the schema, in JSON. It comes first.
func (w *Writer) Begin(schema []byte) {
	w.write(schema)
	w.endPart()
}

// Add takes a row in JSON, unless it would pass a limit.
func (w *Writer) Add(row []byte) error {
	size, limit := int64(len(row)), w.store.config.MaxBytes
	switch w.rowBytes += size; {
	case w.maxBytes > 0 && w.rowBytes > w.maxBytes:
		return pgerror.New(pgerror.ProgramLimitExceeded, "the result is larger than its maximum_size of %d bytes", w.maxBytes)
	case w.bytes+size > limit/resultsPerStore:
		return pgerror.New(pgerror.ProgramLimitExceeded, "the result is larger than the limit of %d bytes", limit/resultsPerStore).
			WithHint("Select less, or raise --async-max-disk, of which one result may take a quarter.")
	case w.store.usedBytes.Load()+size > limit:
		return pgerror.New(pgerror.DiskFull, "the results of all queries have reached the limit of %d bytes", limit).
			WithHint("Wait until some expire, or raise --async-max-disk.")
	}
	w.AddCommitted(row)
	_, err := w.buffer.Write(nil)
	return writeFailure(err)
}

var opening, comma, closing = []byte("["), []byte(","), []byte("]")

// AddCommitted takes a row that reports on work which may have committed, and which no limit must therefore fail.
func (w *Writer) AddCommitted(row []byte) {
	if w.rows%ChunkRows == 0 {
		w.write(opening)
	} else {
		w.write(comma)
	}
	w.write(row)
	if w.rows++; w.rows%ChunkRows == 0 {
		w.endChunk()
	}
}

func (w *Writer) write(p []byte) {
	_, _ = w.buffer.Write(p) // Add and seal report the error
	w.bytes += int64(len(p))
	w.store.usedBytes.Add(int64(len(p)))
}

func (w *Writer) endChunk() {
	w.write(closing)
	w.endPart()
}

func (w *Writer) endPart() {
	_ = w.buffer.Flush() // Add and seal report the error
	w.index = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(w.index, uint64(w.bytes)), w.checksum.Sum32())
	w.checksum.Reset()
}

func (w *Writer) seal() error {
	if w.rows%ChunkRows != 0 {
		w.endChunk()
	}
	w.write(w.index)
	return writeFailure(errors.Join(w.buffer.Flush(), objstore.Seal(w.file), w.store.syncNames()))
}
