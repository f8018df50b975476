package cayenne

import (
	"errors"
	"slices"
	"testing"

	"pimento/sql/expr"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/cayenne/schema"
)

// alter edits a copy of the fixture's definition, and keeps it if the transaction accepts it.
func (f *fixture) alter(tx *Txn, edit func(*schema.Table)) error {
	next := *f.schema
	next.Columns, next.Indexes = slices.Clone(next.Columns), slices.Clone(next.Indexes)
	edit(&next)
	err := tx.AlterTable(f.Context(), testTable, &next)
	if err == nil {
		f.schema = &next
	}
	return err
}

func addIndex(x schema.Index) func(*schema.Table) {
	return func(t *schema.Table) { t.Indexes = append(t.Indexes, x) }
}

// mixedFixture has pairs(0, 1020) in a committed file and buffer, and in a transaction's own file and buffer.
func mixedFixture(t *testing.T) (*fixture, *Txn) {
	f := newFixture(t, integerTable(2), Options{limits: &quietLimits})
	f.check(errors.Join(f.insert(pairs(0, 900)), f.insert(pairs(900, 910))))
	tx := f.Begin()
	f.check(errors.Join(f.write(tx, nil, pairs(910, 1010)), f.write(tx, nil, pairs(1010, 1020))))
	return f, tx
}

func TestColumnsChangeWithoutFiles(t *testing.T) {
	f, tx := mixedFixture(t)
	files := f.dataFiles()
	f.check(f.alter(tx, func(t *schema.Table) {
		t.Columns[0].Name = "renamed"
		t.Columns[1] = schema.Column{ID: 3, Name: "c1", Type: types.Int8, Missing: int8Value(7)}
		t.Columns = append(t.Columns, schema.Column{ID: 4, Name: "empty", Type: types.Int8})
	}))
	var want []row
	for id := range 1020 {
		want = append(want, row{int8Value(id), int8Value(7), {}})
	}
	want = append(want, row{int8Value(2000), {}, int8Value(1)})
	f.check(errors.Join(f.write(tx, nil, want[1020:]), tx.Commit()))
	if !slices.Equal(f.dataFiles(), files) {
		t.Errorf("the files changed from %v to %v", files, f.dataFiles())
	}
	for _, step := range []func(){func() {}, f.reopen, func() { f.check(f.Checkpoint(t.Context())) }} {
		step()
		f.expect("all", f.committed().rows, want)
		f.expect("the stored value", f.committed(equals(1, int8Value(7))).rows, want[:1020])
		f.expect("another value", f.committed(equals(1, int8Value(8))).rows, nil)
		f.expect("NULL", f.committed(scan.Filter{Column: 1, Kind: scan.IsNull}).rows, want[1020:])
	}
}

func TestIndexesComeAndGo(t *testing.T) {
	f, tx := mixedFixture(t)
	second := schema.Index{ID: 2, Name: "second", Columns: []expr.ColumnID{2}, Unique: true}
	mark, original := tx.Mark(), f.schema
	f.check(f.alter(tx, addIndex(second)))
	tx.RollbackTo(mark)
	f.schema, second.ID = original, 3
	f.check(f.alter(tx, addIndex(second)))
	f.check(errors.Join(f.Checkpoint(t.Context()), tx.Commit()))
	for range 2 {
		for _, id := range []int{5, 905, 950, 1015} {
			found := f.committed(equals(1, int8Value(id*10)))
			if f.expect("lookup", found.rows, pairs(id, id+1)); found.counters.Index != "second" {
				t.Errorf("the lookup of %d used %q", id, found.counters.Index)
			}
			if _, ok := errors.AsType[*DuplicateKeyError](f.insert([]row{{int8Value(-1), int8Value(id * 10)}})); !ok {
				t.Errorf("the key of %d was taken twice", id)
			}
		}
		f.expectNoStrayObjects()
		f.reopen()
	}
	tx = f.Begin()
	f.check(errors.Join(f.alter(tx, func(t *schema.Table) { t.Indexes = nil }), tx.Commit()))
	if names := must(f.Store.options.Objects.List("tables")); !slices.Equal(names, f.dataFiles()) {
		t.Errorf("dropping the indexes left %v", names)
	}
}

