// Package clients runs real drivers and ORMs against Pimento.
//
// Each client logs in with a password as a role that is no superuser, and then
// creates, reflects, writes, reads every type, runs a transaction and meets an
// error. It prints what it sees. The test runs it against PostgreSQL 16 too,
// and the two transcripts must be equal.
package clients
