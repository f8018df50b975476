package types

import (
	"encoding/binary"

	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

func (t *Type) appendArrayBinary(env *Env, dst []byte, v *vector.Vector, row int) []byte {
	return t.withArray(v.Bytes(row), func(a *arrayScratch) []byte {
		if len(a.Dims) == 0 && !t.IsPlainArray() {
			a.Dims = append(a.Dims, Dimension{})
		}
		dst = binary.BigEndian.AppendUint32(dst, uint32(len(a.Dims)))
		dst = binary.BigEndian.AppendUint32(dst, uint32(min(a.Elements.NullCount(), 1)))
		dst = binary.BigEndian.AppendUint32(dst, t.Element.OID)
		for _, d := range a.Dims {
			dst = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(dst, uint32(d.Length)), uint32(d.Lower))
		}
		for i := range a.Elements.Len() {
			dst = t.Element.appendSized(env, dst, &a.Elements, i)
		}
		return dst
	})
}

func (t *Type) parseArrayBinary(env *Env, data []byte, mod int32, out *vector.Vector) error {
	return t.buildArray(out, func(a *arrayScratch) error {
		in := binaryInput{data: data}
		dimensions, flags, oid := in.int32(), in.int32(), uint32(in.int32())
		switch {
		case in.err != nil:
			return in.err
		case dimensions < 0:
			return errBinary("invalid number of dimensions: %d", dimensions)
		case dimensions > MaxDimensions:
			return ErrTooManyDimensions(int(dimensions))
		case flags != 0 && flags != 1:
			return errBinary("invalid array flags")
		case differsAsBuiltin(oid, t.Element):
			return pgerror.New(pgerror.DatatypeMismatch, "binary data has array element type %d (%s) instead of expected %d (%s)",
				oid, nameOfOID(oid), t.Element.OID, t.Element)
		}
		for range dimensions {
			a.Dims = append(a.Dims, Dimension{Length: in.int32(), Lower: in.int32()})
		}
		count, err := CheckDims(a.Dims)
		in.fail(err)
		for i := 0; i < count && in.err == nil; i++ {
			in.push(env, t.Element, mod, &a.Elements)
		}
		return in.finish()
	})
}

// firstGeneratedOID is where the OIDs begin that may differ between servers, so that binary data cannot be held to them.
const firstGeneratedOID = 10000

func differsAsBuiltin(oid uint32, t *Type) bool {
	return oid != t.OID && oid < firstGeneratedOID && t.OID < firstGeneratedOID
}

func nameOfOID(oid uint32) string {
	if t := ByOID(oid); t != nil {
		return t.SQLName
	}
	return "???"
}
