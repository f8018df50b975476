// Package settings holds a connection's run-time parameters.
//
// settings.txt declares every parameter, and apply.go says what those that take
// effect do. A Values is immutable, so a transaction saves and restores all
// settings by keeping a pointer, and a statement reads them without a lock.
package settings
