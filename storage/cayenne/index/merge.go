package index

import (
	"bytes"
	"context"
	"slices"
)

// merger is a heap of cursors. Equal keys come in the order of the cursors.
type merger struct {
	cursors []Cursor
	heap    []int
}

// newMerger starts each cursor at the first key that is at least from.
func newMerger(cursors []Cursor, from []byte) (*merger, error) {
	m := &merger{cursors: cursors, heap: make([]int, 0, len(cursors))}
	for i := range cursors {
		if err := cursors[i].seek(from); err != nil {
			return nil, err
		}
		if cursors[i].key != nil {
			m.heap = append(m.heap, i)
		}
	}
	for i := len(m.heap)/2 - 1; i >= 0; i-- {
		m.sink(i)
	}
	return m, nil
}

// top returns the cursor with the least key, or nil at the end.
func (m *merger) top() *Cursor {
	if len(m.heap) == 0 {
		return nil
	}
	return &m.cursors[m.heap[0]]
}

func (m *merger) next() error { return m.moved(m.top().next(false)) }

// moved restores the heap after its top has moved, unless that failed with err.
func (m *merger) moved(err error) error {
	if err != nil {
		return err
	}
	if m.top().key == nil {
		m.heap[0] = m.heap[len(m.heap)-1]
		m.heap = m.heap[:len(m.heap)-1]
	}
	m.sink(0)
	return nil
}

func (m *merger) sink(i int) {
	for child := 2*i + 1; child < len(m.heap); i, child = child, 2*child+1 {
		if child+1 < len(m.heap) && m.less(child+1, child) {
			child++
		}
		if !m.less(child, i) {
			return
		}
		m.heap[i], m.heap[child] = m.heap[child], m.heap[i]
	}
}

func (m *merger) less(i, j int) bool {
	a, b := m.heap[i], m.heap[j]
	order := bytes.Compare(m.cursors[a].key, m.cursors[b].key)
	return order < 0 || order == 0 && a < b
}

// holds reports whether a live entry has the key. Keys must be asked for in ascending order.
func (m *merger) holds(key []byte) (bool, error) {
	for c := m.top(); c != nil; c = m.top() {
		var err error
		switch order := bytes.Compare(c.key, key); {
		case order > 0:
			return false, nil
		case order < 0:
			err = m.moved(c.seek(key))
		case !c.Deleted.Has(c.position()):
			return true, nil
		default:
			err = m.next()
		}
		if err != nil {
			return false, err
		}
	}
	return false, nil
}

// Place is a position in the segment that a cursor's Source numbers.
type Place struct {
	Source   int
	Position uint32
}

// FirstDuplicate returns the first live place in added whose key is that of an
// earlier place in added or of a live entry in existing, or nil. Keys with a
// NULL equal none. It passes once over added, and reads only those pages of
// existing where an added key would be. It uses up both slices.
func FirstDuplicate(ctx context.Context, added, existing []Cursor) (*Place, error) {
	const cancelCheckEvery = 1 << 16
	news, err := newMerger(added, nil)
	if err != nil || news.top() == nil {
		return nil, err
	}
	olds, err := newMerger(startingBy(existing, lastKey(added)), news.top().key)
	if err != nil {
		return nil, err
	}
	var first *Place
	var previous []byte
	for steps := 1; news.top() != nil; steps++ {
		if c := news.top(); c.flaggedPosition()&hasNull == 0 && !c.Deleted.Has(c.position()) {
			duplicate := bytes.Equal(c.key, previous)
			if !duplicate {
				if duplicate, err = olds.holds(c.key); err != nil {
					return nil, err
				}
			}
			if duplicate && (first == nil || c.Source < first.Source || c.Source == first.Source && c.position() < first.Position) {
				first = &Place{c.Source, c.position()}
			}
			previous = c.key
		}
		if err := news.next(); err != nil {
			return nil, err
		}
		if steps%cancelCheckEvery == 0 && ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
	}
	return first, nil
}

func lastKey(cursors []Cursor) []byte {
	var highest []byte
	for i := range cursors {
		if _, last := cursors[i].bounds(); bytes.Compare(last, highest) > 0 {
			highest = last
		}
	}
	return highest
}

// startingBy drops the cursors whose keys are all above key.
func startingBy(cursors []Cursor, key []byte) []Cursor {
	return slices.DeleteFunc(cursors, func(c Cursor) bool {
		first, _ := c.bounds()
		return bytes.Compare(first, key) > 0
	})
}
