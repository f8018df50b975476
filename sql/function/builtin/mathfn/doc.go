// Package mathfn declares the operators, casts and functions of numbers.
//
// Hot integer and numeric loops do not test each row for overflow. They
// compute with wrapping and gather a bound on their operands' sizes; only a
// batch whose bound allows an overflow is looked at again. A numeric batch
// runs at 64 bits, then at 128, then row by row at arbitrary precision.
//
// A call whose arguments are all constant has one row, so the only argument of
// a function always has a slot for each row.
package mathfn
