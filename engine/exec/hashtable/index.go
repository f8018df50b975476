package hashtable

import (
	"slices"

	"pimento/sql/vector"
)

const initialSlotBits = 6

// slotTable is open addressing from a hash to a number. A slot holds the
// hash's upper half and the number plus one, so it grows without the keys.
type slotTable struct {
	slots []uint64
	shift uint
	count int
}

const tagMask = uint64(0xFFFFFFFF) << 32

// reserve makes room for n more entries at no more than half load.
func (t *slotTable) reserve(n int) {
	if 2*(t.count+n) <= len(t.slots) {
		return
	}
	bits := uint(initialSlotBits)
	for 1<<bits < 2*(t.count+n) {
		bits++
	}
	old := t.slots
	t.slots, t.shift = make([]uint64, 1<<bits), 64-bits
	mask := uint64(len(t.slots) - 1)
	for _, entry := range old {
		if entry != 0 {
			slot := entry >> t.shift
			for t.slots[slot] != 0 {
				slot = (slot + 1) & mask
			}
			t.slots[slot] = entry
		}
	}
}

// wordIndex numbers keys of a fixed count of words, from 0 in order of first appearance.
type wordIndex struct {
	slotTable
	width  int
	keys   []uint64
	hashes []uint64
	// touched keeps the loads that warm the cache from being optimized away.
	touched uint64
}

// cachedSlots is how many slots stay in the processor's cache without help.
const cachedSlots = 1 << 15

// number writes each key's number to numbers, and appends the rows that were new to added.
// If added is nil it adds nothing, and an unknown key's number is vector.NoRow.
func (x *wordIndex) number(keys []uint64, numbers []uint32, added *[]uint32) {
	hashes := x.hash(keys, len(numbers))
	if added != nil {
		x.reserve(len(numbers))
		x.keys = slices.Grow(x.keys, len(keys))
	} else {
		x.reserve(1)
	}
	slots, shift, mask, width := x.slots, x.shift&63, uint64(len(x.slots)-1), x.width
	if x.count > cachedSlots {
		var touched uint64
		for _, hash := range hashes {
			touched |= slots[hash>>shift]
		}
		x.touched = touched
	}
	for row, hash := range hashes {
		for slot := hash >> shift; ; slot = (slot + 1) & mask {
			entry := slots[slot]
			if number := uint32(entry) - 1; entry == 0 {
				numbers[row] = vector.NoRow
				if added != nil {
					numbers[row], *added = uint32(x.count), append(*added, uint32(row))
					x.count++
					x.keys, slots[slot] = append(x.keys, keys[row*width:(row+1)*width]...), hash&tagMask|uint64(x.count)
				}
				break
			} else if (entry^hash)&tagMask == 0 && (width == 1 && x.keys[number] == keys[row] ||
				width > 1 && slices.Equal(x.keys[int(number)*width:][:width], keys[row*width:][:width])) {
				numbers[row] = number
				break
			}
		}
	}
}

func (x *wordIndex) hash(keys []uint64, rows int) []uint64 {
	x.hashes = vector.Resize(x.hashes, rows)
	hashes := x.hashes
	for row := range hashes {
		hashes[row] = mix(keys[row*x.width])
	}
	for word := 1; word < x.width; word++ {
		for row := range hashes {
			hashes[row] = mix(hashes[row] ^ keys[row*x.width+word])
		}
	}
	return hashes
}
