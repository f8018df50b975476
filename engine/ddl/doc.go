// Package ddl runs the statements that create, alter, drop and empty objects.
//
// Each statement resolves its names, takes its locks and only then changes
// anything, because a lock may send it back to the start with
// txn.ErrCatalogChanged. Its notices are collected for the same reason.
//
// CREATE TABLE and every change to a table's definition work on a draft (draft.go),
// and so does every change to a sequence (sequence_draft.go).
//
// A Context is one attempt at a statement. It gathers the drafts and the doomed objects, and save stores them all once
// every lock is held. Dropping walks what depends on an object into a removal, which permit refuses or, under
// CASCADE, reports. One statement can thus reach objects of every kind, which is why they share a package.
//
// Checks come in PostgreSQL's order, so that a statement with two faults gets the same error. Parse nodes are shared
// between runs, and never changed. Package access has checked most privileges before a Command runs.
//
// # Files
//
//	ddl, command, option, errors   the Context, Find, and what all statements share
//	draft, rows, name              a table's draft and its passes; rewriting and checking its rows; choosing names
//	create_table, column, like, identity, layout, temporary
//	                               CREATE TABLE; layout is Cayenne's PARTITION BY and CLUSTER BY
//	constraint, check, key, foreign_key*
//	                               constraints
//	alter_*, rename, ownership     ALTER TABLE, whose actions alter_table lists
//	hint, absent                   clauses that are only recorded, and objects that cannot exist
//	index*, reindex, statistics    indexes and statistics objects
//	partition*                     PARTITION BY RANGE, LIST and HASH
//	view, materialized, incremental
//	                               views
//	drop*, dependency*, removal    DROP and its cascades
//	sequence*, type*, routine*, aggregate, trigger*, extension, schema*, database*
//	                               the other kinds of object
//	comment, truncate, vacuum      those statements
package ddl
