package table

import (
	"context"
	"iter"
	"slices"

	"pimento/sql/pgerror"
	"pimento/sql/vector"
	"pimento/storage/cayenne/index"
	"pimento/storage/cayenne/partition"
	"pimento/storage/cayenne/schema"
)

// FindDuplicate returns the key of a row in added that equals, under a unique
// index, another row there or a visible one in v. It returns nil if there is none.
func (v *Version) FindDuplicate(ctx context.Context, definition *schema.Index, added *Version) ([]vector.Value, error) {
	column := partition.DecidingColumn(v.Schema)
	if column == nil || !slices.Contains(definition.Columns, column.ID) {
		return v.findDuplicate(ctx, definition, added.Partitions, v.Partitions)
	}
	// Equal keys share a partition.
	for _, p := range added.Partitions {
		if key, err := v.findDuplicate(ctx, definition, p.only, v.Partition(p.Key).only); key != nil || err != nil {
			return key, err
		}
	}
	return nil, nil
}

func (v *Version) findDuplicate(ctx context.Context, definition *schema.Index, added, existing iter.Seq2[string, *Partition]) ([]vector.Value, error) {
	addedCursors, sources, err := cursorsOf(definition, added)
	if err != nil {
		return nil, err
	}
	existingCursors, _, err := cursorsOf(definition, existing)
	if err != nil {
		return nil, err
	}
	place, err := index.FirstDuplicate(ctx, addedCursors, existingCursors)
	if place == nil {
		return nil, err
	}
	var key []vector.Value
	offset := place.Position % blockRows
	for _, id := range definition.Columns {
		reader := columnReader{column: &v.Schema.Columns[v.Schema.Position(id)]}
		var value vector.Vector
		if err := reader.read(sources[place.Source], int(place.Position-offset), []uint32{offset}, &value); err != nil {
			return nil, err
		}
		key = append(key, value.Get(0).Clone())
	}
	return key, nil
}

func cursorsOf(definition *schema.Index, partitions iter.Seq2[string, *Partition]) (cursors []index.Cursor, sources []*Segment, err error) {
	for _, p := range partitions {
		for i := range p.Segments {
			var found bool
			if cursors, found = p.Segments[i].appendCursors(cursors, definition.ID, len(sources)); !found {
				return nil, nil, pgerror.Internal("segment %d lacks index \"%s\"", p.Segments[i].ID, definition.Name)
			}
			sources = append(sources, &p.Segments[i])
		}
	}
	return cursors, sources, nil
}
