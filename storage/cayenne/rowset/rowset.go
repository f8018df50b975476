// Package rowset is an immutable set of positions in a segment.
//
// A set is a two-level tree over bitmap pages. Sets share the pages in which
// they agree, so deleting one row from a large file copies a few hundred bytes,
// and a scan uses a page as the mask of a block.
package rowset

import (
	"encoding/binary"
	"iter"
	"math/bits"

	"pimento/sql/vector"
	"pimento/storage/cayenne/codec"
)

const (
	// PageRows is the number of positions in a Page.
	PageRows = vector.BatchRows
	// Limit is one more than the highest position.
	Limit = 1 << 26

	groupPages = 32
	pageBytes  = PageRows / 8
)

// Page has a bit for each of PageRows consecutive positions.
type Page [PageRows / 64]uint64

type group [groupPages]*Page

// Set is a set of positions. The zero value is empty.
type Set struct {
	groups []*group
	count  int
}

// Len returns the number of positions.
func (s Set) Len() int { return s.count }

// Page returns the read-only page with the given number, or nil if it is empty.
func (s Set) Page(number int) *Page {
	if g := number / groupPages; g < len(s.groups) && s.groups[g] != nil {
		return s.groups[g][number%groupPages]
	}
	return nil
}

// Has reports whether a position is in the set.
func (s Set) Has(position uint32) bool {
	page := s.Page(int(position / PageRows))
	return page != nil && vector.Bitmap(page[:]).Has(int(position%PageRows))
}

func (s Set) pages(yield func(int, *Page) bool) {
	for g, pages := range s.groups {
		for i := 0; pages != nil && i < groupPages; i++ {
			if pages[i] != nil && !yield(g*groupPages+i, pages[i]) {
				return
			}
		}
	}
}

// All returns the positions in ascending order.
func (s Set) All() iter.Seq[uint32] { return s.Without(Set{}) }

// Without returns the positions that are not in other, in ascending order.
func (s Set) Without(other Set) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for number, page := range s.pages {
			excluded := other.Page(number)
			for w, word := range page {
				if excluded != nil {
					word &^= excluded[w]
				}
				for ; word != 0; word &= word - 1 {
					if !yield(uint32(number*PageRows + w*64 + bits.TrailingZeros64(word))) {
						return
					}
				}
			}
		}
	}
}

// Union returns the positions in either set.
func (s Set) Union(other Set) Set {
	if s.count == 0 {
		return other
	}
	if other.count == 0 {
		return s
	}
	union := Set{groups: make([]*group, max(len(s.groups), len(other.groups))), count: s.count}
	copy(union.groups, s.groups)
	copied := -1
	for number, added := range other.pages {
		g := number / groupPages
		if g != copied {
			pages := new(group)
			if union.groups[g] != nil {
				*pages = *union.groups[g]
			}
			union.groups[g], copied = pages, g
		}
		page := new(Page)
		if old := s.Page(number); old != nil {
			*page = *old
		}
		for w, word := range added {
			union.count += bits.OnesCount64(word &^ page[w])
			page[w] |= word
		}
		union.groups[g][number%groupPages] = page
	}
	return union
}

// Builder collects positions in any order. The zero value is empty.
type Builder struct{ set Set }

// Add adds a position.
func (b *Builder) Add(position uint32) {
	number := int(position / PageRows)
	page := b.set.Page(number)
	if page == nil {
		g := number / groupPages
		for len(b.set.groups) <= g {
			b.set.groups = append(b.set.groups, nil)
		}
		if b.set.groups[g] == nil {
			b.set.groups[g] = new(group)
		}
		page = new(Page)
		b.set.groups[g][number%groupPages] = page
	}
	if bitmap, bit := vector.Bitmap(page[:]), int(position%PageRows); !bitmap.Has(bit) {
		bitmap.Set(bit)
		b.set.count++
	}
}

// Set returns the positions and empties the builder.
func (b *Builder) Set() Set {
	set := b.set
	b.set = Set{}
	return set
}

// Encode returns the stored form: for each page its number, its count, and
// then its positions or, if that is shorter, its bitmap.
func (s Set) Encode() []byte {
	var data []byte
	for number, page := range s.pages {
		count := vector.Bitmap(page[:]).Count(PageRows)
		data = codec.AppendInt(codec.AppendInt(data, number), count)
		if 2*count < pageBytes {
			for w, word := range page {
				for ; word != 0; word &= word - 1 {
					data = binary.LittleEndian.AppendUint16(data, uint16(w*64+bits.TrailingZeros64(word)))
				}
			}
			continue
		}
		for _, word := range page {
			data = binary.LittleEndian.AppendUint64(data, word)
		}
	}
	return data
}

// Decode adds the positions of an encoded set, which must be below limit.
func (b *Builder) Decode(data []byte, limit int) error {
	r := codec.NewReader(data)
	add := func(first, offset int) {
		if r.Require(offset < PageRows && first+offset < limit) {
			b.Add(uint32(first + offset))
		}
	}
	for r.Left() > 0 {
		first, count := r.Int(Limit/PageRows-1)*PageRows, r.Int(PageRows)
		if 2*count < pageBytes {
			for list := r.Take(2 * count); len(list) > 0; list = list[2:] {
				add(first, int(binary.LittleEndian.Uint16(list)))
			}
			continue
		}
		for i, octet := range r.Take(pageBytes) {
			for ; octet != 0; octet &= octet - 1 {
				add(first, 8*i+bits.TrailingZeros8(octet))
			}
		}
	}
	return r.Finish()
}
