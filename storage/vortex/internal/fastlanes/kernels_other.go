//go:build !amd64 || purego

package fastlanes

func accelerated() []*kernels { return nil }
