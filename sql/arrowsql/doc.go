// Package arrowsql maps SQL types and values to their natural Arrow types and back, for other programs to read and write.
//
// A value that the other side cannot hold is an error, never another value. The one loss is that of
// nanoseconds, which are rounded to microseconds as in PostgreSQL's input. A type that Arrow lacks travels
// as its text, and so does a numeric with no declared precision, whose scale varies from row to row.
package arrowsql
