package iceberg

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/iceberg-go"

	"pimento/catalog/source"
	"pimento/sql/vector"
)

// pending is what a transaction has done to the snapshot that it reads.
type pending struct {
	added   []*file
	deleted positions
	// addressOf returns the address of a data file's first row.
	addressOf func(*file) int64
}

// split is one of count runs of a data file's row groups.
type split struct {
	*file
	index, count int
}

func (s split) has(g rowGroup) bool { return g.index*s.count/g.count == s.index }

// tableScan reads a request at one snapshot.
type tableScan struct {
	*table
	*pending
	fileRead
	// from has the place of each of the request's columns among the fields, or -1 for the address.
	from    []int
	splits  []split
	deletes *deletes
}

// plan leaves every filter for the engine to check again.
func (t *table) plan(ctx context.Context, request *source.Request, own *pending) (_ *source.Plan, err error) {
	defer catch(&err)
	s := &tableScan{table: t, pending: own}
	for _, column := range request.Columns {
		if column == source.Address {
			s.from = append(s.from, -1)
		} else if field, err := t.fieldOf(column); err != nil {
			return nil, err
		} else {
			s.from = append(s.from, include(&s.fields, field))
		}
	}
	for _, f := range request.Filters {
		if field, err := t.fieldOf(f.On); err == nil && hasBounds(field.Type) {
			s.filters = append(s.filters, filter{f, field})
		}
	}
	listed, err := t.list(ctx, s.filters)
	if err != nil {
		return nil, err
	} else if s.deletes, err = t.indexDeletes(listed.deletes); err != nil {
		return nil, err
	}
	data := slices.Concat(listed.data, own.added)
	for _, f := range data {
		if err := checkFormat(f); err != nil {
			return nil, err
		}
		count := max(len(f.SplitOffsets()), 1) // one for each row group, if the writer has said
		for index := range count {
			s.splits = append(s.splits, split{f, index, count})
		}
	}
	text := "Iceberg table without a snapshot"
	if t.snapshot != nil {
		text = fmt.Sprint("Iceberg snapshot ", t.snapshot.SnapshotID)
	}
	text += fmt.Sprintf(": data files read %d, skipped %d; delete files %d", len(data), listed.skipped, len(listed.deletes))
	return &source.Plan{Text: text, Splits: len(s.splits), Read: s.readSplit}, nil
}

func hasBounds(t iceberg.Type) bool { return !isNested(t) && sqlType(t).Foreign == "" }

func (s *tableScan) readSplit(ctx context.Context, index int, emit func(*vector.Batch) error) error {
	part, r := s.splits[index], s.fileRead
	r.wants = part.has
	out, addresses := &vector.Batch{Columns: make([]*vector.Vector, len(s.from))}, new(vector.Vector)
	return s.readLive(ctx, part.file, s.deletes, s.deleted[part.FilePath()], r, func(rows *vector.Batch, positions []int64) error {
		for i, at := range s.from {
			if at >= 0 {
				out.Columns[i] = rows.Columns[at]
				continue
			}
			first, slots := s.addressOf(part.file), vector.Alloc[int64](addresses, vector.Int64, rows.Rows)
			for row, position := range positions {
				slots[row] = first + position
			}
			out.Columns[i] = addresses
		}
		out.Rows = rows.Rows
		return emit(out)
	})
}
