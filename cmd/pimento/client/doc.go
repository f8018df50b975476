// Package client is `pimento sql`, a small client in the manner of psql.
//
// A session has one connection, and sends each statement in the simple protocol, so that values
// come as the server's own text. Only results go to standard output. A script ends at its first
// error; the prompt goes on. A second connection serves what must not disturb the first: progress,
// and completion inside a transaction.
package client
