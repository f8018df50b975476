package cayenne

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"pimento/sql/expr"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/cayenne/schema"
)

const factRows = 1500 * vector.BatchRows

// factTable has a two-column key, and integers, prices, dates, codes and free text.
func factTable() *schema.Table {
	table := integerTable(16)
	table.Indexes[0].Columns = []expr.ColumnID{1, 4}
	for i := range table.Columns {
		switch c := &table.Columns[i]; {
		case i >= 11:
			c.Type = types.Text
		case i >= 8:
			c.Type = types.Date
		case i >= 4:
			c.Type, c.Mod = types.Numeric, types.NumericMod(15, 2)
		}
	}
	return table
}

// factBatches returns rows without their first column.
func factBatches(table *schema.Table) (batches []*vector.Batch) {
	random := rand.New(rand.NewPCG(1, 2))
	words := []string{"quick", "deposits", "sleep", "above", "the", "final", "accounts", "boldly", "pending", "ideas"}
	for range 32 {
		batch := vector.NewBatch(table.Kinds())
		for ; batch.Rows < vector.BatchRows; batch.Rows++ {
			for i, v := range batch.Columns {
				switch {
				case i == 15:
					v.PushString(fmt.Sprint(words[random.IntN(10)], " ", words[random.IntN(10)], " ", random.IntN(999), words[random.IntN(10)], " ", words[random.IntN(10)]))
				case i >= 11:
					v.PushString(words[random.IntN(i-9)])
				case i >= 8:
					vector.Push(v, random.Int32N(2500))
				case i >= 4:
					v.PushDecimal64(random.Int64N([]int64{5000, 1e7, 11, 9}[i-4]), 2)
				case i == 3:
					vector.Push(v, int64(batch.Rows%4))
				default:
					vector.Push(v, random.Int64N(200000))
				}
			}
		}
		batches = append(batches, batch)
	}
	return batches
}

func (f *fixture) loadFacts(batches []*vector.Batch) {
	tx := f.Begin()
	f.check(tx.TruncateTable(testTable))
	w := must(tx.OpenWriter(f.Context(), testTable))
	for first := 0; first < factRows; first += vector.BatchRows {
		batch := batches[first/vector.BatchRows%len(batches)]
		for i := range batch.Rows {
			vector.Values[int64](batch.Columns[0])[i] = int64(first+i) / 4
		}
		f.check(w.Insert(batch))
	}
	f.check(errors.Join(w.Finish(), tx.Commit()))
}

func BenchmarkLoad(b *testing.B) {
	for name, arrange := range map[string]func(*schema.Table){
		"plain":       func(t *schema.Table) { t.Indexes = nil },
		"key":         func(*schema.Table) {},
		"partitioned": func(t *schema.Table) { t.PartitionBy = bucketOf(50, t.Columns[1]) },
		"clustered":   func(t *schema.Table) { t.ClusterBy = []expr.ColumnID{2, 9} },
	} {
		b.Run(name, func(b *testing.B) {
			definition := factTable()
			arrange(definition)
			f, batches := newFixture(b, definition, Options{DataDir: b.TempDir()}), factBatches(definition)
			for b.Loop() {
				f.loadFacts(batches)
			}
		})
	}
}

func BenchmarkScan(b *testing.B) {
	f := newFixture(b, factTable(), Options{DataDir: b.TempDir()})
	f.loadFacts(factBatches(f.schema))
	day := func(n int32) vector.Value { return vector.ValueOf(vector.Int32, n) }
	for name, request := range map[string]scan.Request{
		"whole":    {Columns: []int{4, 5, 6, 8, 11}},
		"filtered": {Columns: []int{5, 6}, Filters: []scan.Filter{{Column: 8, Low: day(365), High: day(730)}, {Column: 4, High: must(types.Numeric.Parse(testEnv, "24", types.NoMod))}}},
		"point":    {Columns: []int{5, 15}, Filters: []scan.Filter{equals(0, int8Value(1234567)), equals(3, int8Value(2))}},
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			var values vector.Vector
			for b.Loop() {
				tx := f.Begin()
				run := must(must(tx.Table(testTable)).Scan(b.Context(), request))
				reader := run.NewReader()
				for split := range run.Splits() {
					err := reader.Open(split)
					for rows := must(reader.Next()); len(rows) > 0; rows = must(reader.Next()) {
						for column := range request.Columns {
							err = errors.Join(err, reader.Read(column, rows, &values))
						}
					}
					if err != nil {
						b.Fatal(err)
					}
				}
				reader.Close()
				tx.Rollback()
			}
		})
	}
}

func BenchmarkUpdateOneRow(b *testing.B) {
	const rows = 100000
	f := newFixture(b, integerTable(2), Options{DataDir: b.TempDir()})
	f.check(f.insert(pairs(0, rows)))
	b.ReportAllocs()
	for id := 0; b.Loop(); id = (id + 7919) % rows {
		tx := f.Begin()
		f.check(errors.Join(f.write(tx, f.addresses(tx, id, id), pairs(id, id+1)), tx.Commit()))
	}
}
