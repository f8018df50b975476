// Package flightsql serves Arrow Flight SQL.
//
// It implements the Flight service itself, since arrow-go's Flight SQL server encodes every result anew
// and takes no plain SQL as a ticket.
//
// Transactions are the only state. A ticket or a prepared statement's handle is the statement itself, with
// its parameters, and runs as whoever presents it. A bearer token is its credentials, sealed, and they are
// checked at each call, before its message is read.
//
// GetFlightInfo describes a statement, and DoGet runs it. One that returns no rows runs in GetFlightInfo,
// since clients do not wait for a result that has no columns.
package flightsql
