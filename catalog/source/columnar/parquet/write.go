package parquet

import (
	"encoding/binary"
	"io"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"pimento/catalog/source/columnar"
	"pimento/sql/decimal"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// A row group, which is held in memory, ends at either size.
const groupRows, groupBytes = 128 << 10, 128 << 20

const noFieldID = -1

// sink is a columnar.Sink.
type sink struct {
	file        *file.Writer
	group       file.BufferedRowGroupWriter
	rows, bytes int
	defs, reps  []int16
	// present has the chunk's values that are not NULL.
	present []uint32
}

func create(w io.Writer, columns []columnar.Stored, textTypes string) (columnar.Sink, error) {
	fields := make(schema.FieldList, len(columns))
	for i, column := range columns {
		var err error
		if fields[i], err = fieldOf(column); err != nil {
			return nil, err
		}
	}
	root, err := schema.NewGroupNode("schema", parquet.Repetitions.Required, fields, noFieldID)
	if err != nil {
		return nil, err
	}
	// The wrapper hides any Close of w's.
	writer, err := file.NewParquetWriterWithError(struct{ io.Writer }{w}, root, file.WithWriterProps(parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Snappy))))
	if err != nil {
		return nil, err
	}
	return &sink{file: writer}, writer.AppendKeyValueMetadata(columnar.TypesKey, textTypes)
}

func fieldOf(column columnar.Stored) (schema.Node, error) {
	physical, logical, length := typeOf(column)
	if !column.IsList {
		return schema.NewPrimitiveNodeLogical(column.Name, parquet.Repetitions.Optional, logical, physical, length, noFieldID)
	}
	element, err := schema.NewPrimitiveNodeLogical("element", parquet.Repetitions.Optional, logical, physical, length, noFieldID)
	if err != nil {
		return nil, err
	}
	repeated, err := schema.NewGroupNode("list", parquet.Repetitions.Repeated, schema.FieldList{element}, noFieldID)
	if err != nil {
		return nil, err
	}
	return schema.NewGroupNodeLogical(column.Name, parquet.Repetitions.Optional, schema.FieldList{repeated}, schema.ListLogicalType{}, noFieldID)
}

func typeOf(column columnar.Stored) (_ parquet.Type, _ schema.LogicalType, length int) {
	physical, none := parquet.Types, schema.NoLogicalType{}
	switch t := column.Type; t {
	case types.Bool:
		return physical.Boolean, none, -1
	case types.Int2:
		return physical.Int32, schema.NewIntLogicalType(16, true), -1
	case types.Int4:
		return physical.Int32, none, -1
	case types.Int8:
		return physical.Int64, none, -1
	case types.Float4:
		return physical.Float, none, -1
	case types.Float8:
		return physical.Double, none, -1
	case types.Text:
		return physical.ByteArray, schema.StringLogicalType{}, -1
	case types.UUID:
		return physical.FixedLenByteArray, schema.UUIDLogicalType{}, 16
	case types.Date:
		return physical.Int32, schema.DateLogicalType{}, -1
	case types.Time:
		return physical.Int64, schema.NewTimeLogicalType(false, schema.TimeUnitMicros), -1
	case types.Timestamp, types.Timestamptz:
		return physical.Int64, schema.NewTimestampLogicalType(t == types.Timestamptz, schema.TimeUnitMicros), -1
	case types.Numeric:
		logical := schema.NewDecimalLogicalType(int32(column.Precision), int32(column.Scale))
		if column.Precision <= columnar.Digits64 {
			return physical.Int64, logical, -1
		}
		return physical.FixedLenByteArray, logical, 16
	}
	return physical.ByteArray, none, -1
}

// Write implements columnar.Sink.
func (s *sink) Write(columns []columnar.Chunk) (err error) {
	if s.group == nil || s.rows >= groupRows || s.bytes >= groupBytes {
		if s.group, err = s.file.AppendBufferedRowGroupChecked(); err != nil {
			return err
		}
		s.rows, s.bytes = 0, 0
	}
	for i, chunk := range columns {
		writer, err := s.group.Column(i)
		if err != nil {
			return err
		}
		if rows := s.setLevels(chunk); i == 0 {
			s.rows += rows
		}
		if err := s.writeValues(writer, chunk.Values); err != nil {
			return err
		}
	}
	return nil
}

