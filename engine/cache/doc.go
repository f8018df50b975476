// Package cache keeps the results of queries.
//
// # Keys
//
// The engine makes the keys, which are compared whole. An entry has one key, made of its
// parse tree, its parameters and its scope (database, roles and settings), and a few
// aliases, made of the exact text, so that a repeat needs no parse.
//
// # Validity
//
// An entry's stamp names the versions of the catalogs and tables that it was computed from,
// and it is served only to a snapshot with the same ones. No writer tells the cache anything, so a
// result stored after a commit that outdates it is never taken for fresh. Entries that the
// latest commits have outdated go when they are next looked up, or at a sweep. Time and a
// request's Control can also rule an entry out, or let an outdated one be served while it is renewed (freshness.go).
//
// # Memory
//
// One budget covers entries, their keys, their encoded forms and the results that are being
// recorded. A result is immutable, and hits share it; one that is evicted lives until they end.
//
// # Misses
//
// The first miss of a key leads a Recording, and others that arrive meanwhile wait for it. The leader
// streams to its own client as it records, so they leave if that client reads slowly.
// A shape of query that is quick and seldom repeats is stored only when a key comes twice (admission.go).
package cache
