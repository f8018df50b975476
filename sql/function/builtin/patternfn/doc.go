// Package patternfn declares LIKE, SIMILAR TO and the regular expression functions.
//
// A call compiles its pattern once and keeps it until a row brings another.
package patternfn
