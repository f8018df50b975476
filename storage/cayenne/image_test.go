package cayenne

import (
	"errors"
	"testing"
)

func TestVerifyFindsDuplicateKeys(t *testing.T) {
	definition := integerTable(2)
	definition.Indexes[0].Deferred = true // so that storage takes a duplicate
	f := newFixture(t, definition, Options{})
	verify := func() (faults []error) {
		images := must(Capture(f.Store))
		f.check(images[0].Verify(t.Context(), func(_ TableID, fault error) { faults = append(faults, fault) }))
		f.check(CloseImages(images))
		return faults
	}
	f.check(f.insert(pairs(0, 1000)))
	f.check(f.Checkpoint(t.Context()))
	if faults := verify(); faults != nil {
		t.Fatal(faults)
	}
	f.check(f.insert(pairs(500, 501)))
	faults := verify()
	if duplicate, ok := errors.AsType[*DuplicateKeyError](errors.Join(faults...)); !ok || len(faults) != 1 || duplicate.Values[0].Int() != 500 {
		t.Errorf("got %v, want the key 500", faults)
	}
}
