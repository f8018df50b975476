package exec

import (
	"slices"

	"pimento/planner/plan"
	"pimento/sql/scan"
	"pimento/sql/vector"
)

// fromBounds answers the extremes and counts of a whole table from what it knows of its columns. It returns nil if rows must be read.
func (r *run) fromBounds(n *plan.Aggregate) (*stream, error) {
	table, isScan := n.Input.(*plan.Scan)
	if !isScan || len(n.Keys)+len(table.Filters) > 0 || len(table.Output) == 0 || table.Pushed != nil || table.Table.IsRemote() || table.Table.FallsBack() ||
		r.NoShortcuts || r.partitions != nil {
		return nil, nil
	}
	contents, err := r.Catalog.Contents(table.Table)
	bounded, isBounded := contents.(scan.Bounded)
	if err != nil || !isBounded {
		return nil, err
	}
	row := r.newBatch(n.Columns())
	for i, call := range n.Calls {
		if call.Distinct || call.Filter != 0 || call.Func.Routine != 0 || len(call.Args) > 1 || !slices.Contains([]string{"count", "min", "max"}, call.Func.Name) {
			return nil, nil
		}
		bounds, isExact := scan.Bounds{Values: int64(contents.Statistics().Rows)}, true
		if len(call.Args) > 0 {
			bounds, isExact = bounded.Bounds(table.Positions[slices.Index(table.Output, call.Args[0])])
		}
		if !isExact {
			return nil, nil
		}
		row.Columns[i].PushValue(map[string]vector.Value{"count": vector.ValueOf(vector.Int64, bounds.Values), "min": bounds.Min, "max": bounds.Max}[call.Func.Name])
	}
	row.Rows = 1
	return serialStream(n.Columns(), func(emit push) error { return emit(row) }), nil
}
