package table

import (
	"math/bits"
	"slices"
	"sync"

	"pimento/sql/scan"
	"pimento/sql/vector"
	"pimento/storage/cayenne/rowset"
	"pimento/storage/cayenne/schema"
)

// reader implements scan.Reader.
type reader struct {
	scan *tableScan
	// columns has a reader for each of the request's columns, and tests one for each predicate, made on first use.
	columns, tests []*columnReader

	spans []span // what is left of the split
	span  span   // what is left of the span being read
	start int    // the first position of the current block

	mask   rowset.Page
	rows   []uint32
	values vector.Vector
}

var spareTableReaders = sync.Pool{New: func() any { return new(reader) }}

func (t *tableScan) NewReader() scan.Reader {
	r, columns := spareTableReaders.Get().(*reader), len(t.request.Columns)
	readers := slices.Grow(r.columns[:0], columns+len(t.predicates))[:columns+len(t.predicates)]
	r.scan, r.columns, r.tests = t, readers[:columns], readers[columns:]
	return r
}

func (r *reader) Open(split int) error {
	r.spans, r.span = r.scan.spans[r.scan.splits[split]:], span{}
	if split+1 < len(r.scan.splits) {
		r.spans = r.spans[:r.scan.splits[split+1]-r.scan.splits[split]]
	}
	return nil
}

func (r *reader) Next() (rows []uint32, err error) {
	for len(rows) == 0 && err == nil {
		switch {
		case len(r.span.hits) > 0:
			rows, err = r.nextHits()
		case r.span.start < r.span.end:
			rows, err = r.nextBlock()
		case len(r.spans) > 0:
			r.span, r.spans = r.spans[0], r.spans[1:]
		default:
			return nil, nil
		}
	}
	return rows, err
}

func (r *reader) nextHits() ([]uint32, error) {
	r.start, r.rows = int(r.span.hits[0]/blockRows*blockRows), r.rows[:0]
	for ; len(r.span.hits) > 0 && int(r.span.hits[0]) < r.start+blockRows; r.span.hits = r.span.hits[1:] {
		r.rows = append(r.rows, r.span.hits[0]%blockRows)
	}
	return r.test(r.rows, r.span.pending)
}

func (r *reader) nextBlock() ([]uint32, error) {
	s, pending := r.span.segment, r.span.pending
	r.start, r.span.start = r.span.start, r.span.start+blockRows
	if pending == 0 && s.Deleted.Page(r.start/blockRows) == nil {
		return vector.Identity(min(blockRows, r.span.end-r.start)), nil
	}
	n := s.liveMask(r.start, &r.mask)
	mask := vector.Bitmap(r.mask[:vector.Words(n)])
	for left := pending; left != 0 && s.File != nil; left &= left - 1 {
		i := bits.TrailingZeros64(uint64(left))
		c := r.tester(i)
		if err := c.file.Bind(s.File, c.column); err != nil {
			return nil, err
		}
		done, err := c.file.Narrow(r.scan.predicates[i], r.start, n, mask)
		if err != nil {
			return nil, err
		}
		if done {
			pending &^= 1 << i
		}
	}
	// An optional predicate is not worth decoding for.
	if pending &= r.scan.exact; pending == 0 && mask.Count(n) == n {
		return vector.Identity(n), nil
	}
	r.rows = mask.Select(n, r.rows)
	return r.test(r.rows, pending)
}

// test shortens rows to those whose decoded values pass the pending predicates.
func (r *reader) test(rows []uint32, pending filterSet) ([]uint32, error) {
	for ; pending != 0 && len(rows) > 0; pending &= pending - 1 {
		i := bits.TrailingZeros64(uint64(pending))
		if err := r.tester(i).read(r.span.segment, r.start, rows, &r.values); err != nil {
			return nil, err
		}
		rows = r.scan.predicates[i].Keep(&r.values, rows)
	}
	return rows, nil
}

func (r *reader) tester(predicate int) *columnReader {
	if r.tests[predicate] == nil {
		r.tests[predicate] = newColumnReader(r.scan.predicates[predicate].Target)
	}
	return r.tests[predicate]
}

func (r *reader) Read(column int, rows []uint32, out *vector.Vector) error {
	position := r.scan.request.Columns[column]
	if position == scan.RowID {
		r.span.segment.addresses(r.start, rows, out)
		return nil
	}
	definition := &r.scan.version.Schema.Columns[position]
	if len(rows) == 0 {
		out.Reset(definition.Type.Kind)
		return nil
	}
	if r.columns[column] == nil {
		r.columns[column] = newColumnReader(definition)
	}
	return r.columns[column].read(r.span.segment, r.start, rows, out)
}

// addresses resets out to the addresses of some rows of the block that begins at start.
func (s *Segment) addresses(start int, rows []uint32, out *vector.Vector) {
	first := int64(MakeAddress(s.ID, start))
	addresses := vector.Alloc[int64](out, vector.Int64, len(rows))
	for i, row := range rows {
		addresses[i] = first + int64(row)
	}
}

// spareReaders keeps the memory into which columns are decoded, which a short scan would spend most of its time allocating.
var spareReaders = sync.Pool{New: func() any { return new(columnReader) }}

func newColumnReader(column *schema.Column) *columnReader {
	c := spareReaders.Get().(*columnReader)
	c.column = column
	return c
}

func (c *columnReader) release() {
	c.file.Unbind()
	spareReaders.Put(c)
}

func (r *reader) Close() {
	releaseReaders(r.columns)
	releaseReaders(r.tests)
	r.scan, r.spans, r.span, r.values = nil, nil, span{}, vector.Vector{}
	spareTableReaders.Put(r)
}

func releaseReaders(readers []*columnReader) {
	for i, c := range readers {
		if readers[i] = nil; c != nil {
			c.release()
		}
	}
}
