package types

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"strconv"

	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// ObjectClass is the kind of object that an alias of oid names.
type ObjectClass uint8

// The classes. Relations are tables, views, indexes and sequences. A signature is a name with argument types.
const (
	Relations ObjectClass = iota + 1
	Types
	Functions
	FunctionSignatures
	Operators
	OperatorSignatures
	Namespaces
	Roles
	Collations
	SearchConfigurations
	SearchDictionaries
)

var oidCodec = unsignedCodec("oid")

// unsignedCodec is for a 32-bit number without a sign, which takes a 64-bit slot to keep its order.
func unsignedCodec(name string) Codec {
	return Codec{
		ParseText: func(_ *Env, text []byte, _ int32, out *vector.Vector) error {
			x, err := parseUnsigned(name, text)
			if err == nil {
				vector.Push(out, int64(x))
			}
			return err
		},
		AppendText: int8Codec.AppendText,
		ParseBinary: func(_ *Env, data []byte, _ int32, out *vector.Vector) error {
			if len(data) != 4 {
				return errBinarySize(data, 4)
			}
			vector.Push(out, int64(binary.BigEndian.Uint32(data)))
			return nil
		},
		AppendBinary: func(_ *Env, dst []byte, v *vector.Vector, row int) []byte {
			return binary.BigEndian.AppendUint32(dst, oidAt(v, row))
		},
	}
}

func oidAt(v *vector.Vector, row int) uint32 { return uint32(vector.Values[int64](v)[row&v.Mask()]) }

// parseUnsigned reads a number as C does: 010 is octal, and -1 is the greatest.
func parseUnsigned(name string, text []byte) (uint32, error) {
	x, err := strconv.ParseInt(string(trimSpace(text)), 0, 64)
	if err == nil && (x < math.MinInt32 || x > math.MaxUint32) {
		err = strconv.ErrRange
	}
	return uint32(x), unsignedError(err, name, text)
}

// unsignedError translates strconv's error, and refuses the spellings that only Go has.
func unsignedError(err error, name string, text []byte) error {
	switch {
	case errors.Is(err, strconv.ErrSyntax) || bytes.ContainsAny(text, "_oO") || bytes.ContainsAny(text, "bB") && !bytes.ContainsAny(text, "xX"):
		return errSyntax(name, text)
	case err != nil:
		return pgerror.New(pgerror.NumericValueOutOfRange, `value "%s" is out of range for type %s`, string(text), name)
	}
	return nil
}

// oidAlias describes an oid whose text form is an object's name, or "-" for none.
func oidAlias(oid, arrayOID uint32, name string, class ObjectClass) Type {
	codec := oidCodec
	codec.ParseText = func(env *Env, text []byte, mod int32, out *vector.Vector) error {
		switch {
		case string(text) == "-":
			vector.Push(out, int64(0))
			return nil
		case len(text) > 0 && len(bytes.Trim(text, "0123456789")) == 0:
			return oidCodec.ParseText(env, text, mod, out)
		case env.Session == nil:
			return pgerror.New(pgerror.ObjectNotInPrerequisiteState, "cannot read a %s outside a session", name)
		}
		found, err := env.ObjectID(class, string(text))
		if err == nil {
			vector.Push(out, int64(found))
		}
		return err
	}
	codec.AppendText = func(env *Env, dst []byte, v *vector.Vector, row int) []byte {
		if oidAt(v, row) == 0 {
			return append(dst, '-')
		} else if env.Session != nil {
			if name := env.Session.ObjectName(class, oidAt(v, row)); name != "" {
				return append(dst, name...)
			}
		}
		return oidCodec.AppendText(env, dst, v, row)
	}
	return Type{OID: oid, ArrayOID: arrayOID, Name: name, SQLName: name, Size: 4, Category: CategoryNumeric, Kind: vector.Int64, Names: class, Codec: codec}
}
