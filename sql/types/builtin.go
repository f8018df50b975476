package types

import (
	"strings"

	"pimento/sql/vector"
)

// The built-in types. Dates count days and timestamps count microseconds from
// 2000-01-01, as in PostgreSQL. A char(n) value is stored with its padding.
var (
	Bool = register(Type{OID: 16, ArrayOID: 1000, Name: "bool", SQLName: "boolean", Size: 1,
		Category: CategoryBoolean, Kind: vector.Bool, Codec: boolCodec, Preferred: true})
	Bytea = register(Type{OID: 17, ArrayOID: 1001, Name: "bytea", SQLName: "bytea", Size: -1,
		Category: CategoryUser, Kind: vector.Bytes, Codec: byteaCodec})
	Name = register(Type{OID: 19, ArrayOID: 1003, Name: "name", SQLName: "name", Size: 64,
		Category: CategoryString, Kind: vector.Bytes, Codec: nameCodec})
	Int8 = register(Type{OID: 20, ArrayOID: 1016, Name: "int8", SQLName: "bigint", Size: 8,
		Category: CategoryNumeric, Kind: vector.Int64, Codec: int8Codec})
	Int2 = register(Type{OID: 21, ArrayOID: 1005, Name: "int2", SQLName: "smallint", Size: 2,
		Category: CategoryNumeric, Kind: vector.Int16, Codec: int2Codec})
	Int4 = register(Type{OID: 23, ArrayOID: 1007, Name: "int4", SQLName: "integer", Size: 4,
		Category: CategoryNumeric, Kind: vector.Int32, Codec: int4Codec})
	Text = register(Type{OID: 25, ArrayOID: 1009, Name: "text", SQLName: "text", Size: -1,
		Category: CategoryString, Kind: vector.Bytes, Codec: textCodec, Preferred: true})
	OID = register(Type{OID: 26, ArrayOID: 1028, Name: "oid", SQLName: "oid", Size: 4,
		Category: CategoryNumeric, Kind: vector.Int64, Codec: oidCodec, Preferred: true})
	Float4 = register(Type{OID: 700, ArrayOID: 1021, Name: "float4", SQLName: "real", Size: 4,
		Category: CategoryNumeric, Kind: vector.Float32, Codec: float4Codec})
	Float8 = register(Type{OID: 701, ArrayOID: 1022, Name: "float8", SQLName: "double precision", Size: 8,
		Category: CategoryNumeric, Kind: vector.Float64, Codec: float8Codec, Preferred: true})
	Unknown = register(Type{OID: 705, Name: "unknown", SQLName: "unknown", Size: -2,
		Category: CategoryUnknown, Kind: vector.Bytes, Codec: textCodec, Unordered: true})
	Bpchar = register(Type{OID: 1042, ArrayOID: 1014, Name: "bpchar", SQLName: "character", Size: -1,
		Category: CategoryString, Kind: vector.Bytes, Codec: bpcharCodec, SortForm: bpcharSortForm})
	Varchar = register(Type{OID: 1043, ArrayOID: 1015, Name: "varchar", SQLName: "character varying", Size: -1,
		Category: CategoryString, Kind: vector.Bytes, Codec: varcharCodec})
	Date = register(Type{OID: 1082, ArrayOID: 1182, Name: "date", SQLName: "date", Size: 4,
		Category: CategoryDatetime, Kind: vector.Int32, Codec: dateCodec})
	Time = register(Type{OID: 1083, ArrayOID: 1183, Name: "time", SQLName: "time without time zone", Size: 8,
		Category: CategoryDatetime, Kind: vector.Int64, Codec: timeCodec})
	Timestamp = register(Type{OID: 1114, ArrayOID: 1115, Name: "timestamp", SQLName: "timestamp without time zone", Size: 8,
		Category: CategoryDatetime, Kind: vector.Int64, Codec: timestampCodec})
	Timestamptz = register(Type{OID: 1184, ArrayOID: 1185, Name: "timestamptz", SQLName: "timestamp with time zone", Size: 8,
		Category: CategoryDatetime, Kind: vector.Int64, Codec: timestamptzCodec, Preferred: true})
	Interval = register(Type{OID: 1186, ArrayOID: 1187, Name: "interval", SQLName: "interval", Size: 16,
		Category: CategoryTimespan, Kind: vector.Fixed16, Codec: intervalCodec, Preferred: true, SortForm: intervalSortForm})
	Numeric = register(Type{OID: 1700, ArrayOID: 1231, Name: "numeric", SQLName: "numeric", Size: -1,
		Category: CategoryNumeric, Kind: vector.Decimal64, Codec: numericCodec})
	Void = register(Type{OID: 2278, Name: "void", SQLName: "void", Size: 4,
		Category: CategoryPseudo, Kind: vector.Bytes, Codec: textCodec, Unordered: true})
	UUID = register(Type{OID: 2950, ArrayOID: 2951, Name: "uuid", SQLName: "uuid", Size: 16,
		Category: CategoryUser, Kind: vector.Fixed16, Codec: uuidCodec})
)

// The pseudo-types that a function's signature may use.
var (
	// Any takes a value of any type as it is.
	Any = pseudo(2276, "any", `"any"`)
	// The arguments and the result that have one of these four agree on an element type.
	AnyElement  = pseudo(2283, "anyelement", "anyelement")
	AnyArray    = pseudo(2277, "anyarray", "anyarray")
	AnyNonArray = pseudo(2776, "anynonarray", "anynonarray")
	AnyEnum     = pseudo(3500, "anyenum", "anyenum")
	// Those that have one of these three are converted to a common element type.
	AnyCompatible         = pseudo(5077, "anycompatible", "anycompatible")
	AnyCompatibleArray    = pseudo(5078, "anycompatiblearray", "anycompatiblearray")
	AnyCompatibleNonArray = pseudo(5079, "anycompatiblenonarray", "anycompatiblenonarray")
	// Record takes a value of any record type as it is.
	Record  = register(anyRecord())
	Cstring = register(Type{OID: 2275, ArrayOID: 1263, Name: "cstring", SQLName: "cstring", Size: -2,
		Category: CategoryPseudo, Kind: vector.Bytes, Codec: textCodec, Unordered: true})
)

// pseudo describes a type that stands for others. A catalog column of one holds its values' text.
func pseudo(oid uint32, name, sqlName string) *Type {
	t := Type{OID: oid, Name: name, SQLName: sqlName, Size: 4, Category: CategoryPseudo, Unordered: true,
		Kind: vector.Bytes, Codec: Codec{AppendText: appendBytes, AppendBinary: appendBytes}}
	if strings.HasSuffix(name, "array") && !strings.HasSuffix(name, "nonarray") || strings.HasSuffix(name, "range") {
		t.Size = -1
	}
	return register(t)
}
