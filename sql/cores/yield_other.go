//go:build !linux

package cores

// Yield lets another thread have the core.
func Yield() {}
