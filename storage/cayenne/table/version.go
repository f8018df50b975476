package table

import (
	"slices"
	"sync/atomic"

	"pimento/sql/scan"
	"pimento/sql/vector"
	"pimento/storage/cayenne/aggregate"
	"pimento/storage/cayenne/datafile"
	"pimento/storage/cayenne/schema"
	"pimento/storage/cayenne/sorted"
)

// blockRows is the length of a scan's blocks, of a buffer's, and of a page of deletions.
const blockRows = vector.BatchRows

// Partition is the segments whose rows share a value of the partition
// expression, in the order of insertion. It has at least one.
type Partition struct {
	Key      string
	Segments []Segment
}

// Version is a table's contents at one moment. It implements scan.Table.
type Version struct {
	Schema     *schema.Table
	partitions sorted.Map[string, *Partition]
	totals

	// churn counts the rows ever inserted and deleted, to tell when estimates are stale.
	churn      int
	estimates  *atomic.Pointer[estimates] // shared with the versions before and after
	statistics atomic.Pointer[scan.Statistics]
	probes     *probeLog
	// lastScanned is where a Locator looks first: the partition of the latest scan that read just one.
	lastScanned atomic.Pointer[Partition]

	// aggregates are those of a committed version. One with a transaction's changes has uncommitted instead.
	aggregates  []*aggregate.Kept
	uncommitted *uncommitted
}

// totals are sums over segments.
type totals struct {
	liveRows, bufferRows, bufferBytes, files, looseFiles, zones int
}

func (t *totals) add(p *Partition, sign int) {
	for i := range p.Segments {
		s := &p.Segments[i]
		t.liveRows += sign * s.LiveRows()
		if s.Buffer != nil {
			t.bufferRows += sign * s.Buffer.Rows()
			t.bufferBytes += sign * s.Buffer.Bytes()
			continue
		}
		t.files, t.zones = t.files+sign, t.zones+sign*s.zones()
		if !s.File.Full {
			t.looseFiles += sign
		}
	}
}

func (s *Segment) zones() int { return (s.Rows() + datafile.ZoneRows - 1) / datafile.ZoneRows }

// Empty returns the first version of a table.
func Empty(definition *schema.Table) *Version {
	return &Version{Schema: definition, estimates: new(atomic.Pointer[estimates]), probes: new(probeLog)}
}

// Restore returns the version that has the given segments, which are in order.
func Restore(definition *schema.Table, segments []*Segment) *Version {
	v := Empty(definition)
	for _, s := range segments {
		p := v.Partition(s.Partition)
		if p == nil {
			p = &Partition{Key: s.Partition}
			v.partitions.Set(p.Key, p)
		}
		p.Segments = append(p.Segments, *s)
	}
	for _, p := range v.Partitions {
		v.add(p, 1)
	}
	return v
}

// Buffered returns the size of the write buffers, deleted rows included.
func (v *Version) Buffered() (rows, bytes int) { return v.bufferRows, v.bufferBytes }

// LooseFiles returns the number of files that are not Full.
func (v *Version) LooseFiles() int { return v.looseFiles }

// Churn returns a count of the rows that were inserted and deleted.
func (v *Version) Churn() int { return v.churn }

// Segments yields every segment, in the order of a scan. They are read-only.
func (v *Version) Segments(yield func(*Segment) bool) {
	for _, p := range v.Partitions {
		for i := range p.Segments {
			if !yield(&p.Segments[i]) {
				return
			}
		}
	}
}

// Partitions yields every partition, in the order of their keys. They are read-only.
func (v *Version) Partitions(yield func(string, *Partition) bool) { v.partitions.All(yield) }

// PartitionCount returns the number of partitions that have rows.
func (v *Version) PartitionCount() int { return v.partitions.Len() }

// Partition returns the partition with a key, or nil.
func (v *Version) Partition(key string) *Partition { return v.partitions.Get(key) }

// only is like Version.Partitions for p alone, which may be nil.
func (p *Partition) only(yield func(string, *Partition) bool) {
	if p != nil {
		yield(p.Key, p)
	}
}

// find returns a segment's place in p, which may be nil, or -1.
func (p *Partition) find(id *Identity) int {
	if p == nil {
		return -1
	}
	return slices.IndexFunc(p.Segments, func(s Segment) bool { return s.Identity == id })
}
