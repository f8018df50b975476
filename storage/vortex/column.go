package vortex

import (
	"sync"
	"sync/atomic"

	"pimento/storage/vortex/internal/bitmap"
)

// Column reads one column of a File. It is safe for concurrent use. Reads are
// fastest when they stay inside one chunk and start at a multiple of 1,024
// rows in it, as a zone does.
type Column struct {
	file    *File
	typ     DType
	source  source
	stats   Stats
	zoneMap *zoneMap
	zones   atomic.Pointer[Zones]
}

// Type returns the column's type.
func (c *Column) Type() DType { return c.typ }

// Stats returns the statistics of the whole column, without I/O.
func (c *Column) Stats() Stats { return c.stats }

// Zones returns the column's zone statistics, which are loaded once and must
// not be changed. A column without any has one zone of unknown statistics.
func (c *Column) Zones() (*Zones, error) {
	if zones := c.zones.Load(); zones != nil {
		return zones, nil
	}
	var zones *Zones
	if c.zoneMap != nil {
		var err error
		if zones, err = c.file.loadZones(c.zoneMap, c.typ); err != nil {
			return nil, err
		}
	}
	if zones == nil {
		zones = &Zones{Rows: max(c.file.rows, 1), Stats: []Stats{unknownStats(c.typ)}[:min(c.file.rows, 1)]}
	}
	c.zones.CompareAndSwap(nil, zones)
	return c.zones.Load(), nil
}

// Read decodes the n rows from start into dst, in any Form.
func (c *Column) Read(start, n int, dst *Vector) error {
	if err := c.checkRange(start, n); err != nil {
		return err
	}
	return c.read(selection{start: start, n: n}, dst)
}

// Take decodes the rows start+rows[i] into dst, which gets len(rows) rows in
// any Form. Rows must be sorted. Sparse rows are read one by one, without
// decoding their neighbours, so Take also serves point lookups.
func (c *Column) Take(start int, rows []uint32, dst *Vector) error {
	if len(rows) == 0 {
		return c.read(selection{}, dst)
	}
	span := int(rows[len(rows)-1]) - int(rows[0]) + 1
	if err := c.checkRange(start+int(rows[0]), span); err != nil {
		return err
	}
	return c.read(selection{start, len(rows), rows}, dst)
}

// Value reads a single row of a column that is not nested.
func (c *Column) Value(row int) (Scalar, error) {
	v := vectorPool.Get().(*Vector)
	defer recycle(v)
	if err := c.Take(row, firstRow, v); err != nil {
		return Scalar{}, err
	}
	s, ok := scalarAt(v, c.typ, 0)
	if !ok {
		return s, invalid("a Scalar cannot hold this %s", c.typ)
	}
	return s, nil
}

// Filter clears bit i of mask, for i below n, unless row start+i is not null
// and lo <= value <= hi. It works on the encoded data, and skips blocks whose
// bits are already clear. The column must be an integer, Date, Time,
// Timestamp or Decimal (compared unscaled).
func (c *Column) Filter(start, n int, lo, hi int64, mask []uint64) error {
	if err := c.checkRange(start, n); err != nil {
		return err
	}
	if !c.typ.isOrdinal() || len(mask) < bitmap.Words(n) {
		return invalid("cannot filter %d rows of %s into %d words", n, c.typ, len(mask))
	}
	least, most := intRange(c.typ)
	if lo, hi = max(lo, least), min(hi, most); lo > hi {
		bitmap.Clear(mask, 0, n)
	}
	if !bitmap.Any(mask, 0, n) {
		return nil
	}
	v := vectorPool.Get().(*Vector)
	defer recycle(v)
	return c.source.filter(rangeFilter{start: start, n: n, lo: lo, hi: hi, signed: c.typ.isSigned(), mask: mask, scratch: v.scratch()})
}

func (c *Column) checkRange(start, n int) error {
	if start < 0 || n < 0 || n > c.file.rows-start {
		return invalid("%d rows from row %d are not among the file's %d", n, start, c.file.rows)
	}
	return nil
}

func (c *Column) read(sel selection, dst *Vector) error {
	if sel.n > 0 {
		return c.source.read(sel, dst)
	}
	dst.assign(newBuilder(c.typ, false).vector())
	return nil
}

// assign replaces v's contents and keeps its memory.
func (v *Vector) assign(contents Vector) {
	contents.own = v.own
	*v = contents
}

var firstRow = []uint32{0}

// vectorPool holds the scratch memory of calls that are given no Vector.
var vectorPool = sync.Pool{New: func() any { return new(Vector) }}

func recycle(v *Vector) {
	v.scratch().pin = nil
	v.assign(Vector{})
	vectorPool.Put(v)
}
