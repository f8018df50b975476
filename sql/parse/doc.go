// Package parse turns SQL text into PostgreSQL 16's raw parse trees.
//
// pg_query does the parsing. A token pass runs before it, with PostgreSQL's
// lexical rules, for the things that pg_query cannot be trusted with:
//
//   - Depth (depth.go). pg_query's C code recurses over the tree without a
//     stack check, and an overflow there kills the process. Text reaches it only
//     after an upper bound on the tree's depth has been checked.
//   - Cayenne's dialect (dialect.go). Its clauses are blanked out of the text and
//     parsed from a second text of the same length, so every location, in nodes
//     and in errors, is a byte offset into what the client sent.
//
// Trees may be shared between connections. Nothing may modify them.
package parse
