package index

import (
	"bytes"
	"sort"

	"pimento/storage/cayenne/rowset"
)

// Cursor moves forward over the entries of a run in memory or in a file.
type Cursor struct {
	// Deleted holds the positions that searches ignore.
	Deleted rowset.Set
	// Source is the caller's number for the run's segment.
	Source int

	file      *File
	directory *directory
	window    window
	number    int  // of page in file
	page      *Run // nil before a file's first seek
	at        int
	key       []byte // nil at the end
}

// Cursor returns a cursor before the run's first entry.
func (r *Run) Cursor() Cursor { return Cursor{page: r} }

// Cursors returns a cursor for each run.
func Cursors(runs []*Run) []Cursor {
	cursors := make([]Cursor, len(runs))
	for i, run := range runs {
		cursors[i] = run.Cursor()
	}
	return cursors
}

// Cursor returns a cursor before the file's first entry.
func (f *File) Cursor() Cursor { return Cursor{file: f} }

// bounds returns the first and last keys without I/O, or nils if there are none.
func (c *Cursor) bounds() (first, last []byte) {
	switch {
	case c.file != nil:
		return c.file.First, c.file.Last
	case c.page.Len() == 0:
		return nil, nil
	}
	return c.page.Key(0), c.page.Key(c.page.Len() - 1)
}

func (c *Cursor) flaggedPosition() uint32 { return c.page.positions[c.at] }

func (c *Cursor) position() uint32 { return c.flaggedPosition() &^ hasNull }

// seek moves to the first entry at or after the current one whose key is at least key.
func (c *Cursor) seek(key []byte) error {
	if c.file != nil && (c.page == nil || bytes.Compare(c.page.Key(c.page.Len()-1), key) < 0) {
		if bytes.Compare(c.file.Last, key) < 0 {
			c.key = nil
			return nil
		}
		if err := c.openDirectory(); err != nil {
			return err
		}
		// Entries equal to a page's first key may begin on the page before.
		if number := max(c.directory.firstKeys.search(c.number, key)-1, c.number); c.page == nil || number > c.number {
			// A search from the very start is a full pass, which should not fill the cache.
			if err := c.turnTo(number, key != nil); err != nil {
				return err
			}
		}
	}
	c.at = c.page.search(c.at, key)
	return c.settle(true)
}

func (c *Cursor) openDirectory() (err error) {
	if c.directory == nil {
		c.directory, err = c.file.loadDirectory()
	}
	return err
}

func (c *Cursor) turnTo(number int, keep bool) (err error) {
	c.number, c.at = number, 0
	c.page, err = c.file.loadPage(c.directory, number, keep, &c.window)
	return err
}

// settle loads the key at c.at, which may be one past the page's end.
func (c *Cursor) settle(keep bool) error {
	if c.at == c.page.Len() {
		if c.file == nil || c.number+1 == len(c.directory.pages) {
			c.key = nil
			return nil
		}
		if err := c.turnTo(c.number+1, keep); err != nil {
			return err
		}
	}
	c.key = c.page.Key(c.at)
	return nil
}

func (c *Cursor) next(keep bool) error {
	c.at++
	return c.settle(keep)
}

// Range is the keys from From up to, but not including, To.
type Range struct{ From, To []byte }

// After returns a byte string above every key that starts with prefix, which
// must be the key of whole columns, and below all later keys.
func After(prefix []byte) []byte { return append(prefix[:len(prefix):len(prefix)], NullMark+1) }

// Find appends the live positions whose keys are in the ranges, which ascend
// and are disjoint. It gives up, reporting false, rather than let dst pass
// limit, and does so before reading pages if the directory shows as much.
func (c *Cursor) Find(dst []uint32, ranges []Range, limit int) ([]uint32, bool, error) {
	first, last := c.bounds()
	below := sort.Search(len(ranges), func(i int) bool { return bytes.Compare(ranges[i].To, first) > 0 })
	for _, r := range ranges[below:] {
		if last == nil || bytes.Compare(r.From, last) > 0 {
			break
		}
		if c.file != nil {
			if err := c.openDirectory(); err != nil {
				return nil, false, err
			}
			keys := &c.directory.firstKeys
			far := keys.search(c.number, r.From) + (limit-len(dst))/pageEntries + 1
			if far < keys.Len() && bytes.Compare(keys.Key(far), r.To) < 0 {
				return dst, false, nil
			}
		}
		err := c.seek(r.From)
		for ; err == nil && c.key != nil && bytes.Compare(c.key, r.To) < 0; err = c.next(true) {
			if c.Deleted.Has(c.position()) {
				continue
			}
			if len(dst) == limit {
				return dst, false, nil
			}
			dst = append(dst, c.position())
		}
		if err != nil {
			return nil, false, err
		}
	}
	return dst, true, nil
}
