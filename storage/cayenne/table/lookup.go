package table

import (
	"cmp"
	"math"
	"slices"

	"pimento/sql/expr"
	"pimento/sql/scan"
	"pimento/storage/cayenne/filter"
	"pimento/storage/cayenne/index"
	"pimento/storage/cayenne/schema"
)

// An index serves a segment if it finds few enough rows. Beyond that, filtering is faster.
const (
	minHits = 256
	// One row in encodedFraction is the most if a single comparison on the
	// encoded data would do, and one in decodedFraction otherwise.
	encodedFraction, decodedFraction = 512, 64
)

// rangeBudget returns how many ranges of keys are worth looking up in a table.
// A filter that is only a hint competes with not filtering at all.
func rangeBudget(rows int, optional bool) int {
	if optional {
		return max(16, rows/256)
	}
	return max(1024, rows/16)
}

// lookup is the ranges of an index that hold all the rows that a scan wants.
type lookup struct {
	index  *schema.Index
	ranges []index.Range
	// covered has the predicates that every row in the ranges passes.
	covered filterSet
	// strength ranks lookups: two for each column fixed to values, one for a range.
	strength int
	// encoded is set if the only alternative is one comparison on encoded data.
	encoded bool
	cursors []index.Cursor
	// tried is set by the first find, and outcome sums up all of them.
	tried   bool
	outcome Outcome
}

// chooseLookup returns the best lookup, or nil.
func chooseLookup(v *Version, predicates []*filter.Predicate) *lookup {
	var best *lookup
	for i := 0; i < len(v.Schema.Indexes) && len(predicates) > 0; i++ {
		l := newLookup(&v.Schema.Indexes[i], predicates, v.liveRows)
		if l.strength > 0 && (best == nil || cmp.Or(l.strength-best.strength, len(best.ranges)-len(l.ranges)) > 0) {
			best = l
		}
	}
	return best
}

func newLookup(definition *schema.Index, predicates []*filter.Predicate, rows int) *lookup {
	l := &lookup{index: definition}
	for n, id := range definition.Columns {
		at := strongest(predicates, id, rows, max(len(l.ranges), 1))
		if at < 0 {
			break
		}
		p := predicates[at]
		if l.covered, l.encoded = l.covered|1<<at, n == 0 && p.Evaluable() && len(p.Values) <= 1; n == 0 {
			l.ranges = p.KeyRanges()
		} else {
			l.ranges = extend(l.ranges, p.KeyRanges())
		}
		if l.strength++; p.Kind == scan.Range {
			break
		}
		l.strength++
	}
	return l
}

// extend returns the ranges of a further column within each of prefixes, whose From is the key of a value.
func extend(prefixes, next []index.Range) []index.Range {
	ranges := make([]index.Range, 0, len(prefixes)*len(next))
	for _, prefix := range prefixes {
		for _, r := range next {
			ranges = append(ranges, index.Range{From: slices.Concat(prefix.From, r.From), To: slices.Concat(prefix.From, r.To)})
		}
	}
	return ranges
}

// strongest returns the predicate on a column that makes the best keys after so many prefixes, or -1.
func strongest(predicates []*filter.Predicate, column expr.ColumnID, rows, prefixes int) int {
	best, bestRank := -1, 0
	for i, p := range predicates {
		rank := 0
		switch {
		case p.Target.ID != column || len(p.Values) > 1 && prefixes*len(p.Values) > rangeBudget(rows, p.Optional):
		case p.Kind != scan.Range:
			rank = math.MaxInt32 - len(p.Values)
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
	if l.tried = true; !narrow {
		l.outcome = Unbuilt
	}
	limit := max(minHits, len(l.ranges), s.Rows()/decodedFraction)
	if l.encoded {
		limit = max(minHits, s.Rows()/encodedFraction)
	}
	for i := 0; i < len(l.cursors) && narrow; i++ {
		hits, narrow, err = l.cursors[i].Find(hits, l.ranges, limit)
	}
	if !narrow {
		l.outcome = max(l.outcome, Unselective)
	} else if len(hits) > 0 {
		l.outcome = max(l.outcome, Selected)
	}
	slices.Sort(hits)
	return hits, narrow, err
}
