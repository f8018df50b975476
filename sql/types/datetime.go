package types

import (
	"encoding/binary"
	"fmt"
	"strings"

	"pimento/sql/datetime"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

var dateCodec = Codec{
	ParseText: func(env *Env, text []byte, _ int32, out *vector.Vector) error {
		date, err := datetime.ParseDate(text, &env.Style, env.nowFor(text))
		if err == nil {
			vector.Push(out, date)
		}
		return err
	},
	ParseBinary: func(_ *Env, data []byte, _ int32, out *vector.Vector) error {
		if len(data) != 4 {
			return errBinarySize(data, 4)
		}
		date := int32(binary.BigEndian.Uint32(data))
		err := datetime.CheckDate(date)
		if err == nil {
			vector.Push(out, date)
		}
		return err
	},
	AppendText: func(env *Env, dst []byte, v *vector.Vector, row int) []byte {
		return datetime.AppendDate(dst, vector.Values[int32](v)[row&v.Mask()], &env.Style)
	},
	AppendBinary: func(_ *Env, dst []byte, v *vector.Vector, row int) []byte {
		return binary.BigEndian.AppendUint32(dst, vector.Values[uint32](v)[row&v.Mask()])
	},
}

var (
	timeCodec = microsForms{
		name: "time", zone: "without", parse: datetime.ParseTime, check: datetime.CheckTime,
		append: func(dst []byte, micros int64, _ *datetime.Style) []byte { return datetime.AppendTime(dst, micros) },
	}.codec()
	timestampCodec = microsForms{
		name: "timestamp", zone: "without", parse: datetime.ParseTimestamp, check: datetime.CheckTimestamp,
		append: datetime.AppendTimestamp,
	}.codec()
	timestamptzCodec = microsForms{
		name: "timestamp", zone: "with", parse: datetime.ParseTimestampTZ, check: datetime.CheckTimestamp,
		append: datetime.AppendTimestampTZ,
	}.codec()
)

// microsForms describes a type that counts microseconds and whose modifier is a precision.
type microsForms struct {
	name, zone string // as in "time(3) without time zone"
	parse      func(text []byte, style *datetime.Style, now int64) (int64, error)
	check      func(micros int64) error
	append     func(dst []byte, micros int64, style *datetime.Style) []byte
}

func (f microsForms) codec() Codec {
	return Codec{
		ParseText: func(env *Env, text []byte, mod int32, out *vector.Vector) error {
			micros, err := f.parse(text, &env.Style, env.nowFor(text))
			if err == nil {
				vector.Push(out, datetime.Round(micros, mod))
			}
			return err
		},
		ParseBinary: func(_ *Env, data []byte, mod int32, out *vector.Vector) error {
			if len(data) != 8 {
				return errBinarySize(data, 8)
			}
			micros := int64(binary.BigEndian.Uint64(data))
			err := f.check(micros)
			if err == nil {
				vector.Push(out, datetime.Round(micros, mod))
			}
			return err
		},
		AppendText: func(env *Env, dst []byte, v *vector.Vector, row int) []byte {
			return f.append(dst, vector.Values[int64](v)[row&v.Mask()], &env.Style)
		},
		AppendBinary: func(_ *Env, dst []byte, v *vector.Vector, row int) []byte {
			return binary.BigEndian.AppendUint64(dst, vector.Values[uint64](v)[row&v.Mask()])
		},
		ParseMod:  f.parsePrecision,
		FormatMod: func(mod int32) string { return fmt.Sprintf("%s(%d) %s time zone", f.name, mod, f.zone) },
	}
}

func (f microsForms) parsePrecision(args []int32) (int32, error) {
	if len(args) != 1 {
		return 0, pgerror.New(pgerror.InvalidParameterValue, "invalid type modifier")
	}
	if args[0] < 0 {
		name := fmt.Sprintf("%s(%d)", strings.ToUpper(f.name), args[0])
		if f.zone == "with" {
			name += " WITH TIME ZONE"
		}
		return 0, pgerror.New(pgerror.InvalidParameterValue, "%s precision must not be negative", name)
	}
	return min(args[0], datetime.MaxPrecision), nil
}

var intervalCodec = Codec{
	ParseText: func(env *Env, text []byte, mod int32, out *vector.Vector) error {
		iv, err := datetime.ParseInterval(text, mod, &env.Style)
		if err == nil {
			vector.Push(out, iv)
		}
		return err
	},
	ParseBinary: func(_ *Env, data []byte, mod int32, out *vector.Vector) error {
		if len(data) != 16 {
			return errBinarySize(data, 16)
		}
		iv, err := datetime.Interval{
			Micros: int64(binary.BigEndian.Uint64(data)),
			Days:   int32(binary.BigEndian.Uint32(data[8:])),
			Months: int32(binary.BigEndian.Uint32(data[12:])),
		}.ApplyTypmod(mod)
		if err == nil {
			vector.Push(out, iv)
		}
		return err
	},
	AppendText: func(env *Env, dst []byte, v *vector.Vector, row int) []byte {
		return datetime.AppendInterval(dst, vector.Values[datetime.Interval](v)[row&v.Mask()], &env.Style)
	},
	AppendBinary: func(_ *Env, dst []byte, v *vector.Vector, row int) []byte {
		iv := vector.Values[datetime.Interval](v)[row&v.Mask()]
		dst = binary.BigEndian.AppendUint64(dst, uint64(iv.Micros))
		return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(dst, uint32(iv.Days)), uint32(iv.Months))
	},
	ParseMod:  datetime.IntervalTypmod,
	FormatMod: func(mod int32) string { return "interval" + datetime.IntervalTypmodSuffix(mod) },
}
