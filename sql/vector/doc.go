// Package vector holds columns of values in Arrow's memory layout.
//
// A Vector is flat (one slot per row), constant (one slot for all rows) or a
// dictionary (a code per row into an immutable flat vector). It knows its
// physical Kind, not its SQL type. No buffer holds a Go pointer, so the
// collector never scans values.
//
// # Ownership
//
// A vector that is handed to you is read-only and valid until your call
// returns; its producer then reuses the memory. Gather, Slice and Share are
// shallow: the result may point into the source and lives no longer than it.
// Append, AppendRows and Clone are deep, and are how rows are kept. A
// dictionary's values never change, so they may be kept and cached by address.
//
// # NULLs
//
// The slot under a NULL holds an arbitrary value that is safe to read. A
// dictionary's values hold no NULL; its codes are in range even under NULLs.
//
// # Numerics
//
// The form of a numeric is chosen per vector: Decimal64 or Decimal128 while
// all values show the same Scale, DecimalWide otherwise. Appending widens the
// vector as needed, so code that reads numerics must expect all three.
package vector
