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
	n.reserve(len(numbers))
	views, mask := vector.Values[vector.View](form), uint64(len(n.slots)-1)
	known := vector.Values[vector.View](n.values)
	for row := range numbers {
		view := &views[row]
		hash := hashView(view, form.Buffers)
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
