// Package catalog is the definitions of databases, schemas, tables and sequences.
//
// A Catalog is an immutable value that holds the objects of one metastore. A
// change gives a new value that shares all else with the old, so a snapshot is
// a pointer and a rollback costs nothing. The address of a Catalog is its version.
//
// An object names its parent by OID, and is stored as one record (record.go).
// A Scope resolves a statement's names against the catalogs that it can reach.
package catalog
