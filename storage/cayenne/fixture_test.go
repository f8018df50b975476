package cayenne

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pimento/sql/expr"
	"pimento/sql/function"
	_ "pimento/sql/function/builtin/partitionfn"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/cayenne/schema"
	"pimento/storage/objstore"
)

const testTable TableID = 7

// tinyLimits makes a few dozen rows reach files, spills and background flushes.
var tinyLimits = limits{smallRows: 20, smallBytes: 1 << 20, flushRows: 60, flushBytes: 1 << 20, bufferBytes: 8 << 20, pileBytes: 16 << 10,
	rewriteRows: 1 << 20, flushEntries: 50, mergeFiles: 4, tinyRows: 30, deadRows: 16}

// quietLimits is tinyLimits without background work.
var quietLimits = limits{smallRows: 20, smallBytes: 1 << 20, flushRows: 1 << 20, flushBytes: 1 << 30, bufferBytes: 1 << 30, pileBytes: 16 << 10,
	rewriteRows: 1 << 20, flushEntries: 1 << 20, mergeFiles: 1 << 20, tinyRows: 30, deadRows: 1 << 20}

type row []vector.Value

// fixture is a store with one table. Its catalog is a map of the records.
type fixture struct {
	testing.TB
	*Store
	options Options
	schema  *schema.Table
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func foldRecords(catalog any, changes []Record) (any, error) {
	records := map[string]string{}
	if catalog != nil {
		maps.Copy(records, catalog.(map[string]string))
	}
	for _, change := range changes {
		if records[change.Key] = string(change.Value); change.Value == nil {
			delete(records, change.Key)
		}
	}
	return records, nil
}

// newObjects returns an empty place for files. TestOnS3 replaces it.
var newObjects = func(testing.TB) objstore.Store { return &objstore.Memory{} }

// afterCrash loses what was not synced, and the faults.
func afterCrash(objects objstore.Store) objstore.Store {
	switch objects := objects.(type) {
	case *objstore.Memory:
		return objects.AfterCrash()
	case *objstore.Faulty:
		return afterCrash(objects.Store)
	}
	return objects
}

// defaultMetastore is the engine of every fixture.
var defaultMetastore string

// newFixture keeps files in newObjects unless options say where.
func newFixture(t testing.TB, definition *schema.Table, options Options) *fixture {
	if options.DataDir == "" && options.Objects == nil {
		options.Objects = newObjects(t)
	}
	if options.MetadataDir == "" {
		options.MetadataDir = t.TempDir()
	}
	options.Fold, options.Metastore = foldRecords, defaultMetastore
	f := &fixture{TB: t, schema: definition}
	options.Schema = func(any, TableID) (*schema.Table, error) { return f.schema, nil }
	f.Store, f.options = must(Open(options)), options
	t.Cleanup(func() { f.check(f.Close()) })
	tx := f.Begin()
	f.check(tx.CreateTable(testTable, definition))
	f.check(tx.Commit())
	return f
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// reopen restarts the store. Files in memory lose what was not synced.
func (f *fixture) reopen() {
	f.Helper()
	f.check(f.Close())
	f.options.Objects = afterCrash(f.options.Objects)
	store, err := Open(f.options)
	f.check(err)
	f.Store = store
}

func (f *fixture) batch(rows []row) *vector.Batch {
	batch := vector.NewBatch(f.schema.Kinds())
	for _, r := range rows {
		for i, value := range r {
			batch.Columns[i].PushValue(value)
		}
	}
	batch.Rows = len(rows)
	return batch
}

// write is one statement that deletes and inserts.
func (f *fixture) write(tx *Txn, deleted []int64, inserted []row) error {
	w, err := tx.OpenWriter(f.Context(), testTable)
	if err != nil {
		return err
	}
	for rows := range slices.Chunk(inserted, max(len(inserted)/5, 7)) {
		if err := w.Insert(f.batch(rows)); err != nil {
			return err
		}
	}
	return errors.Join(w.Delete(deleted), w.Finish())
}

// insert commits rows.
func (f *fixture) insert(rows []row) error {
	tx := f.Begin()
	defer tx.Rollback()
	if err := f.write(tx, nil, rows); err != nil {
		return err
	}
	return tx.Commit()
}

type result struct {
	rows      []row
	addresses []int64
	counters  scan.Counters
}

// read scans every column, and rechecks only the filters that the scan does not call exact.
func (f *fixture) read(tx *Txn, request scan.Request) (result, error) {
	for i := range f.schema.Columns {
		request.Columns = append(request.Columns, i)
	}
	request.Columns = append(request.Columns, scan.RowID)
	s := must(tx.Table(testTable))
	run, err := s.Scan(f.Context(), request)
	if err != nil {
		return result{}, err
	}
	var inexact []scan.Filter
	for i, filter := range request.Filters {
		if !run.Exact(i) {
			inexact = append(inexact, filter)
		}
	}
	var found result
	reader := run.NewReader()
	defer reader.Close()
	for split := range run.Splits() {
		err := errors.Join(reader.Open(split), eachRow(reader, len(request.Columns), func(r row) {
			if last := len(r) - 1; f.passes(r, inexact) {
				found.rows, found.addresses = append(found.rows, r[:last]), append(found.addresses, r[last].Int())
			}
		}))
		if err != nil {
			return result{}, err
		}
	}
	found.counters = run.Counters()
	return found, nil
}

func eachRow(reader scan.Reader, columns int, visit func(row)) error {
	var values vector.Vector
	for {
		positions, err := reader.Next()
		if len(positions) == 0 {
			return err
		}
		all := make([]vector.Value, len(positions)*columns)
		for column := range columns {
			if err := reader.Read(column, positions, &values); err != nil {
				return err
			}
			for i := range positions {
				all[i*columns+column] = values.Get(i).Clone()
			}
		}
		for r := range slices.Chunk(all, columns) {
			visit(r)
		}
	}
}

// committed scans the latest snapshot.
func (f *fixture) committed(filters ...scan.Filter) result {
	f.Helper()
	tx := f.Begin()
	defer tx.Rollback()
	found, err := f.read(tx, scan.Request{Filters: filters})
	f.check(err)
	return found
}

// passes is the plain meaning of filters.
func (f *fixture) passes(r row, filters []scan.Filter) bool {
	return !slices.ContainsFunc(filters, func(filter scan.Filter) bool {
		t, value := f.schema.Columns[filter.Column].Type, r[filter.Column]
		beyond := func(a, b vector.Value, open bool) bool {
			return !a.IsNull() && !b.IsNull() && (t.Compare(a, b) > 0 || open && t.Compare(a, b) == 0)
		}
		switch {
		case filter.Kind == scan.IsNull || value.IsNull():
			return filter.Kind != scan.IsNull || !value.IsNull()
		case filter.Kind == scan.In:
			return !slices.ContainsFunc(filter.Values, func(v vector.Value) bool { return t.Compare(v, value) == 0 })
		}
		return beyond(filter.Low, value, filter.LowOpen) || beyond(value, filter.High, filter.HighOpen)
	})
}

var testEnv = types.DefaultEnv()

func (f *fixture) texts(rows []row) []string {
	var lines []string
	for _, r := range rows {
		fields := make([]string, len(r))
		for i, value := range r {
			if fields[i] = "NULL"; !value.IsNull() {
				fields[i] = f.schema.Columns[i].Type.Text(testEnv, value)
			}
		}
		lines = append(lines, strings.Join(fields, "|"))
	}
	return lines
}

// expect compares rows, and their order where the table promises one.
func (f *fixture) expect(what string, got, want []row) {
	f.Helper()
	a, b := f.texts(got), f.texts(want)
	if f.schema.PartitionBy != nil || f.schema.ClusterBy != nil {
		slices.Sort(a)
		slices.Sort(b)
	}
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			f.Fatalf("%s: of %d and %d rows, row %d is\n%q, not\n%q", what, len(a), len(b), i, a[i], b[i])
		}
	}
	if len(a) != len(b) {
		f.Fatalf("%s: got %d rows, want %d", what, len(a), len(b))
	}
}

