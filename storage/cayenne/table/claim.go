package table

import (
	"maps"
	"slices"
	"strconv"

	"pimento/sql/expr"
	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/cayenne/index"
	"pimento/storage/cayenne/rowset"
	"pimento/storage/cayenne/schema"
)

// Strength is how much a claim on a row or a key excludes. They are PostgreSQL's four row locks.
type Strength uint8

// The strengths. An insert claims its keys with NoKeyUpdate, and a key that goes away is claimed with Update.
const (
	KeyShare Strength = iota + 1
	Share
	NoKeyUpdate
	Update
)

func (s Strength) excludes(other Strength) bool { return s+other > Update }

// maxCopiedKeys is the most rows whose keys one claim copies. Beyond it, the claim points into their indexes.
const maxCopiedKeys = 8 * blockRows

// Claim is an immutable set of locks on a table's rows and unique keys. A row
// is claimed by its keys, which outlive its updates, and by its address unless
// those identify it. A claim may read the files that it was made from.
type Claim struct {
	keys []keyClaim
	rows []rowClaim
}

type keyClaim struct {
	index    uint32
	strength Strength
	set      index.Set
}

type rowClaim struct {
	strength Strength
	set      Deletions
	// keyed rows are only tested, against claims that were made before the table had its key.
	keyed bool
}

// ClaimKeys returns a claim on values of an index, given as flat vectors of its columns.
func ClaimKeys(id uint32, columns []*types.Type, keys *vector.Batch, equalNulls int, strength Strength) Claim {
	return Claim{}.withKeys(id, strength, index.SetOf(columns, keys, equalNulls))
}

func (c Claim) withKeys(id uint32, strength Strength, set index.Set) Claim {
	if !set.IsEmpty() {
		c.keys = append(c.keys, keyClaim{id, strength, set})
	}
	return c
}

// Claim returns the claim on some of v's rows and on the keys of added, which may be nil.
// A key that added has again is claimed only as added's.
func (v *Version) Claim(rows Deletions, strength Strength, added *Version) (c Claim, err error) {
	for i := range v.Schema.Indexes {
		definition := &v.Schema.Indexes[i]
		if !definition.Unique {
			continue
		}
		old, err := v.keysOf(definition, rows)
		if err != nil {
			return c, err
		}
		if added != nil {
			cursors, _, err := cursorsOf(definition, added.Partitions)
			if err != nil {
				return c, err
			}
			fresh := index.SetAt(cursors, nil)
			c, old = c.withKeys(definition.ID, NoKeyUpdate, fresh), old.Without(fresh)
		}
		c = c.withKeys(definition.ID, strength, old)
	}
	if len(rows) > 0 {
		c.rows = []rowClaim{{strength, rows, hasRowKey(v.Schema)}}
	}
	return c, nil
}

// hasRowKey reports whether a unique index identifies every row.
func hasRowKey(t *schema.Table) bool {
	isNullable := func(id expr.ColumnID) bool { return !t.Columns[t.Position(id)].NotNull }
	return slices.ContainsFunc(t.Indexes, func(x schema.Index) bool { return x.Unique && !slices.ContainsFunc(x.Columns, isNullable) })
}

func (v *Version) segment(id *Identity) *Segment {
	p := v.Partition(id.Partition)
	if at := p.find(id); at >= 0 {
		return &p.Segments[at]
	}
	return nil
}

func (v *Version) keysOf(definition *schema.Index, rows Deletions) (index.Set, error) {
	count, emptiesFile := 0, false
	for id, positions := range rows {
		s := v.segment(id)
		count, emptiesFile = count+positions.Len(), emptiesFile || s.File != nil && s.LiveRows() == positions.Len()
	}
	if count == 0 {
		return index.Set{}, nil
	} else if count <= maxCopiedKeys && !emptiesFile { // dropping a file should not read it
		return v.copyKeys(definition, rows)
	}
	var cursors []index.Cursor
	var only []rowset.Set
	for id, positions := range rows {
		var found bool
		if cursors, found = v.segment(id).appendCursors(cursors, definition.ID, len(only)); !found {
			return index.AllKeys(), nil
		}
		only = append(only, positions)
	}
	return index.SetAt(cursors, only), nil
}

func (v *Version) copyKeys(definition *schema.Index, rows Deletions) (index.Set, error) {
	readers, columns := make([]*columnReader, len(definition.Columns)), make([]*types.Type, len(definition.Columns))
	for i, id := range definition.Columns {
		readers[i] = newColumnReader(&v.Schema.Columns[v.Schema.Position(id)])
		defer readers[i].release()
		columns[i] = readers[i].column.Type
	}
	keys := vector.NewBatch(types.Kinds(columns))
	var values vector.Vector
	var offsets []uint32
	for id, positions := range rows {
		s := v.segment(id)
		for left := slices.Collect(positions.All()); len(left) > 0; left = left[len(offsets):] {
			start := left[0] - left[0]%blockRows
			offsets = offsets[:0]
			for i := 0; i < len(left) && left[i]-start < blockRows; i++ {
				offsets = append(offsets, left[i]-start)
			}
			for i := range readers {
				if err := readers[i].read(s, int(start), offsets, &values); err != nil {
					return index.Set{}, err
				}
				keys.Columns[i].Append(&values)
			}
			keys.Rows += len(offsets)
		}
	}
	return index.SetOf(columns, keys, definition.EqualNulls), nil
}

