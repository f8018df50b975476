package catalog

import (
	"slices"
	"testing"
)

func TestFamilyIsDerivedAgainOnlyIfItChanges(t *testing.T) {
	const root, middle, leaf, other, plain OID = 20000, 20004, 20008, 20012, 20016
	c := New()
	put := func(oid, parent OID) {
		table := &Table{OID: oid, Name: string(rune(oid))}
		if oid != leaf && oid != plain {
			table.PartitionKey = &PartitionKey{}
		}
		if parent != 0 {
			table.Bound = &Bound{Parent: parent}
		}
		var err error
		if c, err = c.With(table); err != nil {
			t.Fatal(err)
		}
	}
	wantDerived := func(after string, want ...OID) {
		t.Helper()
		var got []OID
		for _, oid := range []OID{root, middle, other} {
			_, _ = DerivedFromFamily(c, oid, "key", func() (int, error) { got = append(got, oid); return 0, nil })
		}
		if !slices.Equal(got, want) {
			t.Errorf("after %s: derived %v, want %v", after, got, want)
		}
	}
	put(middle, root)
	put(root, 0)
	put(other, 0)
	wantDerived("the start", root, middle, other)
	put(plain, 0)
	c = c.Without(plain)
	wantDerived("another table")
	put(leaf, middle)
	wantDerived("a new leaf", root, middle)
	put(leaf, other)
	wantDerived("a move", root, middle, other)
	c = c.Without(leaf)
	wantDerived("a drop", other)
	put(root, middle)
	put(middle, 0)
	wantDerived("a swap", root, middle)
}
