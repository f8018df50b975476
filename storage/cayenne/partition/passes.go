package partition

import (
	"slices"

	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/cayenne/index"
	"pimento/storage/cayenne/schema"
)

// Passes returns a test of a partition's key against filters on its value.
func Passes(table *schema.Table, filters []scan.Filter) func(key string) bool {
	var tests []func(string) bool
	parts := schema.PartitionParts(table.PartitionBy)
	for _, f := range filters {
		passes := keyTest(parts[f.Column].Type, f)
		tests = append(tests, func(key string) bool { return passes(partOf(key, f.Column, len(parts))) })
	}
	return allOf(tests)
}

func allOf(tests []func(key string) bool) func(key string) bool {
	return func(key string) bool {
		return !slices.ContainsFunc(tests, func(passes func(string) bool) bool { return !passes(key) })
	}
}

// keyTest relies on keys having the order of their values.
func keyTest(t *types.Type, f scan.Filter) func(key string) bool {
	var holder vector.Vector
	keyOf := func(value vector.Value) string {
		holder.SetConstant(t.Kind, value, 1)
		return string(index.AppendKey(nil, t, &holder, 0))
	}
	null := keyOf(vector.Value{})
	switch f.Kind {
	case scan.IsNull:
		return func(key string) bool { return key == null }
	case scan.In:
		keys := make(map[string]bool, len(f.Values))
		for _, value := range f.Values {
			keys[keyOf(value)] = true
		}
		return func(key string) bool { return keys[key] }
	}
	low, high := keyOf(f.Low), keyOf(f.High)
	return func(key string) bool {
		return key != null && (low == null || key > low || key == low && !f.LowOpen) &&
			(high == null || key < high || key == high && !f.HighOpen)
	}
}
