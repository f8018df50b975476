// Package parse turns SQL text into PostgreSQL 16's raw parse trees.
//
// pg_query does the parsing. A token pass runs before it, with PostgreSQL's
// lexical rules, for three jobs:
//
//   - Depth (depth.go). pg_query's C code recurses over the tree without a
//     stack check, and an overflow there kills the process. Text reaches it only
//     after an upper bound on the tree's depth has been checked.
//   - Cayenne's dialect (dialect.go). Its clauses are blanked out of the text and
//     parsed from a second text of the same length, so every location, in nodes
//     and in errors, is a byte offset into what the client sent.
//   - Templates (template.go). Texts that differ only in literals are parsed
//     once. Each gets its own copy of the tree, equal to a fresh parse in every
//     field.
//
// pg_query is PostgreSQL 16.1's parser with patches. One makes tokens of
// comments, so it never sees those (comments.go). Another takes a parameter in
// some places that want a constant, such as INTERVAL $1. Its memory belongs to
// the thread, and no call keeps any for the next, so goroutines may move.
//
// The same lexer serves what needs no tree: a statement's text without its
// literals (normalize.go) or its passwords (redact.go), and the tokens of a
// procedural language (tokens.go). A Shape is a digest of a tree (shape.go).
package parse
