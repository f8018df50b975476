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
package bind
