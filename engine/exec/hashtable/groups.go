package hashtable

import (
	"slices"

	"pimento/sql/memory"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Groups numbers distinct keys from 0, in order of first appearance. NULLs
// equal each other. It belongs to one worker.
//
// A key is packed into words: an integer as it is, anything longer as the
// number that its column's interner gives it. A numeric counts as an integer
// for as long as all its values have one scale and fit.
type Groups struct {
	// Keys holds each group's key as it first appeared.
	Keys    *vector.Batch
	columns []keyColumn
	index   wordIndex
	packed  []uint64
	numbers []uint32
	// byNumber and nullGroup stand in for index if the key is one string. They hold groups plus one.
	byNumber  []uint32
	nullGroup uint32
	added     []uint32
	forms     [2]vector.Vector
	wide      []int64
}

type keyColumn struct {
	typ      *types.Type
	interner *interner
	value    field
	// scale is that of a numeric without an interner, once there is a group.
	scale int16
	// null takes no room until the column's first NULL.
	null field
}

// field is a run of bits in a packed key.
type field struct{ word, shift, bits uint }

// NewGroups returns an empty table.
func NewGroups(keyTypes []*types.Type) *Groups {
	g := &Groups{Keys: vector.NewBatch(types.Kinds(keyTypes)), columns: make([]keyColumn, len(keyTypes))}
	for i, t := range keyTypes {
		column := keyColumn{typ: t}
		switch {
		case t.Kind <= vector.Int64:
			column.value.bits = uint(8 * t.Kind.Width())
		case t.Kind <= vector.Float64 || t.Kind == vector.Decimal64:
			column.value.bits = 64
		default:
			column.intern()
		}
		g.columns[i] = column
	}
	g.layOut()
	return g
}

func (c *keyColumn) intern() {
	c.interner, c.value.bits = &interner{typ: c.typ, values: vector.New(vector.Bytes)}, 32
}

// Len returns the number of groups.
func (g *Groups) Len() int { return g.Keys.Rows }

// Size returns the bytes of memory held.
func (g *Groups) Size() int {
	size := g.Keys.Size() + 8*(len(g.index.slots)+cap(g.index.keys)) + 4*cap(g.byNumber)
	for _, column := range g.columns {
		if n := column.interner; column.sharesStrings() {
			size += 8*len(n.slots) + 2*len(n.values.Raw())
		} else if n != nil {
			size += 8*len(n.slots) + n.values.Size()
		}
	}
	return size
}

// Add returns each row's group, and the rows that started a new one. Both are valid until the next call.
func (g *Groups) Add(keys *vector.Batch) (groups, added []uint32) {
	g.Admit(keys)
	g.added = g.added[:0]
	g.number(keys, &g.added)
	if len(g.added) > 0 {
		g.keep(keys)
	}
	return g.numbers, g.added
}

// keep appends the added rows to Keys. A string that is its own equality form shares its interner's copy.
func (g *Groups) keep(keys *vector.Batch) {
	for i, key := range keys.Columns {
		if column := &g.columns[i]; column.sharesStrings() {
			column.interner.appendViews(g.Keys.Columns[i], key, g.added)
		} else {
			g.Keys.Columns[i].AppendRows(key, g.added)
		}
	}
	g.Keys.Rows += len(g.added)
}

func (c *keyColumn) sharesStrings() bool { return c.typ.Kind == vector.Bytes && c.typ.SortForm == nil }

// Finder returns a table on which another goroutine can call Find, while g does not change. The keys must have been through Admit.
func (g *Groups) Finder() *Groups {
	f := &Groups{Keys: g.Keys, columns: slices.Clone(g.columns), index: g.index, byNumber: g.byNumber, nullGroup: g.nullGroup}
	f.index.hashes, f.index.misses = nil, nil
	for i, column := range f.columns {
		if n := column.interner; n != nil {
			f.columns[i].interner = &interner{slotTable: n.slotTable, typ: n.typ, values: n.values}
		}
	}
	return f
}

// Find returns each row's group or vector.NoRow, valid until the next call.
func (g *Groups) Find(keys *vector.Batch) []uint32 {
	g.Admit(keys)
	g.number(keys, nil)
	return g.numbers
}

// layOut places each field in the first word that has room, and empties the index.
func (g *Groups) layOut() {
	used := []uint{0}
	place := func(f *field) {
		for f.word = 0; used[f.word]+f.bits > 64; f.word++ {
			if int(f.word) == len(used)-1 {
				used = append(used, 0)
			}
		}
		f.shift = used[f.word]
		used[f.word] += f.bits
	}
	for i := range g.columns {
		place(&g.columns[i].value)
		place(&g.columns[i].null)
	}
	g.index = wordIndex{width: len(used)}
}

// Admit repacks the table if keys has the first NULL of a column, or a numeric of another form.
func (g *Groups) Admit(keys *vector.Batch) {
	changed := false
	for i, key := range keys.Columns {
		column := &g.columns[i]
		if column.null.bits == 0 && key.NullCount() > 0 {
			column.null.bits, changed = 1, true
		}
		if g.Len() == 0 {
			column.scale = key.Scale
		}
		if key.Kind.IsDecimal() && column.interner == nil && (key.Kind != vector.Decimal64 || key.Scale != column.scale) {
			column.intern()
			changed = true
		}
	}
	if !changed || g.isOneString() {
		return
	}
	g.layOut()
	var part vector.Batch
	for from := 0; from < g.Keys.Rows; from += vector.BatchRows {
		part.Slice(g.Keys, from, min(from+vector.BatchRows, g.Keys.Rows))
		g.added = g.added[:0]
		g.number(&part, &g.added)
	}
}

func (g *Groups) number(keys *vector.Batch, added *[]uint32) {
	if g.numbers = vector.Resize(g.numbers, keys.Rows); g.isOneString() {
		g.numberStrings(keys.Columns[0], added)
		return
	}
	g.packed = vector.Resize(g.packed, keys.Rows*g.index.width)
	clear(g.packed)
	for i, key := range keys.Columns {
		g.pack(&g.columns[i], key, added != nil)
	}
	g.index.number(g.packed, g.numbers, added)
}

func (g *Groups) isOneString() bool {
	return len(g.columns) == 1 && g.columns[0].typ.Kind == vector.Bytes
}

// numberStrings needs no second hash table, since an interner's numbers are dense.
func (g *Groups) numberStrings(key *vector.Vector, added *[]uint32) {
	n := g.columns[0].interner
	numbers := n.number(key, added != nil)
	if added != nil {
		g.byNumber = memory.Grow(g.byNumber, n.count-len(g.byNumber))[:n.count]
	}
	count, byNumber := uint32(g.Len()), g.byNumber
	for row, number := range numbers {
		var absent uint32
		group := &absent
		if key.Valid != nil && key.IsNull(row) {
			group = &g.nullGroup
		} else if number < int64(len(byNumber)) {
			group = &byNumber[number]
		}
		if *group == 0 && added != nil {
			count++
			*group, *added = count, append(*added, uint32(row))
		}
		g.numbers[row] = *group + vector.NoRow
	}
}

func (g *Groups) pack(column *keyColumn, key *vector.Vector, add bool) {
	var values []int64
	switch {
	case column.interner != nil:
		values = column.interner.number(key, add)
	case key.Kind == vector.Decimal64:
		values = vector.Values[int64](key.Flat(&g.forms[0]))
	default:
		values = column.typ.EqualityForm(key, &g.forms).Integers(&g.wide)
	}
	width, shift, mask := g.index.width, column.value.shift&63, ^uint64(0)>>(64-column.value.bits)
	words := g.packed[column.value.word:]
	if key.Valid == nil {
		for row, x := range values {
			words[row*width] |= uint64(x) & mask << shift
		}
		return
	}
	for row, x := range values {
		if key.IsNull(row) {
			g.packed[row*width+int(column.null.word)] |= 1 << column.null.shift
		} else {
			words[row*width] |= uint64(x) & mask << shift
		}
	}
}
