package table

import (
	"pimento/sql/scan"
	"pimento/sql/vector"
	"pimento/storage/cayenne/schema"
	"pimento/storage/cayenne/stats"
)

// staleFraction is the share of a table's rows that may change before its columns are estimated again.
const staleFraction = 10

// estimates are the columns' statistics as of some version.
type estimates struct {
	rows, churn int
	columns     []scan.ColumnStatistics
}

// Statistics implements scan.Table. Rows is exact. The columns' figures, their
// bounds included, may be those of a slightly different version, so that a
// stream of small commits does not merge every sketch again and again.
func (v *Version) Statistics() *scan.Statistics {
	if cached := v.statistics.Load(); cached != nil {
		return cached
	}
	known := v.estimates.Load()
	if known == nil || max(v.churn-known.churn, known.churn-v.churn)*staleFraction > known.rows {
		known = &estimates{rows: v.liveRows, churn: v.churn}
		for i := range v.Schema.Columns {
			known.columns = append(known.columns, v.estimate(&v.Schema.Columns[i]))
		}
		v.estimates.Store(known)
	}
	statistics := &scan.Statistics{Rows: float64(v.liveRows), Columns: known.columns}
	v.statistics.Store(statistics)
	return statistics
}

// Analyze discards the columns' figures, for this version and later ones, and works them out again.
func (v *Version) Analyze() {
	v.estimates.Store(nil)
	v.statistics.Store(nil)
	v.Statistics()
}

// Bounds implements scan.Bounded. Those of integers are values of the column, as long as no row is deleted.
func (v *Version) Bounds(column int) (scan.Bounds, bool) {
	if column == scan.RowID {
		return scan.Bounds{}, false
	}
	definition := &v.Schema.Columns[column]
	if t := definition.Type; t.Kind < vector.Int16 || t.Kind > vector.Int64 || t.SortForm != nil {
		return scan.Bounds{}, false
	}
	for s := range v.Segments {
		if s.Deleted.Len() > 0 {
			return scan.Bounds{}, false
		}
	}
	b := v.summarize(definition).Bounds()
	if b.Nulls == b.Rows {
		return scan.Bounds{}, true
	}
	return scan.Bounds{Min: b.Min, Max: b.Max, Values: int64(b.Rows - b.Nulls)}, b.Min.Kind == definition.Type.Kind && b.Max.Kind == definition.Type.Kind
}

func (v *Version) summarize(column *schema.Column) *stats.Collector {
	all := stats.NewCollector(column.Type)
	for s := range v.Segments {
		if s.File != nil {
			all.Add(s.File.Summary(column))
			continue
		}
		for block := 0; block*blockRows < s.Rows(); block++ {
			all.Add(s.blockSummary(column, block))
		}
	}
	return all
}

func (v *Version) estimate(column *schema.Column) scan.ColumnStatistics {
	all := v.summarize(column)
	bounds := all.Bounds()
	nulls := float64(bounds.Nulls) / float64(max(bounds.Rows, 1)) * float64(v.liveRows)
	distinct := min(all.Distinct(), float64(v.liveRows)-nulls)
	for _, x := range v.Schema.Indexes {
		if x.Unique && len(x.Columns) == 1 && x.Columns[0] == column.ID {
			distinct = float64(v.liveRows) - nulls
		}
	}
	return scan.ColumnStatistics{Distinct: distinct, Nulls: nulls, Min: bounds.Min, Max: bounds.Max}
}

// blockSummary returns a column's statistics in one block of a buffer.
func (s *Segment) blockSummary(column *schema.Column, block int) stats.Summary {
	if at := s.Buffer.Schema().Position(column.ID); at >= 0 {
		return s.Buffer.Summary(at, block)
	}
	return stats.Repeated(column.Type, column.Missing, min(blockRows, s.Rows()-block*blockRows))
}
