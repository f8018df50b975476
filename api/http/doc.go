// Package http serves Pimento's HTTP API.
//
// The server listens from before recovery until after shutdown, so /health
// tells that the process lives, and /v1/ready whether it takes queries.
//
// A request for SQL is an exchange, which is the engine's Results. It holds the
// response back until the statements have committed, so a failure gets its own
// status. A result too large to hold is streamed; a failure then breaks the
// connection, and the closing bytes of the format are never sent.
//
// A hit in the results cache takes no session. Its entry keeps the whole body
// and the value of Content-Length, so the handler only looks up and writes.
//
// An async query is the same request, run later by package jobs. Its rows are
// encoded once, into a file, from which the routes for results copy them.
//
// The routes under /v1/datasets call package refresh: they list datasets, start
// refreshes and take pushed changes. Package gate says who each request is from.
package http
