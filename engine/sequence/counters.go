package sequence

import (
	"encoding/json"
	"fmt"
	"sync"

	"pimento/catalog"
	"pimento/sql/pgerror"
	"pimento/storage/cayenne"
)

// Counters holds the counters of one store. It is safe for concurrent use.
type Counters struct {
	write func([]cayenne.Record) error

	mu    sync.Mutex
	byKey map[key]*Counter
	// obsolete has the deletions of the notes of forgotten counters.
	obsolete []cayenne.Record
}

type key struct{ sequence, counter catalog.OID }

const keyFormat = "sequence/%d/%d"

func keyOf(s *catalog.Sequence) key { return key{s.OID, s.Counter} }

func (k key) String() string { return fmt.Sprintf(keyFormat, k.sequence, k.counter) }

func (k key) note(position catalog.Position) cayenne.Record {
	value, _ := json.Marshal(position) // a number and a flag cannot fail
	return cayenne.Record{Key: k.String(), Value: value}
}

func (k key) isIn(c *catalog.Catalog) bool {
	s, ok := c.Object(k.sequence).(*catalog.Sequence)
	return ok && s.Counter == k.counter
}

// Open restores the counters of a catalog from a store's notes. write makes notes durable.
func Open(c *catalog.Catalog, notes []cayenne.Record, write func([]cayenne.Record) error) (*Counters, error) {
	all := &Counters{write: write, byKey: map[key]*Counter{}}
	for _, note := range notes {
		var k key
		var position catalog.Position
		_, err := fmt.Sscanf(note.Key, keyFormat, &k.sequence, &k.counter)
		if err == nil {
			err = json.Unmarshal(note.Value, &position)
		}
		switch {
		case err != nil:
			return nil, pgerror.New(pgerror.DataCorrupted, "cannot read the position of %s: %w", note.Key, err)
		case k.isIn(c):
			all.add(k, position)
		default:
			all.obsolete = append(all.obsolete, cayenne.Record{Key: note.Key})
		}
	}
	// The OIDs in obsolete notes may be given out again, so those must go first.
	return all, all.save()
}

func (all *Counters) add(k key, position catalog.Position) *Counter {
	c := &Counter{key: k, owner: all, position: position, saved: position}
	all.byKey[k] = c
	return c
}

// Find returns a sequence's definition, which resolve looks up, and its
// counter. Forget cannot come between the two and so make a counter start over.
func (all *Counters) Find(resolve func() *catalog.Sequence) (*catalog.Sequence, *Counter) {
	all.mu.Lock()
	defer all.mu.Unlock()
	s := resolve()
	if s == nil {
		return nil, nil
	} else if c := all.byKey[keyOf(s)]; c != nil {
		return s, c
	}
	c := all.add(keyOf(s), s.Initial)
	c.transient = s.IsTemporary()
	return s, c
}

// Forget drops the counter of a definition that a transaction which has ended
// made or replaced, unless the latest catalog names that counter.
func (all *Counters) Forget(s *catalog.Sequence, latest *catalog.Catalog) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if k := keyOf(s); all.byKey[k] != nil && !k.isIn(latest) {
		delete(all.byKey, k)
		if !s.IsTemporary() {
			all.obsolete = append(all.obsolete, cayenne.Record{Key: k.String()})
		}
	}
}

// save writes notes. If it fails, the obsolete ones stay until the next Open.
func (all *Counters) save(notes ...cayenne.Record) error {
	all.mu.Lock()
	notes, all.obsolete = append(notes, all.obsolete...), nil
	all.mu.Unlock()
	if len(notes) == 0 {
		return nil
	}
	return all.write(notes)
}

// Close saves the exact positions, so that a restart leaves no gap. No counter may be in use.
func (all *Counters) Close() error {
	var notes []cayenne.Record
	for k, c := range all.byKey {
		if c.position != c.saved && !c.transient {
			notes = append(notes, k.note(c.position))
		}
	}
	clear(all.byKey)
	return all.save(notes...)
}
