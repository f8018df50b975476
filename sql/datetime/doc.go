// Package datetime reads, writes and computes with dates, times, timestamps
// and intervals, by the rules of PostgreSQL 16. It works on single values and
// knows nothing of vectors or sessions.
//
// Values have PostgreSQL's own representations, which are also their binary
// wire forms:
//
//	date         int32, days since 2000-01-01
//	time         int64, microseconds since midnight, up to 24:00:00
//	timestamp    int64, microseconds since 2000-01-01 00:00:00
//	timestamptz  int64, microseconds since 2000-01-01 00:00:00 UTC
//	interval     Interval: months, days and microseconds, kept apart
//
// The least and greatest integers stand for -infinity and infinity, so dates
// and timestamps order as plain integers. The calendar is the proleptic
// Gregorian one. Years are astronomical inside the package: 0 is 1 BC.
//
// A timestamp is a timestamptz seen in UTC, so the functions that serve both
// take a *Zone, and callers pass UTC for a timestamp.
//
// Text input has two paths. Plain ISO 8601 is read directly. Anything else is
// split into tokens (token.go), which are then assigned to fields (decode.go,
// interval_decode.go). The direct path accepts only what the general one
// accepts, with the same result; the fuzz targets check that.
package datetime
