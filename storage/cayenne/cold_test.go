package cayenne

import (
	"errors"
	"math/rand/v2"
	"testing"
	"time"

	"pimento/sql/expr"
	"pimento/storage/cayenne/datafile"
	"pimento/storage/cayenne/schema"
)

func (f *fixture) coldRows() (rows int) {
	for segment := range f.Latest().Version(testTable).Segments {
		if isCold(segment) {
			rows += segment.File.Rows
		}
	}
	return rows
}

func TestFilesMoveToTheColdTierPastItsSize(t *testing.T) {
	cold := newObjects(t)
	f := newFixture(t, integerTable(2), Options{limits: &quietLimits, Cold: cold, Tier: schema.Tier{WarmMaxBytes: 1 << 30, Interval: time.Hour, FileBytes: 1 << 20}})
	promote := func() {
		_, err := f.promote(t.Context(), testTable)
		f.check(err)
	}
	tx := f.Begin()
	f.check(errors.Join(f.write(tx, nil, pairs(0, 1000)), tx.Commit()))
	if promote(); f.coldRows() != 0 {
		t.Fatalf("%d rows left a table below the size", f.coldRows())
	}

	f.options.Tier.WarmMaxBytes = 1
	f.reopen()
	promote()
	f.reopen()
	if files := must(cold.List("tables")); f.coldRows() != 1000 || len(files) == 0 || len(f.dataFiles()) != 0 {
		t.Fatalf("%d cold rows in %q, and the warm files %q", f.coldRows(), files, f.dataFiles())
	}
	f.expect("the cold rows", f.committed().rows, pairs(0, 1000))

	f.check(f.Close())
	without := f.options
	without.Cold = nil
	if _, err := Open(without); !errors.Is(err, errNoColdTier) {
		t.Errorf("without its cold tier: %v", err)
	}
	f.Store = must(Open(f.options))
}

func TestColdFilesAreClustered(t *testing.T) {
	const files, span = 8, 1 << 20
	definition := integerTable(2)
	definition.Indexes, definition.ClusterBy = nil, []expr.ColumnID{1, 2}
	f := newFixture(t, definition, Options{Cold: newObjects(t), Tier: schema.Tier{WarmMaxBytes: 1, Interval: time.Hour, FileBytes: 1 << 30}})
	f.pauseBackground()
	random := rand.New(rand.NewPCG(1, 1))
	for range files {
		rows := make([]row, 8*datafile.ZoneRows)
		for i := range rows {
			rows[i] = row{int8Value(random.IntN(span)), int8Value(random.IntN(span))}
		}
		f.check(f.insert(rows))
	}
	if must(f.promote(t.Context(), testTable)); f.coldRows() != files*8*datafile.ZoneRows {
		t.Fatalf("%d rows are cold", f.coldRows())
	}
	for column := range 2 {
		if zones := f.committed(between(column, span/3, span/3+span/100)).counters.Zones; zones.Read*3 > zones.Skipped {
			t.Errorf("1%% of column %d: %+v", column, zones)
		}
	}
}
