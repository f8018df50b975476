//go:build !amd64 || purego

package substring

func isFast([]byte) bool { return false }

func findEnds(_, _ []byte, _ byte) int { panic("unreachable") }
