package hashtable

import (
	"bytes"

	"pimento/sql/types"
	"pimento/sql/vector"
)

// interner numbers the distinct values of a column whose equality form is bytes.
type interner struct {
	slotTable
	typ    *types.Type
	values *vector.Vector
	forms  [2]vector.Vector
	// translated holds the number of each value of dictionary.
	dictionary *vector.Vector
	translated []int64
	rowsSeen   int
	adding     bool
	numbers    []int64
	hashes     []uint64
	// touched keeps the loads that warm the cache from being optimized away.
	touched uint64
}

// number returns each row's number, valid until the next call. Under a NULL it is arbitrary.
// Unless add is set, a new value gets a number that no value has.
func (n *interner) number(v *vector.Vector, add bool) []int64 {
	n.numbers = vector.Resize(n.numbers, v.Len())
	if v.Dictionary != n.dictionary || add != n.adding {
		n.dictionary, n.adding, n.translated, n.rowsSeen = v.Dictionary, add, n.translated[:0], 0
	}
	if n.rowsSeen += v.Len(); v.Dictionary == nil || 2*n.rowsSeen < v.Dictionary.Len() {
		n.intern(v, n.numbers)
		return n.numbers
	}
	if len(n.translated) == 0 {
		n.translated = vector.Resize(n.translated, v.Dictionary.Len())
		n.intern(v.Dictionary, n.translated)
	}
	numbers, translated := n.numbers[:v.Len()], n.translated
	for row, code := range v.Codes()[:len(numbers)] {
		numbers[row] = translated[code]
	}
	return numbers
}

func (n *interner) intern(v *vector.Vector, numbers []int64) {
	form := n.typ.EqualityForm(v, &n.forms)
	if n.adding {
		n.reserve(len(numbers))
	} else if n.slots == nil {
		n.reserve(1)
	}
	views, mask := vector.Values[vector.View](form), uint64(len(n.slots)-1)
	known := vector.Values[vector.View](n.values)
	for row, hash := range n.hash(form, len(numbers)) {
		view := &views[row]
		for slot := hash >> n.shift; ; slot = (slot + 1) & mask {
			entry := n.slots[slot]
			if entry == 0 && !n.adding {
				numbers[row] = vector.NoRow
				break
			}
			if entry == 0 {
				n.values.PushBytes(view.Bytes(form.Buffers))
				known = vector.Values[vector.View](n.values)
				numbers[row] = int64(n.count)
				n.count++
				n.slots[slot] = hash&tagMask | uint64(n.count)
				break
			}
			if other := &known[uint32(entry)-1]; (entry^hash)&tagMask == 0 &&
				(view.Len <= vector.InlineBytes && *view == *other ||
					view.Len > vector.InlineBytes && bytes.Equal(view.Bytes(form.Buffers), other.Bytes(n.values.Buffers))) {
				numbers[row] = int64(uint32(entry) - 1)
				break
			}
		}
	}
}

// hash also loads what the lookups will, in loops whose cache misses overlap.
func (n *interner) hash(form *vector.Vector, rows int) []uint64 {
	n.hashes = vector.Resize(n.hashes, rows)
	hashes, views := n.hashes, vector.Values[vector.View](form)
	for row := range hashes {
		hashes[row] = hashView(&views[row], form.Buffers)
	}
	if n.count <= cachedSlots {
		return hashes
	}
	slots, shift, known, touched := n.slots, n.shift&63, vector.Values[vector.View](n.values), uint64(0)
	for _, hash := range hashes {
		touched |= slots[hash>>shift]
	}
	for _, hash := range hashes {
		if entry := slots[hash>>shift]; entry != 0 && (entry^hash)&tagMask == 0 {
			if view := &known[uint32(entry)-1]; view.Len > vector.InlineBytes {
				touched |= uint64(n.values.Buffers[view.Buffer][view.Offset])
			}
		}
	}
	n.touched = touched
	return hashes
}

// appendViews adds some rows of the vector that was numbered last to one that shares the interner's strings.
func (n *interner) appendViews(to, v *vector.Vector, rows []uint32) {
	known := vector.Values[vector.View](n.values)
	for _, row := range rows {
		if v.IsNull(int(row)) {
			to.PushNull()
		} else {
			vector.Push(to, known[n.numbers[row]])
		}
	}
	to.Buffers = n.values.Buffers
}
