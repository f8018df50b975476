package cayenne

import (
	"strings"
	"testing"

	"pimento/storage/objstore"
)

func TestCopiesHaveOneOwner(t *testing.T) {
	first, added := &objstore.Memory{}, &objstore.Memory{}
	f := newFixture(t, integerTable(2), Options{Objects: first, limits: &quietLimits})
	other := newFixture(t, integerTable(2), Options{limits: &quietLimits})
	f.check(f.insert(pairs(0, 50)))
	f.options.Objects = objstore.Mirror(added, first)
	f.reopen()
	f.check(f.insert(pairs(50, 100)))
	f.expect("with a new copy", f.committed().rows, pairs(0, 100))
	if must(inspect(added)).owner != must(inspect(first)).owner {
		t.Error("the new copy was not claimed")
	}
	f.check(f.Close())
	f.options.Objects = objstore.Mirror(first, other.options.Objects)
	if _, err := Open(f.options); err == nil || !strings.Contains(err.Error(), "are not copies") {
		t.Errorf("a copy with another owner gave %v", err)
	}
}
