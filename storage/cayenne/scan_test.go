package cayenne

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"pimento/sql/expr"
	"pimento/sql/scan"
	"pimento/sql/vector"
	"pimento/storage/cayenne/datafile"
)

// ids returns the first column of the rows that a scan gives, and whether every filter was exact.
func (f *fixture) ids(request scan.Request) (ids []int64, exact bool) {
	tx := f.Begin()
	defer tx.Rollback()
	request.Columns = []int{0}
	run := must(must(tx.Table(testTable)).Scan(f.Context(), request))
	reader := run.NewReader()
	defer reader.Close()
	var values, flat vector.Vector
	for split := range run.Splits() {
		f.check(reader.Open(split))
		for rows := must(reader.Next()); len(rows) > 0; rows = must(reader.Next()) {
			f.check(reader.Read(0, rows, &values))
			ids = append(ids, vector.Values[int64](values.Flat(&flat))...)
		}
	}
	return ids, run.Exact(0)
}

// Zones that each hold a few awkward values must never hide a row, and exact filters must add none.
func TestZonesKeepEveryMatch(t *testing.T) {
	const zones, distinctRows = 4, 32
	for seed, awkward := range []bool{false, true} {
		f, g := newFixture(t, everyType(), Options{}), newGenerator(uint64(seed))
		var patterns [zones][]row
		var rows []row
		for zone := range zones {
			patterns[zone] = g.rows(sequence(0, distinctRows), awkward)
			for i := range datafile.ZoneRows {
				rows = append(rows, append(row{int8Value(len(rows))}, patterns[zone][i%distinctRows][1:]...))
			}
		}
		f.check(f.insert(rows))
		for _, stage := range []string{"buffer", "file"} {
			for range 200 {
				filter := g.filter(0)
				if filter.Column == 0 {
					continue
				}
				var passing [zones][distinctRows]bool
				want := 0
				for i := range zones * distinctRows {
					if f.passes(patterns[i/distinctRows][i%distinctRows], []scan.Filter{filter}) {
						passing[i/distinctRows][i%distinctRows], want = true, want+datafile.ZoneRows/distinctRows
					}
				}
				ids, exact := f.ids(scan.Request{Filters: []scan.Filter{filter}})
				returned := len(ids)
				ids = slices.DeleteFunc(ids, func(id int64) bool { return !passing[id/datafile.ZoneRows][id%distinctRows] })
				if len(ids) != want || exact && returned != want {
					t.Fatalf("%s: %s %+v gave %d rows, of which %d pass; want %d", stage, samples[filter.Column-1].name, filter, returned, len(ids), want)
				}
			}
			f.check(f.Checkpoint(t.Context()))
		}
	}
}

func TestPruningAndIndexesAreReported(t *testing.T) {
	const rows = 3 * datafile.ChunkRows
	f := newFixture(t, integerTable(2), Options{TargetFileBytes: 1})
	f.check(f.insert(pairs(0, rows)))
	for _, c := range []struct {
		filter scan.Filter
		rows   int
		want   scan.Counters
	}{
		{equals(1, int8Value(50)), 1, scan.Counters{Files: scan.Count{Read: 1, Skipped: 2}, Zones: scan.Count{Read: 1, Skipped: 23}}},
		{equals(0, int8Value(70000)), 1, scan.Counters{Files: scan.Count{Read: 1, Skipped: 2}, Zones: scan.Count{Read: 1, Skipped: 23}, Index: "pkey"}},
		{between(0, 65530, 65539), 10, scan.Counters{Files: scan.Count{Read: 2, Skipped: 1}, Zones: scan.Count{Read: 2, Skipped: 22}, Index: "pkey"}},
		{between(0, 100, 10099), 10000, scan.Counters{Files: scan.Count{Read: 1, Skipped: 2}, Zones: scan.Count{Read: 2, Skipped: 22}}},
	} {
		if got := f.committed(c.filter); len(got.rows) != c.rows || got.counters != c.want {
			t.Errorf("%+v gave %d rows and %+v, want %d and %+v", c.filter, len(got.rows), got.counters, c.rows, c.want)
		}
	}
	if ids, _ := f.ids(scan.Request{}); len(ids) != rows || !slices.IsSorted(ids) {
		t.Error("a scan does not keep the order of insertion")
	}
}

func TestPartitionsArePrunedAndSpilled(t *testing.T) {
	definition := integerTable(2)
	definition.PartitionBy = bucketOf(10, definition.Columns[1])
	small := *limitsFor(0)
	small.pileBytes = 200 << 10
	f := newFixture(t, definition, Options{limits: &small})
	f.check(f.insert(pairs(0, 50000)))
	if got := f.dataFiles(); len(got) != 10 {
		t.Errorf("a load into 10 partitions wrote %v", got)
	}
	f.expectNoStrayObjects()
	got := f.committed(equals(1, int8Value(250000)))
	if f.expect("one value", got.rows, pairs(25000, 25001)); got.counters.Partitions != (scan.Count{Read: 1, Skipped: 9}) {
		t.Errorf("partitions: %+v", got.counters.Partitions)
	}
	if ids, _ := f.ids(scan.Request{}); len(slices.Compact(slices.Sorted(slices.Values(ids)))) != 50000 {
		t.Errorf("the spills returned %d rows", len(ids))
	}
}

func TestClusteringNarrowsEveryColumn(t *testing.T) {
	const rows, span = 64 * datafile.ZoneRows, 1 << 20
	definition := integerTable(2)
	definition.Indexes, definition.ClusterBy = nil, []expr.ColumnID{1, 2}
	f, random := newFixture(t, definition, Options{}), rand.New(rand.NewPCG(1, 1))
	batch := vector.NewBatch(definition.Kinds())
	for ; batch.Rows < rows; batch.Rows++ {
		vector.Push(batch.Columns[0], random.Int64N(span))
		vector.Push(batch.Columns[1], random.Int64N(span))
	}
	tx := f.Begin()
	w := must(tx.OpenWriter(t.Context(), testTable))
	f.check(w.Insert(batch))
	f.check(w.Finish())
	f.check(tx.Commit())
	for column := range 2 {
		if zones := f.committed(between(column, span/3, span/3+span/100)).counters.Zones; zones.Read*3 > zones.Skipped {
			t.Errorf("1%% of column %d: %+v", column, zones)
		}
	}
}

func TestStatistics(t *testing.T) {
	f := newFixture(t, integerTable(2), Options{})
	// The first goes to a file and the second to a buffer.
	for _, ids := range [][]int{sequence(0, 40000), sequence(40000, 50000)} {
		var rows []row
		for _, id := range ids {
			if rows = append(rows, row{int8Value(id), int8Value(id / 10)}); id%5 == 0 {
				rows[len(rows)-1][1] = vector.Value{}
			}
		}
		f.check(f.insert(rows))
	}
	f.reopen()
	tx := f.Begin()
	defer tx.Rollback()
	statistics := must(tx.Table(testTable)).Statistics()
	c := statistics.Columns[1]
	if got := fmt.Sprint(statistics.Rows, statistics.Columns[0].Distinct, c.Nulls, c.Min.Int(), c.Max.Int()); got != "50000 50000 10000 0 4999" {
		t.Errorf("rows, distinct keys, NULLs and bounds are %s", got)
	}
	if c.Distinct < 4500 || c.Distinct > 5500 {
		t.Errorf("5000 distinct values are estimated as %v", c.Distinct)
	}
}
