// Package jsonpath parses and prints the SQL/JSON path language. Package
// pathexec runs it.
//
// A value of type jsonpath is the text that it was read from. Its printed form
// drops parentheses that can matter, as PostgreSQL's does, so it is not stored.
//
// A Path is a chain of Items, each of which may have operands that are chains too.
// Parse compiles any like_regex, and refuses more than MaxTokens, so code may recurse on a path.
package jsonpath
