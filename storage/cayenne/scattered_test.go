//go:build integration

package cayenne

import (
	"errors"
	"testing"

	"pimento/sql/expr"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/cayenne/schema"
)

// Each of the scattered rows has its own pair of a tenant and a price in cents.
const tenants, prices, scatteredRows = 2000, 2700, tenants * prices

func cents(n int) vector.Value {
	value := vector.ValueOf(vector.Decimal64, int64(n))
	value.Scale = 2
	return value
}

// loadScattered loads (tenant, price, number) in so many statements.
func loadScattered(t *testing.T, statements int, options Options, arrange func(*schema.Table)) *fixture {
	definition := integerTable(3)
	definition.Indexes, definition.Columns[1].Type, definition.Columns[1].Mod = nil, types.Numeric, types.NumericMod(12, 2)
	arrange(definition)
	options.DataDir = t.TempDir()
	f, batch := newFixture(t, definition, options), vector.NewBatch(definition.Kinds())
	for next := 0; next < scatteredRows; {
		tx := f.Begin()
		w := must(tx.OpenWriter(t.Context(), testTable))
		for end := next + scatteredRows/statements; next < end; f.check(w.Insert(batch)) {
			for batch.Reset(); next < end && batch.Rows < vector.BatchRows; next, batch.Rows = next+1, batch.Rows+1 {
				const stride = 3_337_379 // shares no factor with scatteredRows
				n := next * stride % scatteredRows
				vector.Push(batch.Columns[0], int64(n%tenants))
				batch.Columns[1].PushDecimal64(int64(n/tenants), 2)
				vector.Push(batch.Columns[2], int64(n))
			}
		}
		f.check(errors.Join(w.Finish(), tx.Commit()))
	}
	f.check(f.Checkpoint(t.Context()))
	return f
}

func TestScatteredLookupsReadOnlyTheirRows(t *testing.T) {
	f := loadScattered(t, 3, Options{}, func(*schema.Table) {})
	tx := f.Begin()
	f.check(errors.Join(f.alter(tx, addIndex(schema.Index{ID: 1, Name: "pair", Columns: []expr.ColumnID{1, 2}, Unique: true})), tx.Commit()))
	f.reopen()
	everyTenant := scan.Filter{Kind: scan.In}
	for tenant := range tenants {
		everyTenant.Values = append(everyTenant.Values, int8Value(tenant))
	}
	hint := everyTenant
	hint.Optional = true
	tenant, price := equals(0, int8Value(1234)), equals(1, cents(567))
	for name, c := range map[string]struct {
		filters []scan.Filter
		rows    int
		index   string
	}{
		"both":                     {[]scan.Filter{tenant, price}, 1, "pair"},
		"prefix":                   {[]scan.Filter{tenant}, prices, "pair"},
		"prefix and range":         {[]scan.Filter{tenant, {Column: 1, Low: cents(100), High: cents(110), HighOpen: true}}, 10, "pair"},
		"a long list":              {[]scan.Filter{everyTenant, price}, tenants, "pair"},
		"a narrow hint":            {[]scan.Filter{hint, price}, tenants, "pair"},
		"a hint that all rows fit": {[]scan.Filter{hint, equals(2, int8Value(9))}, 1, ""},
	} {
		got := f.committed(c.filters...)
		if len(got.rows) != c.rows || got.counters.Index != c.index || c.index != "" && got.counters.Zones.Read > int64(c.rows) {
			t.Errorf("%s: %d rows and %+v, want %d rows through %q", name, len(got.rows), got.counters, c.rows, c.index)
		}
	}
}

func TestScatteredRowsAreClusteredByBothColumns(t *testing.T) {
	for name, c := range map[string]struct {
		statements int
		options    Options
	}{
		"one load":      {1, Options{}},
		"small files":   {1, Options{TargetFileBytes: 1 << 20}},
		"little memory": {1, Options{WriteBytes: 128 << 20}},
		"many loads":    {108, Options{}},
	} {
		f := loadScattered(t, c.statements, c.options, func(t *schema.Table) { t.ClusterBy = []expr.ColumnID{1, 2} })
		for _, filter := range []scan.Filter{between(0, 990, 1009), {Column: 1, Low: cents(700), High: cents(726)}} {
			got := f.committed(filter)
			zones := got.counters.Zones
			t.Logf("%s, column %d: %d files, zones %+v", name, filter.Column, len(f.dataFiles()), zones)
			if len(got.rows) != scatteredRows/100 || 2*zones.Read > zones.Skipped {
				t.Errorf("%s: 1%% of column %d gave %d rows and the zones %+v", name, filter.Column, len(got.rows), zones)
			}
		}
	}
}