// IsEmpty reports whether nothing is claimed.
func (c Claim) IsEmpty() bool { return len(c.keys)+len(c.rows) == 0 }

// Bytes returns the memory that the claim's copies of keys take.
func (c Claim) Bytes() (n int) {
	for _, k := range c.keys {
		n += k.set.Bytes()
	}
	return n
}

// Widened returns a claim on all keys of each index on which c has any.
func (c Claim) Widened() Claim {
	c.keys = slices.Clone(c.keys)
	for i := range c.keys {
		c.keys[i].set = index.AllKeys()
	}
	return c
}

// Union returns what c, which earlier unions made, and other claim.
func (c Claim) Union(other Claim) Claim {
	c.keys, c.rows = slices.Clone(c.keys), slices.Clone(c.rows)
	for _, k := range other.keys {
		if i := slices.IndexFunc(c.keys, func(own keyClaim) bool { return own.index == k.index && own.strength == k.strength }); i >= 0 {
			c.keys[i].set = c.keys[i].set.Union(k.set)
		} else {
			c.keys = append(c.keys, k)
		}
	}
	for _, r := range other.rows {
		if !r.keyed {
			c.rows = addRows(c.rows, r)
		}
	}
	return c
}

// addRows merges r only with claims of few or as few segments, so that each is copied a logarithmic number of times.
func addRows(list []rowClaim, r rowClaim) []rowClaim {
	const few = 8
	for i := len(list) - 1; i >= 0; i-- {
		if list[i].strength != r.strength {
			continue
		} else if len(list[i].set) > max(few, 2*len(r.set)) {
			break
		}
		merged := maps.Clone(list[i].set)
		for id, positions := range r.set {
			merged[id] = merged[id].Union(positions)
		}
		r.set, list = merged, slices.Delete(list, i, i+1)
	}
	return append(list, r)
}

// Conflict reports whether c asks for something that held excludes, and returns
// a name for it. It moves both to the addresses of latest, a published version.
// It fails with ErrConflict if c was made before the table had the key by which held names its rows.
func (c *Claim) Conflict(held *Claim, latest *Version) (name string, found bool, err error) {
	if len(held.keys) > 0 && slices.ContainsFunc(c.rows, func(r rowClaim) bool { return !r.keyed }) && hasRowKey(latest.Schema) {
		return "", false, ErrConflict()
	}
	for _, a := range c.keys {
		for _, b := range held.keys {
			if a.index == b.index && a.strength.excludes(b.strength) {
				if key, found, err := a.set.Common(b.set); found || err != nil {
					return string(key), found, err
				}
			}
		}
	}
	if len(c.rows) == 0 || len(held.rows) == 0 {
		return "", false, nil
	}
	c.follow(latest)
	held.follow(latest)
	for _, a := range c.rows {
		for _, b := range held.rows {
			if a.strength.excludes(b.strength) {
				if address := a.set.common(b.set); address != 0 {
					return strconv.FormatInt(int64(address), 10), true, nil
				}
			}
		}
	}
	return "", false, nil
}

func (d Deletions) common(other Deletions) Address {
	for id, few := range d {
		many := other[id]
		if few.Len() > many.Len() {
			few, many = many, few
		}
		for position := range few.All() {
			if many.Has(position) {
				return MakeAddress(id.ID, int(position))
			}
		}
	}
	return 0
}

func (c *Claim) follow(latest *Version) {
	for i, r := range c.rows {
		for id := range r.set {
			if latest.segment(id) == nil {
				c.rows = slices.Clone(c.rows)
				c.rows[i].set = Deletions{}
				for id, positions := range r.set {
					c.rows[i].set.addCurrent(latest, id, positions)
				}
				break
			}
		}
	}
}

// addCurrent adds the places that rows have in latest. Those that are gone or uncommitted have none.
func (d Deletions) addCurrent(latest *Version, id *Identity, rows rowset.Set) {
	if latest.segment(id) != nil {
		d[id] = d[id].Union(rows)
	} else if m := id.moved.Load(); m != nil {
		moved := make([]rowset.Builder, len(m.targets))
		for position := range rows.All() {
			m.add(moved, position)
		}
		for i, target := range m.targets {
			if set := moved[i].Set(); set.Len() > 0 {
				d.addCurrent(latest, target, set)
			}
		}
	}
}
