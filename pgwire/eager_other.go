//go:build !linux

package pgwire

func yieldCore() {}
