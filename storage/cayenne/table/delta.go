package table

import (
	"maps"

	"pimento/sql/pgerror"
	"pimento/storage/cayenne/rowset"
)

// Deletions is rows to delete, by segment.
type Deletions map[*Identity]rowset.Set

// Delta is a transaction's pending changes to a table's rows. It is immutable,
// so a savepoint is a copy of it. Going back to one invalidates later deltas.
type Delta struct {
	// cleared hides all the committed rows.
	cleared bool
	// deleted names committed rows by where they were in the snapshot that found them.
	deleted Deletions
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
	deleted := make(Deletions, len(d.deleted)+len(deletions))
	maps.Copy(deleted, d.deleted)
	var own *Editor
	for id, rows := range deletions {
		if d.added == nil || d.added.Partition(id.Partition).find(id) < 0 {
			deleted[id] = deleted[id].Union(rows)
			continue
		}
		if own == nil {
			own = d.added.Edit(nil)
		}
		if err := own.Delete(id, rows); err != nil {
			return d, err
		}
	}
	if d.deleted = deleted; own != nil {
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
	for id, rows := range d.deleted {
		if err := e.Delete(id, rows); err != nil {
			return err
		}
	}
	return nil
}

// Over returns what the transaction sees of a committed version.
func (d Delta) Over(base *Version) (*Version, error) {
	if !d.cleared && len(d.deleted) == 0 && d.added == nil {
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
	if len(base.aggregates) > 0 {
		e.next.aggregates, e.next.uncommitted = nil, &uncommitted{base: base, Upkeep: d.Upkeep(maxUncommittedBytes)}
	}
	return e.Version(), nil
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
