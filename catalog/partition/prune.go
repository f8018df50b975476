package partition

import (
	"slices"

	"pimento/catalog"
	"pimento/sql/scan"
	"pimento/sql/vector"
)

// maxCombinations bounds the keys that lists of values for several columns are multiplied into.
const maxCombinations = 1024

// Prune returns the leaves, in order, that may hold rows which a request on the root wants.
func (t *Tree) Prune(request *scan.Request) []*Node {
	if request.NoPruning {
		return t.Leaves
	}
	leaves := t.Root.prune(request, request.Filters, nil)
	if len(request.Alternatives) == 0 || len(leaves) < 2 {
		return leaves
	}
	var wanted []*Node
	for _, arm := range request.Alternatives {
		wanted = t.Root.prune(request, slices.Concat(request.Filters, arm), wanted)
	}
	slices.SortFunc(wanted, CompareLeaves)
	return slices.Compact(wanted)
}

func (n *Node) prune(request *scan.Request, filters []scan.Filter, leaves []*Node) []*Node {
	if n.level == nil {
		return append(leaves, n)
	}
	parts := n.Table.PartitionKey.Parts
	best := make([]*scan.Filter, len(parts))
	for i, f := range filters {
		for part := range parts {
			if f.Column >= 0 && f.Column < len(n.Positions) && parts[part].Column() == n.Table.Columns[n.Positions[f.Column]].ID && isTighter(&f, best[part]) {
				best[part] = &filters[i]
			}
		}
	}
	var chosen []int
	if n.Table.PartitionKey.Strategy == catalog.ByHash {
		chosen = n.level.pruneHashes(request, best)
	} else {
		chosen = n.level.pruneSpans(best)
	}
	slices.Sort(chosen)
	for _, partition := range slices.Compact(chosen) {
		if partition != None {
			leaves = n.children[partition].prune(request, filters, leaves)
		}
	}
	return leaves
}

// isTighter guesses whether a filter leaves fewer values than another, which may be nil.
func isTighter(f, other *scan.Filter) bool {
	switch {
	case other == nil:
		return true
	case other.Kind == scan.Range:
		return f.Kind != scan.Range || !f.Low.IsNull() && !f.High.IsNull()
	}
	return f.Kind != scan.Range && len(f.Values) < len(other.Values)
}

func (l *Level) all() []int {
	all := make([]int, len(l.Partitions))
	for i := range all {
		all[i] = i
	}
	return all
}

// pruneHashes takes a filter, or nil, for each part of the key.
func (l *Level) pruneHashes(request *scan.Request, filters []*scan.Filter) (chosen []int) {
	sums := []uint64{0}
	for part, f := range filters {
		if f == nil || f.Kind == scan.Range || len(sums)*len(f.Values) > max(maxCombinations, len(f.Values)) {
			return l.all()
		} else if f.Kind == scan.IsNull {
			continue
		}
		var longer []uint64
		h, v := newHasher(l.partType(part), request.Env), vector.New(l.partType(part).Kind)
		for _, value := range f.Values {
			v.Reset(h.t.Kind)
			v.PushValue(value)
			for _, sum := range sums {
				longer = append(longer, combine(sum, h.hash(v, 0)))
			}
		}
		sums = longer
	}
	for _, sum := range sums {
		chosen = append(chosen, l.findHash(sum))
	}
	return chosen
}

// pruneSpans is pruneHashes for ranges and lists. It uses the equalities on the leading parts, and a range on the next.
func (l *Level) pruneSpans(filters []*scan.Filter) (chosen []int) {
	if slices.ContainsFunc(filters, func(f *scan.Filter) bool { return f != nil && f.Kind == scan.IsNull }) {
		return []int{l.findNull()}
	} else if filters[0] == nil {
		return l.all()
	}
	prefixes, part := []string{""}, 0
	for ; part < len(filters); part++ {
		f := filters[part]
		if f == nil || f.Kind != scan.In || len(prefixes)*len(f.Values) > max(maxCombinations, len(f.Values)) {
			break
		}
		var longer []string
		for _, value := range f.Values {
			for _, prefix := range prefixes {
				longer = append(longer, prefix+l.partKey(part, value))
			}
		}
		prefixes = longer
	}
	for _, prefix := range prefixes {
		if part == len(filters) {
			chosen = append(chosen, l.findKey([]byte(prefix)))
			continue
		}
		wanted := l.narrow(prefix, part, filters[part])
		covered := wanted.low
		for _, s := range l.overlapping(wanted) {
			if chosen = append(chosen, s.partition); s.low <= covered {
				covered = s.high
			}
		}
		if covered < wanted.high || len(filters) > 1 { // a later part may be NULL
			chosen = append(chosen, l.fallback)
		}
	}
	return chosen
}

// narrow returns the keys that begin with a prefix, and whose next part passes f if that is a range.
func (l *Level) narrow(prefix string, part int, f *scan.Filter) span {
	s := span{low: prefix + string(rune(valueMark)), high: prefix + string(rune(maxMark))}
	if f == nil || f.Kind != scan.Range {
		return s
	}
	if !f.Low.IsNull() {
		if s.low = prefix + l.partKey(part, f.Low); f.LowOpen {
			s.low = past(s.low)
		}
	}
	if !f.High.IsNull() {
		if s.high = prefix + l.partKey(part, f.High); !f.HighOpen {
			s.high = past(s.high)
		}
	}
	return s
}
