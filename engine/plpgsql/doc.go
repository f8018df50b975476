// Package plpgsql is PostgreSQL's procedural language, as a routine.Language.
//
// The parser (parse*.go) turns a body into a tree of statements, and resolves each variable to a slot.
// The SQL in the body stays text. The Host prepares a piece when it first runs, so a function may use a
// table that it creates, and asks the piece's scope for the names that could be variables.
//
// A record variable holds a record in its stored form, with the type that it has at the moment. SQL
// sees rec.field as a variable of its own, so that a plan depends on that field's type alone, and can
// look it up in an index as it would a parameter.
//
// A compiled function belongs to one session. Each call has a frame, which holds the variables and the
// position from which an error's line of context is written. An error leaves that position as it is.
package plpgsql
