package arrowsql

import (
	"math"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/decimal256"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"pimento/sql/datetime"
	"pimento/sql/decimal"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

const nanosPerMicro = 1000

// ToRecord converts a batch, whose schema has the Fields of its columns. The result may share the batch's memory.
func ToRecord(env *types.Env, schema *arrow.Schema, columns []types.Field, batch *vector.Batch) (arrow.RecordBatch, error) {
	arrays := make([]arrow.Array, len(columns))
	for i, column := range columns {
		data, err := toData(env, schema.Field(i).Type, column.Type.Base(), batch.Columns[i])
		if err != nil {
			return nil, inColumn(column.Name, err)
		}
		arrays[i] = array.MakeFromData(data)
	}
	return array.NewRecordBatch(schema, arrays, int64(batch.Rows)), nil
}

func bufferOf[T any](slots []T) *memory.Buffer {
	var slot T
	return memory.NewBufferBytes(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(slots))), len(slots)*int(unsafe.Sizeof(slot))))
}

// column is a flat vector on its way to Arrow.
type column struct {
	*vector.Vector
	env      *types.Env
	t        *types.Type
	buffers  []*memory.Buffer
	children []arrow.ArrayData
}

func toData(env *types.Env, to arrow.DataType, t *types.Type, v *vector.Vector) (arrow.ArrayData, error) {
	c := &column{Vector: v.Flat(new(vector.Vector)), env: env, t: t, buffers: []*memory.Buffer{nil}}
	nulls := c.NullCount()
	if nulls > 0 {
		c.buffers[0] = bufferOf(c.Valid)
	}
	if err := c.fill(to); err != nil {
		return nil, err
	}
	return array.NewData(to, c.Len(), c.buffers, c.children, nulls, 0), nil
}

func (c *column) fill(to arrow.DataType) error {
	switch to := to.(type) {
	case *arrow.BooleanType:
		bits := make([]byte, bitutil.BytesForBits(int64(c.Len())))
		for row, value := range vector.Values[bool](c.Vector) {
			bitutil.SetBitTo(bits, row, value && !c.IsNull(row))
		}
		c.buffers = append(c.buffers, bufferOf(bits))
	case *arrow.Uint32Type:
		return convert(c, func(oid int64) (uint32, bool) { return uint32(oid), true })
	case *arrow.Date32Type:
		return convert(c, func(days int32) (int32, bool) {
			return days + datetime.UnixEpochDays, days != datetime.DateNegInfinity && days <= math.MaxInt32-datetime.UnixEpochDays
		})
	case *arrow.Time64Type:
		return convert(c, func(micros int64) (int64, bool) { return micros, micros < datetime.MicrosPerDay })
	case *arrow.TimestampType:
		return convert(c, func(micros int64) (int64, bool) {
			return micros + datetime.UnixEpochMicros, micros != datetime.TimestampNegInfinity && micros <= math.MaxInt64-datetime.UnixEpochMicros
		})
	case *arrow.MonthDayNanoIntervalType:
		return convert(c, func(span datetime.Interval) (arrow.MonthDayNanoInterval, bool) {
			nanos := span.Micros * nanosPerMicro
			return arrow.MonthDayNanoInterval{Months: span.Months, Days: span.Days, Nanoseconds: nanos}, nanos/nanosPerMicro == span.Micros
		})
	case *arrow.Decimal128Type:
		return convertRows(c, func(row int) (decimal.Int128, bool) { return c.decimal128(row, to) })
	case *arrow.Decimal256Type:
		return convertRows(c, func(row int) (decimal256.Num, bool) { return c.decimal256(row, to.Precision, to.Scale) })
	case *arrow.StringType, *arrow.BinaryType:
		return c.fillBytes()
	case *arrow.ListType:
		return c.fillList(to)
	case *arrow.StructType:
		return c.fillStruct(to)
	default:
		c.fillRaw()
	}
	return nil
}

