package cayenne

import (
	"testing"

	"pimento/storage/cayenne/guest"
)

func TestLeasesNeverRepeatOrUseUpTheIDs(t *testing.T) {
	f := newFixture(t, integerTable(2), Options{DataDir: t.TempDir(), limits: &quietLimits})
	lease := func(files int) (guest.Lease, bool) {
		tx := f.Begin()
		defer tx.Rollback()
		l, ok, err := must(tx.OpenWriter(t.Context(), testTable)).Lease(&guest.Sharer{}, files)
		f.check(err)
		return l, ok
	}
	first, _ := lease(100)
	f.reopen()
	if second, ok := lease(maxLeased / 2); !ok || first.End-first.First != 100 || second.First < first.End {
		t.Errorf("the lease %v is followed by %v", first, second)
	}
	if third, ok := lease(maxLeased / 2); ok {
		t.Errorf("the lease %v takes the store's own IDs", third)
	}
}
