package cayenne

import (
	"errors"
	"maps"
	"slices"
	"sync"
	"testing"

	"pimento/sql/expr"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
	"pimento/sql/vector"
	"pimento/storage/cayenne/partition"
	"pimento/storage/cayenne/schema"
	"pimento/storage/objstore"
)

func (f *fixture) addresses(tx *Txn, low, high int) []int64 {
	return must(f.read(tx, scan.Request{Filters: []scan.Filter{between(0, low, high)}})).addresses
}

func TestRecordsCommitWithTheData(t *testing.T) {
	f := newFixture(t, integerTable(2), Options{})
	first, second := f.Begin(), f.Begin()
	first.Put("a", []byte("1"))
	first.Put("empty", nil)
	first.Put("gone", []byte("2"))
	first.Delete("gone")
	second.Put("b", []byte("3"))
	if own := must(second.Catalog()).(map[string]string); !maps.Equal(own, map[string]string{"b": "3"}) {
		t.Errorf("a transaction sees %v", own)
	}
	f.check(errors.Join(first.Commit(), second.Commit()))
	for range 2 {
		if got := f.Latest().Catalog().(map[string]string); !maps.Equal(got, map[string]string{"a": "1", "b": "3", "empty": ""}) {
			t.Errorf("the catalog is %v", got)
		}
		f.reopen()
	}
}

func TestRollbackToKeepsTheFoldedCatalog(t *testing.T) {
	f := newFixture(t, integerTable(2), Options{})
	folded := 0
	f.options.Fold = func(base any, records []Record) (any, error) {
		folded += len(records)
		return foldRecords(base, records)
	}
	f.reopen()
	tx := f.Begin()
	defer tx.Rollback()
	expect := func(want map[string]string) {
		t.Helper()
		if got := must(tx.Catalog()).(map[string]string); !maps.Equal(got, want) {
			t.Errorf("the catalog is %v, want %v", got, want)
		}
	}
	tx.Put("a", []byte("1"))
	expect(map[string]string{"a": "1"})
	mark := tx.Mark()
	tx.Put("b", []byte("2"))
	expect(map[string]string{"a": "1", "b": "2"})
	folded = 0
	tx.RollbackTo(mark)
	if expect(map[string]string{"a": "1"}); folded != 0 {
		t.Errorf("%d records were folded again", folded)
	}

	other := f.Begin()
	other.Put("c", []byte("3"))
	f.check(other.Commit())
	tx.Refresh()
	tx.RollbackTo(mark)
	expect(map[string]string{"a": "1", "c": "3"})
}

func TestStaleSnapshotsConflict(t *testing.T) {
	f := newFixture(t, integerTable(2), Options{})
	f.check(f.insert(pairs(0, 10)))
	stale, winner := f.Begin(), f.Begin()
	defer stale.Rollback()
	f.check(f.write(winner, f.addresses(winner, 3, 3), pairs(10, 11)))
	f.check(winner.Commit())
	for range 2 {
		if err := f.write(stale, f.addresses(stale, 3, 3), nil); !pgerror.Is(err, pgerror.SerializationFailure) {
			t.Errorf("deleting a deleted row gave %v", err)
		}
		if _, duplicate := errors.AsType[*DuplicateKeyError](f.write(stale, nil, pairs(10, 11))); !duplicate {
			t.Error("a key from a later commit was inserted again")
		}
		version := f.Latest().DataVersion(testTable)
		if f.check(f.Checkpoint(t.Context())); f.Latest().DataVersion(testTable) != version {
			t.Error("a move changed the data version")
		}
	}
	f.check(f.write(stale, f.addresses(stale, 4, 9), nil))
	f.check(stale.Commit())
	f.expect("after a delete of moved rows", f.committed().rows, append(pairs(0, 3), pairs(10, 11)...))
}

func TestWritesDuringARewriteSurvive(t *testing.T) {
	var during func()
	var once sync.Once
	objects := &objstore.Faulty{Store: newObjects(t), Fault: func(op objstore.Operation, _ string) error {
		if op == objstore.OpSync && during != nil {
			once.Do(during)
		}
		return nil
	}}
	f := newFixture(t, integerTable(2), Options{Objects: objects})
	f.check(f.insert(pairs(0, 10)))
	var err error
	during = func() {
		tx := f.Begin()
		err = errors.Join(f.write(tx, f.addresses(tx, 2, 7), pairs(10, 12)), tx.Commit())
	}
	f.check(f.Checkpoint(t.Context()))
	f.check(err)
	for range 2 {
		f.expect("rows", f.committed().rows, append(pairs(0, 2), pairs(8, 12)...))
		f.reopen()
	}
}

