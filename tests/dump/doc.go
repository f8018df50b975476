// Package dump tests pg_dump, pg_dumpall and pg_restore of PostgreSQL 16 and 18 against Pimento.
//
// The scripts in testdata/schema build one database with every kind of object, and
// testdata/probe.sql uses them. PostgreSQL 16 gives the expected dumps and answers.
package dump
