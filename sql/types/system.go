package types

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strconv"

	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// The types of the system catalogs.
var (
	// Char is "char": one byte, held as a string that is empty for the zero byte.
	Char = register(Type{OID: 18, ArrayOID: 1002, Name: "char", SQLName: `"char"`, Size: 1,
		Category: CategoryInternal, Kind: vector.Bytes, Codec: charCodec})
	Int2Vector = vectorType(Int2, 22, 1006, "int2vector")
	OIDVector  = vectorType(OID, 30, 1013, "oidvector")
	// TID holds a block number above a 16-bit offset.
	TID = register(Type{OID: 27, ArrayOID: 1010, Name: "tid", SQLName: "tid", Size: 6,
		Category: CategoryUser, Kind: vector.Int64, Codec: tidCodec})
	XID = register(Type{OID: 28, ArrayOID: 1011, Name: "xid", SQLName: "xid", Size: 4,
		Category: CategoryUser, Kind: vector.Int64, Codec: unsignedCodec("xid")})
	CID = register(Type{OID: 29, ArrayOID: 1012, Name: "cid", SQLName: "cid", Size: 4,
		Category: CategoryUser, Kind: vector.Int64, Codec: unsignedCodec("cid")})
	// XID8 and LSN hold what FromUint64 returns.
	XID8 = register(Type{OID: 5069, ArrayOID: 271, Name: "xid8", SQLName: "xid8", Size: 8,
		Category: CategoryUser, Kind: vector.Int64, Codec: uint64Codec(parseXID8, func(dst []byte, x uint64) []byte { return strconv.AppendUint(dst, x, 10) })})
	LSN = register(Type{OID: 3220, ArrayOID: 3221, Name: "pg_lsn", SQLName: "pg_lsn", Size: 8,
		Category: CategoryUser, Kind: vector.Int64, Codec: uint64Codec(parseLSN, func(dst []byte, x uint64) []byte { return fmt.Appendf(dst, "%X/%X", x>>32, uint32(x)) })})
	NodeTree = register(Type{OID: 194, Name: "pg_node_tree", SQLName: "pg_node_tree", Size: -1,
		Category: CategoryInternal, Kind: vector.Bytes, Codec: notAccepted("pg_node_tree")})

	Regproc       = register(oidAlias(24, 1008, "regproc", Functions))
	Regprocedure  = register(oidAlias(2202, 2207, "regprocedure", FunctionSignatures))
	Regoper       = register(oidAlias(2203, 2208, "regoper", Operators))
	Regoperator   = register(oidAlias(2204, 2209, "regoperator", OperatorSignatures))
	Regclass      = register(oidAlias(2205, 2210, "regclass", Relations))
	Regtype       = register(oidAlias(2206, 2211, "regtype", Types))
	Regnamespace  = register(oidAlias(4089, 4090, "regnamespace", Namespaces))
	Regrole       = register(oidAlias(4096, 4097, "regrole", Roles))
	Regcollation  = register(oidAlias(4191, 4192, "regcollation", Collations))
	Regconfig     = register(oidAlias(3734, 3735, "regconfig", SearchConfigurations))
	Regdictionary = register(oidAlias(3769, 3770, "regdictionary", SearchDictionaries))
)

// outputOnly is the codec of text that only the server makes.
func outputOnly(refusal func() error) Codec {
	refuse := func(*Env, []byte, int32, *vector.Vector) error { return refusal() }
	return Codec{ParseText: refuse, ParseBinary: refuse, AppendText: appendBytes, AppendBinary: appendBytes}
}

func notAccepted(name string) Codec {
	return outputOnly(func() error {
		return pgerror.New(pgerror.FeatureNotSupported, "cannot accept a value of type %s", name)
	})
}

// PushChar appends a "char".
func PushChar(out *vector.Vector, c byte) { out.PushBytes([]byte{c}[:min(c, 1)]) }

// CharAt returns a "char" that is not NULL.
func CharAt(v *vector.Vector, row int) byte {
	if value := v.Bytes(row); len(value) > 0 {
		return value[0]
	}
	return 0
}

