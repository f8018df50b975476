// Package catalog is the definitions of databases and of all that is in them, and of roles. It holds no rows.
//
// A Catalog is an immutable value that holds the objects of one metastore. A
// change gives a new value that shares all else with the old, so a snapshot is
// a pointer and a rollback costs nothing. The address of a Catalog is its version,
// and what is worked out from it alone can be kept with it (Derived).
//
// An object is immutable too. It names its parent and whatever else it uses by
// OID, so a rename changes one object. Each is stored as one record, and Replay
// makes the next Catalog from a record. A record with an unknown field is refused,
// so an older server never drops what a newer one has written.
//
// A Scope resolves a statement's names against the catalogs that it can reach,
// and an Actor says what its role may do. Statements that change definitions are in engine/ddl.
//
// # Files
//
//	The value    catalog.go, link.go (other ways to find an object), derived.go, dependency.go, comment.go, copy.go
//	Names        scope.go, relation.go, temporary.go
//	Tables       table.go, constraint.go, index_key.go, partition*.go, trigger.go, statistics.go,
//	             maintained.go, dataset.go, layout.go
//	Others       view.go, sequence.go, routine*.go, aggregate.go, extension.go
//	Types        type*.go, domain.go, row_type.go
//	Privileges   role.go, acl*.go, actor*.go
//	Stored form  record*.go, stored_expr.go; shown.go and portable.go for printing and sending
//	pg_catalog   system.go and unlisted.go have its relations' columns; package system computes the rows
package catalog
