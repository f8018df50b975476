// Package plan is the relational form of a statement, from the binder through
// the optimizer to the executor.
//
// Nodes are immutable, so connections can share a plan. Columns are named by
// IDs that are unique in the statement: exactly one node defines each, and
// others pass it on. Names and type modifiers stay in the binder.
//
// A node's expressions read its inputs' columns, and a Scan's its own. A Subquery and the
// right side of an Apply are closed: they see an outer row only through their Params.
//
// Every data change is a query under a Write, which computes each row's action and new values.
//
// The binder makes plain nodes. Only the optimizer sets a Scan's Filters and Pushed and a
// Sort's Bounds, and adds Maintained, Gather and Shuffle. The executor runs a plan with or without them.
//
// Map is the one way to rewrite a node, and the walks (walk.go) are built on it, so it must
// pass every input and every expression. A new kind of node also needs a case in optimize's
// prune_columns.go, in explain's describe, and in the executor.
package plan
