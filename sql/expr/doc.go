// Package expr is typed scalar expressions and their evaluation over vectors.
//
// An Expr is immutable, so plans and catalog objects share them freely. Every
// operand already has the type that its operator needs: casts are explicit
// nodes. Running state lives in a Program, which belongs to one worker.
//
// Compile turns an Expr into a tree of nodes (eval_*.go), each of which evaluates a whole
// batch into memory that it reuses. A result is therefore valid only until the next batch.
//
//   - An operand of AND, OR, CASE or COALESCE is evaluated only for the rows that reach it,
//     so the others cannot raise its errors (eval_branch.go).
//   - A kernel never sees a dictionary or, if it is strict and not total, a NULL. Unless it is
//     volatile, it runs once for a batch of constants (eval_call.go).
//   - An expression of one string column is evaluated once for each value of a dictionary. If
//     a value fails, the rows are evaluated instead, as none of them need have it (eval_dictionary.go).
//   - Calls that can see each other's effects are evaluated row by row (list.go).
//
// The package knows no plans. A subquery is opaque, and the Scope supplies what evaluates it.
package expr
