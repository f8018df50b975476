package iceberg

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/iceberg-go"

	"pimento/catalog/source/columnar"
	"pimento/sql/datetime"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// raw is a value of the metadata in a form that no promotion of its type changes: nil, bool, int64, float64 or []byte.
type raw any

// rawOf takes any of the Go types in which iceberg-go gives a partition's value or a literal.
func rawOf(value any) (_ raw, ok bool) {
	if d, isDecimal := value.(iceberg.Decimal); isDecimal {
		value = iceberg.DecimalLiteral(d)
	}
	if d, isDecimal := value.(iceberg.DecimalLiteral); isDecimal {
		data, err := d.MarshalBinary()
		return data, err == nil
	}
	switch v := reflect.ValueOf(value); {
	case value == nil:
		return nil, true
	case v.Kind() == reflect.Bool:
		return v.Bool(), true
	case v.CanInt():
		return v.Int(), true
	case v.CanFloat():
		return v.Float(), true
	case v.Kind() == reflect.String:
		return []byte(v.String()), true
	case (v.Kind() == reflect.Slice || v.Kind() == reflect.Array) && v.Type().Elem() == reflect.TypeFor[byte]():
		data := make([]byte, v.Len())
		reflect.Copy(reflect.ValueOf(data), v)
		return data, true
	}
	return nil, false
}

// rawBound decodes a lower or an upper bound, which has the width of the type that it was written under. It returns nil if it cannot.
func rawBound(t iceberg.Type, data []byte) raw {
	order := binary.LittleEndian
	switch sql := sqlType(t).Type; {
	case data == nil:
	case sql == types.Bool && len(data) == 1:
		return data[0] != 0
	case len(data) == 4 && (sql == types.Int4 || sql == types.Int8 || sql == types.Date):
		return int64(int32(order.Uint32(data)))
	case len(data) == 8 && sql.Kind == vector.Int64:
		return int64(order.Uint64(data))
	case len(data) == 4 && (sql == types.Float4 || sql == types.Float8):
		return float64(math.Float32frombits(order.Uint32(data)))
	case len(data) == 8 && sql == types.Float8:
		return math.Float64frombits(order.Uint64(data))
	case sql == types.Text, sql == types.Bytea, sql == types.UUID, sql == types.Numeric:
		return data
	}
	return nil
}

// valueOf returns what a raw value is in a column of a type, or NULL if that is not known.
func valueOf(t iceberg.Type, r raw) vector.Value {
	s := sqlType(t)
	var stored vector.Value
	switch x := r.(type) {
	case bool:
		if s.Type == types.Bool {
			return vector.BoolValue(x)
		}
	case float64:
		switch s.Type {
		case types.Float4:
			return vector.ValueOf(vector.Float32, float32(x))
		case types.Float8:
			return vector.ValueOf(vector.Float64, x)
		}
	case int64:
		switch stored = vector.ValueOf(vector.Int64, x); t.(type) {
		case iceberg.Int32Type:
			s = columnar.Mapped(types.Int4, func(x int64) (int32, bool) { return int32(x), int64(int32(x)) == x })
		case iceberg.Int64Type:
			return stored
		case iceberg.DateType:
			s = columnar.Date[int64](1)
		case iceberg.TimeType:
			s = columnar.Time[int64](1e6)
		case iceberg.TimestampType, iceberg.TimestampTzType:
			s = columnar.Timestamp(1e6, false)
		case iceberg.TimestampNsType, iceberg.TimestampTzNsType:
			s = columnar.Timestamp(1e9, false)
		}
	case []byte:
		stored = vector.Value{Kind: vector.Bytes, Data: x}
		switch t := t.(type) {
		case iceberg.StringType, iceberg.BinaryType, iceberg.FixedType:
			return stored
		case iceberg.DecimalType:
			s = columnar.Decimal(t.Precision(), t.Scale())
		case iceberg.UUIDType:
			if len(x) == 16 {
				return vector.ValueOf(vector.Fixed16, [16]byte(x))
			}
		}
	}
	var out vector.Vector
	if s.Convert == nil || s.Convert(single(stored), &out) != nil {
		return vector.Value{}
	}
	return out.Get(0)
}

func single(value vector.Value) *vector.Vector {
	v := vector.New(value.Kind)
	v.PushValue(value)
	return v
}

