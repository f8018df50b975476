// Package sorted has an ordered map whose copies share what they have not changed.
package sorted

import (
	"cmp"

	"github.com/tidwall/btree"
)

// Map is empty when zero. Set and Delete may be used only on a new Map or on the
// result of Fork, and only until that is itself forked or shared.
type Map[K cmp.Ordered, V any] struct{ tree btree.Map[K, V] }

// Fork returns a copy to change, in constant time. Any number of goroutines may fork one map.
func (m Map[K, V]) Fork() Map[K, V] {
	return Map[K, V]{*m.tree.Copy()} // Copy writes to its receiver, which is therefore a value
}

// Get returns the zero value if the key is missing.
func (m *Map[K, V]) Get(key K) V {
	value, _ := m.tree.Get(key)
	return value
}

// Len returns the number of keys.
func (m *Map[K, V]) Len() int { return m.tree.Len() }

// All yields the entries in the order of their keys.
func (m *Map[K, V]) All(yield func(K, V) bool) { m.tree.Scan(yield) }

// Set adds or replaces an entry.
func (m *Map[K, V]) Set(key K, value V) { m.tree.Set(key, value) }

// Delete removes an entry if it exists.
func (m *Map[K, V]) Delete(key K) { m.tree.Delete(key) }
