package copyformat

import (
	"errors"
	"io"
	"slices"

	"pimento/sql/pgerror"
)

const (
	// Blocks double from the first size to the full one, so a small COPY stays small.
	firstBlockBytes = 16 << 10
	fullBlockBytes  = 512 << 10
	// maxRecordBytes bounds what an unclosed quote or a wrong length can make us hold.
	maxRecordBytes = 256 << 20
)

// Block is a run of whole records. The zero Block is ready for Splitter.Next,
// which reuses its memory.
type Block struct {
	data    []byte
	records []record
	// hasHeader marks a first record that names the columns.
	hasHeader bool
	// err follows the records in the stream, on errLine.
	err     error
	errLine int64
}

// record is a range of a Block's data, without its line ending.
type record struct {
	start, end uint32
	// line is the number of its last line.
	line int64
}

// Splitter cuts a stream into Blocks. It is not safe for concurrent use.
type Splitter struct {
	options *Options
	input   io.Reader
	columns int

	blockBytes int
	// carry is the start of a record that the last Block had no room for.
	carry []byte
	// line counts the lines of the records so far.
	line   int64
	ending lineEnding

	started, inputEnded, finished bool
}

// NewSplitter returns a Splitter of input, whose records have that many columns.
func NewSplitter(input io.Reader, options *Options, columns int) *Splitter {
	return &Splitter{options: options, input: input, columns: columns, blockBytes: firstBlockBytes}
}

// Next fills b with the next records, and reports false when there are no more.
// Errors travel in b, and come out of the Parser in their turn.
func (s *Splitter) Next(b *Block) bool {
	if s.finished {
		return false
	}
	*b = Block{data: append(b.data[:0], s.carry...), records: b.records[:0]}
	b.hasHeader = !s.started && s.options.header != noHeader
	used := 0
	for len(b.records) == 0 && !s.finished {
		// Doubling keeps the rescans of one long record linear.
		readErr := s.fill(b, min(max(s.blockBytes, len(b.data)), maxRecordBytes-(len(b.data)-used)))
		if used, b.err = s.split(b, used); b.err == nil {
			b.err = readErr
		}
		if b.err == nil && len(b.data)-used >= maxRecordBytes {
			b.errLine = s.line + 1
			b.err = pgerror.New(pgerror.ProgramLimitExceeded, "COPY row is longer than %d bytes", maxRecordBytes)
		}
		s.finished = s.finished || s.inputEnded || b.err != nil
	}
	if b.errLine == 0 {
		b.errLine = s.line + 1
	}
	s.carry = append(s.carry[:0], b.data[used:]...)
	s.blockBytes = min(2*s.blockBytes, fullBlockBytes)
	return len(b.records) > 0 || b.err != nil || b.hasHeader
}

// fill reads up to n more bytes into b.
func (s *Splitter) fill(b *Block, n int) error {
	limit := len(b.data) + n
	b.data = slices.Grow(b.data, n)
	for len(b.data) < limit {
		read, err := s.input.Read(b.data[len(b.data):limit])
		b.data = b.data[:len(b.data)+read]
		if errors.Is(err, io.EOF) {
			s.inputEnded = true
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

// split adds the whole records from pos on to b, and returns where they end.
func (s *Splitter) split(b *Block, pos int) (int, error) {
	if s.options.Format == Binary {
		return s.splitBinary(b, pos)
	}
	return s.splitLines(b, pos)
}

func (s *Splitter) addRecord(b *Block, start, end int) {
	s.line++
	b.records = append(b.records, record{start: uint32(start), end: uint32(end), line: s.line})
}

func badFormat(format string, args ...any) *pgerror.Error {
	return pgerror.New(pgerror.BadCopyFileFormat, format, args...)
}
