package index

import (
	"bytes"
	"slices"

	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/cayenne/rowset"
)

// Set is an immutable set of keys without NULLs. A few keys are copied into it;
// many are named by the runs that already hold them, and take no memory.
// The zero value is empty.
type Set struct {
	// runs are of falling size, and their positions mean nothing.
	runs  []*Run
	views []view
	all   bool
}

// view is the keys of some entries of other runs.
type view struct {
	cursors []Cursor
	// only is nil, or has for each Source the positions that count.
	only []rowset.Set
	// except has keys that do not count.
	except []Cursor
}

// AllKeys returns the set of every key.
func AllKeys() Set { return Set{all: true} }

// SetOf returns the keys of a batch of flat vectors of the given types.
// A key with a NULL is left out, unless nullsEqual is set.
func SetOf(columns []*types.Type, batch *vector.Batch, equalNulls int) Set {
	rows := make([]int, 0, batch.Rows)
	for row := range batch.Rows {
		if !slices.ContainsFunc(batch.Columns[equalNulls:], func(v *vector.Vector) bool { return v.IsNull(row) }) {
			rows = append(rows, row)
		}
	}
	keys := MakeKeys(len(rows), func(dst []byte, i int) []byte {
		for column, t := range columns {
			dst = AppendKey(dst, t, batch.Columns[column], rows[i])
		}
		return dst
	})
	if len(rows) == 1 {
		return setOfRun(&Run{keys, []uint32{0}})
	}
	run := newRun(len(rows), len(keys.data))
	for _, i := range keys.Order() {
		run.addDistinct(keys.Key(int(i)))
	}
	return setOfRun(run)
}

func setOfRun(run *Run) Set {
	if run.Len() == 0 {
		return Set{}
	}
	return Set{runs: []*Run{run}}
}

// SetAt returns the keys of the cursors' entries. If only is not nil, it has
// for each Source the positions to take. The set keeps both slices.
func SetAt(cursors []Cursor, only []rowset.Set) Set {
	if only != nil || slices.ContainsFunc(cursors, func(c Cursor) bool { return c.file != nil }) {
		return Set{views: []view{{cursors: cursors, only: only}}}
	}
	var s Set
	for _, c := range cursors {
		s = s.Union(setOfRun(c.page.filtered(func(i int) bool { return c.page.positions[i]&hasNull == 0 })))
	}
	return s
}

func (r *Run) addDistinct(key []byte) {
	if r.Len() == 0 || !bytes.Equal(r.Key(r.Len()-1), key) {
		r.add(key, 0)
	}
}

var noKeys = &Run{}

// filtered returns the entries to keep, which is r itself if that is all of them.
func (r *Run) filtered(keep func(i int) bool) *Run {
	first := 0
	for first < r.Len() && keep(first) {
		first++
	}
	if first == r.Len() {
		return r
	}
	kept := noKeys
	for i := range r.Len() {
		if i < first || i > first && keep(i) {
			if kept == noKeys {
				kept = &Run{}
			}
			kept.addDistinct(r.Key(i))
		}
	}
	return kept
}

func (r *Run) has(key []byte) bool {
	i := r.search(0, key)
	return i < r.Len() && bytes.Equal(r.Key(i), key)
}

// IsEmpty reports whether the set is known to have no key.
func (s Set) IsEmpty() bool { return !s.all && len(s.runs)+len(s.views) == 0 }

// Bytes returns the memory that the set's own keys take.
func (s Set) Bytes() (n int) {
	for _, run := range s.runs {
		n += run.Bytes()
	}
	return n
}

// Union returns the keys in either set.
func (s Set) Union(other Set) Set {
	switch {
	case s.all || other.IsEmpty():
		return s
	case other.all || s.IsEmpty():
		return other
	}
	runs := s.runs
	for _, run := range other.runs {
		for len(runs) > 0 && runs[len(runs)-1].Len() <= 2*run.Len() {
			run, runs = mergeDistinct(runs[len(runs)-1], run), runs[:len(runs)-1]
		}
		runs = append(slices.Clip(runs), run)
	}
	return Set{runs: runs, views: append(slices.Clip(s.views), other.views...)}
}

