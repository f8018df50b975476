// Package shuffle writes a part of a plan as a query for Trino, if Trino is sure to give PostgreSQL's answer or an error.
//
// Trino knows none of PostgreSQL's types. A value reaches it in an Encoding that suits its use: to be compared, to be added up,
// or only to be handed back. So NaN, infinite dates and padded strings need no rules of their own.
//
// Translation is by demand. The root asks its input for an expression in an encoding, and each node hands the question down
// for as long as one input can answer it. What arrives at a leaf is computed by the executors, with Pimento's own functions.
// Only what spans two leaves or reads an aggregate is taken apart, by the allow-list in expression.go.
//
// A leaf may thus fail on a row that a join would have dropped, and Trino on a number of more than 38 digits. Whoever runs
// the query must answer any error by running the plan itself.
package shuffle
