package table

import (
	"errors"
	"slices"

	"pimento/sql/pgerror"
	"pimento/sql/vector"
	"pimento/storage/cayenne/buffer"
	"pimento/storage/cayenne/datafile"
	"pimento/storage/cayenne/rowset"
	"pimento/storage/metastore"
)

// Journal is the record of one commit's edits.
type Journal struct {
	metastore.Change
	// Retired lists the files and index runs that the edits leave without a version.
	Retired []datafile.Removable
}

// Editor makes a version from another. It copies only the partitions that it changes.
type Editor struct {
	next *Version
	// owned lists the partitions that are the editor's copies, and out of next's totals.
	owned map[*Partition]struct{}
	// newID names new buffers.
	newID func() int64
	// journal is nil unless the edit is to be committed, as table.
	journal *Journal
	table   uint32
	// deleting, if set, is told where Delete has found its rows.
	deleting func(*Segment, rowset.Set) error
}

// Edit starts a version that will not be committed. newID names its new buffers.
func (v *Version) Edit(newID func() int64) *Editor {
	next := &Version{Schema: v.Schema, partitions: v.partitions.Fork(), totals: v.totals, churn: v.churn, estimates: v.estimates, probes: v.probes,
		aggregates: v.aggregates}
	return &Editor{next: next, owned: map[*Partition]struct{}{}, newID: newID}
}

// Record makes the editor write down what it does, as changes to the table with the given ID.
func (e *Editor) Record(journal *Journal, table uint32) *Editor {
	e.journal, e.table = journal, table
	return e
}

// own returns a partition that the editor may change, which it creates if need be.
func (e *Editor) own(key string) *Partition {
	p := e.next.Partition(key)
	if _, owned := e.owned[p]; owned {
		return p
	}
	own := &Partition{Key: key}
	if p != nil {
		e.next.add(p, -1)
		own.Segments = slices.Clone(p.Segments)
	}
	e.next.partitions.Set(key, own)
	e.owned[own] = struct{}{}
	return own
}

// Version ends the edit, after dropping the segments that have no visible row.
func (e *Editor) Version() *Version {
	for p := range e.owned {
		p.Segments = slices.DeleteFunc(p.Segments, func(s Segment) bool {
			if s.LiveRows() == 0 {
				e.recordRemoval(&s)
			}
			return s.LiveRows() == 0
		})
		if e.next.add(p, 1); len(p.Segments) == 0 {
			e.next.partitions.Delete(p.Key)
		}
	}
	return e.next
}

// Clear removes every segment.
func (e *Editor) Clear() {
	for s := range e.next.Segments {
		e.recordRemoval(s)
	}
	probes := e.next.probes
	e.next = Empty(e.next.Schema)
	e.next.probes = probes
	clear(e.owned)
}

// Attach adds a segment at the end of its partition.
func (e *Editor) Attach(s Segment) {
	p := e.own(s.Partition)
	if s.Ordinal = 0; len(p.Segments) > 0 {
		last := &p.Segments[len(p.Segments)-1]
		s.Ordinal = last.Ordinal + int64(last.Rows())
	}
	p.Segments = append(p.Segments, s)
	e.next.churn += s.Rows()
	e.recordAddition(&s)
}

// Append copies a batch of flat vectors to the buffer at the end of a
// partition. As with buffer.Append, only one line of versions may do so.
func (e *Editor) Append(partition string, batch *vector.Batch) {
	p := e.own(partition)
	if n := len(p.Segments); n == 0 || !p.Segments[n-1].takes(e.next, batch.Rows) {
		e.Attach(Segment{Identity: &Identity{ID: e.newID(), Partition: partition}, Buffer: buffer.New(e.next.Schema)})
	}
	s := &p.Segments[len(p.Segments)-1]
	s.Buffer = s.Buffer.Append(batch, s.Deleted)
	e.next.churn += batch.Rows
	if e.journal != nil {
		s.Logged++
		e.log(s, metastore.Rows, buffer.EncodeRows(e.next.Schema, batch))
	}
}

func (s *Segment) takes(v *Version, rows int) bool {
	return s.Buffer != nil && !s.sealed && s.Buffer.Schema() == v.Schema && s.Rows()+rows <= rowset.Limit
}

