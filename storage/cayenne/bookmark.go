package cayenne

import (
	"slices"
	"strconv"
	"strings"
)

// bookmarkPrefix and a table's ID are the key of its bookmark among the records.
const bookmarkPrefix = "bookmark/"

func bookmarkKey(id TableID) string { return bookmarkPrefix + strconv.FormatUint(uint64(id), 10) }

// Bookmark returns what the last commit to set a table's bookmark gave it, or "".
func (s *Store) Bookmark(id TableID) string {
	value, _ := s.bookmarks.Load(bookmarkKey(id))
	text, _ := value.(string)
	return text
}

// SetBookmark has the commit store a text with a table, which says how far in a change stream its rows are.
// It leaves the catalog as it is, goes when the table does, and is not undone by RollbackTo.
func (t *Txn) SetBookmark(id TableID, text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.bookmarks = append(t.bookmarks, Record{Key: bookmarkKey(id), Value: append([]byte{}, text...)})
}

// recordBookmarks follows the transaction's other changes to a draft.
func (t *Txn) recordBookmarks(d *draft) {
	records := slices.Clip(d.Records)
	for _, id := range d.DroppedTables {
		if key := bookmarkKey(TableID(id)); t.store.Bookmark(TableID(id)) != "" {
			records = append(records, Record{Key: key})
		}
	}
	d.Records = append(records, t.bookmarks...)
}

// keepBookmark notes a stored record if it is a bookmark, and reports whether it is.
func (s *Store) keepBookmark(r Record) bool {
	switch {
	case !strings.HasPrefix(r.Key, bookmarkPrefix):
		return false
	case r.Value == nil:
		s.bookmarks.Delete(r.Key)
	default:
		s.bookmarks.Store(r.Key, string(r.Value))
	}
	return true
}
