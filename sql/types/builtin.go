package types

import "pimento/sql/vector"

// The built-in types. Dates count days and timestamps count microseconds from
// 2000-01-01, as in PostgreSQL. A char(n) value is stored with its padding.
var (
	Bool = register(Type{OID: 16, Name: "bool", SQLName: "boolean", Size: 1,
		Category: CategoryBoolean, Kind: vector.Bool, Codec: boolCodec, Preferred: true})
	Bytea = register(Type{OID: 17, Name: "bytea", SQLName: "bytea", Size: -1,
		Category: CategoryUser, Kind: vector.Bytes, Codec: byteaCodec})
	Name = register(Type{OID: 19, Name: "name", SQLName: "name", Size: 64,
		Category: CategoryString, Kind: vector.Bytes, Codec: nameCodec})
	Int8 = register(Type{OID: 20, Name: "int8", SQLName: "bigint", Size: 8,
		Category: CategoryNumeric, Kind: vector.Int64, Codec: int8Codec})
	Int2 = register(Type{OID: 21, Name: "int2", SQLName: "smallint", Size: 2,
		Category: CategoryNumeric, Kind: vector.Int16, Codec: int2Codec})
	Int4 = register(Type{OID: 23, Name: "int4", SQLName: "integer", Size: 4,
		Category: CategoryNumeric, Kind: vector.Int32, Codec: int4Codec})
	Text = register(Type{OID: 25, Name: "text", SQLName: "text", Size: -1,
		Category: CategoryString, Kind: vector.Bytes, Codec: textCodec, Preferred: true})
	OID = register(Type{OID: 26, Name: "oid", SQLName: "oid", Size: 4,
		Category: CategoryNumeric, Kind: vector.Int64, Codec: oidCodec, Preferred: true})
	Float4 = register(Type{OID: 700, Name: "float4", SQLName: "real", Size: 4,
		Category: CategoryNumeric, Kind: vector.Float32, Codec: float4Codec})
	Float8 = register(Type{OID: 701, Name: "float8", SQLName: "double precision", Size: 8,
		Category: CategoryNumeric, Kind: vector.Float64, Codec: float8Codec, Preferred: true})
	Unknown = register(Type{OID: 705, Name: "unknown", SQLName: "unknown", Size: -2,
		Category: CategoryUnknown, Kind: vector.Bytes, Codec: textCodec, Unordered: true})
	Bpchar = register(Type{OID: 1042, Name: "bpchar", SQLName: "character", Size: -1,
		Category: CategoryString, Kind: vector.Bytes, Codec: bpcharCodec, SortForm: bpcharSortForm})
	Varchar = register(Type{OID: 1043, Name: "varchar", SQLName: "character varying", Size: -1,
		Category: CategoryString, Kind: vector.Bytes, Codec: varcharCodec})
	Date = register(Type{OID: 1082, Name: "date", SQLName: "date", Size: 4,
		Category: CategoryDatetime, Kind: vector.Int32, Codec: dateCodec})
	Time = register(Type{OID: 1083, Name: "time", SQLName: "time without time zone", Size: 8,
		Category: CategoryDatetime, Kind: vector.Int64, Codec: timeCodec})
	Timestamp = register(Type{OID: 1114, Name: "timestamp", SQLName: "timestamp without time zone", Size: 8,
		Category: CategoryDatetime, Kind: vector.Int64, Codec: timestampCodec})
	Timestamptz = register(Type{OID: 1184, Name: "timestamptz", SQLName: "timestamp with time zone", Size: 8,
		Category: CategoryDatetime, Kind: vector.Int64, Codec: timestamptzCodec, Preferred: true})
	Interval = register(Type{OID: 1186, Name: "interval", SQLName: "interval", Size: 16,
		Category: CategoryTimespan, Kind: vector.Fixed16, Codec: intervalCodec, Preferred: true, SortForm: intervalSortForm})
	Numeric = register(Type{OID: 1700, Name: "numeric", SQLName: "numeric", Size: -1,
		Category: CategoryNumeric, Kind: vector.Decimal64, Codec: numericCodec})
	Regclass = register(oidAlias(2205, "regclass", Relations))
	Void     = register(Type{OID: 2278, Name: "void", SQLName: "void", Size: 4,
		Category: CategoryPseudo, Kind: vector.Bytes, Codec: textCodec, Unordered: true})
	UUID = register(Type{OID: 2950, Name: "uuid", SQLName: "uuid", Size: 16,
		Category: CategoryUser, Kind: vector.Fixed16, Codec: uuidCodec})
)

// The pseudo-types that a function's signature may use.
var (
	// Any takes a value of any type as it is.
	Any = register(Type{OID: 2276, Name: "any", SQLName: `"any"`, Size: 4, Category: CategoryPseudo, Unordered: true})
	// AnyElement arguments, and an AnyElement result, all have one type.
	AnyElement = register(Type{OID: 2283, Name: "anyelement", SQLName: "anyelement", Size: 4,
		Category: CategoryPseudo, Unordered: true})
)
