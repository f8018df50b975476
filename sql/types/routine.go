package types

import "pimento/sql/vector"

var (
	// Trigger is the result of a function that only a trigger may call.
	Trigger = pseudo(2279, "trigger", "trigger")
	// Refcursor holds the name of a cursor.
	Refcursor = register(Type{OID: 1790, ArrayOID: 2201, Name: "refcursor", SQLName: "refcursor", Size: -1,
		Category: CategoryUser, Kind: vector.Bytes, Codec: textCodec, Unordered: true})
)