var charCodec = Codec{
	ParseText: func(_ *Env, text []byte, _ int32, out *vector.Vector) error {
		if len(text) == 4 && text[0] == '\\' && len(bytes.Trim(text[1:], "01234567")) == 0 {
			PushChar(out, (text[1]-'0')<<6|(text[2]-'0')<<3|(text[3]-'0'))
		} else {
			out.PushBytes(text[:min(len(text), 1)])
		}
		return nil
	},
	AppendText: func(_ *Env, dst []byte, v *vector.Vector, row int) []byte {
		if c := CharAt(v, row); c >= 0x80 {
			return fmt.Appendf(dst, `\%03o`, c)
		}
		return append(dst, v.Bytes(row)...)
	},
	ParseBinary: func(_ *Env, data []byte, _ int32, out *vector.Vector) error {
		if len(data) != 1 {
			return errBinarySize(data, 1)
		}
		PushChar(out, data[0])
		return nil
	},
	AppendBinary: func(_ *Env, dst []byte, v *vector.Vector, row int) []byte { return append(dst, CharAt(v, row)) },
}

var tidCodec = Codec{
	ParseText: func(_ *Env, text []byte, _ int32, out *vector.Vector) error {
		_, rest, opened := bytes.Cut(text, []byte("("))
		first, rest, _ := bytes.Cut(rest, []byte(","))
		second, _, closed := bytes.Cut(rest, []byte(")"))
		block, blockErr := strconv.ParseInt(string(trimSpace(first)), 10, 33)
		offset, offsetErr := strconv.ParseUint(string(trimSpace(second)), 10, 16)
		if !opened || !closed || blockErr != nil || offsetErr != nil {
			return errSyntax("tid", text)
		}
		vector.Push(out, int64(uint32(block))<<16|int64(offset))
		return nil
	},
	AppendText: func(_ *Env, dst []byte, v *vector.Vector, row int) []byte {
		x := vector.Values[uint64](v)[row&v.Mask()]
		dst = strconv.AppendUint(append(dst, '('), x>>16, 10)
		return append(strconv.AppendUint(append(dst, ','), x&0xffff, 10), ')')
	},
	ParseBinary: func(_ *Env, data []byte, _ int32, out *vector.Vector) error {
		if len(data) != 6 {
			return errBinarySize(data, 6)
		}
		vector.Push(out, int64(binary.BigEndian.Uint32(data))<<16|int64(binary.BigEndian.Uint16(data[4:])))
		return nil
	},
	AppendBinary: func(_ *Env, dst []byte, v *vector.Vector, row int) []byte {
		x := vector.Values[uint64](v)[row&v.Mask()]
		return binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint32(dst, uint32(x>>16)), uint16(x))
	},
}

// FromUint64 returns the slot of an unsigned number, which keeps its order.
func FromUint64(x uint64) int64 { return int64(x ^ 1<<63) }

// ToUint64 is the inverse of FromUint64.
func ToUint64(slot int64) uint64 { return uint64(slot) ^ 1<<63 }

func uint64Codec(parse func([]byte) (uint64, error), format func([]byte, uint64) []byte) Codec {
	at := func(v *vector.Vector, row int) uint64 { return ToUint64(vector.Values[int64](v)[row&v.Mask()]) }
	return Codec{
		ParseText: func(_ *Env, text []byte, _ int32, out *vector.Vector) error {
			x, err := parse(text)
			if err == nil {
				vector.Push(out, FromUint64(x))
			}
			return err
		},
		AppendText: func(_ *Env, dst []byte, v *vector.Vector, row int) []byte { return format(dst, at(v, row)) },
		ParseBinary: func(_ *Env, data []byte, _ int32, out *vector.Vector) error {
			if len(data) != 8 {
				return errBinarySize(data, 8)
			}
			vector.Push(out, FromUint64(binary.BigEndian.Uint64(data)))
			return nil
		},
		AppendBinary: func(_ *Env, dst []byte, v *vector.Vector, row int) []byte {
			return binary.BigEndian.AppendUint64(dst, at(v, row))
		},
	}
}

func parseXID8(text []byte) (uint64, error) {
	digits, negative := bytes.CutPrefix(trimSpace(text), []byte("-"))
	x, err := strconv.ParseUint(string(digits), 0, 64)
	if negative {
		x = -x
	}
	return x, unsignedError(err, "xid8", text)
}

func parseLSN(text []byte) (uint64, error) {
	first, second, _ := bytes.Cut(text, []byte("/"))
	high, highErr := strconv.ParseUint(string(first), 16, 32)
	low, lowErr := strconv.ParseUint(string(second), 16, 32)
	if highErr != nil || lowErr != nil || len(first) > 8 || len(second) > 8 {
		return 0, errSyntax("pg_lsn", text)
	}
	return high<<32 | low, nil
}
