package iceberg

import (
	"math"
	"slices"

	"github.com/apache/iceberg-go"

	"pimento/catalog/source"
	"pimento/catalog/source/columnar"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// filter is a condition on a top-level field that is not nested.
type filter struct {
	source.Filter
	field iceberg.NestedField
}

// partitionFilter holds for a partition field's value in each row that passes some filter.
type partitionFilter struct {
	source.Filter
	iceberg.PartitionField
	// place is the field's in its spec, and result the type of its values.
	place  int
	result iceberg.Type
}

// pruner finds the files of one partition spec that have no row which passes all of some filters.
type pruner struct {
	spec       *iceberg.PartitionSpec
	filters    []filter
	partitions []partitionFilter
}

func newPruner(spec *iceberg.PartitionSpec, filters []filter) *pruner {
	p := &pruner{spec: spec, filters: filters}
	for place, field := range spec.Fields() {
		for _, f := range filters {
			// A value that is rounded may leave its partition.
			if !slices.Equal(field.SourceIDs, []int{f.field.ID}) || isRounded(f.field.Type) {
				continue
			} else if projected, result := project(f, field.Transform); result != nil {
				p.partitions = append(p.partitions, partitionFilter{projected, field, place, result})
			}
		}
	}
	return p
}

// project returns a filter on a transform's results, and their type, which is nil if nothing is known of them.
func project(f filter, transform iceberg.Transform) (_ source.Filter, result iceberg.Type) {
	result = iceberg.PrimitiveTypes.Int64
	keepsOrder := true
	switch transform.(type) {
	case iceberg.IdentityTransform:
		return f.Filter, f.field.Type
	case iceberg.TruncateTransform:
		result = f.field.Type
	case iceberg.BucketTransform:
		keepsOrder = false
	case iceberg.YearTransform, iceberg.MonthTransform, iceberg.DayTransform, iceberg.HourTransform:
	default:
		return source.Filter{}, nil
	}
	on := source.Column{Type: sqlType(result).Type}
	projected := source.Filter{Filter: scan.Filter{Kind: f.Kind}, On: on}
	apply := func(v vector.Value) vector.Value { return transformed(f.field.Type, transform, result, v) }
	switch {
	case f.Kind == scan.In:
		for _, v := range f.Values {
			projected.Values = append(projected.Values, apply(v))
		}
		if slices.ContainsFunc(projected.Values, vector.Value.IsNull) {
			return source.Filter{}, nil
		}
		slices.SortFunc(projected.Values, on.Type.Compare)
	case f.Kind == scan.Range && keepsOrder:
		projected.Low, projected.High = apply(closed(f.Low, f.LowOpen, 1)), apply(closed(f.High, f.HighOpen, -1))
	}
	return projected, result
}

// closed moves an open bound on whole numbers to the nearest value within it.
func closed(bound vector.Value, isOpen bool, step int64) vector.Value {
	if !isOpen || bound.Kind != vector.Int32 && bound.Kind != vector.Int64 || bound.Int() == math.MinInt64 || bound.Int() == math.MaxInt64 {
		return bound
	} else if next, fits := vector.IntValue(bound.Kind, bound.Int()+step); fits {
		return next
	}
	return bound
}

// transformed returns the partition of a value, or NULL if that is not known.
func transformed(t iceberg.Type, transform iceberg.Transform, result iceberg.Type, v vector.Value) vector.Value {
	if v.IsNull() {
		return v
	}
	literal, err := literalOf(t, v)
	if micros, ok := literal.(iceberg.TimestampLiteral); err != nil || ok && micros > math.MaxInt64/2 { // its hour would not fit 32 bits
		return vector.Value{}
	}
	applied := transform.Apply(iceberg.Optional[iceberg.Literal]{Valid: true, Val: literal})
	if !applied.Valid {
		return vector.Value{}
	}
	r, _ := rawOf(applied.Val)
	partition := valueOf(result, r)
	if _, truncates := transform.(iceberg.TruncateTransform); truncates && !partition.IsNull() && sqlType(t).Type.Compare(partition, v) > 0 {
		return vector.Value{} // it has wrapped around
	}
	return partition
}

// excludes takes the least and the greatest of some partitions' values, and what else is known of them.
func (f partitionFilter) excludes(b columnar.Bounds, low, high raw) bool {
	// The truncation of the least integers wraps around, to one of the greatest that is no multiple of the width.
	if truncation, ok := f.Transform.(iceberg.TruncateTransform); ok {
		if x, ok := high.(int64); ok && x > math.MaxInt32-int64(truncation.Width) && (low != high || x%int64(truncation.Width) != 0) {
			low, high = nil, nil
		}
	}
	return withRange(b, f.result, low, high).Excludes(f.Filter)
}

// withRange adds bounds, unless they are of no use: NaN, out of order, or of UUIDs, which Java orders as signed numbers.
func withRange(b columnar.Bounds, t iceberg.Type, low, high raw) columnar.Bounds {
	if x, ok := high.(float64); ok && math.IsNaN(x) {
		return b
	}
	sql, least, greatest := sqlType(t).Type, valueOf(t, low), valueOf(t, high)
	if least.IsNull() || greatest.IsNull() {
		return b
	} else if order := sql.Compare(least, greatest); order == 0 || order < 0 && sql != types.UUID {
		b.Min, b.Max = least, greatest
	}
	return b
}

func (p *pruner) skipsManifest(manifest iceberg.ManifestFile) bool {
	if p.partitions == nil {
		return false
	}
	summaries := manifest.Partitions()
	return len(summaries) == p.spec.NumFields() && slices.ContainsFunc(p.partitions, func(f partitionFilter) bool {
		s := summaries[f.place]
		b := columnar.Bounds{NoNulls: !s.ContainsNull, NoNaN: s.ContainsNaN != nil && !*s.ContainsNaN}
		if s.LowerBound == nil || s.UpperBound == nil {
			return b.Excludes(f.Filter)
		}
		return f.excludes(b, rawBound(f.result, *s.LowerBound), rawBound(f.result, *s.UpperBound))
	})
}

func (p *pruner) skipsPartition(of *file) bool {
	return slices.ContainsFunc(p.partitions, func(f partitionFilter) bool {
		value := of.partition[f.FieldID]
		return f.excludes(columnar.Bounds{NoNulls: value != nil, AllNull: value == nil, NoNaN: true}, value, value)
	})
}

// skipsRows goes by the statistics of a data file's columns.
func (p *pruner) skipsRows(of *file) bool {
	return slices.ContainsFunc(p.filters, func(f filter) bool {
		id, t := f.field.ID, f.field.Type
		nulls, knowsNulls := of.nulls[id]
		nans, knowsNaNs := of.nans[id]
		b := columnar.Bounds{NoNulls: knowsNulls && nulls == 0, AllNull: knowsNulls && nulls == of.Count(), NoNaN: knowsNaNs && nans == 0}
		return withRange(b, t, rawBound(t, of.lower[id]), rawBound(t, of.upper[id])).Excludes(f.Filter)
	})
}
