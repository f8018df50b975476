// Package arrayfn is the functions and operators of arrays. Their constructors,
// subscripts and casts are syntax, and their aggregates are in aggfn.
package arrayfn
