// Package optimize rewrites a bound plan into one that gives the same result
// with less work. The binder has done all validation, so switching a rule off
// changes only speed.
//
// Each rule runs once, in the order of the list in optimize.go, first on every subquery and
// then on the statement's own tree. It rewrites by copying, and may
// add columns to a tree, but must keep those that are needed.
//
// A rule must give the same answer whichever others have run, since pimento.disabled_rules
// can switch off any. Nor may it change what can be observed of evaluation:
//
//   - A volatile expression or a subquery is not evaluated more often than it was written (isCostly).
//   - A constant whose evaluation fails is not folded. The error is left for the rows that meet it.
//
// Estimates (estimate.go, selectivity.go) take columns to be independent, and decide only among
// plans that are all right. Parameters have no values yet, and a plan outlives the rows that it
// was made for. So partitions, files and indexes are chosen at execution, through package pushdown.
package optimize
