package arrowsql

import (
	"math"
	"math/big"
	"time"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/float16"

	"pimento/sql/datetime"
	"pimento/sql/decimal"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// naturalReader reads a flat array as its sqlType. It is nil if there is none.
func naturalReader(a arrow.Array) reader {
	switch a := a.(type) {
	case *array.Boolean:
		return mapped(a.Value, func(x bool) bool { return x })
	case *array.Int8:
		return widened[int16](a.Values())
	case *array.Uint8:
		return widened[int16](a.Values())
	case *array.Int16:
		return widened[int16](a.Values())
	case *array.Uint16:
		return widened[int32](a.Values())
	case *array.Int32:
		return widened[int32](a.Values())
	case *array.Uint32:
		return widened[int64](a.Values())
	case *array.Int64:
		return widened[int64](a.Values())
	case *array.Float16:
		return mapped(a.Value, float16.Num.Float32)
	case *array.Float32:
		return widened[float32](a.Values())
	case *array.Float64:
		return widened[float64](a.Values())
	case interface{ Value(int) string }:
		return func(row int, out *vector.Vector) error {
			value := a.Value(row)
			text := unsafe.Slice(unsafe.StringData(value), len(value))
			out.PushBytes(text)
			return types.CheckText(text)
		}
	case interface{ Value(int) []byte }:
		return func(row int, out *vector.Vector) error { out.PushBytes(a.Value(row)); return nil }
	}
	if read := numericReader(a); read != nil {
		return read
	}
	return temporalReader(a)
}

type number interface {
	int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | float32 | float64
}

func widened[To, From number](values []From) reader {
	return func(row int, out *vector.Vector) error { vector.Push(out, To(values[row])); return nil }
}

func mapped[From, To any](value func(int) From, f func(From) To) reader {
	return func(row int, out *vector.Vector) error { vector.Push(out, f(value(row))); return nil }
}

func numericReader(a arrow.Array) reader {
	var scale int
	if t, ok := a.DataType().(arrow.DecimalType); ok {
		scale = int(t.GetScale())
	}
	pushWide := func(n decimal.Number, out *vector.Vector) error {
		if scale < 0 {
			n.Scale = 0
			n = n.Mul(decimal.Number{Coefficient: powerOfTen(-scale)})
		}
		out.PushNumber(n)
		return nil
	}
	narrow := func(value func(row int) decimal.Int128) reader {
		return func(row int, out *vector.Vector) error {
			x := value(row)
			if scale < 0 || scale > maxDigits128 || x.Digits() > maxDigits128 {
				return pushWide(decimal.Number{Coefficient: x.Big(), Scale: scale}, out)
			}
			out.PushDecimal128(x, scale)
			return nil
		}
	}
	switch a := a.(type) {
	case *array.Uint64:
		return narrow(func(row int) decimal.Int128 { return decimal.Int128{Lo: a.Value(row)} })
	case *array.Decimal32:
		return narrow(func(row int) decimal.Int128 { return decimal.From64(int64(a.Value(row))) })
	case *array.Decimal64:
		return narrow(func(row int) decimal.Int128 { return decimal.From64(int64(a.Value(row))) })
	case *array.Decimal128:
		return narrow(func(row int) decimal.Int128 {
			return decimal.Int128{Lo: a.Value(row).LowBits(), Hi: a.Value(row).HighBits()}
		})
	case *array.Decimal256:
		return func(row int, out *vector.Vector) error {
			return pushWide(decimal.Number{Coefficient: a.Value(row).BigInt(), Scale: scale}, out)
		}
	}
	return nil
}

func powerOfTen(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

func temporalReader(a arrow.Array) reader {
	const millisPerDay = datetime.MicrosPerDay / 1000
	switch a := a.(type) {
	case *array.Date32:
		return func(row int, out *vector.Vector) error { return pushDate(int64(a.Value(row)), out) }
	case *array.Date64:
		return func(row int, out *vector.Vector) error {
			return pushDate(datetime.FloorDiv(int64(a.Value(row)), millisPerDay), out)
		}
	case *array.Time32:
		return inMicros(a, a.Values(), pushTime)
	case *array.Time64:
		return inMicros(a, a.Values(), pushTime)
	case *array.Timestamp:
		return inMicros(a, a.Values(), pushTimestamp)
	case *array.Duration:
		return inMicros(a, a.Values(), func(micros int64, out *vector.Vector) error {
			vector.Push(out, datetime.Interval{Micros: micros})
			return nil
		})
	case *array.MonthInterval:
		return mapped(a.Value, func(x arrow.MonthInterval) datetime.Interval { return datetime.Interval{Months: int32(x)} })
	case *array.DayTimeInterval:
		return mapped(a.Value, func(x arrow.DayTimeInterval) datetime.Interval {
			return datetime.Interval{Days: x.Days, Micros: int64(x.Milliseconds) * 1000}
		})
	case *array.MonthDayNanoInterval:
		return mapped(a.Value, func(x arrow.MonthDayNanoInterval) datetime.Interval {
			return datetime.Interval{Months: x.Months, Days: x.Days, Micros: roundNanos(x.Nanoseconds)}
		})
	}
	return nil
}

// roundNanos rounds halves to even.
func roundNanos(nanos int64) int64 {
	micros := datetime.FloorDiv(nanos, nanosPerMicro)
	if rest := nanos - micros*nanosPerMicro; rest > nanosPerMicro/2 || rest == nanosPerMicro/2 && micros&1 == 1 {
		micros++
	}
	return micros
}

func outOfRange(what string) error {
	return pgerror.New(pgerror.DatetimeFieldOverflow, "%s out of range", what)
}

func inMicros[T ~int32 | ~int64](a arrow.Array, values []T, push func(int64, *vector.Vector) error) reader {
	factor := int64(a.DataType().(arrow.TemporalWithUnit).TimeUnit().Multiplier() / time.Microsecond)
	if factor == 0 {
		return func(row int, out *vector.Vector) error { return push(roundNanos(int64(values[row])), out) }
	}
	limit := math.MaxInt64 / factor
	return func(row int, out *vector.Vector) error {
		if x := int64(values[row]); -limit <= x && x <= limit {
			return push(x*factor, out)
		}
		return outOfRange(a.DataType().Name())
	}
}

func pushDate(unixDays int64, out *vector.Vector) error {
	days := unixDays - datetime.UnixEpochDays
	if days <= datetime.DateNegInfinity || days >= datetime.DateInfinity {
		return outOfRange("date")
	}
	vector.Push(out, int32(days))
	return datetime.CheckDate(int32(days))
}

func pushTime(micros int64, out *vector.Vector) error {
	vector.Push(out, micros)
	return datetime.CheckTime(micros)
}

func pushTimestamp(unixMicros int64, out *vector.Vector) error {
	if unixMicros <= datetime.TimestampNegInfinity+datetime.UnixEpochMicros {
		return outOfRange("timestamp")
	}
	vector.Push(out, unixMicros-datetime.UnixEpochMicros)
	return datetime.CheckTimestamp(unixMicros - datetime.UnixEpochMicros)
}
