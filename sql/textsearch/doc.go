// Package textsearch is the values of full text search: a Document is a
// tsvector, and a Query is a tsquery. Both are stored in their binary forms.
// A Configuration makes them from prose.
//
// Prose is cut into tokens as PostgreSQL's default parser would (tokens.go). A Configuration then
// drops stop words and stems the rest with Snowball (configuration.go). A stop word keeps its
// position, so phrases still measure their distances across it.
//
// A Document's entries are in the order of their lexemes, which matching (match.go) and ranking
// (rank.go) rely on. A nil Query is the empty one, and matches nothing. The size of a query is
// bounded as it is read, so code may recurse on one.
//
// Users store documents and compare scores, so lexemes, limits and the precision of ranks are PostgreSQL's.
// The SQL functions are in builtin/searchfn.
package textsearch
