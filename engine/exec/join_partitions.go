package exec

import (
	"slices"

	"pimento/planner/plan"
	"pimento/sql/expr"
	"pimento/sql/scan"
)

// joinByPartition joins each partition of one table with its like in the
// other, so that only that many rows are in memory at a time.
func (r *run) joinByPartition(n *plan.Join, wanted expr.ColumnSet) (*stream, error) {
	scans := []*plan.Scan{plan.OnlyScan(n.Left), plan.OnlyScan(n.Right)}
	var keys []string
	for _, s := range scans {
		contents, err := r.Catalog.Contents(s.Table)
		if err != nil {
			return nil, err
		}
		partitioned, ok := contents.(scan.Partitioned)
		if !ok || s.Table.FallsBack() {
			return r.join(n, wanted)
		}
		keys = append(keys, partitioned.PartitionKeys()...)
	}
	slices.Sort(keys)
	keys = slices.Compact(keys)
	return newStream(r.newHashJoin(n, wanted).output, func() (source, error) {
		return source{splits: len(keys), newReader: func(emit push) reader {
			return reader{read: func(split int) error {
				part := &run{statementRun: r.statementRun, workers: max(r.workers/len(keys), 1), parent: r, outer: r.outer,
					partitions: map[*plan.Scan]*string{scans[0]: &keys[split], scans[1]: &keys[split]}}
				r.mu.Lock()
				part.keyFilters = map[*plan.Scan][]keyFilter{scans[0]: slices.Clip(r.keyFilters[scans[0]]), scans[1]: slices.Clip(r.keyFilters[scans[1]])}
				r.mu.Unlock()
				s, err := part.join(n, wanted)
				if err != nil {
					return err
				}
				return part.ordered(s, emit)
			}}
		}}, nil
	}), nil
}
