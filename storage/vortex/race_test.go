//go:build race

package vortex_test

// The race detector makes a sync.Pool lose some of what it is given.
func init() { poolsKeepAll = false }
