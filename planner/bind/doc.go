// Package bind turns parse trees into plans. It resolves names and types by
// PostgreSQL 16's rules and does all validation, so later stages see neither
// parse nodes nor names, and report only errors that depend on data.
//
// Plans come out plain: every clause is one node in SQL's logical order, and
// shorthand such as BETWEEN or a row comparison is spelled out in scalars.
//
//   - Levels. Each query level is a scope, and each column remembers the depth
//     of its level. While a subquery is being bound it names outer columns
//     directly; when it is complete, they become its parameters (subquery.go).
//   - Aggregates. A call is recorded on the level that owns it, and a column
//     stands for its result (aggregate.go). Once the whole level is bound, its
//     expressions are rewritten over the grouping keys (group.go).
//   - Windows. A call is recorded on its window, and a column stands for its
//     result. Windows are defined after the other clauses, and planned above the grouping (window.go).
//   - Set-returning calls stay in their expressions until a projection is built,
//     which moves them into Expand nodes below it (project.go).
//   - Untyped values. A string literal, NULL or a parameter has type unknown
//     until its use gives it one (coerce.go).
//
// The first error ends the work: it is raised with fail, which panics, and the
// exported functions return it.
//
// # Files
//
// All of these are parts of one recursive walk, and share the binder's state. What needs none
// of it is in the packages below: overload, recursion, colname and unbuilt.
//
//	State        bind.go, scope.go, clause.go, fail.go, privilege.go
//	Names        reference.go, system_columns.go, missing.go, typename.go, param.go, guess_params.go
//	Expressions  expression.go, operator.go, call.go, arguments.go, extension.go, subquery.go,
//	             array.go, row.go, indirection.go, json.go
//	Their types  coerce.go, domain.go, collation.go
//	Queries      select.go, from*.go, join.go, view.go, with*.go, setop.go, order.go, project.go,
//	             locking.go, cursor.go
//	Grouping     aggregate.go, ordered_set.go, group.go, grouping_sets.go, window*.go
//	Changes      insert.go, conflict.go, update.go, merge.go, view_change.go, remote_write.go
//	Routines     routine*.go, variable.go, inline.go
//	Definitions  stored.go, generated.go, index.go, partition.go, trigger.go, redefine.go;
//	             notes.go records what package deparse needs to print them
package bind
