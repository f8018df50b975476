package catalog

import (
	"slices"
	"sync"
)

// Derived returns what compute works out from the catalog alone, and keeps it under a key.
func Derived[T any](c *Catalog, key any, compute func() (T, error)) (T, error) {
	return remember(c.derived, key, compute)
}

// DerivedFromFamily is Derived for what is worked out from a partitioned table and those below it, and from
// nothing else. It passes to later catalogs until one of them changes. For any other table nothing is kept.
func DerivedFromFamily[T any](c *Catalog, table OID, key any, compute func() (T, error)) (T, error) {
	if kept, found := c.families.Get(table); found {
		return remember(kept, key, compute)
	}
	return compute()
}

func remember[T any](kept *sync.Map, key any, compute func() (T, error)) (T, error) {
	if value, ok := kept.Load(key); ok {
		return value.(T), nil
	}
	value, err := compute()
	if err == nil {
		kept.Store(key, value)
	}
	return value, err
}

// renewFamilies forgets what has been derived from the families of an object that comes or goes. c must not be shared yet.
func (c *Catalog) renewFamilies(changed Object) {
	var seen []OID // halfway through a transaction's records, two tables may be each other's parents
	for table, _ := changed.(*Table); table != nil && !slices.Contains(seen, table.OID); table = c.Parent(table) {
		if seen = append(seen, table.OID); table.IsPartitioned() {
			c.families = c.families.Set(table.OID, &sync.Map{})
		}
	}
}
