package buffer

import (
	"slices"
	"sync/atomic"
	"unsafe"

	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/cayenne/codec"
	"pimento/storage/cayenne/stats"
)

// maxHeapBytes is the size up to which each heap of strings doubles the last.
const maxHeapBytes = 256 << 10

// block is up to BlockRows rows.
type block struct {
	rows      int
	columns   []column
	summaries []atomic.Pointer[stats.Summary]
}

// column is a block's values. Every slice only grows, so that a copy of the
// struct keeps describing a prefix.
type column struct {
	kind  vector.Kind
	scale int16
	rows  int
	slots []uint64 // words keep every kind of slot aligned
	// nulls lists the NULL rows, since a bitmap's last word would be shared with readers.
	nulls []uint16
	heaps [][]byte
	free  int // bytes at the end of the last heap
}

// extended returns b, which may be nil, with some rows of a batch added.
func (b *block) extended(batch *vector.Batch, from, to int) *block {
	next := &block{rows: to - from, columns: make([]column, len(batch.Columns)),
		summaries: make([]atomic.Pointer[stats.Summary], len(batch.Columns))}
	if b != nil {
		next.rows += b.rows
		copy(next.columns, b.columns)
	}
	for i, v := range batch.Columns {
		next.columns[i].append(v, from, to)
	}
	return next
}

func (b *block) summary(i int, t *types.Type) stats.Summary {
	if cached := b.summaries[i].Load(); cached != nil {
		return *cached
	}
	var values vector.Vector
	b.columns[i].view(&values)
	summary := stats.Summarize(t, &values)
	b.summaries[i].Store(&summary)
	return summary
}

func (c *column) append(v *vector.Vector, from, to int) {
	if c.rows > 0 && (v.Kind != c.kind || v.Scale != c.scale) {
		v = c.reconcile(v, from, to)
		from, to = 0, v.Len()
	}
	c.kind, c.scale = v.Kind, v.Scale
	first, width := c.rows, v.Kind.Width()
	c.rows += to - from
	words := (c.rows*width + 7) / 8
	c.slots = slices.Grow(c.slots, words-len(c.slots))[:words]
	added := slotsAs[byte](c, c.rows*width)[first*width:]
	copy(added, v.Raw()[from*width:to*width])
	for row := from; v.Valid != nil && row < to; row++ {
		if v.IsNull(row) {
			c.nulls = append(c.nulls, uint16(first+row-from))
			clear(added[(row-from)*width:][:width])
		}
	}
	if v.Kind.HasViews() {
		views := slotsAs[vector.View](c, c.rows)[first:]
		for i := range views {
			if views[i].Len > vector.InlineBytes {
				views[i] = c.intern(views[i].Bytes(v.Buffers))
			}
		}
	}
}

// reconcile returns rows of a numeric vector in the column's form. If that
// cannot hold them, it empties the column and returns its rows too, in a wider form.
func (c *column) reconcile(v *vector.Vector, from, to int) *vector.Vector {
	added := vector.New(c.kind)
	added.Scale = c.scale
	for row := from; row < to; row++ {
		added.PushValue(v.Get(row))
	}
	if added.Kind == c.kind && added.Scale == c.scale {
		return added
	}
	var old vector.Vector
	c.view(&old)
	all := old.Clone()
	all.Append(added)
	*c = column{}
	return all
}

func (c *column) intern(value []byte) vector.View {
	if len(value) > c.free {
		size := 0
		if len(c.heaps) > 0 {
			size = min(2*len(c.heaps[len(c.heaps)-1]), maxHeapBytes)
		}
		c.free = max(size, len(value))
		c.heaps = append(c.heaps, make([]byte, c.free))
	}
	heap := c.heaps[len(c.heaps)-1]
	offset := len(heap) - c.free
	c.free -= copy(heap[offset:], value)
	return vector.MakeView(value, len(c.heaps)-1, offset)
}

func (c *column) view(out *vector.Vector) {
	codec.Borrow(out, c.kind, slotsAs[byte](c, c.rows*c.kind.Width()), c.rows)
	out.Scale, out.Buffers = c.scale, slices.Clip(c.heaps)
	for _, row := range c.nulls {
		out.SetNull(int(row))
	}
}

func slotsAs[T any](c *column, n int) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(c.slots))), n)
}
