// Package columnar is what the file formats that hold typed columns have in common, for datasets and for COPY.
//
// A format, in a package of its own that only cmd imports, registers a reader and a writer. This package
// converts their values, decides what statistics prove, and makes a files.Format of the reader.
//
// A value that the other side cannot hold is an error, never another value. The one loss is that of
// nanoseconds, which are rounded to microseconds as in PostgreSQL's input.
package columnar
