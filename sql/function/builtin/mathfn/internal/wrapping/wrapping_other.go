//go:build !amd64 || purego

package wrapping

// Int64 is Compute for int64.
func Int64(op byte, out, a, b []int64) bool { return Compute(op, out, a, b) }
