package table

import (
	"slices"

	"pimento/sql/expr"
	"pimento/sql/scan"
	"pimento/storage/cayenne/filter"
	"pimento/storage/cayenne/index"
	"pimento/storage/cayenne/schema"
)

const (
	// maxLookupRanges is the most ranges of keys that a scan looks up.
	maxLookupRanges = 1024
	// An index serves a segment if it finds no more than minHits rows, or one
	// in hitFraction. Beyond that, filtering the encoded data is faster.
	minHits, hitFraction = 256, 512
)

// lookup is the ranges of an index that hold all the rows that a scan wants.
type lookup struct {
	index  *schema.Index
	ranges []index.Range
	// covered has the predicates that every row in the ranges passes.
	covered filterSet
	// strength ranks lookups: two for each column fixed to values, one for a range.
	strength int
	cursors  []index.Cursor
}

// chooseLookup returns the lookup that uses the most of an index's key, or nil.
func chooseLookup(table *schema.Table, predicates []*filter.Predicate) *lookup {
	var best *lookup
	for i := 0; i < len(table.Indexes) && len(predicates) > 0; i++ {
		if l := newLookup(&table.Indexes[i], predicates); l.strength > 0 && (best == nil || l.strength > best.strength) {
			best = l
		}
	}
	return best
}

func newLookup(definition *schema.Index, predicates []*filter.Predicate) *lookup {
	l := &lookup{index: definition, ranges: []index.Range{{}}}
	for _, id := range definition.Columns {
		at := strongest(predicates, id, maxLookupRanges/max(len(l.ranges), 1))
		if at < 0 {
			break
		}
		// So far each range is of one value, whose key is its From.
		var ranges []index.Range
		for _, prefix := range l.ranges {
			for _, r := range predicates[at].KeyRanges() {
				ranges = append(ranges, index.Range{From: slices.Concat(prefix.From, r.From), To: slices.Concat(prefix.From, r.To)})
			}
		}
		l.ranges, l.covered = ranges, l.covered|1<<at
		if l.strength++; predicates[at].Kind == scan.Range {
			break
		}
		l.strength++
	}
	return l
}

// strongest returns the predicate on a column that makes the best keys, or -1.
func strongest(predicates []*filter.Predicate, column expr.ColumnID, maxValues int) int {
	best, bestRank := -1, 0
	for i, p := range predicates {
		rank := 0
		switch {
		case p.Target.ID != column || len(p.Values) > maxValues:
		case p.Kind != scan.Range:
			rank = 3 + maxValues - len(p.Values)
		case !p.Low.IsNull() && !p.High.IsNull():
			rank = 2
		case !p.TestsNullness():
			rank = 1
		}
		if rank > bestRank {
			best, bestRank = i, rank
		}
	}
	return best
}

// find returns the visible positions of a segment that are in the ranges, in
// order. It reports false if they are too many, or the segment lacks the index.
func (l *lookup) find(s *Segment) (hits []uint32, narrow bool, err error) {
	l.cursors, narrow = s.appendCursors(l.cursors[:0], l.index.ID, 0)
	limit := max(minHits, len(l.ranges), s.Rows()/hitFraction)
	for i := 0; i < len(l.cursors) && narrow; i++ {
		hits, narrow, err = l.cursors[i].Find(hits, l.ranges, limit)
	}
	slices.Sort(hits)
	return hits, narrow, err
}
