package datafile

import (
	"math"

	"pimento/sql/expr"
	"pimento/storage/cayenne/codec"
	"pimento/storage/cayenne/index"
	"pimento/storage/cayenne/rowset"
	"pimento/storage/cayenne/stats"
)

// Meta is what the metastore keeps of a file: enough to plan and prune without opening it.
type Meta struct {
	Rows, Size int
	// Full is set if the file ended before its input did, so that merging would not enlarge it.
	Full bool
	// Cold is set if it is in its table's cold tier.
	Cold bool
	// Columns are in the order of the file's fields.
	Columns []ColumnMeta
	Indexes []IndexMeta
}

// ColumnMeta describes a field of a file.
type ColumnMeta struct {
	ID expr.ColumnID
	// Type is the OID of the type under which the field and its summary were written.
	Type uint32
	stats.Summary
}

// IndexMeta describes a run beside a file.
type IndexMeta struct {
	ID uint32
	index.Summary
}

const fullFlag, coldFlag = 1, 2

// Encode returns the stored form.
func (m *Meta) Encode() []byte {
	flags := 0
	if m.Full {
		flags |= fullFlag
	}
	if m.Cold {
		flags |= coldFlag
	}
	data := codec.AppendInt(codec.AppendInt(codec.AppendInt(codec.AppendInt(nil, m.Rows), m.Size), flags), len(m.Columns))
	for _, c := range m.Columns {
		data = codec.AppendInt(codec.AppendInt(codec.AppendInt(data, int(c.ID)), int(c.Type)), c.Nulls)
		data = codec.AppendBytes(codec.AppendValue(codec.AppendValue(data, c.Min), c.Max), c.Sketch)
	}
	data = codec.AppendInt(data, len(m.Indexes))
	for _, x := range m.Indexes {
		data = codec.AppendInt(codec.AppendInt(codec.AppendInt(data, int(x.ID)), x.Size), x.DirectoryOffset)
		data = codec.AppendBytes(codec.AppendBytes(data, x.First), x.Last)
	}
	return data
}

// DecodeMeta is the inverse of Encode. The result points into data.
func DecodeMeta(data []byte) (Meta, error) {
	r := codec.NewReader(data)
	m := Meta{Rows: r.Int(rowset.Limit), Size: r.Int(math.MaxInt)}
	flags := r.Int(fullFlag | coldFlag)
	m.Full, m.Cold = flags&fullFlag != 0, flags&coldFlag != 0
	for range r.Count() {
		c := ColumnMeta{ID: expr.ColumnID(r.Int(math.MaxInt32)), Type: uint32(r.Int(math.MaxUint32))}
		c.Rows, c.Nulls, c.Min, c.Max, c.Sketch = m.Rows, r.Int(m.Rows), r.Value(), r.Value(), r.Bytes()
		m.Columns = append(m.Columns, c)
	}
	for range r.Count() {
		x := IndexMeta{ID: uint32(r.Int(math.MaxUint32))}
		x.Size = r.Int(math.MaxInt)
		x.DirectoryOffset, x.First, x.Last = r.Int(x.Size), r.Bytes(), r.Bytes()
		m.Indexes = append(m.Indexes, x)
	}
	return m, r.Finish()
}
