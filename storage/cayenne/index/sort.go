package index

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// radixThreshold is the fewest keys that repay the counting passes.
const radixThreshold = 64

type sortItem struct {
	word  uint64 // eight bytes of the key
	index uint32
}

func (k *Keys) sorted() bool {
	for i := 1; i < k.Len(); i++ {
		if bytes.Compare(k.Key(i-1), k.Key(i)) > 0 {
			return false
		}
	}
	return true
}

// Order returns the keys' indexes in the order of a stable sort.
func (k *Keys) Order() []uint32 {
	items := make([]sortItem, 2*k.Len())
	items, spare := items[:k.Len()], items[k.Len():]
	for i := range items {
		items[i].index = uint32(i)
	}
	k.sortFrom(items, spare, 0)
	order := make([]uint32, len(items))
	for i, item := range items {
		order[i] = item.index
	}
	return order
}

// sortFrom sorts keys that agree before depth by their next eight bytes, and ties by the rest.
func (k *Keys) sortFrom(items, spare []sortItem, depth int) {
	if len(items) < radixThreshold {
		slices.SortStableFunc(items, func(a, b sortItem) int {
			return bytes.Compare(k.Key(int(a.index))[depth:], k.Key(int(b.index))[depth:])
		})
		return
	}
	for i := range items {
		items[i].word = leadingWord(k.Key(int(items[i].index))[depth:])
	}
	sortByWord(items, spare[:len(items)])
	for start, end := 0, 0; start < len(items); start = end {
		for end < len(items) && items[end].word == items[start].word {
			end++
		}
		// No key is a prefix of another, so if one of these ends here, all are equal.
		if end-start > 1 && len(k.Key(int(items[start].index))) > depth+8 {
			k.sortFrom(items[start:end], spare, depth+8)
		}
	}
}

func leadingWord(key []byte) uint64 {
	if len(key) >= 8 {
		return binary.BigEndian.Uint64(key)
	}
	var word uint64
	for i, b := range key {
		word |= uint64(b) << (56 - 8*i)
	}
	return word
}

// sortByWord is a stable radix sort that skips the bytes in which all words agree.
func sortByWord(items, spare []sortItem) {
	var differing uint64
	for _, item := range items {
		differing |= item.word ^ items[0].word
	}
	from, to := items, spare
	for shift := 0; shift < 64; shift += 8 {
		if byte(differing>>shift) == 0 {
			continue
		}
		var next [256]uint32
		for _, item := range from {
			next[byte(item.word>>shift)]++
		}
		var total uint32
		for digit, count := range next {
			next[digit], total = total, total+count
		}
		for _, item := range from {
			digit := byte(item.word >> shift)
			to[next[digit]] = item
			next[digit]++
		}
		from, to = to, from
	}
	if &from[0] != &items[0] {
		copy(items, from)
	}
}
