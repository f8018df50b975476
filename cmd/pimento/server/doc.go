// Package server is `pimento serve`: it reads the flags and the spicepod, and joins an engine to its ports.
//
// A server checks its flags and takes its addresses before it opens the data, so a mistake leaves nothing behind.
// HTTP answers from before recovery, and the other ports once that has ended. A flag wins over the spicepod.
//
// At shutdown the front ends drain side by side. Then the datasets and the scheduler stop, and the engine closes
// last, when it has no session left. An executor (executor.go) has no spicepod, and opens no data.
//
// The umask, TMPDIR and the collector's limit belong to the whole process, so it runs one server.
package server