// fillRaw shares the slots, unless some are under NULLs: those may hold what is left of rows that the reader must not see.
func (c *column) fillRaw() {
	width := c.Kind.Width()
	slots := c.Raw()[:c.Len()*width]
	if c.buffers[0] != nil {
		slots = append([]byte(nil), slots...)
		for row := range c.Len() {
			if c.IsNull(row) {
				clear(slots[row*width:][:width])
			}
		}
	}
	c.buffers = append(c.buffers, bufferOf(slots))
}

func convert[From, To any](c *column, f func(From) (To, bool)) error {
	slots := vector.Values[From](c.Vector)
	return convertRows(c, func(row int) (To, bool) { return f(slots[row]) })
}

func convertRows[To any](c *column, f func(row int) (To, bool)) error {
	slots := make([]To, c.Len())
	for row := range slots {
		if c.IsNull(row) {
			continue
		}
		var fits bool
		if slots[row], fits = f(row); !fits {
			return cannotHold("the " + c.t.SQLName + " value " + c.t.Text(c.env, c.Get(row)))
		}
	}
	c.buffers = append(c.buffers, bufferOf(slots))
	return nil
}

func cannotHold(what string) error {
	return pgerror.New(pgerror.DataException, "Arrow cannot hold %s", what).WithHint("Cast the column to text.")
}

func (c *column) decimal128(row int, to *arrow.Decimal128Type) (decimal.Int128, bool) {
	if x, scale, ok := c.Decimal128(row); ok && scale == int(to.Scale) {
		return x, x.Digits() <= int(to.Precision)
	}
	wide, ok := c.decimal256(row, to.Precision, to.Scale)
	return decimal.Int128{Lo: wide.Array()[0], Hi: int64(wide.Array()[1])}, ok
}

func (c *column) decimal256(row int, precision, scale int32) (decimal256.Num, bool) {
	n := c.Number(row)
	if n.Coefficient == nil {
		return decimal256.Num{}, false
	}
	scaled := n.Round(int(scale), decimal.TowardZero)
	if scaled.Compare(n) != 0 || !scaled.IsZero() && scaled.Exponent() >= int(precision-scale) {
		return decimal256.Num{}, false
	}
	return decimal256.FromBigInt(scaled.Coefficient), true
}

func (c *column) fillBytes() error {
	isVerbatim := c.t == types.Bytea || c.t == types.Text || c.t == types.Varchar
	offsets, data := make([]int32, c.Len()+1), make([]byte, 0, c.Len()*vector.InlineBytes)
	for row := range c.Len() {
		switch {
		case c.IsNull(row):
		case isVerbatim:
			data = append(data, c.Bytes(row)...)
		default:
			data = c.t.AppendText(c.env, data, c.Vector, row)
		}
		if len(data) > math.MaxInt32 {
			return cannotHold("more than 2 GB in one batch")
		}
		offsets[row+1] = int32(len(data))
	}
	c.buffers = append(c.buffers, bufferOf(offsets), bufferOf(data))
	return nil
}

func (c *column) fillList(to *arrow.ListType) error {
	element := c.t.Element.Base()
	offsets, elements := make([]int32, c.Len()+1), vector.New(element.Kind)
	var dims []types.Dimension
	for row := range c.Len() {
		if !c.IsNull(row) {
			if dims = c.t.PushElements(dims[:0], c.Bytes(row), elements); len(dims) > 1 || len(dims) == 1 && dims[0].Lower != 1 {
				return cannotHold("an array with the bounds " + string(types.AppendDims(nil, dims)))
			}
		}
		offsets[row+1] = int32(elements.Len())
	}
	child, err := toData(c.env, to.Elem(), element, elements)
	c.buffers, c.children = append(c.buffers, bufferOf(offsets)), []arrow.ArrayData{child}
	return err
}

func (c *column) fillStruct(to *arrow.StructType) error {
	fields := c.t.FieldVectors()
	for row := range c.Len() {
		if !c.IsNull(row) {
			types.DecodeRecord(c.t, c.Bytes(row), fields)
			continue
		}
		for _, field := range fields {
			field.PushNull()
		}
	}
	for i, field := range fields {
		child, err := toData(c.env, to.Field(i).Type, c.t.Fields[i].Type.Base(), field)
		if err != nil {
			return err
		}
		c.children = append(c.children, child)
	}
	return nil
}
