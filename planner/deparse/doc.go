// Package deparse makes the form in which PostgreSQL 16 prints a query or an
// expression, which clients parse and pg_dump restores from.
//
// That form is not what was written: shorthand is spelled out, literals show
// their types, and most implicit casts appear. A plan has lost too much to give
// it, so this package walks the parse tree, with the Notes that the binder took
// of what it resolved. It checks nothing, as the binder has accepted the tree.
//
// The result is a form.Form, which is stored with the definition. It names objects by OID, so
// it is made once and still shows later renames. Nothing is ever run from it.
//
// An expression becomes a term (term.go), which knows its type and how tightly it binds, so
// that its parent can choose its casts and parentheses. Queries are in query.go, from.go and
// keys.go, and the statements of a routine's body in routine.go and change.go.
//
// Shorthand can double a form at each level of nesting, so one of more than maxPieces fails with 54001.
package deparse
