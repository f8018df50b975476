package table

import (
	"math"

	"pimento/sql/scan"
	"pimento/sql/vector"
	"pimento/storage/cayenne/datafile"
	"pimento/storage/cayenne/stats"
)

// Spans implements scan.Spanned, from the bounds of zones and blocks.
func (t *tableScan) Spans(column int) []scan.Span {
	position := t.request.Columns[column]
	if position == scan.RowID {
		return nil
	}
	definition := &t.version.Schema.Columns[position]
	if kind := definition.Type.Kind; kind < vector.Int16 || kind > vector.Int64 || definition.Type.SortForm != nil {
		return nil
	}
	var zones datafile.Column
	spans := make([]scan.Span, 0, len(t.splits))
	for i, s := range t.spans {
		if len(spans) < len(t.splits) && t.splits[len(spans)] == i {
			spans = append(spans, scan.Span{Low: math.MaxInt64, High: math.MinInt64})
		}
		var bounds stats.Bounds
		var err error
		if s.hits != nil {
			return nil
		} else if s.segment.File == nil {
			bounds = s.segment.blockSummary(definition, s.start/blockRows).Bounds
		} else if err = zones.Bind(s.segment.File, definition); err == nil {
			bounds, err = zones.ZoneBounds(s.start / datafile.ZoneRows)
		}
		if err == nil && bounds.Nulls == bounds.Rows {
			continue
		} else if err != nil || bounds.Min.IsNull() || bounds.Max.IsNull() { // a reader will meet the error
			return nil
		}
		last := &spans[len(spans)-1]
		last.Low, last.High = min(last.Low, bounds.Min.Int()), max(last.High, bounds.Max.Int())
	}
	return spans
}
