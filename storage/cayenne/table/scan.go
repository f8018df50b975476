package table

import (
	"context"
	"slices"
	"strings"

	"pimento/sql/scan"
	"pimento/storage/cayenne/datafile"
	"pimento/storage/cayenne/filter"
	"pimento/storage/cayenne/partition"
	"pimento/storage/cayenne/stats"
)

// splitRows is the size of a split: a file's chunk, so that one worker decodes each.
const splitRows = datafile.ChunkRows

// filterSet has a bit for each of a scan's predicates.
type filterSet uint64

// maxFilters is how many of a request's filters are used. The caller checks the rest.
const maxFilters = 64

// span is some rows of a segment that a scan reads.
type span struct {
	segment *Segment
	// The rows are hits if an index found them, or else those from a block's start up to end.
	start, end int
	hits       []uint32
	// pending has the predicates that the reader must still apply.
	pending filterSet
}

// tableScan implements scan.Scan. All pruning is done when it is made.
type tableScan struct {
	version    *Version
	request    scan.Request
	predicates []*filter.Predicate
	// applied has the predicates that readers apply, and exact those that they apply in full.
	applied, exact filterSet
	spans          []span
	// splits has the first span of each split.
	splits   []int
	counters scan.Counters
}

// scanBuilder is the state of planning a tableScan.
type scanBuilder struct {
	*tableScan
	lookup       *lookup // nil if no index helps
	alternatives alternatives
	// zones reads the zones of each predicate's column.
	zones []datafile.Column
	// splitWeight is about how many rows the last split has.
	splitWeight int
	// unproved has the predicates that neither bounds nor an index prove for some span.
	unproved filterSet
}

func (v *Version) newScanBuilder(request scan.Request) *scanBuilder {
	b := &scanBuilder{tableScan: &tableScan{version: v, request: request}}
	for i, f := range request.Filters[:min(len(request.Filters), maxFilters)] {
		p := filter.New(f, &v.Schema.Columns[f.Column])
		b.predicates = append(b.predicates, p)
		if p.Evaluable() {
			b.applied |= 1 << i
			if !f.Optional {
				b.exact |= 1 << i
			}
		}
	}
	if !request.NoIndexes {
		b.lookup = chooseLookup(v, b.predicates)
	}
	return b
}

// PartitionKeys implements scan.Partitioned.
func (v *Version) PartitionKeys() []string {
	keys := make([]string, 0, v.PartitionCount())
	for key := range v.Partitions {
		keys = append(keys, key)
	}
	return keys
}

// Scan implements scan.Table.
func (v *Version) Scan(ctx context.Context, request scan.Request) (scan.Scan, error) {
	b := v.newScanBuilder(request)
	b.alternatives = v.newAlternatives(request)
	if err := b.addPartitions(ctx); err != nil {
		return nil, err
	}
	// Readers apply only the pending predicates, so these cost nothing.
	for i, p := range b.predicates {
		if b.unproved>>i&1 == 0 && !p.Optional {
			b.exact |= 1 << i
		}
	}
	if request.Counted {
		b.countProbes()
	}
	return b.tableScan, nil
}

func (b *scanBuilder) addPartitions(ctx context.Context) error {
	v := b.version
	reachable, listed := b.reachable(ctx)
	add := func(p *Partition) error {
		if p == nil {
			return nil
		} else if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return b.addPartition(p, reachable(p.Key))
	}
	if b.request.Partition != nil {
		return add(v.Partition(*b.request.Partition))
	} else if listed == nil {
		for _, p := range v.Partitions {
			if err := add(p); err != nil {
				return err
			}
		}
		return nil
	}
	for _, key := range listed {
		if err := add(v.Partition(key)); err != nil {
			return err
		}
	}
	if len(listed) == 1 {
		v.lastScanned.Store(v.Partition(listed[0]))
	}
	c := &b.counters
	c.Partitions.Skipped = int64(v.PartitionCount()) - c.Partitions.Read
	c.Files.Skipped, c.Zones.Skipped = int64(v.files)-c.Files.Read, int64(v.zones)-c.Zones.Read
	return nil
}

// reachable returns a test of whether a partition, by its key, may have rows that the request wants.
// Unless listed is nil, it has in order all the keys that can pass.
func (b *scanBuilder) reachable(ctx context.Context) (test func(key string) bool, listed []string) {
	definition := b.version.Schema
	if definition.PartitionBy == nil {
		return func(string) bool { return true }, nil
	}
	passes := partition.Passes(definition, b.request.PartitionFilters)
	if b.request.NoPruning {
		return passes, nil
	}
	mayHold, listed := partition.Reachable(ctx, definition, b.predicates)
	return func(key string) bool { return mayHold(key) && passes(key) }, listed
}

// ReachableKeys returns those of the partitions that a scan would look into. It reads no file.
func (v *Version) ReachableKeys(ctx context.Context, request scan.Request) []string {
	request.NoIndexes = true
	reachable, _ := v.newScanBuilder(request).reachable(ctx)
	return slices.DeleteFunc(v.PartitionKeys(), func(key string) bool { return !reachable(key) })
}

