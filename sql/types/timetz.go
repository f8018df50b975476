package types

import (
	"encoding/binary"
	"fmt"

	"pimento/sql/datetime"
	"pimento/sql/vector"
)

// Timetz is time with time zone. Its slots are datetime.TimeTZ.
var Timetz = register(Type{OID: 1266, ArrayOID: 1270, Name: "timetz", SQLName: "time with time zone", Size: 12,
	Category: CategoryDatetime, Kind: vector.Int64, Codec: timetzCodec})

var timetzCodec = Codec{
	ParseText: func(env *Env, text []byte, mod int32, out *vector.Vector) error {
		t, err := datetime.ParseTimeTZ(text, &env.Style, env.Now())
		if err == nil {
			vector.Push(out, t.Round(mod))
		}
		return err
	},
	ParseBinary: func(_ *Env, data []byte, mod int32, out *vector.Vector) error {
		if len(data) != 12 {
			return errBinarySize(data, 12)
		}
		micros, offset := int64(binary.BigEndian.Uint64(data)), -int64(int32(binary.BigEndian.Uint32(data[8:])))
		err := datetime.CheckTimeTZ(micros, offset)
		if err == nil {
			vector.Push(out, datetime.MakeTimeTZ(micros, offset).Round(mod))
		}
		return err
	},
	AppendText: func(_ *Env, dst []byte, v *vector.Vector, row int) []byte {
		return datetime.AppendTimeTZ(dst, vector.Values[datetime.TimeTZ](v)[row&v.Mask()])
	},
	AppendBinary: func(_ *Env, dst []byte, v *vector.Vector, row int) []byte {
		t := vector.Values[datetime.TimeTZ](v)[row&v.Mask()]
		return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(dst, uint64(t.Time())), uint32(-t.Offset()))
	},
	ParseMod:  microsForms{name: "time", zone: "with"}.parsePrecision,
	FormatMod: func(mod int32) string { return fmt.Sprintf("time(%d) with time zone", mod) },
}
