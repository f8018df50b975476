package system

import "maps"

// optional returns a list of one item, or of none.
func optional[T any](item T, present bool) []T {
	if present {
		return []T{item}
	}
	return nil
}

func flatMap[A, B any](list []A, f func(A) []B) (flat []B) {
	for _, item := range list {
		flat = append(flat, f(item)...)
	}
	return flat
}

// where returns the items that pass a test, in a new list.
func where[T any](list []T, test func(T) bool) (kept []T) {
	for _, item := range list {
		if test(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// merge joins groups of columns. A later one overrides.
func merge(groups ...columns) columns {
	merged := columns{}
	for _, group := range groups {
		maps.Copy(merged, group)
	}
	return merged
}

// each gives several columns one value.
func each(value any, names ...string) columns {
	group := columns{}
	for _, name := range names {
		group[name] = value
	}
	return group
}
