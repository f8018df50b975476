// Package partitioned reads and writes a table that is partitioned by RANGE,
// LIST or HASH through its leaves, which are ordinary tables.
//
// To the planner and the executor it is one table. A scan prunes the leaves by
// its filters when it starts, so parameters and join keys prune as constants
// do, and a plan's size does not depend on the number of partitions.
//
// A row has the address that it has in its leaf. No two segments that a
// transaction sees have one ID, so the address tells the leaf.
package partitioned
