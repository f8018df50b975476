package cayenne

import (
	"database/sql"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"pimento/sql/expr"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/cayenne/schema"
	"pimento/storage/cayenne/table"
	"pimento/storage/metastore"
	"pimento/storage/objstore"
)

// pauseBackground leaves flushes and compactions to the test and to throttled writers.
func (f *fixture) pauseBackground() {
	f.stopBackground()
	f.background.Wait()
}

// catchUp does all that the background would.
func (f *fixture) catchUp() {
	for _, w := range []*worker{f.flusher, f.compactor} {
		for id, found := w.next(); found; id, found = w.next() {
			if must(w.tend(f.Context(), id)) {
				w.add(id)
			}
		}
	}
}

// replace commits one statement that deletes the IDs from low to high and inserts rows.
func (f *fixture) replace(low, high int, rows []row) error {
	tx := f.Begin()
	defer tx.Rollback()
	if err := f.write(tx, f.addresses(tx, low, high), rows); err != nil {
		return err
	}
	return tx.Commit()
}

// metastoreRows reads a copy: SQLite does not see Turso's locks, and would remove its WAL.
func (f *fixture) metastoreRows(name string) (n int) {
	dir := f.TempDir()
	f.check(os.CopyFS(dir, os.DirFS(f.options.MetadataDir)))
	db := must(sql.Open("sqlite3", filepath.Join(dir, metastoreName)))
	f.check(errors.Join(db.QueryRow("SELECT count(*) FROM "+name).Scan(&n), db.Close()))
	return n
}

func (f *fixture) positions() (n int) {
	for s := range f.Latest().table(testTable).Segments {
		n += s.Rows()
	}
	return n
}

func TestSmallWritesStayBounded(t *testing.T) {
	t.Parallel()
	const rounds = 900
	f, random := newFixture(t, integerTable(2), Options{limits: &tinyLimits}), rand.New(rand.NewPCG(1, 1))
	f.pauseBackground()
	for round := range rounds {
		old := random.IntN(4*round+1) - 1
		f.check(f.replace(old, old, append(pairs(max(old, 0), old+1), pairs(4*round, 4*round+4)...)))
		if f.catchUp(); round%50 != 49 {
			continue
		}
		files, entries, dead := len(f.dataFiles()), f.metastoreRows("log"), f.positions()-4*round
		wal := must(os.Stat(filepath.Join(f.options.MetadataDir, metastoreName+"-wal"))).Size()
		if files > 20 || f.metastoreRows("segments") > files+1 || entries > 500 || dead > 100+4*round/3 || wal > 8<<20 {
			t.Fatalf("round %d leaves %d files, %d log entries, %d dead rows and a WAL of %d bytes", round, files, entries, dead, wal)
		}
	}
	f.reopen()
	if ids, _ := f.ids(scan.Request{}); len(ids) != 4*rounds || len(slices.Compact(slices.Sorted(slices.Values(ids)))) != 4*rounds {
		t.Errorf("%d rows are left", len(ids))
	}
}

func TestHotRowsLeaveNoTrail(t *testing.T) {
	t.Parallel()
	f := newFixture(t, integerTable(2), Options{limits: &tinyLimits})
	f.pauseBackground()
	f.check(f.insert(pairs(0, 4)))
	// Its addresses are many repacks old when it commits.
	patient := f.Begin()
	f.check(f.write(patient, f.addresses(patient, 3, 3), nil))
	for round := range 300 {
		f.check(f.replace(round%3, round%3, pairs(round%3, round%3+1)))
		if f.catchUp(); f.positions() > 2*tinyLimits.deadRows {
			t.Fatalf("4 rows take %d positions", f.positions())
		}
	}
	f.check(patient.Commit())
	if files, entries := f.dataFiles(), f.metastoreRows("log"); len(files) > 0 || entries > 4*tinyLimits.deadRows {
		t.Errorf("there are %d log entries and the files %v", entries, files)
	}
	f.reopen()
	f.expect("rows", f.committed().rows, pairs(0, 3))
}