func count(c *scan.Count, read bool) {
	if read {
		c.Read++
	} else {
		c.Skipped++
	}
}

func (b *scanBuilder) addPartition(p *Partition, reachable bool) error {
	first := len(b.spans)
	for i := range p.Segments {
		s, spans, zones := &p.Segments[i], len(b.spans), b.counters.Zones.Read
		if reachable {
			if err := b.addSegment(s); err != nil {
				return err
			}
		}
		if s.File != nil {
			count(&b.counters.Files, len(b.spans) > spans)
			b.counters.Zones.Skipped += int64(s.zones()) - (b.counters.Zones.Read - zones)
		}
	}
	if b.version.Schema.PartitionBy != nil {
		count(&b.counters.Partitions, len(b.spans) > first)
	}
	return nil
}

func (b *scanBuilder) addSegment(s *Segment) error {
	var open filterSet
	for i, p := range b.predicates {
		verdict := filter.Some
		if s.File != nil && !b.request.NoPruning {
			verdict = p.Check(s.File.Summary(p.Target).Bounds)
		}
		if verdict == filter.None {
			return nil
		}
		if verdict == filter.Some {
			open |= 1 << i
		}
	}
	if b.lookup != nil {
		hits, narrow, err := b.lookup.find(s)
		if err != nil {
			return err
		}
		if narrow {
			b.counters.Index = b.lookup.index.Name
			b.addHits(s, hits, open&^b.lookup.covered)
			return nil
		}
	}
	hits, names, narrow, err := b.alternatives.find(s)
	if err != nil {
		return err
	}
	if narrow {
		b.counters.Index = strings.Join(names, ", ")
		b.addHits(s, hits, open)
		return nil
	}
	return b.addZones(s, open)
}

func (b *scanBuilder) addHits(s *Segment, hits []uint32, open filterSet) {
	// A row read on its own costs as much as this many in sequence.
	const hitWeight = 32
	b.unproved |= open
	for len(hits) > 0 {
		zone := hits[0] / datafile.ZoneRows
		n, _ := slices.BinarySearch(hits, (zone+1)*datafile.ZoneRows)
		b.addSpan(span{segment: s, hits: hits[:n], pending: open & b.exact}, n*hitWeight)
		hits = hits[n:]
	}
}

// addZones adds the zones of a file, or the blocks of a buffer, that the open predicates do not rule out.
func (b *scanBuilder) addZones(s *Segment, open filterSet) error {
	step := blockRows
	if s.File != nil {
		step = datafile.ZoneRows
	}
	for start := 0; start < s.Rows(); start += step {
		pending, possible, err := b.checkZone(s, start/step, open)
		if possible {
			b.unproved |= pending
			possible, err = b.alternatives.reach(s, start/step)
		}
		if err != nil {
			return err
		}
		if possible {
			end := min(start+step, s.Rows())
			b.addSpan(span{segment: s, start: start, end: end, pending: pending & b.applied}, end-start)
		}
	}
	return nil
}

// checkZone returns those of the open predicates that a zone's bounds leave open, or false if one fails.
func (b *scanBuilder) checkZone(s *Segment, zone int, open filterSet) (filterSet, bool, error) {
	for i, p := range b.predicates {
		if open>>i&1 == 0 || b.request.NoPruning {
			continue
		}
		bounds, err := b.zoneBounds(s, zone, i)
		if err != nil {
			return 0, false, err
		}
		switch p.Check(bounds) {
		case filter.None:
			return 0, false, nil
		case filter.All:
			open &^= 1 << i
		}
	}
	return open, true, nil
}

func (b *scanBuilder) zoneBounds(s *Segment, zone, predicate int) (stats.Bounds, error) {
	column := b.predicates[predicate].Target
	if s.File == nil {
		return s.blockSummary(column, zone).Bounds, nil
	}
	if b.zones == nil {
		b.zones = make([]datafile.Column, len(b.predicates))
	}
	if err := b.zones[predicate].Bind(s.File, column); err != nil {
		return stats.Bounds{}, err
	}
	return b.zones[predicate].ZoneBounds(zone)
}

// addSpan adds to the last split unless that is full, or half full where a chunk begins.
func (b *scanBuilder) addSpan(s span, weight int) {
	startsChunk := s.hits == nil && s.start%splitRows == 0
	if len(b.splits) == 0 || b.splitWeight >= splitRows || startsChunk && b.splitWeight >= splitRows/2 {
		b.splits, b.splitWeight = append(b.splits, len(b.spans)), 0
	}
	b.spans = append(b.spans, s)
	b.splitWeight += weight
	if s.segment.File != nil {
		b.counters.Zones.Read++
	}
}

func (t *tableScan) Exact(i int) bool { return t.exact>>i&1 != 0 }

func (t *tableScan) Splits() int { return len(t.splits) }

func (t *tableScan) Counters() scan.Counters { return t.counters }
