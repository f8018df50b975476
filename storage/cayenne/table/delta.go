package table

import (
	"maps"
	"slices"

	"pimento/sql/pgerror"
	"pimento/storage/cayenne/rowset"
	"pimento/storage/cayenne/sorted"
)

// Deletions is rows to delete, by segment.
type Deletions map[*Identity]rowset.Set

// Delta is a transaction's pending changes to a table's rows. It is immutable,
// so a savepoint is a copy of it. Going back to one invalidates later deltas.
type Delta struct {
	// cleared hides all the committed rows.
	cleared bool
	// deleted names committed rows by where they were in the snapshot that found them, for each partition.
	deleted     sorted.Map[string, Deletions]
	deletedRows int
	// added holds the transaction's own segments, or is nil.
	added *Version
}

// Cleared returns the delta of a table that was just truncated.
func Cleared() Delta { return Delta{cleared: true} }

// Deleting returns d with more rows deleted, be they committed or its own.
func (d Delta) Deleting(deletions Deletions) (Delta, error) {
	if len(deletions) == 0 {
		return d, nil
	}
	changed := map[string]Deletions{}
	var own *Editor
	for id, rows := range deletions {
		if d.added == nil || d.added.Partition(id.Partition).find(id) < 0 {
			deleted := changed[id.Partition]
			if deleted == nil {
				deleted = Deletions{}
				maps.Copy(deleted, d.deleted.Get(id.Partition))
				changed[id.Partition] = deleted
			}
			deleted[id], d.deletedRows = deleted[id].Union(rows), d.deletedRows+rows.Len()
			continue
		}
		if own == nil {
			own = d.added.Edit(nil)
		}
		if err := own.Delete(id, rows); err != nil {
			return d, err
		}
	}
	d.deleted = d.deleted.Fork()
	for key, deleted := range changed {
		d.deleted.Set(key, deleted)
	}
	if own != nil {
		d.added = own.Version()
	}
	return d, nil
}

// Adding returns d with the rows of another version. newID names private buffers.
func (d Delta) Adding(rows *Version, newID func() int64) (Delta, error) {
	if d.added == nil {
		d.added = rows
		return d, nil
	}
	e := d.added.Edit(newID)
	err := e.Absorb(rows)
	d.added = e.Version()
	return d, err
}

// CheckCurrent fails with ErrConflict if base lacks one of some rows that are not d's own.
func (d Delta) CheckCurrent(base *Version, rows Deletions) error {
	e := base.Edit(nil)
	for id, positions := range rows {
		if d.added == nil || d.added.segment(id) == nil {
			if err := e.Delete(id, positions); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d Delta) remove(e *Editor) error {
	if d.cleared {
		e.Clear()
	}
	for _, deleted := range d.deleted.All {
		if err := e.deleteAll(deleted); err != nil {
			return err
		}
	}
	return nil
}

func (e *Editor) deleteAll(deleted Deletions) error {
	for id, rows := range deleted {
		if err := e.Delete(id, rows); err != nil {
			return err
		}
	}
	return nil
}

// Over returns what the transaction sees of a committed version.
func (d Delta) Over(base *Version) (*Version, error) {
	if !d.cleared && d.deletedRows == 0 && d.added == nil {
		return base, nil
	}
	e := base.Edit(nil)
	if err := d.remove(e); err != nil {
		return nil, err
	}
	if d.added != nil {
		for s := range d.added.Segments {
			e.Attach(*s)
		}
	}
	return d.finishView(e, base), nil
}

// OverAgain is Over, given what that returned for the same base and for an earlier
// delta, from which Deleting and Adding have made d by changing only some partitions.
func (d Delta) OverAgain(base, earlier *Version, partitions []string) (*Version, error) {
	e := earlier.Edit(nil)
	for _, key := range partitions {
		p := e.own(key)
		p.Segments = p.Segments[:0]
		if committed := base.Partition(key); committed != nil && !d.cleared {
			p.Segments = append(p.Segments, committed.Segments...)
		}
		if err := e.deleteAll(d.deleted.Get(key)); err != nil {
			return nil, err
		}
		if d.added != nil && d.added.Partition(key) != nil {
			for _, s := range d.added.Partition(key).Segments {
				e.Attach(s)
			}
		}
	}
	return d.finishView(e, base), nil
}

func (d Delta) finishView(e *Editor, base *Version) *Version {
	if e.next.churn = base.churn + d.changedRows(); len(base.aggregates) > 0 {
		e.next.aggregates, e.next.uncommitted = nil, &uncommitted{base: base, Upkeep: d.Upkeep(maxUncommittedBytes)}
	}
	return e.Version()
}

// Partitions returns the keys of the partitions that the rows are in.
func (d Deletions) Partitions() (keys []string) {
	for id := range d {
		keys = append(keys, id.Partition)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Apply makes the changes for good, on an editor of the latest version.
func (d Delta) Apply(e *Editor) error {
	if err := d.remove(e); err != nil || d.added == nil {
		return err
	}
	return e.Absorb(d.added)
}

// Locator turns the addresses that scans of a version gave into Deletions.
type Locator struct {
	version  *Version
	segments map[int64]*located
	last     *located
	// indexed is set once segments has every segment, which a few look-ups do not repay.
	indexed bool
}

type located struct {
	*Segment
	rows rowset.Builder
}

// NewLocator returns a Locator without rows.
func NewLocator(v *Version) *Locator { return &Locator{version: v, segments: map[int64]*located{}} }

// Add notes a row.
func (l *Locator) Add(address Address) error {
	if l.last == nil || l.last.ID != address.Segment() {
		l.last = l.locate(address.Segment())
	}
	if l.last == nil || int(address.Position()) >= l.last.Rows() {
		return pgerror.Internal("there is no row at address %d", address)
	}
	l.last.rows.Add(address.Position())
	return nil
}

func (l *Locator) locate(id int64) *located {
	const linearSearches = 4
	if p := l.version.lastScanned.Load(); p != nil && l.segments[id] == nil && len(l.segments) < linearSearches {
		if at := slices.IndexFunc(p.Segments, func(s Segment) bool { return s.ID == id }); at >= 0 {
			l.segments[id] = &located{Segment: &p.Segments[at]}
		}
	}
	if l.segments[id] == nil && !l.indexed {
		l.indexed = len(l.segments) >= linearSearches
		for s := range l.version.Segments {
			if (l.indexed || s.ID == id) && l.segments[s.ID] == nil {
				l.segments[s.ID] = &located{Segment: s}
			}
		}
	}
	return l.segments[id]
}

// Deletions returns the rows that were noted, and forgets them.
func (l *Locator) Deletions() Deletions {
	deletions := Deletions{}
	for _, s := range l.segments {
		if rows := s.rows.Set(); rows.Len() > 0 {
			deletions[s.Identity] = rows
		}
	}
	return deletions
}
