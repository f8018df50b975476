package iceberg

import (
	"context"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/apache/iceberg-go"

	"pimento/catalog/source"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// Write implements source.Writer. An update is a delete and an insert.
func (w writer) Write(ctx context.Context, change *source.Write) (made []uint32, stored *vector.Batch, err error) {
	defer catch(&err)
	t := w.t
	t.mu.Lock()
	defer t.mu.Unlock()
	version, err := t.target(ctx)
	if err == nil {
		err = version.checkWrite(change)
	}
	if err != nil {
		return nil, nil, err
	}
	var fields []iceberg.NestedField
	if change.Operation != source.Delete { // a row has also the columns that the dataset leaves out
		fields = version.schema.Fields()
	}
	places := make([]int, len(change.Columns))
	for i, column := range change.Columns {
		field, err := version.fieldOf(column)
		if err != nil {
			return nil, nil, err
		}
		places[i] = include(&fields, field)
	}
	rows := &vector.Batch{Columns: make([]*vector.Vector, len(fields))}
	if change.Operation == source.Insert {
		for row := range change.New.Rows {
			made = append(made, uint32(row))
		}
	} else if made, rows, err = t.deleteRows(ctx, fields, change.Addresses); err != nil {
		return nil, nil, err
	}
	if rows.Rows = len(made); len(made) == 0 {
		return nil, nil, nil
	} else if change.Operation != source.Delete {
		if err := assign(rows, fields, places, change, made); err != nil {
			return nil, nil, err
		} else if err := t.insertRows(ctx, rows); err != nil {
			return nil, nil, err
		}
	}
	stored = &vector.Batch{Rows: rows.Rows}
	for _, at := range places {
		stored.Columns = append(stored.Columns, rows.Columns[at])
	}
	return made, stored, nil
}

// target returns the version whose schema and partition spec new rows get.
func (t *transaction) target(ctx context.Context) (version *table, err error) {
	switch version = t.pinned; {
	case t.inserter != nil && (version == nil || version == t.inserter.table):
		return t.inserter.table, nil
	case version == nil:
		version, err = t.source.load(ctx)
	case t.inserter != nil && t.inserter.TableUUID() != version.TableUUID():
		err = errReplaced()
	default:
		err = t.flush(ctx)
	}
	if err != nil {
		return nil, err
	}
	inserter, err := newInserter(version)
	if err == nil {
		t.inserter = inserter
	}
	return version, err
}

func (t *table) checkWrite(change *source.Write) error {
	switch {
	case t.readOnly != nil:
		return t.readOnly
	case change.Conflict != nil:
		return pgerror.Unsupported("ON CONFLICT on an Iceberg table").WithDetail("It has no unique constraints.").WithHint("Use MERGE.")
	case change.Operation != source.Insert && t.Version() != 2:
		return pgerror.Unsupported("deleting or updating rows of an Iceberg table of format version %d", t.Version()).WithHint("Pimento writes the delete files of version 2.")
	}
	return nil
}

// assign gives rows the values of a change, and their defaults where they have none. made has each row's place in the change.
func assign(rows *vector.Batch, fields []iceberg.NestedField, places []int, change *source.Write, made []uint32) error {
	for i, at := range places {
		switch change.Mask[i] {
		case source.Untouched:
		case source.Defaulted:
			rows.Columns[at] = nil
		default:
			rows.Columns[at] = new(vector.Vector)
			rows.Columns[at].Gather(change.New.Columns[i], made)
		}
	}
	for at, field := range fields {
		if rows.Columns[at] != nil {
			continue
		}
		value, err := defaultOf(field, field.WriteDefault)
		if err != nil {
			return err
		}
		rows.Columns[at] = new(vector.Vector)
		rows.Columns[at].SetConstant(sqlType(field.Type).Type.Kind, value, rows.Rows)
	}
	return nil
}

func (t *transaction) insertRows(ctx context.Context, rows *vector.Batch) error {
	record, err := t.inserter.record(rows)
	if err != nil {
		return err
	}
	if t.top().records = append(t.top().records, record); t.inserter.isFull() {
		return t.flush(ctx)
	}
	return nil
}

// deleteRows returns the places of the addresses whose rows it has deleted, and some fields of those.
func (t *transaction) deleteRows(ctx context.Context, fields []iceberg.NestedField, addresses []int64) (made []uint32, rows *vector.Batch, _ error) {
	const positionMask = 1<<positionBits - 1
	places, byFile := map[int64]uint32{}, map[int64]*roaring64.Bitmap{}
	for i, address := range addresses {
		first := address &^ positionMask
		if byFile[first] == nil {
			byFile[first] = roaring64.New()
		}
		places[address] = uint32(i)
		byFile[first].Add(uint64(address - first))
	}
	rows = &vector.Batch{}
	for _, first := range slices.Sorted(maps.Keys(byFile)) {
		f, at := t.fileAt(first), byFile[first]
		for _, l := range t.layers {
			if deleted := l.deleted[f.FilePath()]; deleted != nil && deleted.Intersects(at) {
				return nil, nil, pgerror.New(triggeredDataChange, "a row to be changed was already modified by an operation triggered by the current command")
			}
		}
		if err := t.pinned.readAt(ctx, f, fields, at, func(batch *vector.Batch, positions []int64) error {
			rows.Append(batch)
			for _, position := range positions {
				made = append(made, places[first+position])
			}
			return nil
		}); err != nil {
			return nil, nil, err
		}
		t.top().deleted.of(f.FilePath()).Or(at)
	}
	return made, rows, nil
}

const triggeredDataChange pgerror.Code = "27000"