func TestDeletionLogIsFolded(t *testing.T) {
	t.Parallel()
	f := newFixture(t, integerTable(2), Options{limits: &quietLimits})
	f.check(f.insert(pairs(0, 400)))
	for id := range 300 {
		if f.check(f.replace(id, id, nil)); id == 150 {
			f.reopen()
		}
	}
	if entries := f.metastoreRows("log"); entries > 50 {
		t.Errorf("300 deletes leave %d entries", entries)
	}
	f.reopen()
	f.expect("rows", f.committed().rows, pairs(300, 400))
}

func TestManySmallCommitsAreFlushed(t *testing.T) {
	l := quietLimits
	l.flushEntries = 10
	f := newFixture(t, integerTable(2), Options{limits: &l})
	for id := range l.flushEntries {
		if f.check(f.insert(pairs(id, id+1))); id == 5 {
			f.reopen()
		}
	}
	f.pauseBackground()
	if must(f.tendBuffers(t.Context(), testTable)); f.metastoreRows("log") > 0 {
		t.Error("the log is not trimmed")
	}
}

func TestWritersDoTheWorkOfAStuckBackground(t *testing.T) {
	t.Parallel()
	l := tinyLimits
	f := newFixture(t, integerTable(2), Options{limits: &l})
	f.pauseBackground()
	next := 0
	fill := func(rows int, bounded func() bool) {
		t.Helper()
		for range 50 {
			f.check(f.insert(pairs(next, next+rows)))
			if next += rows; !bounded() {
				t.Fatalf("the backlog is unbounded at %d rows", next)
			}
		}
	}
	fill(25, func() bool { return len(f.dataFiles()) <= 2*stallFactor*l.mergeFiles })
	fill(20, func() bool {
		rows, _ := f.Latest().table(testTable).Buffered()
		return rows <= stallFactor*l.flushRows+20
	})
	f.expect("rows", f.committed().rows, pairs(0, next))
}

func TestBuffersOfAllTablesShareABound(t *testing.T) {
	t.Parallel()
	l := quietLimits
	l.bufferBytes = 4 << 10
	f := newFixture(t, integerTable(2), Options{limits: &l})
	f.pauseBackground()
	for id := testTable + 1; id < testTable+30; id++ {
		tx := f.Begin()
		f.check(tx.CreateTable(id, f.schema))
		w := must(tx.OpenWriter(t.Context(), id))
		f.check(errors.Join(w.Insert(f.batch(pairs(0, 20))), w.Finish()))
		if id%5 == 0 {
			f.check(tx.DropTable(id - 1))
		}
		f.check(tx.Commit())
		total := 0
		for _, state := range f.Latest().tables {
			total += bufferBytes(state.Version)
		}
		if total != f.Latest().bufferBytes || total > 2*l.bufferBytes {
			t.Fatalf("the buffers take %d bytes, and are counted as %d", total, f.Latest().bufferBytes)
		}
	}
	if f.catchUp(); f.Latest().bufferBytes >= l.bufferBytes/2 {
		t.Errorf("the background leaves %d bytes", f.Latest().bufferBytes)
	}
}

func TestLargeTransactionsStream(t *testing.T) {
	f := newFixture(t, integerTable(2), Options{limits: &tinyLimits})
	f.pauseBackground()
	tx := f.Begin()
	var mark Mark
	for from := 0; from < 400; from += 10 {
		if from == 310 {
			mark = tx.Mark()
		}
		f.check(errors.Join(f.write(tx, nil, pairs(from, from+10)), tx.Relieve(t.Context())))
		if rows, _ := tx.change(testTable).delta.Own().Buffered(); rows >= tinyLimits.flushRows {
			t.Fatalf("the transaction holds %d rows in memory", rows)
		}
	}
	tx.RollbackTo(mark)
	if _, duplicate := errors.AsType[*DuplicateKeyError](f.write(tx, nil, pairs(5, 6))); !duplicate {
		t.Error("a key in a file of the transaction's own was inserted again")
	}
	f.check(errors.Join(f.write(tx, f.addresses(tx, 50, 304), nil), tx.Commit()))
	f.expectNoStrayObjects()
	f.reopen()
	f.expect("rows", f.committed().rows, append(pairs(0, 50), pairs(305, 310)...))
}

