// Package sysfn declares the functions that describe the session and the
// server, and the utilities that belong to no type.
package sysfn
