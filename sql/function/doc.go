// Package function is how functions, operators, casts and aggregates are
// declared. One Def yields the overload, its NULL handling, its constant path
// and its folding. The families under builtin register theirs at start-up.
//
// The registry is written only while packages initialize, and is then read without a lock.
// A Def is shared by all sessions, so a kernel keeps whatever it needs in its Call, which
// belongs to one worker. Stored expressions name a Def by its Name and Args, which must therefore not change.
//
// A Def is taken at its word: an Immutable call is folded and may be stored in an index,
// and a Strict one with a NULL is never made. A loop whose steps can be slow calls CheckCancelled.
//
// From the least effort to the fastest, a scalar function is declared with:
//
//	Pure1, Pure2        logic for one value, which needs no settings
//	Strict1 to Strict3  the same, with an Env and a volatility
//	PerRow, EachRow     logic for one row of a Call, for Strict or a Def of its own
//	a Kernel            its own loop over the vectors
//
// Aggregates and set-returning functions implement Aggregate and Series, and window functions
// are in window.go. Casts have a registry of their own (cast.go). Each ordered built-in
// type gets its comparison operators without a declaration (registry.go).
package function