func mergeDistinct(a, b *Run) *Run {
	merged := newRun(a.Len()+b.Len(), len(a.data)+len(b.data))
	for i, j := 0, 0; i < a.Len() || j < b.Len(); {
		if j == b.Len() || i < a.Len() && bytes.Compare(a.Key(i), b.Key(j)) <= 0 {
			merged.addDistinct(a.Key(i))
			i++
		} else {
			merged.addDistinct(b.Key(j))
			j++
		}
	}
	return merged
}

// Without returns the keys of s that are not in other, which SetAt made without only.
func (s Set) Without(other Set) (rest Set) {
	if len(s.views)+len(other.views) == 0 {
		for _, run := range s.runs {
			rest = rest.Union(setOfRun(run.filtered(func(i int) bool {
				return !slices.ContainsFunc(other.runs, func(r *Run) bool { return r.has(run.Key(i)) })
			})))
		}
		return rest
	}
	var except []Cursor
	for _, v := range other.asViews() {
		except = append(except, v.cursors...)
	}
	for _, v := range s.asViews() {
		v.except = slices.Concat(v.except, except)
		rest.views = append(rest.views, v)
	}
	return rest
}

func (s Set) asViews() []view {
	views := slices.Clip(s.views)
	for _, run := range s.runs {
		views = append(views, view{cursors: []Cursor{run.Cursor()}})
	}
	return views
}

// Common finds a key that is in both sets. The key is nil if one of them has all keys.
func (s Set) Common(other Set) (key []byte, found bool, err error) {
	if s.all || other.all {
		return nil, !s.IsEmpty() && !other.IsEmpty(), nil
	}
	if len(s.views)+len(other.views) == 0 {
		for _, a := range s.runs {
			for _, b := range other.runs {
				if key := commonInRuns(a, b); key != nil {
					return key, true, nil
				}
			}
		}
		return nil, false, nil
	}
	others := other.asViews()
	for _, a := range s.asViews() {
		for _, b := range others {
			if key, err := commonInViews(a, b); key != nil || err != nil {
				return key, err == nil, err
			}
		}
	}
	return nil, false, nil
}

func commonInRuns(few, many *Run) []byte {
	if few.Len() > many.Len() {
		few, many = many, few
	}
	for i := range few.Len() {
		if many.has(few.Key(i)) {
			return few.Key(i)
		}
	}
	return nil
}

// commonInViews lets each side seek to the other's key, so it costs what the smaller side has.
func commonInViews(a, b view) ([]byte, error) {
	x, err := a.open(b)
	if err != nil {
		return nil, err
	}
	y, err := b.open(a)
	for err == nil && x.top() != nil && y.top() != nil {
		switch order := bytes.Compare(x.top().key, y.top().key); {
		case order < 0:
			err = x.moved(x.top().seek(y.top().key))
		case order > 0:
			err = y.moved(y.top().seek(x.top().key))
		default:
			var skipped bool
			if skipped, err = x.skip(); !skipped {
				skipped, err = y.skip()
			}
			if !skipped {
				return x.top().key, nil
			}
		}
	}
	return nil, err
}

// viewReader walks over a view's entries, whether they count or not.
type viewReader struct {
	*merger
	view
	excepted *merger
}

// open starts reading the part of v that lies within the bounds of other.
func (v view) open(other view) (_ *viewReader, err error) {
	var from []byte
	for i := range other.cursors {
		if first, _ := other.cursors[i].bounds(); from == nil || first != nil && bytes.Compare(first, from) < 0 {
			from = first
		}
	}
	r := &viewReader{view: v}
	r.merger, err = newMerger(startingBy(slices.Clone(v.cursors), lastKey(other.cursors)), from)
	return r, err
}

// skip moves past the current entry unless it counts. It reports true if it moved or failed.
func (r *viewReader) skip() (skipped bool, err error) {
	c := r.top()
	skipped = c.flaggedPosition()&hasNull != 0 || r.only != nil && !r.only[c.Source].Has(c.position())
	if !skipped && len(r.except) > 0 {
		if r.excepted == nil {
			r.excepted, err = newMerger(slices.Clone(r.except), c.key)
		}
		if err == nil {
			skipped, err = r.excepted.holds(c.key)
		}
	}
	if err != nil || !skipped {
		return err != nil, err
	}
	return true, r.next()
}
