// Package timefn declares the functions, operators and casts of dates, times,
// timestamps and intervals. Package datetime holds their logic.
//
// Names and volatilities are PostgreSQL's. Whatever reads the session's time
// zone is Stable; its twin on timestamp runs the same code in UTC and is
// Immutable.
package timefn
