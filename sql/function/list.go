package function

import (
	"cmp"
	"maps"
	"slices"
)

// All returns every function that a statement can name, in the order of their names.
func All() (defs []*Def) {
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		defs = append(defs, byName[name]...)
	}
	return defs
}

// Casts returns the registered casts, in the order of their types' OIDs.
func Casts() []*Cast {
	return slices.SortedFunc(maps.Values(casts), func(a, b *Cast) int {
		return cmp.Or(cmp.Compare(a.From.OID, b.From.OID), cmp.Compare(a.To.OID, b.To.OID))
	})
}
