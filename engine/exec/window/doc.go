// Package window computes window functions over rows that are in order.
//
// A Block holds whole partitions in memory, and knows where each partition and
// each group of peers starts. Any range of its rows can then be evaluated
// without the others, so workers share even a single partition. For each range
// the evaluator lists every row's partition, peers and frame, and a function
// works from those lists.
//
// An aggregate is computed once for each run of equal frames, in one of three ways:
//
//   - Short frames add their rows one by one, and so round as PostgreSQL does.
//   - Frames that start with their partition each extend the one before. A
//     checkpoint at every batch boundary starts a range off.
//   - Others merge the nodes of a segment tree.
//
// Calls that only number rows need no Block; a Stream answers them batch by batch.
package window
