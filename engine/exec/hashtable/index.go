package hashtable

import (
	"slices"

	"pimento/sql/memory"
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
	t.slots, t.shift = memory.Make[uint64](1<<bits, 1<<bits), 64-bits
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
	misses []uint32
}

// cachedSlots is how many slots stay in the processor's cache without help.
const cachedSlots = 1 << 15

// number writes each key's number to numbers, and appends the rows that were new to added.
// If added is nil it adds nothing, and an unknown key's number is vector.NoRow.
func (x *wordIndex) number(keys []uint64, numbers []uint32, added *[]uint32) {
	hashes := x.hash(keys, len(numbers))
	if added != nil {
		x.reserve(len(numbers))
		x.keys = memory.Grow(x.keys, len(keys))
	} else if x.slots == nil {
		x.reserve(1)
	}
	slots, shift, mask, width := x.slots, x.shift&63, uint64(len(x.slots)-1), x.width
	for _, row := range x.guess(keys, numbers) {
		hash, row := hashes[row], int(row)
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

// guess gives each row the number in its hash's first slot, and returns the rows for which that is wrong.
// Its loops have no branch to mispredict, and their cache misses overlap.
func (x *wordIndex) guess(keys []uint64, numbers []uint32) []uint32 {
	if x.count == 0 {
		return vector.Identity(len(numbers))
	}
	slots, shift := x.slots, x.shift&63
	for row, hash := range x.hashes[:len(numbers)] {
		entry := slots[hash>>shift]
		number := max(uint32(entry), 1) - 1
		if (entry^hash)>>32 != 0 { // the first key is in the cache
			number = 0
		}
		numbers[row] = number
	}
	x.misses = vector.Resize(x.misses, len(numbers))
	misses, count, known, width := x.misses, 0, x.keys, x.width
	switch width {
	case 1:
		for row, key := range keys[:len(numbers)] {
			misses[count] = uint32(row)
			count += isNonzero(key ^ known[numbers[row]])
		}
	case 2:
		for row, number := range numbers {
			key, other := (*[2]uint64)(keys[2*row:]), (*[2]uint64)(known[2*int(number):])
			misses[count] = uint32(row)
			count += isNonzero(key[0] ^ other[0] | (key[1] ^ other[1]))
		}
	default:
		for row, number := range numbers {
			differs, other := uint64(0), known[int(number)*width:][:width]
			for i, word := range keys[row*width:][:width] {
				differs |= word ^ other[i]
			}
			misses[count] = uint32(row)
			count += isNonzero(differs)
		}
	}
	return misses[:count]
}

func isNonzero(x uint64) int { return int((x | -x) >> 63) }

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
