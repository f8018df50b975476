package vortexfile

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"pimento/catalog/source"
	"pimento/catalog/source/columnar"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/vortex"
)

func init() {
	columnar.Register("vortex", &columnar.Format{Open: open, Create: create}, ".vortex", ".vtx")
}

const (
	// A part has a multiple of minPartRows, such that there are at most maxParts.
	minPartRows, maxParts = 4 * vortex.ChunkRows, 1024
	// columnBytes is about what a footer holds for one column.
	columnBytes = 1024
)

func explain(err error) error {
	switch {
	case errors.Is(err, vortex.ErrCorrupt):
		return pgerror.New(pgerror.DataCorrupted, "%v", err)
	case errors.Is(err, vortex.ErrUnsupported):
		return pgerror.New(pgerror.FeatureNotSupported, "%v", err)
	}
	return err
}

// footer is a columnar.Reader.
type footer struct {
	size           int64
	rows, partRows int
	columns        []*node
	bounds         []columnar.Bounds
}

func open(r io.ReaderAt, size int64) (*columnar.File, error) {
	opened, err := vortex.Open(r, size, vortex.ReadOptions{})
	if err != nil {
		return nil, explain(err)
	}
	f := &footer{size: size, rows: opened.Rows(), partRows: (opened.Rows()/(minPartRows*maxParts) + 1) * minPartRows}
	file := &columnar.File{Reader: f, FooterBytes: columnBytes * len(opened.Fields())}
	textTypes := columnar.ReadTextTypes(opened.Metadata(columnar.TypesKey))
	for i, field := range opened.Fields() {
		if field.Name == "" {
			field.Name = "value"
		}
		n := newNode(field)
		n.scalar = textTypes.Restore(field.Name, n.scalar)
		column, err := columnar.NewColumn(field.Name, n.scalar)
		if err != nil {
			return nil, err
		}
		f.columns, file.Columns = append(f.columns, n), append(file.Columns, column)
		f.bounds = append(f.bounds, n.bounds(opened.Column(i).Stats(), f.rows))
	}
	for left := f.rows; left > 0; left -= f.partRows {
		file.Parts = append(file.Parts, int64(min(left, f.partRows)))
	}
	return file, nil
}

// Bounds implements columnar.Reader with those of the whole file. Zones have to be read, so Read uses them.
func (f *footer) Bounds(_, column int) columnar.Bounds { return f.bounds[column] }

func (n *node) bounds(stats vortex.Stats, rows int) columnar.Bounds {
	if n.isNested() {
		return columnar.Bounds{}
	}
	b := columnar.Bounds{NoNulls: stats.NullCount == 0 && n.Type.Kind != vortex.Null, AllNull: stats.NullCount == rows, NoNaN: stats.NaNCount == 0}
	if stats.Min.Valid && stats.Max.Valid && !n.scalar.Unordered {
		s := n.scalar
		if n.Type.Kind == vortex.Float16 {
			s = columnar.Same(types.Float4)
		}
		if low, high := n.bound(stats.Min), n.bound(stats.Max); low != nil && high != nil {
			b.SetRange(s, low, high)
		}
	}
	return b
}

func (n *node) bound(s vortex.Scalar) *vector.Vector {
	v, words := new(vector.Vector), []int64{s.Int, s.High}
	switch n.Type.Kind {
	case vortex.Utf8, vortex.Binary:
		v.Reset(vector.Bytes)
		v.PushBytes(s.Bytes)
	case vortex.Float16, vortex.Float32:
		vector.Borrow(v, vector.Float32, []float32{float32(s.Float)})
	case vortex.Float64:
		vector.Borrow(v, vector.Float64, []float64{s.Float})
	case vortex.Decimal:
		v.BorrowRaw(vector.Decimal128, vortex.NewVector(words, nil).Data, 1)
	case vortex.UUID:
		if len(s.Bytes) != n.Type.Width() {
			return nil
		}
		words[0], words[1] = int64(binary.LittleEndian.Uint64(s.Bytes)), int64(binary.LittleEndian.Uint64(s.Bytes[8:]))
		fallthrough
	default:
		v.BorrowRaw(n.rawKind(n.Type.Width()), vortex.NewVector(words, nil).Data, 1)
	}
	return v
}

// Read implements columnar.Reader.
func (f *footer) Read(ctx context.Context, r io.ReaderAt, part int, columns []int, filters []source.Filter, emit func(*vector.Batch) error) error {
	file, err := vortex.Open(r, f.size, vortex.ReadOptions{})
	if err != nil {
		return explain(err)
	} else if file.Rows() != f.rows || !slices.EqualFunc(file.Fields(), f.columns, func(a vortex.Field, b *node) bool { return a.Type.String() == b.Type.String() }) {
		return pgerror.New(pgerror.DataCorrupted, "the file changed while it was read")
	}
	read, decoders, batch := make([]vortex.Vector, len(columns)), make([]*decoder, len(columns)), &vector.Batch{}
	for i, column := range columns {
		decoders[i] = newDecoder(f.columns[column])
		batch.Columns = append(batch.Columns, &decoders[i].out)
	}
	first := part * f.partRows
	for start, end := first, first+min(f.partRows, f.rows-first); start < end; start += batch.Rows {
		if batch.Rows = min(end-start, vector.BatchRows); ctx.Err() != nil {
			return context.Cause(ctx)
		} else if skip, err := f.excludes(file, filters, start, start+batch.Rows); err != nil {
			return explain(err)
		} else if skip {
			continue
		}
		for i, column := range columns {
			err := explain(file.Column(column).Read(start, batch.Rows, &read[i]))
			if err == nil {
				err = decoders[i].decode(&read[i])
			}
			if err != nil {
				return columnar.InColumn(decoders[i].Name, err)
			}
		}
		if err := emit(batch); err != nil {
			return err
		}
	}
	return nil
}

// excludes reports whether the zones prove that no row of a range passes the filters.
func (f *footer) excludes(file *vortex.File, filters []source.Filter, from, to int) (bool, error) {
	for _, filter := range filters {
		zones, err := file.Column(filter.Column).Zones()
		if err != nil {
			return false, err
		}
		zone, last := from/zones.Rows, (to-1)/zones.Rows
		for zone <= last && f.columns[filter.Column].bounds(zones.Stats[zone], min(zones.Rows, f.rows-zone*zones.Rows)).Excludes(filter) {
			zone++
		}
		if zone > last {
			return true, nil
		}
	}
	return false, nil
}