// Absorb adds the rows of another version: its files as they are, and a copy of its buffers' visible rows.
func (e *Editor) Absorb(other *Version) error {
	for s := range other.Segments {
		if s.File != nil {
			e.Attach(*s)
			continue
		}
		var flat vector.Batch
		err := s.EachBlock(e.next.Schema, func(batch *vector.Batch, _ int, _ []uint32) error {
			if s.Buffer.Schema() != e.next.Schema {
				// Columns that were added since are constants.
				flat.Reset()
				flat.Append(batch)
				batch = &flat
			}
			e.Append(s.Partition, batch)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// ErrChanged is the cause of ErrConflict.
var ErrChanged = errors.New("concurrent update")

// ErrConflict is the error for a write to rows that another commit has changed.
func ErrConflict() error {
	return pgerror.New(pgerror.SerializationFailure, "could not serialize access due to %w", ErrChanged)
}

// Delete hides rows of a segment, or the rows that they have become if it has
// been replaced. It fails with ErrConflict if one of them is gone already.
func (e *Editor) Delete(id *Identity, rows rowset.Set) error {
	at := e.next.Partition(id.Partition).find(id)
	if at < 0 {
		return e.follow(id.moved.Load(), rows)
	}
	s := &e.own(id.Partition).Segments[at]
	deleted := s.Deleted.Union(rows)
	if deleted.Len() != s.Deleted.Len()+rows.Len() {
		return ErrConflict()
	}
	s.Deleted = deleted
	e.next.churn += rows.Len()
	if e.logDeletions(s, rows); e.deleting != nil {
		return e.deleting(s, rows)
	}
	return nil
}

// A file's log of deletions becomes one entry once it has minFoldedEntries, and one more
// for every foldedRowsPerEntry deleted rows, so that folding costs each entry a few bytes.
const minFoldedEntries, foldedRowsPerEntry = 256, 32

func (e *Editor) logDeletions(s *Segment, rows rowset.Set) {
	// A file without rows is about to go, log and all.
	if e.journal == nil || s.File != nil && s.LiveRows() == 0 {
		return
	}
	if s.Logged++; s.File != nil && s.Logged >= minFoldedEntries+s.Deleted.Len()/foldedRowsPerEntry {
		e.journal.ClearedLogs, s.Logged, rows = append(e.journal.ClearedLogs, s.ID), 1, s.Deleted
	}
	e.log(s, metastore.Deletions, rows.Encode())
}

func (e *Editor) follow(m *move, rows rowset.Set) error {
	if m == nil {
		return ErrConflict()
	}
	moved := make([]rowset.Builder, len(m.targets))
	for position := range rows.All() {
		if !m.add(moved, position) {
			return ErrConflict()
		}
	}
	for i, target := range m.targets {
		if set := moved[i].Set(); set.Len() > 0 {
			if err := e.Delete(target, set); err != nil {
				return err
			}
		}
	}
	return nil
}

// add puts a position's new place in the set of its target, if it has one.
func (m *move) add(sets []rowset.Builder, position uint32) bool {
	address := m.addresses[position]
	target := slices.IndexFunc(m.targets, func(t *Identity) bool { return t.ID == address.Segment() })
	if target >= 0 {
		sets[target].Add(address.Position())
	}
	return target >= 0
}

// Seal closes the buffers to new rows, so that they can be replaced.
func (e *Editor) Seal() {
	for _, p := range e.next.Partitions {
		for i := range p.Segments {
			if p.Segments[i].Buffer != nil {
				e.own(p.Key).Segments[i].sealed = true
			}
		}
	}
}

// Rewrite is new files with the visible rows of adjacent segments of one partition.
type Rewrite struct {
	// Inputs are the segments as they were read. Buffers among them are sealed.
	Inputs []Segment
	// Addresses has, for each input, the new address of each position that was visible.
	Addresses [][]Address
	Outputs   []Segment
}

// Files returns the files of the outputs.
func (r *Rewrite) Files() (files []*datafile.File) {
	for _, output := range r.Outputs {
		files = append(files, output.File)
	}
	return files
}

// Replace swaps a rewrite's inputs for its outputs. Rows that were deleted
// since the inputs were read are deleted in the outputs.
func (e *Editor) Replace(r *Rewrite) {
	p := e.own(r.Inputs[0].Partition)
	targets := make([]*Identity, len(r.Outputs))
	for i := range targets {
		targets[i] = r.Outputs[i].Identity
	}
	deleted := make([]rowset.Builder, len(targets))
	place, ordinal := -1, int64(0)
	for i := range r.Inputs {
		input, m := &r.Inputs[i], &move{addresses: r.Addresses[i], targets: targets}
		at := p.find(input.Identity)
		if at < 0 {
			for position := range uint32(input.Rows()) {
				m.add(deleted, position)
			}
			continue
		}
		for position := range p.Segments[at].Deleted.Without(input.Deleted) {
			m.add(deleted, position)
		}
		if place < 0 {
			// The outputs may hold rows of inputs that are gone, so they take the first's ordinal even then.
			place, ordinal = at, r.Inputs[0].Ordinal
		}
		input.moved.Store(m)
		e.recordRemoval(&p.Segments[at])
		p.Segments = slices.Delete(p.Segments, at, at+1)
	}
	for i, output := range r.Outputs {
		output.Ordinal, output.Deleted = ordinal, deleted[i].Set()
		if ordinal += int64(output.LiveRows()); output.LiveRows() == 0 {
			e.journal.Retired = append(e.journal.Retired, output.File)
			continue
		}
		p.Segments = slices.Insert(p.Segments, place, output)
		place++
		e.recordAddition(&output)
	}
}

func (e *Editor) recordAddition(s *Segment) {
	if e.journal == nil {
		return
	}
	e.describe(s)
	if s.Deleted.Len() > 0 {
		e.log(s, metastore.Deletions, s.Deleted.Encode())
	}
}

// describe records a segment, in place of any earlier record of it.
func (e *Editor) describe(s *Segment) {
	added := metastore.Segment{ID: s.ID, Table: e.table, Partition: s.Partition, Ordinal: s.Ordinal}
	if s.File != nil {
		added.File = s.File.Encode()
	}
	e.journal.AddedSegments = append(e.journal.AddedSegments, added)
}

func (e *Editor) recordRemoval(s *Segment) {
	if e.journal == nil {
		return
	}
	e.journal.RemovedSegments = append(e.journal.RemovedSegments, s.ID)
	if s.File != nil {
		e.journal.Retired = append(e.journal.Retired, s.File)
	}
}

func (e *Editor) log(s *Segment, kind metastore.EntryKind, data []byte) {
	e.journal.Log = append(e.journal.Log, metastore.Entry{Segment: s.ID, Kind: kind, Data: data})
}
