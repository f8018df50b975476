// Package pgwire serves version 3.0 of PostgreSQL's protocol. It turns messages
// into calls on an engine.Session, and batches into messages.
//
// One goroutine reads a connection's messages, runs its statements and writes
// its answers, so a small statement costs one read and one write. Nothing reads
// the socket while a statement runs; instead the server polls for clients that
// have hung up, and cancels their work.
//
// Messages are framed and bounded here before pgproto3 decodes them. A bad
// length or type is fatal, as the next message cannot be found. A bad body, like
// any other error or a panic, fails only its statement.
//
// Other goroutines reach a connection only to cancel or stop it, or to send it a
// notification. At shutdown each connection ends as soon as it has no statement and
// no transaction, and the rest after DrainTime.
package pgwire
