// Package types describes SQL types: their identity in PostgreSQL's catalog,
// their physical kind, their order, and their text and binary forms.
//
// A type is a pointer, compared by address. A modifier such as the length of
// varchar(10) travels beside it as an int32 in PostgreSQL's atttypmod encoding.
//
// A Type is data and a Codec, so vectors, storage and the protocol need no case for
// each. A value's forms may depend on nothing but an Env. Built-in types are registered
// while the package initializes. Those of users and extensions are made by Define and Extend.
//
// Files and the log are written from a value's layout in a vector, indexes hold its
// key (order.go), and the catalog names its type by OID. None of these may change. Values order as
// their slots or bytes do, unless the type has a SortForm. Equal values have equal keys, and equal
// forms for hashing (equality.go), even where they print differently, as 1.0 and 1.00 do.
//
// Arrays, records and ranges are Bytes values that pack their members (nested.go).
//
// # Files
//
// The types share the helpers for input and for nesting, and arrays are made of them all, so they
// are one package. Logic of any size is outside it: decimal, datetime, json, network, textsearch.
//
//	The model  type.go, registry.go, env.go, clock.go, order.go, equality.go, input.go, tuple.go
//	Common     builtin.go declares them; bool.go, integer.go, float.go, numeric.go, text.go, chars.go,
//	           bytea.go, datetime.go and uuid.go have their forms
//	Others     timetz.go, money.go, bit.go, network.go, json.go, textsearch.go
//	Composed   array*.go, record.go, open_record.go, range*.go, enum.go, domain.go, nested.go
//	Catalogs'  system.go, oid.go, aclitem.go, routine.go
package types
