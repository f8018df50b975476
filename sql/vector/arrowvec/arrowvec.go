// Package arrowvec presents batches as Arrow record batches and back, sharing their memory.
//
// The mapping is of physical kinds, not of SQL types, and loses nothing. Each
// field is named after its kind's number, since Arrow's types do not tell all kinds apart.
package arrowvec

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"pimento/sql/vector"
)

func dataType(v *vector.Vector) arrow.DataType {
	switch v.Kind {
	case vector.Decimal64:
		return &arrow.Decimal64Type{Precision: 18, Scale: int32(v.Scale)}
	case vector.Decimal128:
		return &arrow.Decimal128Type{Precision: 38, Scale: int32(v.Scale)}
	case vector.Fixed16:
		return &arrow.FixedSizeBinaryType{ByteWidth: 16}
	case vector.Bytes, vector.DecimalWide:
		return arrow.BinaryTypes.BinaryView
	}
	numbers := arrow.PrimitiveTypes
	return [...]arrow.DataType{vector.Bool: numbers.Uint8, vector.Int16: numbers.Int16, vector.Int32: numbers.Int32,
		vector.Int64: numbers.Int64, vector.Float32: numbers.Float32, vector.Float64: numbers.Float64}[v.Kind]
}

// ToRecord returns a view of a batch of flat vectors.
func ToRecord(batch *vector.Batch) arrow.RecordBatch {
	fields, columns := make([]arrow.Field, len(batch.Columns)), make([]arrow.Array, len(batch.Columns))
	for i, v := range batch.Columns {
		fields[i] = arrow.Field{Name: strconv.Itoa(int(v.Kind)), Type: dataType(v), Nullable: true}
		buffers := []*memory.Buffer{nil, memory.NewBufferBytes(v.Raw())}
		if v.Valid != nil {
			buffers[0] = memory.NewBufferBytes(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(v.Valid))), 8*len(v.Valid)))
		}
		if v.Kind.HasViews() {
			buffers = append(buffers, usedBuffers(v)...)
		}
		columns[i] = array.MakeFromData(array.NewData(fields[i].Type, batch.Rows, buffers, nil, v.NullCount(), 0))
	}
	return array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, int64(batch.Rows))
}

// usedBuffers returns v's string buffers, each cut after the last value in it.
func usedBuffers(v *vector.Vector) []*memory.Buffer {
	ends := make([]uint32, len(v.Buffers))
	for _, view := range vector.Values[vector.View](v) {
		if view.Len > vector.InlineBytes {
			ends[view.Buffer] = max(ends[view.Buffer], view.Offset+view.Len)
		}
	}
	buffers := make([]*memory.Buffer, len(ends))
	for i, end := range ends {
		buffers[i] = memory.NewBufferBytes(v.Buffers[i][:end])
	}
	return buffers
}

// FromRecord returns a view of a record batch that ToRecord made, or of a copy of one.
func FromRecord(record arrow.RecordBatch) (*vector.Batch, error) {
	batch := &vector.Batch{Rows: int(record.NumRows())}
	for i, column := range record.Columns() {
		kind, err := strconv.Atoi(record.ColumnName(i))
		if err != nil {
			return nil, err
		}
		v, buffers := &vector.Vector{}, column.Data().Buffers()
		v.BorrowRaw(vector.Kind(kind), buffers[1].Bytes(), batch.Rows)
		if decimal, ok := column.DataType().(arrow.DecimalType); ok {
			v.Scale = int16(decimal.GetScale())
		}
		for _, buffer := range buffers[2:] {
			v.Buffers = append(v.Buffers, buffer.Bytes())
		}
		if column.NullN() > 0 {
			valid := v.AllocValid()
			copy(unsafe.Slice((*byte)(unsafe.Pointer(&valid[0])), 8*len(valid)), buffers[0].Bytes())
		}
		batch.Columns = append(batch.Columns, v)
	}
	return batch, nil
}

// Marshal returns an Arrow IPC stream of a batch that was built by appends, and so holds no bytes but its own rows'.
// Each batch needs a stream of its own, since the form of a numeric may change between them.
func Marshal(batch *vector.Batch) ([]byte, error) {
	var encoded bytes.Buffer
	encoded.Grow(batch.Size())
	record := ToRecord(batch)
	writer := ipc.NewWriter(&encoded, ipc.WithSchema(record.Schema()))
	err := errors.Join(writer.Write(record), writer.Close())
	return encoded.Bytes(), err
}

// Unmarshal reads what Marshal has made. The caller owns the batch.
func Unmarshal(encoded io.Reader) (*vector.Batch, error) {
	reader, err := ipc.NewReader(encoded)
	if err != nil {
		return nil, err
	}
	record, err := reader.Read()
	if err != nil {
		return nil, err
	}
	return FromRecord(record)
}
