package cayenne

import (
	"slices"
	"strings"
)

// notePrefix starts the keys of notes among the records. No key of the catalog may have it.
const notePrefix = "note/"

// Notes returns the notes that Open found, in key order.
func (s *Store) Notes() []Record { return s.notes }

// WriteNotes durably sets or deletes notes: records that belong to no
// transaction and no snapshot, and leave the catalog value as it is.
func (s *Store) WriteNotes(notes []Record) error {
	return s.commit(func(d *draft) error {
		for _, note := range notes {
			d.Records = append(d.Records, Record{Key: notePrefix + note.Key, Value: note.Value})
		}
		return nil
	})
}

// keepNotes takes the notes, the bookmarks and the bound of leases out of the stored records, and returns the rest.
func (s *Store) keepNotes(records []Record) []Record {
	return slices.DeleteFunc(records, func(r Record) bool {
		key, isNote := strings.CutPrefix(r.Key, notePrefix)
		if isNote {
			s.notes = append(s.notes, Record{Key: key, Value: r.Value})
		}
		return isNote || s.keepBookmark(r) || s.keepLeased(r)
	})
}
