package cayenne

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"pimento/sql/expr"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
	"pimento/storage/cayenne/schema"
	"pimento/storage/metastore"
	"pimento/storage/objstore"
)

// faultyLog fails a commit before it reaches the metastore, or loses the answer.
type faultyLog struct {
	durableLog
	fault func(objstore.Operation, string) error
}

const opCommit, opAcknowledge objstore.Operation = "commit", "acknowledge"

func (l faultyLog) Commit(changes []*metastore.Change) error {
	if err := l.fault(opCommit, ""); err != nil {
		return err
	}
	if err := l.durableLog.Commit(changes); err != nil {
		return err
	}
	if err := l.fault(opAcknowledge, ""); err != nil {
		return fmt.Errorf("%w: %w", metastore.ErrUnknownOutcome, err)
	}
	return nil
}

// Each step of a small commit, a large one and each kind of rewrite fails in turn.
func TestFaultAtEveryStep(t *testing.T) {
	limits := quietLimits
	limits.pileBytes, limits.flushRows = 1<<10, 60
	before := append(pairs(1, 30), pairs(30, 35)...)
	update := func(rows []row) func(*fixture) error {
		return func(f *fixture) error { return f.replace(25, 34, rows) }
	}
	streamed := func(f *fixture) error {
		tx := f.Begin()
		defer tx.Rollback()
		for from := 100; from < 180; from += 20 {
			if err := f.write(tx, nil, pairs(from, from+20)); err != nil {
				return err
			}
			if err := tx.Relieve(f.Context()); err != nil {
				return err
			}
		}
		return tx.Commit()
	}
	flush := func(f *fixture) error {
		_, err := f.flush(f.Context(), testTable, nil)
		return err
	}
	index := func(f *fixture) error {
		tx, next := f.Begin(), *f.schema
		defer tx.Rollback()
		next.Indexes = []schema.Index{{ID: 2, Columns: []expr.ColumnID{2}, Unique: true}}
		if err := tx.AlterTable(f.Context(), testTable, &next); err != nil {
			return err
		}
		return tx.Commit()
	}
	for name, c := range map[string]struct {
		run   func(*fixture) error
		after []row
	}{
		"small":      {update(pairs(100, 105)), append(pairs(1, 25), pairs(100, 105)...)},
		"large":      {update(pairs(100, 190)), append(pairs(1, 25), pairs(100, 190)...)},
		"streamed":   {streamed, append(pairs(1, 35), pairs(100, 180)...)},
		"flush":      {flush, before},
		"compaction": {func(f *fixture) error { return f.Vacuum(f.Context(), testTable, true) }, before},
		"index":      {index, before},
		"checkpoint": {func(f *fixture) error { return f.Checkpoint(f.Context()) }, before},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for step := int64(1); runWithFault(t, &limits, step, c.run, before, c.after); step++ {
			}
		})
	}
}

// runWithFault fails the given write operation of run, and reports whether there was one.
func runWithFault(t *testing.T, limits *limits, step int64, run func(*fixture) error, before, after []row) bool {
	var left atomic.Int64
	var failed objstore.Operation
	fault := func(op objstore.Operation, _ string) error {
		if op == objstore.OpRead || op == objstore.OpRemove || left.Add(-1) != 0 {
			return nil
		}
		failed = op
		return syscall.ENOSPC
	}
	definition := integerTable(2)
	definition.PartitionBy = bucketOf(2, definition.Columns[0])
	f := newFixture(t, definition, Options{limits: limits, Objects: &objstore.Faulty{Store: newObjects(t), Fault: fault}})
	f.pauseBackground()
	f.meta = faultyLog{f.meta, fault}
	f.check(f.insert(pairs(0, 30)))
	tx := f.Begin()
	f.check(errors.Join(f.write(tx, f.addresses(tx, 0, 0), pairs(30, 35)), tx.Commit()))

	left.Store(step)
	err := run(f)
	left.Store(0)
	if failed == "" {
		f.check(err)
		return false
	}
	what := fmt.Sprintf("step %d (%s)", step, failed)
	// Of a checkpoint's rewrites, one that finds the store stopped may be the first to report.
	if refused := f.writable() != nil && pgerror.Is(err, pgerror.IOError); !refused && !pgerror.Is(err, pgerror.DiskFull) {
		t.Fatalf("%s gave %v", what, err)
	}
	f.expect(what, f.committed().rows, before)
	want := after
	switch failed {
	case objstore.OpSync, objstore.OpSyncNames:
		want = before
		fallthrough
	case opAcknowledge:
		if err := f.insert(pairs(500, 501)); !pgerror.Is(err, pgerror.IOError) {
			t.Fatalf("a write after %s gave %v", what, err)
		}
	default:
		f.expectNoStrayObjects()
		f.check(run(f))
	}
	f.options.limits = &quietLimits
	f.reopen()
	f.expect(what+" and a restart", f.committed().rows, want)
	f.expectNoStrayObjects()
	return true
}