// Deletes, an append and a flush all commit while a compaction writes its file.
func TestWritesDuringACompactionSurvive(t *testing.T) {
	var during atomic.Pointer[func()]
	objects := &objstore.Faulty{Store: newObjects(t), Fault: func(op objstore.Operation, _ string) error {
		if op == objstore.OpSyncNames {
			if run := during.Swap(nil); run != nil {
				(*run)()
			}
		}
		return nil
	}}
	f := newFixture(t, integerTable(2), Options{Objects: objects, limits: &tinyLimits})
	f.pauseBackground()
	for from := 0; from < 120; from += 30 {
		f.check(f.insert(pairs(from, from+30)))
	}
	reader := f.Begin()
	writes := func() {
		f.check(f.replace(25, 64, pairs(40, 41)))
		for from := 200; from < 260; from += 20 {
			f.check(f.insert(pairs(from, from+20)))
		}
		must(f.tendBuffers(t.Context(), testTable))
	}
	during.Store(&writes)
	must(f.compact(t.Context(), testTable))
	f.expect("a reader from before", must(f.read(reader, scan.Request{})).rows, pairs(0, 120))
	if reader.Rollback(); len(f.dataFiles()) != 2 {
		t.Errorf("a compaction and a flush leave %v", f.dataFiles())
	}
	for range 2 {
		f.expect("rows", f.committed().rows, slices.Concat(pairs(0, 25), pairs(65, 120), pairs(40, 41), pairs(200, 260)))
		f.reopen()
	}
}

func TestNewIndexStopsACompaction(t *testing.T) {
	reached, resume := make(chan struct{}), make(chan struct{})
	var armed atomic.Bool
	objects := &objstore.Faulty{Store: newObjects(t), Fault: func(op objstore.Operation, _ string) error {
		if op == objstore.OpCreate && armed.Swap(false) {
			close(reached)
			<-resume
		}
		return nil
	}}
	f := newFixture(t, integerTable(2), Options{Objects: objects, limits: &quietLimits})
	f.check(errors.Join(f.insert(pairs(0, 30)), f.insert(pairs(30, 60))))
	armed.Store(true)
	var vacuum sync.WaitGroup
	vacuum.Go(func() {
		if err := f.Vacuum(t.Context(), testTable, false); err != nil {
			t.Error(err)
		}
	})
	<-reached
	go close(resume)
	tx := f.Begin()
	f.check(errors.Join(f.alter(tx, addIndex(schema.Index{ID: 2, Columns: []expr.ColumnID{2}})), tx.Commit()))
	if vacuum.Wait(); !f.Latest().table(testTable).FullyIndexed() {
		t.Error("a file lacks the new index")
	}
	f.expectNoStrayObjects()
}

func TestVacuumOrdersTheMergedFiles(t *testing.T) {
	definition := integerTable(2)
	definition.ClusterBy = []expr.ColumnID{1}
	f := newFixture(t, definition, Options{limits: &quietLimits})
	for offset := range 3 {
		f.check(f.insert(slices.DeleteFunc(pairs(0, 90), func(r row) bool { return int(r[0].Int())%3 != offset })))
	}
	f.check(f.Vacuum(t.Context(), testTable, false))
	files := f.dataFiles()
	if ids, _ := f.ids(scan.Request{}); len(files) != 1 || len(ids) != 90 || !slices.IsSorted(ids) {
		t.Errorf("%v hold %v", files, ids)
	}
	for _, full := range []bool{false, true} {
		if f.check(f.Vacuum(t.Context(), testTable, full)); slices.Equal(f.dataFiles(), files) == full {
			t.Errorf("with full %t, %v became %v", full, files, f.dataFiles())
		}
	}
}

