package table

import (
	"slices"
	"sync/atomic"

	"pimento/storage/cayenne/schema"
)

// Outcome is how a scan's lookup in an index ended. Of those in several segments, the last in this list counts.
type Outcome uint8

// The outcomes.
const (
	NoMatch     Outcome = iota // no row has the key
	Unselective                // so many have it that the scan filtered instead
	Selected                   // the index found the rows
	Unbuilt                    // a segment of the snapshot is older than the index
	Outcomes
)

// probeLog counts the lookups in a table's indexes. All its versions share one.
type probeLog struct {
	indexes atomic.Pointer[[]*probeCounts] // copied on write
}

type probeCounts struct {
	index     uint32
	byOutcome [Outcomes]atomic.Uint64
}

// find also returns the list that it searched.
func (l *probeLog) find(index uint32) (*probeCounts, *[]*probeCounts) {
	list := l.indexes.Load()
	for i := 0; list != nil && i < len(*list); i++ {
		if (*list)[i].index == index {
			return (*list)[i], list
		}
	}
	return nil, list
}

func (l *probeLog) add(definition *schema.Table, index uint32, outcome Outcome) {
	counts, list := l.find(index)
	for ; counts == nil; counts, list = l.find(index) {
		next := []*probeCounts{{index: index}}
		if list != nil {
			// An older index that the definition lacks has been dropped.
			next = slices.DeleteFunc(append(next, *list...), func(c *probeCounts) bool { return c.index < index && !definition.HasIndex(c.index) })
		}
		l.indexes.CompareAndSwap(list, &next)
	}
	counts.byOutcome[outcome].Add(1)
}

// Probes returns how the counted scans that used an index have ended, or false if there were none.
func (v *Version) Probes(index uint32) (byOutcome [Outcomes]uint64, probed bool) {
	counts, _ := v.probes.find(index)
	for i := 0; counts != nil && i < len(byOutcome); i++ {
		byOutcome[i] = counts.byOutcome[i].Load()
	}
	return byOutcome, counts != nil
}

func (b *scanBuilder) countProbes() {
	v := b.version
	if l := b.lookup; l != nil {
		v.probes.add(v.Schema, l.index.ID, l.outcome)
	}
	for _, arm := range b.alternatives {
		if l := arm.lookup; l != nil && l.tried {
			v.probes.add(v.Schema, l.index.ID, l.outcome)
		}
	}
}
