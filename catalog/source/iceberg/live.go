package iceberg

import (
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/apache/iceberg-go"

	"pimento/sql/types"
	"pimento/sql/vector"
)

// keyEncoder makes bytes that are equal for rows which Iceberg holds equal in some fields: NULL equals NULL, NaN equals NaN, and -0 is not 0.
type keyEncoder struct {
	places []int
	types  []*types.Type
	key    []byte
}

// newKeyEncoder is for batches that have the fields among.
func newKeyEncoder(fields, among []iceberg.NestedField) *keyEncoder {
	e := &keyEncoder{}
	for _, field := range fields {
		e.places, e.types = append(e.places, placeOf(among, field.ID)), append(e.types, sqlType(field.Type).Type)
	}
	return e
}

// encode returns bytes that last until its next call.
func (e *keyEncoder) encode(rows *vector.Batch, row int) []byte {
	const null, value, negative = 0, 1, 2
	e.key = e.key[:0]
	for i, t := range e.types {
		switch v := rows.Columns[e.places[i]]; {
		case v.IsNull(row):
			e.key = append(e.key, null)
		case t == types.Float4 && vector.As[uint32](v.Get(row)) == 1<<31, t == types.Float8 && vector.As[uint64](v.Get(row)) == 1<<63:
			e.key = append(e.key, negative)
		default:
			e.key = t.AppendKey(append(e.key, value), v, row)
		}
	}
	return e.key
}

// rowsEmitter takes some rows of a data file with their positions in it. Both last for one call.
type rowsEmitter func(rows *vector.Batch, positions []int64) error

// readLive passes on the rows of a data file that neither the snapshot has deleted, nor are among gone, which may be nil.
func (t *table) readLive(ctx context.Context, f *file, d *deletes, gone *roaring64.Bitmap, r fileRead, emit rowsEmitter) error {
	deleted, err := d.deletedPositions(ctx, t, f)
	if err != nil {
		return err
	} else if gone != nil {
		deleted.Or(gone)
	}
	type equality struct {
		*keyEncoder
		sequences map[string]int64
	}
	var equalities []equality
	wanted := len(r.fields)
	r.fields = slices.Clone(r.fields)
	for _, e := range inScope(d.equalities, f) {
		if e.latest <= f.sequence { // an equality delete spares the rows of its own commit
			continue
		}
		sequences, err := d.deletedKeys(ctx, t, e)
		if err != nil {
			return err
		}
		for _, field := range e.fields {
			include(&r.fields, field)
		}
		equalities = append(equalities, equality{newKeyEncoder(e.fields, r.fields), sequences})
	}
	hasDeleted := !deleted.IsEmpty()
	return t.readWhere(ctx, f, r, wanted, func(rows *vector.Batch, row int, position int64) bool {
		if hasDeleted && deleted.Contains(uint64(position)) {
			return false
		}
		for _, e := range equalities {
			if e.sequences[string(e.encode(rows, row))] > f.sequence {
				return false
			}
		}
		return true
	}, emit)
}

// readAt passes on the rows of a data file that are at some positions, in their order.
func (t *table) readAt(ctx context.Context, f *file, fields []iceberg.NestedField, at *roaring64.Bitmap, emit rowsEmitter) error {
	left := at.GetCardinality()
	return t.readWhere(ctx, f, fileRead{fields: fields, wants: groupsWith(at)}, len(fields),
		func(_ *vector.Batch, _ int, position int64) bool { return at.Contains(uint64(position)) },
		func(rows *vector.Batch, positions []int64) error {
			err := emit(rows, positions)
			if left -= uint64(rows.Rows); err == nil && left == 0 {
				return errEnough
			}
			return err
		})
}

// groupsWith wants the row groups that have any of some positions.
func groupsWith(positions *roaring64.Bitmap) func(rowGroup) bool {
	return func(g rowGroup) bool {
		rest := positions.Iterator()
		rest.AdvanceIfNeeded(uint64(g.first))
		return rest.HasNext() && rest.Next() < uint64(g.first+g.rows)
	}
}

// readWhere passes on the first columns of the rows that pass a test.
func (t *table) readWhere(ctx context.Context, f *file, r fileRead, columns int, passes func(rows *vector.Batch, row int, position int64) bool, emit rowsEmitter) error {
	var kept []uint32
	var positions []int64
	var gathered vector.Batch
	return t.read(ctx, f, r, func(rows *vector.Batch, first int64) error {
		kept, positions = kept[:0], positions[:0]
		for row := range rows.Rows {
			if position := first + int64(row); passes(rows, row, position) {
				kept, positions = append(kept, uint32(row)), append(positions, position)
			}
		}
		switch out := (&vector.Batch{Columns: rows.Columns[:columns], Rows: rows.Rows}); {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case len(kept) == 0:
			return nil
		case len(kept) == rows.Rows:
			return emit(out, positions)
		default:
			gathered.Gather(out, kept)
			return emit(&gathered, positions)
		}
	})
}
