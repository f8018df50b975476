package sequence

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"
	"testing/synctest"

	"pimento/catalog"
	"pimento/storage/cayenne"
)

// disk holds a store's notes.
type disk struct {
	notes map[string][]byte
	syncs int
	fault error
}

func (d *disk) write(notes []cayenne.Record) error {
	if d.fault != nil {
		return d.fault
	}
	d.syncs++
	for _, note := range notes {
		if d.notes[note.Key] = note.Value; note.Value == nil {
			delete(d.notes, note.Key)
		}
	}
	return nil
}

// open starts from what is durable, with a catalog that has s unless it is nil.
func (d *disk) open(t *testing.T, s *catalog.Sequence) (*Counters, *Counter) {
	t.Helper()
	c := catalog.New()
	if s != nil {
		var err error
		c, err = c.With(s)
		must(t, err)
	}
	var notes []cayenne.Record
	for key, value := range d.notes {
		notes = append(notes, cayenne.Record{Key: key, Value: value})
	}
	all, err := Open(c, notes, d.write)
	must(t, err)
	_, counter := all.Find(func() *catalog.Sequence { return s })
	return all, counter
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fixture(increment int64) (*disk, *catalog.Sequence) {
	return &disk{notes: map[string][]byte{}}, &catalog.Sequence{OID: 1, Name: "s",
		SequenceOptions: catalog.SequenceOptions{Increment: increment, Min: math.MinInt64, Max: math.MaxInt64, Cache: 1, Counter: 2}}
}

func TestOnlyCrashesLeaveGapsAndNothingRepeats(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, increment := range []int64{1, -1, 7, -1000} {
		d, s := fixture(increment)
		all, counter := d.open(t, s)
		next, crashed := int64(0), false
		for range 2000 {
			switch random.IntN(12) {
			case 0:
				must(t, all.Close())
				all, counter = d.open(t, s)
			case 1:
				all, counter = d.open(t, s)
				crashed = true
			case 2:
				must(t, counter.Settle())
			case 3:
				d.fault = errors.New("the disk is full")
				if run, err := counter.Take(s, 40); err == nil {
					next = run.First + run.Count*increment
					crashed = false
				}
				d.fault = nil
			default:
				run, err := counter.Take(s, 1+random.Int64N(40))
				must(t, err)
				if gap := (run.First - next) / increment; gap < 0 || gap > 0 && !crashed {
					t.Fatalf("by %d: got %d where %d was next", increment, run.First, next)
				}
				next, crashed = run.First+run.Count*increment, false
			}
		}
	}
}

func TestBusyCounterSeldomSyncs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // in which no time passes
		d, s := fixture(1)
		_, counter := d.open(t, s)
		for range 1_000_000 {
			_, err := counter.Take(s, 1)
			must(t, err)
		}
		if d.syncs > 20 {
			t.Errorf("a million values took %d syncs", d.syncs)
		}
	})
}

func TestNotesGoWithTheirSequences(t *testing.T) {
	for _, crash := range []bool{false, true} {
		d, s := fixture(1)
		all, counter := d.open(t, s)
		must(t, counter.Set(catalog.Position{Last: 5}))
		if all.Forget(s, catalog.New()); crash {
			d.open(t, nil)
		} else {
			must(t, all.Close())
		}
		if len(d.notes) > 0 {
			t.Errorf("crash %v: %q is left", crash, d.notes)
		}
	}
}