// literalOf converts a value that is not NULL, or fails if the type cannot hold it exactly.
func literalOf(t iceberg.Type, v vector.Value) (iceberg.Literal, error) {
	code := pgerror.DatetimeFieldOverflow
	switch t := t.(type) {
	case iceberg.BooleanType:
		return iceberg.BoolLiteral(vector.As[bool](v)), nil
	case iceberg.Int32Type:
		return iceberg.Int32Literal(v.Int()), nil
	case iceberg.Int64Type:
		return iceberg.Int64Literal(v.Int()), nil
	case iceberg.Float32Type:
		return iceberg.Float32Literal(vector.As[float32](v)), nil
	case iceberg.Float64Type:
		return iceberg.Float64Literal(vector.As[float64](v)), nil
	case iceberg.StringType:
		return iceberg.StringLiteral(v.Data), nil
	case iceberg.BinaryType:
		return iceberg.BinaryLiteral(v.Data), nil
	case iceberg.UUIDType:
		return iceberg.UUIDLiteral(vector.As[[16]byte](v)), nil
	case iceberg.FixedType:
		if code = pgerror.DataException; len(v.Data) == t.Len() {
			return iceberg.BinaryLiteral(v.Data), nil
		}
	case iceberg.DateType:
		if days := v.Int(); days > datetime.DateNegInfinity && days < math.MaxInt32-datetime.UnixEpochDays {
			return iceberg.DateLiteral(days + datetime.UnixEpochDays), nil
		}
	case iceberg.TimeType:
		if v.Int() < datetime.MicrosPerDay {
			return iceberg.TimeLiteral(v.Int()), nil
		}
	case iceberg.TimestampType, iceberg.TimestampTzType:
		if micros := v.Int(); micros > math.MinInt64/2 && micros < math.MaxInt64-datetime.UnixEpochMicros {
			return iceberg.TimestampLiteral(micros + datetime.UnixEpochMicros), nil
		}
	case iceberg.TimestampNsType, iceberg.TimestampTzNsType:
		if micros := v.Int(); micros > math.MinInt64/1000-datetime.UnixEpochMicros && micros < math.MaxInt64/1000-datetime.UnixEpochMicros {
			return iceberg.TimestampNsLiteral((micros + datetime.UnixEpochMicros) * 1000), nil
		}
	case iceberg.DecimalType:
		x, scale, ok := single(v).Decimal128(0)
		if ok = ok && scale <= t.Scale(); ok && scale < t.Scale() {
			x, ok = x.ScaleUp(t.Scale() - scale)
		}
		if code = pgerror.NumericValueOutOfRange; ok && x.Digits() <= t.Precision() {
			return iceberg.DecimalLiteral{Val: decimal128.New(x.Hi, x.Lo), Scale: t.Scale()}, nil
		}
	default:
		return nil, pgerror.Unsupported("writing a value of the Iceberg type %s", t)
	}
	return nil, pgerror.New(code, "the Iceberg type %s cannot hold %s", t, sqlType(t).Type.Text(types.DefaultEnv(), v))
}

// parseValue reads the text of a value of a type that is not nested.
func parseValue(env *types.Env, t iceberg.Type, text string) (vector.Value, error) {
	s := sqlType(t)
	out := vector.New(s.Type.Kind)
	if err := types.CheckText([]byte(text)); err != nil {
		return vector.Value{}, err
	} else if err := s.Type.ParseText(env, []byte(text), s.Mod, out); err != nil {
		return vector.Value{}, err
	}
	return out.Get(0), nil
}

// defaultOf reads a field's initial-default or write-default.
func defaultOf(field iceberg.NestedField, declared any) (vector.Value, error) {
	if declared == nil {
		return vector.Value{}, nil
	}
	const exactIntegers = 1 << 53 // iceberg-go reads JSON's numbers as floats
	s, text := sqlType(field.Type), fmt.Sprint(declared)
	number, isNumber := declared.(float64)
	switch {
	case isNested(field.Type), s.Foreign != "", isNumber && s.Type == types.Int8 && math.Abs(number) >= exactIntegers:
		return vector.Value{}, pgerror.Unsupported(`the default of column "%s"`, field.Name)
	case isNumber:
		text = strconv.FormatFloat(number, 'f', -1, 64)
	case s.Type == types.Bytea:
		text = `\x` + text
	}
	return parseValue(types.DefaultEnv(), field.Type, text)
}
