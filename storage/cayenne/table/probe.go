package table

import (
	"bytes"
	"context"
	"slices"

	"pimento/sql/pgerror"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/cayenne/index"
	"pimento/storage/cayenne/schema"
)

// prober is the state of one Probe.
type prober struct {
	*rowReader
	keys index.Keys
	// distinct lists one row of each key in key order, and same leads from a row to the next with its key.
	distinct, same []uint32
}

// rowReader reads scattered rows.
type rowReader struct {
	// hits holds a position and the number by which the caller knows it, in the high and the low half.
	hits          []uint64
	readers       []*columnReader
	rows          vector.Batch
	found, offset []uint32
}

// Probe implements scan.Indexed.
func (v *Version) Probe(ctx context.Context, probe scan.Probe, visit func(keys []uint32, rows *vector.Batch) error) error {
	at := slices.IndexFunc(v.Schema.Indexes, func(x schema.Index) bool { return x.ID == probe.Index })
	if at < 0 {
		return pgerror.Internal("there is no index %d", probe.Index)
	}
	p := v.newProber(probe, &v.Schema.Indexes[at])
	defer releaseReaders(p.readers)
	var cursors []index.Cursor
	for s := range v.Segments {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		p.hits = p.hits[:0]
		var has bool
		if cursors, has = s.appendCursors(cursors[:0], probe.Index, 0); !has {
			// An index is built for the latest segments, and its transaction's snapshot may have older ones.
			err := s.EachRun(ctx, v.Schema, &v.Schema.Indexes[at], func(run *index.Run) error {
				cursor := run.Cursor()
				cursor.Deleted = s.Deleted
				return cursor.Probe(&p.keys, p.distinct, probe.Enough, p.addHit)
			})
			if err != nil {
				return err
			}
		}
		for i := range cursors {
			if err := cursors[i].Probe(&p.keys, p.distinct, probe.Enough, p.addHit); err != nil {
				return err
			}
		}
		if err := p.read(s, visit); err != nil {
			return err
		}
	}
	return nil
}

func (v *Version) newProber(probe scan.Probe, definition *schema.Index) *prober {
	keyTypes := make([]*types.Type, len(probe.Keys.Columns))
	for i := range keyTypes {
		keyTypes[i] = v.Schema.Columns[v.Schema.Position(definition.Columns[i])].Type
	}
	p := &prober{rowReader: v.newRowReader(probe.Columns), same: make([]uint32, probe.Keys.Rows)}
	p.keys = index.MakeKeys(probe.Keys.Rows, func(dst []byte, row int) []byte {
		for i, t := range keyTypes {
			dst = index.AppendKey(dst, t, probe.Keys.Columns[i], row)
		}
		return dst
	})
	order := p.keys.Order()
	p.distinct = make([]uint32, 0, len(order))
	for i, row := range order {
		if p.same[row] = vector.NoRow; i > 0 && bytes.Equal(p.keys.Key(int(row)), p.keys.Key(int(order[i-1]))) {
			p.same[order[i-1]] = row
		} else {
			p.distinct = append(p.distinct, row)
		}
	}
	return p
}

func (v *Version) newRowReader(columns []int) *rowReader {
	p := &rowReader{readers: make([]*columnReader, len(columns))}
	for i, position := range columns {
		if p.rows.Columns = append(p.rows.Columns, &vector.Vector{}); position != scan.RowID {
			p.readers[i] = newColumnReader(&v.Schema.Columns[position])
		}
	}
	return p
}

func (p *prober) addHit(key, position uint32) {
	for ; key != vector.NoRow; key = p.same[key] {
		p.hits = append(p.hits, uint64(position)<<32|uint64(key))
	}
}

// read visits the hits of a segment, block by block.
func (p *rowReader) read(s *Segment, visit func(keys []uint32, rows *vector.Batch) error) error {
	if len(p.readers) > 0 {
		slices.Sort(p.hits)
	}
	for hits := p.hits; len(hits) > 0; {
		start := int(hits[0]>>32) / blockRows * blockRows
		p.found, p.offset = p.found[:0], p.offset[:0]
		for ; len(hits) > 0 && len(p.found) < blockRows; hits = hits[1:] {
			offset := uint32(int(hits[0]>>32) - start)
			// A reader takes each position once, so a repeated key starts another batch.
			if n := len(p.offset); len(p.readers) > 0 && (offset >= blockRows || n > 0 && p.offset[n-1] == offset) {
				break
			}
			p.found, p.offset = append(p.found, uint32(hits[0])), append(p.offset, offset)
		}
		for i, reader := range p.readers {
			if reader == nil {
				s.addresses(start, p.offset, p.rows.Columns[i])
			} else if err := reader.read(s, start, p.offset, p.rows.Columns[i]); err != nil {
				return err
			}
		}
		p.rows.Rows = len(p.found)
		if err := visit(p.found, &p.rows); err != nil {
			return err
		}
	}
	return nil
}

// Fetch implements scan.Indexed.
func (v *Version) Fetch(addresses []int64, columns []int) (*vector.Batch, error) {
	p, locator := v.newRowReader(columns), NewLocator(v)
	defer releaseReaders(p.readers)
	var stored vector.Batch
	places := slices.Repeat([]uint32{vector.NoRow}, len(addresses))
	keep := func(found []uint32, rows *vector.Batch) error {
		for i, at := range found {
			places[at] = uint32(stored.Rows + i)
		}
		stored.Append(rows)
		return nil
	}
	hits := map[int64][]uint64{}
	for i, address := range addresses {
		if a := Address(address); a != 0 {
			hits[a.Segment()] = append(hits[a.Segment()], uint64(a.Position())<<32|uint64(i))
		}
	}
	for id := range hits {
		s := locator.locate(id)
		if s == nil {
			return nil, pgerror.Internal("there is no segment %d", id)
		}
		p.hits = hits[id]
		if err := p.read(s.Segment, keep); err != nil {
			return nil, err
		}
	}
	rows, scratch := vector.NewBatch(make([]vector.Kind, len(columns))), make([]uint32, len(addresses))
	rows.Rows = len(addresses)
	for i, values := range stored.Columns {
		rows.Columns[i].GatherOuter(values, places, scratch)
	}
	return rows, nil
}
