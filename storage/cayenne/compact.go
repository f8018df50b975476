package cayenne

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"pimento/storage/cayenne/table"
)

// deadFraction is the share of a file's rows that may be deleted before compaction rewrites it.
const deadFraction = 8

// maxMergeFiles bounds the search for files to merge.
const maxMergeFiles = 256

// adjacent returns the runs of chosen segments, each within one partition and one tier, and small enough for one rewrite.
func (l *limits) adjacent(v *table.Version, chosen func(*table.Segment) bool) (runs [][]table.Segment) {
	for _, p := range v.Partitions {
		for start, end := 0, 0; start < len(p.Segments); start = max(end, start+1) {
			rows := 0
			for end = start; end < len(p.Segments) && rows < l.rewriteRows && chosen(&p.Segments[end]) && isCold(&p.Segments[end]) == isCold(&p.Segments[start]); end++ {
				rows += p.Segments[end].Rows()
			}
			if end > start {
				runs = append(runs, p.Segments[start:end])
			}
		}
	}
	return runs
}

// isSmall reports whether a segment is a warm file that merging would enlarge.
func (s *Store) isSmall(v *table.Version, segment *table.Segment) bool {
	f := segment.File
	return isWarm(segment) && !f.Full && int64(f.Size) < s.targetFileBytes(v.Schema)/2 && f.Rows < s.options.limits.rewriteRows/2
}

// mergeable returns runs of at least fewest small files, of which none has
// more rows than the others together. A row's file thus doubles with each
// merge, which makes both the copying and the number of files logarithmic.
func (s *Store) mergeable(v *table.Version, fewest int) (runs [][]table.Segment) {
	for _, p := range v.Partitions {
		for rest := p.Segments; len(rest) >= fewest; {
			n := s.balanced(v, rest)
			if n < fewest {
				rest = rest[1:]
				continue
			}
			runs, rest = append(runs, rest[:n]), rest[n:]
		}
	}
	return runs
}

// balanced returns the length of the longest prefix that is fit to merge.
func (s *Store) balanced(v *table.Version, segments []table.Segment) (n int) {
	l, rows, total, largest := s.options.limits, 0, 0, 0
	for i := 0; i < min(len(segments), maxMergeFiles) && rows < l.rewriteRows && s.isSmall(v, &segments[i]); i++ {
		weight := max(segments[i].LiveRows(), l.tinyRows)
		rows, total, largest = rows+segments[i].Rows(), total+weight, max(largest, weight)
		if 2*largest <= total {
			n = i + 1
		}
	}
	return n
}

func (l *limits) isSparse(s *table.Segment) bool {
	return s.File != nil && s.Deleted.Len() >= max(l.deadRows, s.Rows()/deadFraction)
}

// compact is one step of the compactor. It merges small files, or else drops deleted rows.
func (s *Store) compact(ctx context.Context, id TableID) (again bool, err error) {
	l := s.options.limits
	return s.rewriteTable(ctx, id, policy{lanes: fileLane, inputs: func(v *table.Version) [][]table.Segment {
		if runs := s.mergeable(v, l.mergeFiles); len(runs) > 0 {
			return runs
		}
		return l.adjacent(v, l.isSparse)
	}})
}

func isBufferOrHasDeletions(s *table.Segment) bool { return isBuffer(s) || s.Deleted.Len() > 0 }

// Checkpoint leaves every table's files holding exactly its live rows. It needs
// no lock of the caller's, and passes over a table whose indexes a transaction
// is changing. Replaced files go once older transactions end.
func (s *Store) Checkpoint(ctx context.Context) error {
	large, small := make(chan struct{}, 1), make(chan struct{}, parallelSmallTables)
	group, ctx := errgroup.WithContext(ctx)
	for _, state := range s.Latest().tables {
		turn := large
		if state.LiveRows() <= smallTableRows {
			turn = small
		}
		turn <- struct{}{}
		group.Go(func() error {
			defer func() { <-turn }()
			return guard(func() error {
				return s.settle(ctx, state.id, func(v *table.Version) [][]table.Segment { return s.options.limits.adjacent(v, isBufferOrHasDeletions) })
			})
		})
	}
	return group.Wait()
}

// Small tables, such as the partitions of one, take little memory and mostly
// wait for syncs. Checkpoint rewrites several at once, so that they share commits.
const (
	smallTableRows      = 4096
	parallelSmallTables = 16
)

// Vacuum is Checkpoint for one table, and also merges its adjacent small
// files. If full is set it rewrites every file.
func (s *Store) Vacuum(ctx context.Context, id TableID, full bool) error {
	return s.settle(ctx, id, func(v *table.Version) [][]table.Segment {
		runs := s.options.limits.adjacent(v, func(segment *table.Segment) bool {
			return full || isBufferOrHasDeletions(segment) || s.isSmall(v, segment)
		})
		return slices.DeleteFunc(runs, func(run []table.Segment) bool { return !full && len(run) == 1 && !isBufferOrHasDeletions(&run[0]) })
	})
}

// settleRounds is enough compactions for any backlog, and ends the work if writers keep adding more.
const settleRounds = 8

// settle rewrites segments, and then does what the background otherwise would
// while the caller looks at the files.
func (s *Store) settle(ctx context.Context, id TableID, inputs func(*table.Version) [][]table.Segment) error {
	_, err := s.rewriteTable(ctx, id, policy{lanes: bothLanes, inputs: inputs})
	for round, again := 0, true; round < settleRounds && again && err == nil; round++ {
		again, err = s.compact(ctx, id)
	}
	if err != nil {
		return err
	}
	// A rewrite that has just done the work still holds the files that it replaced.
	return s.gates.pass(ctx, id, bothLanes, func(context.Context) error { return nil })
}

// Analyze estimates a table's statistics afresh.
func (s *Store) Analyze(id TableID) {
	if state := s.Latest().table(id); state != nil {
		state.Analyze()
	}
}
