// Package lists has what package slices lacks, for planning and for the catalogs. Each result is a new list.
package lists

import "strings"

// Map returns f of each item. The result is never nil.
func Map[A, B any](list []A, f func(A) B) []B {
	mapped := make([]B, len(list))
	for i, item := range list {
		mapped[i] = f(item)
	}
	return mapped
}

// MapOrNil is Map that keeps a nil list nil.
func MapOrNil[A, B any](list []A, f func(A) B) []B {
	if list == nil {
		return nil
	}
	return Map(list, f)
}

// Join returns the texts of some items, with a separator between them.
func Join[T any](list []T, separator string, text func(T) string) string {
	return strings.Join(Map(list, text), separator)
}
