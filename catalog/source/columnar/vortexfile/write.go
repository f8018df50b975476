package vortexfile

import (
	"io"

	"pimento/catalog/source/columnar"
	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/vortex"
)

// sink is a columnar.Sink.
type sink struct{ *vortex.Writer }

func create(w io.Writer, columns []columnar.Stored, textTypes string) (columnar.Sink, error) {
	fields := make([]vortex.Field, len(columns))
	for i, column := range columns {
		t := typeOf(column)
		t.Nullable = true
		if fields[i] = (vortex.Field{Name: column.Name, Type: t}); column.IsList {
			fields[i].Type = vortex.DType{Kind: vortex.List, Nullable: true, Elem: &t}
		}
	}
	writer, err := vortex.NewWriter(w, fields, vortex.WriteOptions{})
	if err != nil {
		return nil, err
	}
	return sink{writer}, writer.SetMetadata(columnar.TypesKey, []byte(textTypes))
}

func typeOf(column columnar.Stored) vortex.DType {
	for kind, t := range sameTypes {
		if t == column.Type {
			return vortex.DType{Kind: kind}
		}
	}
	switch column.Type {
	case types.Numeric:
		return vortex.DType{Kind: vortex.Decimal, Precision: uint8(column.Precision), Scale: int8(column.Scale)}
	case types.Date:
		return vortex.DType{Kind: vortex.Date, Unit: vortex.Days}
	case types.Time:
		return vortex.DType{Kind: vortex.Time, Unit: vortex.Microseconds}
	case types.Timestamp:
		return vortex.DType{Kind: vortex.Timestamp, Unit: vortex.Microseconds}
	case types.Timestamptz:
		return vortex.DType{Kind: vortex.Timestamp, Unit: vortex.Microseconds, TimeZone: "UTC"}
	}
	return vortex.DType{Kind: vortex.Utf8}
}

// Write implements columnar.Sink.
func (s sink) Write(columns []columnar.Chunk) error {
	vectors := make([]vortex.Vector, len(columns))
	for i, c := range columns {
		if vectors[i] = withoutLeftovers(c.Values); c.Lists == nil {
			continue
		}
		spans := make([]vortex.Span, c.Lists.Len())
		for row := range spans {
			spans[row] = vortex.Span{Offset: uint32(c.Offsets[row]), Len: uint32(c.Offsets[row+1] - c.Offsets[row])}
		}
		lists := vortex.NewVector(spans, c.Lists.Valid)
		lists.Children = []vortex.Vector{vectors[i]}
		vectors[i] = lists
	}
	return s.Append(vectors)
}

// withoutLeftovers clears the slots under NULLs, which may hold what is left of rows that the file's reader must not see.
func withoutLeftovers(v *vector.Vector) vortex.Vector {
	width := v.Kind.Width()
	slots := v.Raw()[:v.Len()*width]
	if v.Valid != nil {
		slots = append([]byte(nil), slots...)
		for row := range v.Len() {
			if v.IsNull(row) {
				clear(slots[row*width:][:width])
			}
		}
	}
	return vortex.Vector{Len: v.Len(), Validity: v.Valid, Width: width, Data: slots, Buffers: v.Buffers}
}

// Finish implements columnar.Sink.
func (s sink) Finish() error { return s.Close() }