// watchedLog keeps what the metastore is given.
type watchedLog struct {
	durableLog
	changes []*metastore.Change
}

func (l *watchedLog) Commit(changes []*metastore.Change) error {
	l.changes = append(l.changes, changes...)
	return l.durableLog.Commit(changes)
}

// watch restarts the store with cold caches, and counts its reads of objects and its calls to the metastore.
func (f *fixture) watch() (*atomic.Int64, *watchedLog) {
	reads := new(atomic.Int64)
	f.check(f.Close())
	f.options.Objects = &objstore.Faulty{Store: f.options.Objects, Fault: func(op objstore.Operation, _ string) error {
		if op == objstore.OpRead {
			reads.Add(1)
		}
		return nil
	}}
	f.Store = must(Open(f.options))
	f.pauseBackground()
	log := &watchedLog{durableLog: f.meta}
	f.meta = log
	reads.Store(0)
	return reads, log
}

func TestDeletingAPartitionTouchesOnlyMetadata(t *testing.T) {
	definition := integerTable(2)
	definition.Columns[1].Type = types.Text
	definition.PartitionBy = expr.Column(2, types.Text)
	regions := []vector.Value{{Kind: vector.Bytes, Data: []byte("east")}, {Kind: vector.Bytes, Data: []byte("west")}}
	rows := pairs(0, 200)
	for i, r := range rows {
		r[1] = regions[i/100]
	}
	f := newFixture(t, definition, Options{limits: &quietLimits})
	f.check(f.insert(rows))
	reads, log := f.watch()

	tx := f.Begin()
	run := must(must(tx.Table(testTable)).Scan(t.Context(), scan.Request{Columns: []int{scan.RowID}, Filters: []scan.Filter{equals(1, regions[0])}}))
	if !run.Exact(0) {
		t.Error("the filter is left to the executor, which would read its column")
	}
	var addresses []int64
	reader := run.NewReader()
	defer reader.Close()
	for split := range run.Splits() {
		f.check(errors.Join(reader.Open(split), eachRow(reader, 1, func(r row) { addresses = append(addresses, r[0].Int()) })))
	}
	w := must(tx.OpenWriter(t.Context(), testTable))
	w.Lock = func(table.Claim) error { return nil }
	f.check(errors.Join(w.Delete(addresses), w.Finish(), tx.Commit()))
	if change := log.changes[0]; reads.Load() > 0 || len(change.Log) > 0 || len(change.RemovedSegments) != 1 || len(f.dataFiles()) != 1 {
		t.Errorf("the delete made %d reads and the change %+v, and left %v", reads.Load(), change, f.dataFiles())
	}
	f.expect("rows", f.committed().rows, rows[100:])
}

func TestWarmReadsNeedNoStorage(t *testing.T) {
	f := newFixture(t, integerTable(2), Options{limits: &quietLimits})
	f.check(errors.Join(f.insert(pairs(0, 500)), f.replace(7, 7, pairs(7, 8))))
	reads, log := f.watch()
	view := func() scan.Table {
		tx := f.Begin()
		f.expect("lookup", must(f.read(tx, scan.Request{Filters: []scan.Filter{between(0, 20, 29)}})).rows, pairs(20, 30))
		defer func() { f.check(tx.Commit()) }()
		return must(tx.Table(testTable))
	}
	first := view()
	if reads.Swap(0) == 0 {
		t.Error("a cold read touched no file")
	}
	if second := view(); second != first || second.Statistics() != first.Statistics() || reads.Load() > 0 || len(log.changes) > 0 {
		t.Errorf("a warm read made a new view, %d reads or %d calls to the metastore", reads.Load(), len(log.changes))
	}
	if f.check(f.insert(pairs(500, 501))); view() == first {
		t.Error("the view outlives a write")
	}
}
