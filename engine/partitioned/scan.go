package partitioned

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"pimento/catalog/partition"
	"pimento/sql/scan"
)

// Scan implements scan.Table.
func (t *Table) Scan(ctx context.Context, request scan.Request) (scan.Scan, error) {
	leaves := t.tree.Prune(&request)
	s := &union{partitions: scan.Count{Read: int64(len(leaves)), Skipped: int64(len(t.tree.Leaves) - len(leaves))}}
	for _, leaf := range leaves {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		contents, columns, err := t.read(leaf, request.Columns)
		if err != nil {
			return nil, err
		}
		own := scan.Request{Env: request.Env, Columns: columns, Filters: t.filtersIn(leaf, request.Filters),
			NoPruning: request.NoPruning, NoIndexes: request.NoIndexes, Counted: request.Counted}
		for _, arm := range request.Alternatives {
			own.Alternatives = append(own.Alternatives, t.filtersIn(leaf, arm))
		}
		part, err := contents.Scan(ctx, own)
		if err != nil {
			return nil, err
		}
		s.isLoose = s.isLoose || len(own.Filters) < len(request.Filters)
		s.parts, s.ends = append(s.parts, part), append(s.ends, s.Splits()+part.Splits())
	}
	return s, nil
}

// filtersIn gives each filter a leaf's column. It leaves out those on a hidden column that the leaf lacks.
func (t *Table) filtersIn(leaf *partition.Node, filters []scan.Filter) (own []scan.Filter) {
	for _, f := range filters {
		if f.Column >= len(leaf.Positions) {
			if f.Column = t.tree.HiddenPosition(leaf, f.Column); f.Column == partition.None {
				continue
			}
		} else if f.Column != scan.RowID {
			f.Column = leaf.Positions[f.Column]
		}
		own = append(own, f)
	}
	return own
}

// union is the scans of some leaves, one after another.
type union struct {
	parts []scan.Scan
	// ends counts the splits up to the end of each part.
	ends       []int
	partitions scan.Count
	// isLoose is set if some part was not given every filter.
	isLoose bool
}

func (u *union) Exact(filter int) bool {
	return !u.isLoose && !slices.ContainsFunc(u.parts, func(part scan.Scan) bool { return !part.Exact(filter) })
}

func (u *union) Splits() int {
	if len(u.ends) == 0 {
		return 0
	}
	return u.ends[len(u.ends)-1]
}

func (u *union) Counters() scan.Counters {
	sum := func(a, b scan.Count) scan.Count {
		return scan.Count{Read: a.Read + b.Read, Skipped: a.Skipped + b.Skipped}
	}
	all := scan.Counters{Partitions: u.partitions}
	for _, part := range u.parts {
		one := part.Counters()
		all.Files, all.Zones, all.Index = sum(all.Files, one.Files), sum(all.Zones, one.Zones), cmp.Or(all.Index, one.Index)
	}
	return all
}

func (u *union) NewReader() scan.Reader { return &reader{union: u} }

// reader holds a reader of the part that it has opened last.
type reader struct {
	scan.Reader
	union *union
	part  int
}

func (r *reader) Open(split int) error {
	u := r.union
	if part := sort.SearchInts(u.ends, split+1); r.Reader == nil || part != r.part {
		r.Close()
		r.Reader, r.part = u.parts[part].NewReader(), part
	}
	return r.Reader.Open(split - u.ends[r.part] + u.parts[r.part].Splits())
}

func (r *reader) Close() {
	if r.Reader != nil {
		r.Reader.Close()
		r.Reader = nil
	}
}
