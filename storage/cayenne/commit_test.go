package cayenne

import (
	"errors"
	"slices"
	"testing"
)

// The second member fails after it has appended to the buffer that the others share.
func TestFailedMemberLeavesItsGroupWhole(t *testing.T) {
	f := newFixture(t, integerTable(2), Options{})
	f.check(f.insert(pairs(0, 5)))
	refusal := errors.New("refused")
	var group []*request
	for i, outcome := range []error{nil, refusal, nil} {
		tx := f.Begin()
		defer tx.Rollback()
		f.check(f.write(tx, f.addresses(tx, i, i), pairs(10*i+10, 10*i+13)))
		group = append(group, &request{apply: func(d *draft) error { return errors.Join(tx.apply(d), outcome) }})
	}
	f.pauseBackground()
	f.commitGroup(group)
	if f.check(errors.Join(group[0].err, group[2].err)); !errors.Is(group[1].err, refusal) {
		t.Errorf("the failed member got %v", group[1].err)
	}
	for range 2 {
		f.expect("rows", f.committed().rows, slices.Concat(pairs(1, 2), pairs(3, 5), pairs(10, 13), pairs(30, 33)))
		f.reopen()
	}
}
