package partition

import (
	"cmp"
	"slices"
	"sort"

	"pimento/catalog"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// None stands for the partition of a row that has none.
const None = -1

// The marks before a part of a key. pastMark is above whatever may follow a prefix.
const minMark, valueMark, maxMark, pastMark = 0, 1, 2, 3

// Level is the partitions of one table.
type Level struct {
	Table *catalog.Table
	// Partitions are in the order of their bounds, with the default one last.
	Partitions []*catalog.Table
	// fallback is the default partition, and null the one whose list has NULL. Either may be None.
	fallback, null int
	// spans are in order. A list has one for each of its values.
	spans []span
	// moduli ascend, and residues finds the partition of a modulus and a remainder.
	moduli   []uint64
	residues map[[2]uint64]int
}

// span is the keys from low up to, but without, high.
type span struct {
	low, high string
	partition int
}

// levelKey is the OID of a level's only partition, or 0 if it has them all.
type levelKey catalog.OID

// LevelOf returns the level of a partitioned table.
func LevelOf(c *catalog.Catalog, table *catalog.Table) (*Level, error) {
	return catalog.DerivedFromFamily(c, table.OID, levelKey(0), func() (*Level, error) {
		stored, _ := c.Object(table.OID).(*catalog.Table) // a draft must not be kept
		return newLevel(cmp.Or(stored, table), c.Partitions(table.OID))
	})
}

// levelFor returns a level that finds the rows of one partition. Only a default partition needs the bounds of the others.
func levelFor(c *catalog.Catalog, table *catalog.Table, partition catalog.OID) (*Level, error) {
	p, _ := c.Object(partition).(*catalog.Table)
	if p == nil || c.Parent(p) != table || p.Bound.IsDefault {
		return LevelOf(c, table)
	}
	return catalog.DerivedFromFamily(c, table.OID, levelKey(partition), func() (*Level, error) { return newLevel(table, []*catalog.Table{p}) })
}

// placeOf returns a partition's place, or None. It looks from the end, where a default one is.
func (l *Level) placeOf(partition catalog.OID) int {
	for place, p := range slices.Backward(l.Partitions) {
		if p.OID == partition {
			return place
		}
	}
	return None
}

func newLevel(table *catalog.Table, partitions []*catalog.Table) (*Level, error) {
	l := &Level{Table: table, Partitions: partitions, fallback: None, null: None, spans: make([]span, 0, len(partitions)), residues: map[[2]uint64]int{}}
	type bounded struct {
		*catalog.Table
		spans []span
		least string
	}
	sorted := make([]bounded, len(partitions))
	for i, p := range partitions {
		own, err := l.spansOf(p.Bound)
		if err != nil {
			return nil, err
		}
		if sorted[i] = (bounded{p, own, string(rune(maxMark))}); len(own) > 0 {
			sorted[i].least = slices.MinFunc(own, compareSpans).low
		} else if p.Bound.IsDefault {
			sorted[i].least = string(rune(pastMark))
		}
	}
	slices.SortFunc(sorted, func(a, b bounded) int {
		return cmp.Or(cmp.Compare(a.least, b.least), cmp.Compare(a.Bound.Modulus, b.Bound.Modulus), cmp.Compare(a.Bound.Remainder, b.Bound.Remainder))
	})
	for i, p := range sorted {
		l.Partitions[i] = p.Table
		for _, s := range p.spans {
			l.spans = append(l.spans, span{s.low, s.high, i})
		}
		switch b := p.Bound; {
		case b.IsDefault:
			l.fallback = i
		case slices.ContainsFunc(b.In, isNull):
			l.null = i
		case b.Modulus > 0:
			l.moduli, l.residues[[2]uint64{uint64(b.Modulus), uint64(b.Remainder)}] = append(l.moduli, uint64(b.Modulus)), i
		}
	}
	slices.SortFunc(l.spans, compareSpans)
	l.moduli = slices.Compact(l.moduli)
	return l, nil
}

func compareSpans(a, b span) int { return cmp.Compare(a.low, b.low) }

func isNull(d catalog.Datum) bool { return d.Value == nil && d.Infinite == 0 }

func (l *Level) partType(part int) *types.Type { return l.Table.PartitionKey.Parts[part].Value.Type }

func (l *Level) spansOf(b *catalog.Bound) (spans []span, _ error) {
	if b.From != nil {
		low, lowErr := l.encode(b.From)
		high, highErr := l.encode(b.To)
		return []span{{low: low, high: high}}, cmp.Or(lowErr, highErr)
	}
	for i, d := range b.In {
		if isNull(d) {
			continue
		}
		key, err := l.encode(b.In[i : i+1])
		if err != nil {
			return nil, err
		}
		spans = append(spans, span{low: key, high: past(key)})
	}
	return spans, nil
}

func past(prefix string) string { return prefix + string(rune(pastMark)) }

func (l *Level) encode(datums []catalog.Datum) (key string, _ error) {
	for part, d := range datums {
		if d.Infinite != 0 {
			return key + string(rune(valueMark+d.Infinite)), nil
		}
		value, err := catalog.DecodeValue(l.partType(part), d.Value)
		if err != nil {
			return "", err
		}
		key += l.partKey(part, value)
	}
	return key, nil
}

func (l *Level) partKey(part int, value vector.Value) string {
	return string(l.partType(part).AppendValueKey([]byte{valueMark}, value))
}

// overlapping returns the spans that share a key with s.
func (l *Level) overlapping(s span) []span {
	rest := l.spans[sort.Search(len(l.spans), func(i int) bool { return l.spans[i].high > s.low }):]
	return rest[:sort.Search(len(rest), func(i int) bool { return rest[i].low >= s.high })]
}

// findKey returns the partition of a range's or a list's key that has no NULL.
func (l *Level) findKey(key []byte) int {
	from, to := 0, len(l.spans)
	for from < to {
		if middle := (from + to) / 2; l.spans[middle].high > string(key) {
			to = middle
		} else {
			from = middle + 1
		}
	}
	if from < len(l.spans) && l.spans[from].low <= string(key) {
		return l.spans[from].partition
	}
	return l.fallback
}

// findNull returns the partition of a range's or a list's key that has a NULL.
func (l *Level) findNull() int {
	if l.null != None {
		return l.null
	}
	return l.fallback
}

func (l *Level) findHash(hash uint64) int {
	for _, modulus := range l.moduli {
		if partition, found := l.residues[[2]uint64{modulus, hash % modulus}]; found {
			return partition
		}
	}
	return None
}

// Sorted returns the values of lists in order, with NULL first.
func (l *Level) Sorted(datums []catalog.Datum) []catalog.Datum {
	keys := make(map[string]string, len(datums))
	for i, d := range datums {
		if !isNull(d) {
			keys[string(d.Value)], _ = l.encode(datums[i : i+1]) // newLevel has read them all
		}
	}
	return slices.SortedFunc(slices.Values(datums), func(a, b catalog.Datum) int { return cmp.Compare(keys[string(a.Value)], keys[string(b.Value)]) })
}