func TestDamagedFilesAreNamed(t *testing.T) {
	flip := func(fraction float64) func(string) error {
		return func(path string) error {
			data := must(os.ReadFile(path))
			data[int(fraction*float64(len(data)-1))] ^= 0x55
			return os.WriteFile(path, data, 0o600)
		}
	}
	cut := func(path string) error { return os.Truncate(path, 10) }
	for _, suffix := range []string{".vortex", ".index"} {
		for i, damage := range []func(string) error{flip(0.05), flip(1), cut, os.Remove} {
			dir := t.TempDir()
			f := newFixture(t, integerTable(2), Options{MetadataDir: dir, DataDir: dir, limits: &tinyLimits})
			var rows []row
			for id := range 200 {
				rows = append(rows, row{int8Value(id), int8Value(id * id * id * id * id * id * id * id)})
			}
			f.check(f.insert(rows))
			path := must(filepath.Glob(filepath.Join(dir, "tables", "*", "*"+suffix)))[0]
			f.check(damage(path))
			f.reopen()
			tx := f.Begin()
			_, err := f.read(tx, scan.Request{Filters: []scan.Filter{between(0, 0, 199)}})
			if tx.Rollback(); !pgerror.Is(err, pgerror.DataCorrupted) || !strings.Contains(err.Error(), path) {
				t.Errorf("damage %d to %s gave %v", i, path, err)
			}
		}
	}
}

func TestOpenRefuses(t *testing.T) {
	f := newFixture(t, integerTable(2), Options{DataDir: t.TempDir(), limits: &tinyLimits})
	f.check(f.insert(pairs(0, 50)))
	other := newFixture(t, integerTable(2), Options{DataDir: t.TempDir()})
	open := func(metadataDir, dataDir string) error {
		options := f.options
		options.MetadataDir, options.DataDir = metadataDir, dataDir
		store, err := Open(options)
		if err == nil {
			return store.Close()
		}
		return err
	}
	if err := open(f.options.MetadataDir, t.TempDir()); !errors.Is(err, ErrInUse) {
		t.Errorf("a metastore in use: %v", err)
	}
	if err := open(t.TempDir(), f.options.DataDir); !errors.Is(err, ErrInUse) {
		t.Errorf("a data directory in use: %v", err)
	}
	f.check(errors.Join(f.Close(), other.Close()))
	for want, err := range map[string]error{
		"is missing":      open(t.TempDir(), f.options.DataDir),
		"does not belong": open(other.options.MetadataDir, f.options.DataDir),
		"are not in":      open(f.options.MetadataDir, t.TempDir()),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	f.reopen()
	f.expect("after the refusals", f.committed().rows, pairs(0, 50))

	db := must(sql.Open("sqlite3", filepath.Join(other.options.MetadataDir, metastoreName)))
	must(db.Exec(fmt.Sprint("PRAGMA user_version = ", metastore.Format+1)))
	f.check(db.Close())
	if err := open(other.options.MetadataDir, other.options.DataDir); !errors.Is(err, metastore.ErrNewerFormat) {
		t.Errorf("a newer format: %v", err)
	}
}

func TestSweepTakesOnlyItsOwnFiles(t *testing.T) {
	f := newFixture(t, integerTable(2), Options{DataDir: t.TempDir(), limits: &tinyLimits})
	uncommitted := f.Begin()
	f.check(f.write(uncommitted, nil, pairs(0, 50)))
	foreign := filepath.Join(f.options.DataDir, "tables", "7", "copy.vortex")
	f.check(os.WriteFile(foreign, nil, 0o600))
	f.reopen()
	if names := must(f.Store.options.Objects.List("tables")); !slices.Equal(names, []string{"tables/7/copy.vortex"}) {
		t.Errorf("the sweep left %v", names)
	}
	if err := uncommitted.Commit(); !pgerror.Is(err, pgerror.AdminShutdown) {
		t.Errorf("a commit to a closed store gave %v", err)
	}
}