// dataFiles lists the Vortex files.
func (f *fixture) dataFiles() []string {
	return slices.DeleteFunc(must(f.Store.options.Objects.List(".")), func(name string) bool { return !strings.HasSuffix(name, ".vortex") })
}

// expectNoStrayObjects checks that the tables' objects are those of the latest snapshot.
func (f *fixture) expectNoStrayObjects() {
	f.Helper()
	var named []string
	for _, state := range f.Latest().tables {
		for s := range state.Segments {
			if s.File != nil {
				named = append(named, s.File.Names()...)
			}
		}
	}
	slices.Sort(named)
	if present := must(f.Store.options.Objects.List("tables")); !slices.Equal(present, named) {
		f.Fatalf("the objects are %v, but the snapshot names %v", present, named)
	}
}

func int8Value(x int) vector.Value { return vector.ValueOf(vector.Int64, int64(x)) }

func equals(column int, value vector.Value) scan.Filter {
	return scan.Filter{Column: column, Kind: scan.In, Values: []vector.Value{value}}
}

func between(column, low, high int) scan.Filter {
	return scan.Filter{Column: column, Low: int8Value(low), High: int8Value(high)}
}

// integerTable has bigint columns, of which the first is the primary key.
func integerTable(columns int) *schema.Table {
	table := &schema.Table{Indexes: []schema.Index{{ID: 1, Name: "pkey", Columns: []expr.ColumnID{1}, Unique: true}}}
	for i := range columns {
		table.Columns = append(table.Columns, schema.Column{ID: expr.ColumnID(i + 1), Name: fmt.Sprint("c", i), Type: types.Int8, Mod: types.NoMod})
	}
	return table
}

// pairs returns the rows (id, id × 10) for ids from up to to.
func pairs(from, to int) []row {
	var rows []row
	for id := from; id < to; id++ {
		rows = append(rows, row{int8Value(id), int8Value(id * 10)})
	}
	return rows
}

func bucketOf(buckets int32, column schema.Column) *expr.Expr {
	return expr.Call(function.Find("bucket", types.Int4, types.AnyElement),
		expr.Const(types.Int4, vector.ValueOf(vector.Int32, buckets)), expr.Column(column.ID, column.Type))
}
