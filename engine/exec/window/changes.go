package window

import (
	"bytes"
	"slices"

	"pimento/engine/exec/rowsort"
	"pimento/sql/vector"
)

// matcher counts the leading keys in which rows equal their predecessors.
type matcher struct {
	gathered vector.Vector
	forms    [2]vector.Vector
}

// match sets shared[i] to the count for rows[i+1] and rows[i].
func (m *matcher) match(keys []rowsort.Key, batch *vector.Batch, rows []uint32, shared []uint16) {
	clear(shared)
	for i, key := range keys {
		m.gathered.Gather(batch.Columns[key.Column], rows)
		v, depth := key.Type.EqualityForm(&m.gathered, &m.forms), uint16(i)
		switch v.Kind.Width() {
		case 1:
			matchSlots[uint8](v, depth, shared)
		case 2:
			matchSlots[uint16](v, depth, shared)
		case 4:
			matchSlots[uint32](v, depth, shared)
		case 8:
			matchSlots[uint64](v, depth, shared)
		default:
			matchViews(v, depth, shared)
		}
	}
}

func matchSlots[T comparable](v *vector.Vector, depth uint16, shared []uint16) {
	slots := vector.Values[T](v)
	for i := range shared {
		if null := v.IsNull(i); shared[i] == depth && null == v.IsNull(i+1) && (null || slots[i] == slots[i+1]) {
			shared[i]++
		}
	}
}

func matchViews(v *vector.Vector, depth uint16, shared []uint16) {
	views := vector.Values[vector.View](v)
	for i := range shared {
		if null := v.IsNull(i); shared[i] == depth && null == v.IsNull(i+1) &&
			(null || views[i] == views[i+1] || bytes.Equal(views[i].Bytes(v.Buffers), views[i+1].Bytes(v.Buffers))) {
			shared[i]++
		}
	}
}

// Changes finds where the keys of a sequence of batches change.
type Changes struct {
	Keys    []rowsort.Key
	matcher matcher
	shared  []uint16
	// last holds each key of the previous batch's last row.
	last    [][]byte
	current []byte
}

// Shared returns, for each row of the next batch, in how many leading keys it equals the row before it.
func (c *Changes) Shared(batch *vector.Batch) []uint16 {
	c.shared = vector.Resize(c.shared, batch.Rows)
	c.matcher.match(c.Keys, batch, vector.Identity(batch.Rows), c.shared[1:])
	if c.shared[0] = 0; c.last == nil {
		c.last = make([][]byte, len(c.Keys))
	}
	for i := range c.Keys {
		c.current = rowsort.AppendKey(c.current[:0], c.Keys[i:i+1], batch, 0)
		if int(c.shared[0]) == i && bytes.Equal(c.current, c.last[i]) {
			c.shared[0]++
		}
		c.last[i] = rowsort.AppendKey(c.last[i][:0], c.Keys[i:i+1], batch, batch.Rows-1)
	}
	return c.shared
}

// runs lists the first row of each run of equal keys, and then the number of rows.
type runs []uint32

func findRuns(shared []uint16, keys int) runs {
	starts := runs{0}
	for row := 1; row < len(shared) && keys > 0; row++ {
		if int(shared[row]) < keys {
			starts = append(starts, uint32(row))
		}
	}
	return append(starts, uint32(len(shared)))
}

// of returns the run that holds a row.
func (r runs) of(row int) int {
	after, _ := slices.BinarySearch(r, uint32(row)+1)
	return after - 1
}

func (r runs) span(run int) span { return span{From: int(r[run]), To: int(r[run+1])} }