func TestNewUniqueIndexChecksLiveRows(t *testing.T) {
	f, tx := mixedFixture(t)
	defer tx.Rollback()
	f.check(f.write(tx, nil, []row{{int8Value(-1), int8Value(50)}, {int8Value(-2), {}}, {int8Value(-3), {}}}))
	x := schema.Index{ID: 2, Columns: []expr.ColumnID{2}, Unique: true, EqualNulls: 1}
	expectDuplicate := func(key vector.Value) {
		t.Helper()
		err := f.alter(tx, addIndex(x))
		if duplicate, ok := errors.AsType[*DuplicateKeyError](err); !ok || duplicate.Values[0].Int() != key.Int() {
			t.Fatalf("got %#v, want a duplicate of %v", err, key)
		}
	}
	expectDuplicate(int8Value(50))
	f.check(f.write(tx, f.addresses(tx, 5, 5), nil))
	expectDuplicate(vector.Value{})
	x.EqualNulls, x.Deferred = 0, true
	f.check(errors.Join(f.alter(tx, addIndex(x)), f.write(tx, nil, []row{{int8Value(-4), int8Value(60)}})))
	tx.Rollback()
	f.expectNoStrayObjects()
}

func TestWritersThatOverlapAnAlterationFail(t *testing.T) {
	f, writer := mixedFixture(t)
	tx := f.Begin()
	f.check(errors.Join(f.alter(tx, addIndex(schema.Index{ID: 2, Columns: []expr.ColumnID{2}})), tx.Commit()))
	if err := writer.Commit(); !pgerror.Is(err, pgerror.SerializationFailure) {
		t.Errorf("rows without the new index: %v", err)
	}
	tx = f.Begin()
	f.check(errors.Join(f.alter(tx, addIndex(schema.Index{ID: 3, Columns: []expr.ColumnID{2}})), f.insert(pairs(-5, 0))))
	if err := tx.Commit(); !pgerror.Is(err, pgerror.SerializationFailure) {
		t.Errorf("an index without the new rows: %v", err)
	}
	f.expectNoStrayObjects()
}

func TestTypeChangeReplacesTheRows(t *testing.T) {
	f, tx := mixedFixture(t)
	f.check(f.alter(tx, func(t *schema.Table) { t.Columns[1].Type = types.Float8 }))
	if _, err := tx.Table(testTable); err == nil {
		t.Error("the old rows are readable under the new type")
	}
	rows := pairs(0, 1020)
	for _, r := range rows {
		r[1] = vector.ValueOf(vector.Float64, -float64(r[0].Int()))
	}
	f.check(errors.Join(tx.TruncateTable(testTable), f.write(tx, nil, rows), tx.Commit()))
	f.expectNoStrayObjects()
	f.reopen()
	f.expect("after the change", f.committed(equals(1, rows[9][1])).rows, rows[9:10])
}

func TestUndoneIndexLetsRewritesGoOn(t *testing.T) {
	f := newFixture(t, integerTable(2), Options{})
	f.check(f.insert(pairs(0, 5)))
	f.check(f.Checkpoint(t.Context()))
	tx, next := f.Begin(), *f.schema
	defer tx.Rollback()
	mark := tx.Mark()
	next.Indexes = append(slices.Clip(next.Indexes), schema.Index{ID: 9, Columns: []expr.ColumnID{2}})
	f.check(tx.AlterTable(t.Context(), testTable, &next))
	tx.RollbackTo(mark)
	f.check(f.insert(pairs(5, 10)))
	f.check(f.Checkpoint(t.Context()))
	if rows, _ := f.Latest().Version(testTable).Buffered(); rows > 0 {
		t.Errorf("a checkpoint left %d rows in buffers", rows)
	}
	f.check(tx.Commit())
	f.expectNoStrayObjects()
}