// Finish implements columnar.Sink.
func (s *sink) Finish() error { return s.file.Close() }

func (s *sink) setLevels(c columnar.Chunk) (rows int) {
	const nullList, emptyList, nullElement = 0, 1, 2
	s.defs, s.reps, s.present = s.defs[:0], s.reps[:0], s.present[:0]
	addValue := func(row int, def int16) {
		if !c.Values.IsNull(row) {
			def, s.present = def+1, append(s.present, uint32(row))
		}
		s.defs = append(s.defs, def)
	}
	if c.Lists == nil {
		s.reps = nil
		for row := range c.Values.Len() {
			addValue(row, 0)
		}
		return c.Values.Len()
	}
	for row := range c.Lists.Len() {
		from, to := c.Offsets[row], c.Offsets[row+1]
		if c.Lists.IsNull(row) {
			s.defs, s.reps = append(s.defs, nullList), append(s.reps, 0)
		} else if from == to {
			s.defs, s.reps = append(s.defs, emptyList), append(s.reps, 0)
		}
		for i := from; i < to; i++ {
			addValue(i, nullElement)
			s.reps = append(s.reps, int16(min(i-from, 1)))
		}
	}
	return c.Lists.Len()
}

func collect[From, To any](v *vector.Vector, rows []uint32, convert func(*From) To) []To {
	slots, values := vector.Values[From](v), make([]To, len(rows))
	for i, row := range rows {
		values[i] = convert(&slots[row])
	}
	return values
}

func same[T any](x *T) T { return *x }

func (s *sink) writeValues(writer file.ColumnChunkWriter, v *vector.Vector) (err error) {
	s.bytes += len(s.present) * v.Kind.Width()
	switch w := writer.(type) {
	case *file.BooleanColumnChunkWriter:
		_, err = w.WriteBatch(collect(v, s.present, same[bool]), s.defs, s.reps)
	case *file.Float32ColumnChunkWriter:
		_, err = w.WriteBatch(collect(v, s.present, same[float32]), s.defs, s.reps)
	case *file.Float64ColumnChunkWriter:
		_, err = w.WriteBatch(collect(v, s.present, same[float64]), s.defs, s.reps)
	case *file.Int32ColumnChunkWriter:
		if v.Kind == vector.Int16 {
			_, err = w.WriteBatch(collect(v, s.present, func(x *int16) int32 { return int32(*x) }), s.defs, s.reps)
		} else {
			_, err = w.WriteBatch(collect(v, s.present, same[int32]), s.defs, s.reps)
		}
	case *file.Int64ColumnChunkWriter:
		if v.Kind == vector.Decimal128 {
			_, err = w.WriteBatch(collect(v, s.present, func(x *decimal.Int128) int64 { return int64(x.Lo) }), s.defs, s.reps)
		} else {
			_, err = w.WriteBatch(collect(v, s.present, same[int64]), s.defs, s.reps)
		}
	// Strings are copied, because arrow-go's statistics may keep them.
	case *file.ByteArrayColumnChunkWriter:
		_, err = w.WriteBatch(collect(v, s.present, func(view *vector.View) parquet.ByteArray {
			s.bytes += int(view.Len)
			return append([]byte{}, view.Bytes(v.Buffers)...)
		}), s.defs, s.reps)
	case *file.FixedLenByteArrayColumnChunkWriter:
		if v.Kind == vector.Decimal128 {
			_, err = w.WriteBatch(collect(v, s.present, func(x *decimal.Int128) parquet.FixedLenByteArray {
				return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(make([]byte, 0, 16), uint64(x.Hi)), x.Lo)
			}), s.defs, s.reps)
		} else {
			_, err = w.WriteBatch(collect(v, s.present, func(x *[16]byte) parquet.FixedLenByteArray { return append([]byte{}, x[:]...) }), s.defs, s.reps)
		}
	}
	return err
}
