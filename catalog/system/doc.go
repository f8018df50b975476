// Package system computes the rows of pg_catalog and information_schema, and
// declares the functions that look objects up.
//
// The relations' columns are in package catalog, which resolves their names.
// Here each relation registers where its rows come from, with define or
// DefineRows (relation.go). One that registers nothing is empty. Nothing is
// stored: a scan lists the objects of the statement's snapshot, or finds them by
// the keys that its filters give, and computes a column only for the rows that
// are asked for.
//
// Rows and function kernels reach the snapshot and the live session through a
// Context (context.go).
//
// What shows the running server, and Pimento's own views, are in package live. pg_catalog and
// information_schema stay together because both are columns over the same kinds of row: class,
// attribute, constraint, typeRow and routine. Built-in objects have PostgreSQL's OIDs (facts.go).
//
// # Files
//
//	Machinery           relation.go, context.go, scan.go, series.go, value.go, list.go
//	Relations           class.go, attribute.go, constraint.go, index*.go, partition.go, view.go,
//	                    sequence.go, trigger.go, extended_statistics.go
//	Their sizes         storage.go, statistics.go
//	Types               type.go, user_type.go, enum.go, collation.go, input.go
//	Functions           function.go, user_routine.go, operator*.go, extension.go
//	Containers          database.go, namespace.go, server.go
//	Privileges          role.go, acl.go, has_privilege.go, initial_privilege.go
//	Dependencies        depend.go, shared_depend.go
//	Names and comments  object_name.go, type_name.go, lookup.go, describe.go, description.go
//	pg_get_*def         definition.go, function_definition.go
//	information_schema  standard*.go, grants.go
package system
