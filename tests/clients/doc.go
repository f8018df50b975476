// Package clients runs real drivers, ORMs and migration tools against Pimento.
//
// Each client logs in with a password as a role that is no superuser, and then
// creates, reflects, writes, reads every type, runs a transaction and meets an
// error. It prints what it sees. The test runs it against PostgreSQL 16 too,
// and the two transcripts must be equal.
//
// A migration tool runs as a superuser. It goes up, meets a migration that
// fails halfway, and goes down; its transcript is what pg_dump finds after each step.
package clients
