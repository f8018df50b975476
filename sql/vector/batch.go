package vector

// BatchRows is the most rows in a batch that passes between operators.
const BatchRows = 4096

// Batch is a run of rows, column by column. It may have rows and no columns.
type Batch struct {
	Columns []*Vector
	Rows    int
}

// NewBatch returns an empty batch with one vector of each kind.
func NewBatch(kinds []Kind) *Batch {
	b := &Batch{}
	b.own(len(kinds))
	for i, kind := range kinds {
		b.Columns[i].Kind = kind
	}
	return b
}

// own gives a zero Batch its vectors.
func (b *Batch) own(columns int) {
	if b.Columns != nil {
		return
	}
	vectors := make([]Vector, columns)
	b.Columns = make([]*Vector, columns)
	for i := range vectors {
		b.Columns[i] = &vectors[i]
	}
}

// Reset empties every column, keeping its memory.
func (b *Batch) Reset() {
	for _, column := range b.Columns {
		if column.Kind.IsDecimal() {
			column.Reset(Decimal64)
		} else {
			column.Reset(column.Kind)
		}
	}
	b.Rows = 0
}

// Gather resets b, which may be the zero Batch, to the given rows of src. It is shallow.
func (b *Batch) Gather(src *Batch, rows []uint32) {
	b.own(len(src.Columns))
	for i, column := range src.Columns {
		b.Columns[i].Gather(column, rows)
	}
	b.Rows = len(rows)
}

// Slice resets b, which may be the zero Batch, to rows from up to to of src. It is shallow.
func (b *Batch) Slice(src *Batch, from, to int) {
	b.own(len(src.Columns))
	for i, column := range src.Columns {
		b.Columns[i].Slice(column, from, to)
	}
	b.Rows = to - from
}

// Append adds a deep copy of src's rows to b, which may be the zero Batch.
func (b *Batch) Append(src *Batch) { b.appendRows(src, nil, src.Rows) }

// AppendRows adds a deep copy of the given rows of src to b, which may be the zero Batch.
func (b *Batch) AppendRows(src *Batch, rows []uint32) { b.appendRows(src, rows, len(rows)) }

func (b *Batch) appendRows(src *Batch, rows []uint32, n int) {
	b.own(len(src.Columns))
	for i, column := range src.Columns {
		if b.Columns[i].Kind == 0 {
			b.Columns[i].Reset(min(column.Kind, Decimal64))
		}
		b.Columns[i].appendRows(column, rows, n)
	}
	b.Rows += n
}

// Clone returns a deep, flat copy of b.
func (b *Batch) Clone() *Batch {
	clone := &Batch{}
	clone.Append(b)
	return clone
}

// Size returns the bytes of memory that b holds on to.
func (b *Batch) Size() int {
	size := 0
	for _, column := range b.Columns {
		size += column.Size()
	}
	return size
}
