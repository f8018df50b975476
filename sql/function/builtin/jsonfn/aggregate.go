package jsonfn

import (
	"encoding/binary"

	"pimento/sql/function"
	"pimento/sql/function/builtin/aggfn"
	"pimento/sql/json"
	"pimento/sql/types"
	"pimento/sql/vector"
)

func init() {
	for _, c := range allContainers() {
		args := function.Args(types.AnyElement)
		if c.Kind == json.Object {
			args = function.Args(types.Any, types.Any)
		}
		function.Register(&function.Def{Name: c.AggregateName(), Args: args, Result: c.Format, OrderSensitive: true,
			NewAggregate: func(call *function.Call) function.Aggregate {
				return aggfn.Collecting(&collector{Container: c, encoders: new(encoderList).of(call)})
			}})
	}
}

// AggregateName names the aggregate that makes c.
func (c Container) AggregateName() string {
	if c.Kind == json.Object {
		return c.Format.Name + "_object_agg" + c.suffix()
	}
	return c.Format.Name + "_agg" + c.suffix()
}

// collector keeps, of each row, an object's key and then the value in its format. Each
// comes after its length, and NULL is empty.
type collector struct {
	Container
	encoders []*encoder
}

func appendSized(dst, data []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(data))), data...)
}

func cutSized(pieces []byte) (data, rest []byte) {
	length, size := binary.Uvarint(pieces)
	if length == 0 {
		return nil, pieces[size:]
	}
	return pieces[size:][:length], pieces[size+int(length):]
}

func (c *collector) AppendPiece(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
	if c.Kind == json.Object {
		if args[0].IsNull(row) && c.Format == jsonb {
			return nil, errInvalid("field name must not be null")
		} else if args[0].IsNull(row) {
			return nil, errNullKey()
		}
		key, err := c.encoders[0].key(args[0], row)
		if err != nil {
			return nil, err
		}
		dst = appendSized(dst, key)
	}
	value, err := c.encoders[len(args)-1].encode(c.Format, args[len(args)-1], row)
	return appendSized(dst, value), err
}

func (c *collector) NewFinisher() func(pieces []byte, out *vector.Vector) error {
	var a assembler
	if c.Kind == json.Object {
		a.padding = " "
	} else if isStructured(c.encoders[0].t) {
		a.indent = "\n "
	}
	return func(pieces []byte, out *vector.Vector) error {
		a.begin(c.Container)
		for len(pieces) > 0 {
			var key, value []byte
			if c.Kind == json.Object {
				key, pieces = cutSized(pieces)
			}
			value, pieces = cutSized(pieces)
			if err := a.add(key, value); err != nil {
				return err
			}
		}
		return a.finish(out)
	}
}
