// Package partition says where rows belong in a table that is partitioned by
// RANGE, LIST or HASH. It reads definitions and no stored rows.
//
// A Level is one table's bounds, and a Tree is the levels below a table. Both
// are immutable and kept until one of their tables changes. A partition has
// its parent's columns under the same names, but perhaps in another order and
// with other IDs, so everything here goes by name.
//
// Keys and bounds are compared as bytes. Each part is a mark, which sorts
// MINVALUE first and MAXVALUE last, followed by the value's sort key.
package partition
