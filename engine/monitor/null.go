package monitor

import "pimento/sql/vector"

// Timestamp returns a timestamptz, or NULL for 0.
func Timestamp(at int64) any {
	if at == 0 {
		return nil
	}
	return vector.ValueOf(vector.Int64, at)
}

// NullIfZero returns a value for a system.Row, or NULL for the zero of its type.
func NullIfZero[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}