func TestFilesOutliveTheirReaders(t *testing.T) {
	f := newFixture(t, integerTable(2), Options{limits: &tinyLimits})
	reader := f.Begin()
	f.check(f.insert(pairs(0, 50)))
	reader.Refresh()
	tx := f.Begin()
	f.check(errors.Join(tx.DropTable(testTable), tx.Commit()))
	f.expect("a dropped table", must(f.read(reader, scan.Request{})).rows, pairs(0, 50))
	reader.Rollback()
	f.expectNoStrayObjects()
}

// Writers of different rows commit in groups while readers and flushes run beside them.
func TestConcurrentCommitsAndFlushes(t *testing.T) {
	const writers, rounds = 4, 60
	f := newFixture(t, integerTable(2), Options{limits: &tinyLimits})
	f.check(f.insert(pairs(0, writers)))
	var group sync.WaitGroup
	for id := range writers {
		group.Go(func() {
			for range rounds {
				tx := f.Begin()
				all := must(f.read(tx, scan.Request{}))
				if len(all.rows) != writers {
					t.Errorf("a snapshot has %d rows", len(all.rows))
				}
				own := slices.IndexFunc(all.rows, func(r row) bool { return int(r[0].Int()) == id })
				updated := row{int8Value(id), int8Value(int(all.rows[own][1].Int()) + 1)}
				if err := errors.Join(f.write(tx, all.addresses[own:own+1], []row{updated}), tx.Commit()); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	f.reopen()
	for id := range writers {
		f.expect("counter", f.committed(equals(0, int8Value(id))).rows, []row{{int8Value(id), int8Value(10*id + rounds)}})
	}
}

func TestUniqueKeys(t *testing.T) {
	definition := integerTable(2)
	definition.Indexes[0].Columns = []expr.ColumnID{1, 2}
	f := newFixture(t, definition, Options{TargetFileBytes: 1})
	withNull := row{int8Value(1), {}}
	f.check(f.insert(append(pairs(0, 70000), withNull, withNull)))
	f.check(f.insert([]row{withNull}))
	for name, c := range map[string]struct {
		rows []row
		want int64
	}{
		"the first in the statement's order": {slices.Concat(pairs(69000, 69001), pairs(5, 6)), 69000},
		"a load against a file":              {slices.Concat(pairs(-40000, 0), pairs(69999, 70000)), 69999},
		"two files of a load":                {slices.Concat(pairs(100000, 170000), pairs(100007, 100008)), 100007},
	} {
		duplicate, ok := errors.AsType[*DuplicateKeyError](f.insert(c.rows))
		if !ok || duplicate.Index.Name != "pkey" || duplicate.Values[0].Int() != c.want || duplicate.Values[1].Int() != 10*c.want {
			t.Errorf("%s: got %+v", name, duplicate)
		}
	}
	f.expectNoStrayObjects()
}

func TestPartitionLimit(t *testing.T) {
	definition := integerTable(2)
	definition.PartitionBy = expr.Column(1, definition.Columns[0].Type)
	f := newFixture(t, definition, Options{})
	if err := f.insert(pairs(0, partition.Limit+1)); !pgerror.Is(err, pgerror.ProgramLimitExceeded) {
		t.Errorf("in one statement: %v", err)
	}
	tx := f.Begin()
	defer tx.Rollback()
	f.check(f.write(tx, nil, pairs(0, partition.Limit)))
	if err := f.write(tx, nil, pairs(-1, 0)); !pgerror.Is(err, pgerror.ProgramLimitExceeded) {
		t.Errorf("in two statements: %v", err)
	}
}

func TestTableWithoutColumns(t *testing.T) {
	f := newFixture(t, &schema.Table{}, Options{limits: &tinyLimits})
	tx := f.Begin()
	w := must(tx.OpenWriter(t.Context(), testTable))
	f.check(errors.Join(w.Insert(&vector.Batch{Rows: 5000}), w.Finish(), tx.Commit(), f.Checkpoint(t.Context())))
	if f.reopen(); len(f.committed().rows) != 5000 {
		t.Errorf("%d rows are left", len(f.committed().rows))
	}
}
