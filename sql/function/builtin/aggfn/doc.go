// Package aggfn declares the aggregate functions.
//
// An aggregate keeps one slice of fixed-size states without pointers, indexed
// by group, so the collector never scans it. Strings live in an arena beside
// it, and the rare numerics that outgrow 128 bits in a map.
package aggfn
