package columnar

import (
	"context"
	"errors"
	"slices"

	"pimento/catalog/source"
	"pimento/catalog/source/files"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
)

const (
	// maxSampledColumns bounds the pages that are read for a sample.
	maxSampledColumns = 64
	// repeats is how often the values of a sample must come, on average, to be taken for all that there are.
	repeats = 4
)

// summaries has what the footers say of each column, by name.
type summaries map[string]*summary

type summary struct {
	scan.ColumnStatistics
	of *types.Type
	// isPartial is set if some values are outside Min and Max, or may be.
	isPartial bool
}

func (all summaries) add(file *File) {
	for i, column := range file.Columns {
		s := all[column.Name]
		if s == nil {
			s = &summary{of: column.Type}
			all[column.Name] = s
		}
		for part, rows := range file.Parts {
			switch b := file.Bounds(part, i); {
			case b.AllNull:
				s.Nulls += float64(rows)
			case b.Min.IsNull() || b.Max.IsNull() || column.Type != s.of:
				s.Nulls, s.isPartial = s.Nulls+float64(b.Nulls), true
			default:
				s.Nulls += float64(b.Nulls)
				s.include(b.Min)
				s.include(b.Max)
			}
		}
	}
}

func (s *summary) include(v vector.Value) {
	if s.Min.IsNull() || s.of.Compare(v, s.Min) < 0 {
		s.Min = v
	}
	if s.Max.IsNull() || s.of.Compare(v, s.Max) > 0 {
		s.Max = v
	}
}

func (all summaries) statistics(schema *source.Schema, sampled map[string]*columnSample) map[string]scan.ColumnStatistics {
	statistics := map[string]scan.ColumnStatistics{}
	for _, column := range schema.Columns {
		s := all[column.Name]
		if s == nil || s.of != column.Type {
			continue
		} else if s.isPartial {
			s.Min, s.Max = vector.Value{}, vector.Value{}
		}
		s.Nulls = min(max(s.Nulls, 0), schema.Rows)
		s.Distinct = s.distinct(schema.Rows-s.Nulls, sampled[column.Name])
		statistics[column.Name] = s.ColumnStatistics
	}
	return statistics
}

// distinct guesses what few files say: how many of a column's values differ. It returns 0 if nothing tells.
func (s *summary) distinct(values float64, sample *columnSample) float64 {
	guess := 0.0
	switch {
	case sample == nil || sample.of != s.of || sample.values == 0:
	case sample.values >= values, sample.distinct*repeats <= sample.values && sample.reaches(s):
		return sample.distinct
	case sample.runs == sample.distinct: // equal values lie together, so the rest are new ones
		guess = values * sample.distinct / sample.values
	}
	if !s.Min.IsNull() && (integerDigits[s.of] > 0 || s.of == types.Date) {
		if possible := min(float64(s.Max.Int())-float64(s.Min.Int())+1, values); guess == 0 || possible < guess {
			return possible
		}
	}
	return guess
}

// sample describes the first rows of a file, by column.
type sample struct {
	of      files.Object
	columns map[string]*columnSample
}

// columnSample counts the values that are not NULL, the distinct ones, and the runs of equal ones.
type columnSample struct {
	summary
	values, distinct, runs float64
}

// reaches reports whether the sample has the whole column's least and greatest value, or else mixes its values.
func (c *columnSample) reaches(whole *summary) bool {
	if whole.Min.IsNull() {
		return c.runs > c.distinct
	}
	return c.of.Compare(c.Min, whole.Min) <= 0 && c.of.Compare(c.Max, whole.Max) >= 0
}

// sampleOf returns nothing if the file cannot be read, which is for a query to report.
func (d *dataset) sampleOf(ctx context.Context, file *files.File) map[string]*columnSample {
	d.mu.Lock()
	known := d.sample
	d.mu.Unlock()
	if known.of == file.Object && file.Version != "" {
		return known.columns
	}
	columns, err := d.readSample(ctx, file)
	if err != nil {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.sample = sample{file.Object, columns}
	return columns
}

var errSampled = errors.New("the sample is complete")

func (d *dataset) readSample(ctx context.Context, file *files.File) (map[string]*columnSample, error) {
	opened, err := d.open(ctx, file)
	if err != nil {
		return nil, err
	}
	var columns []int
	for i, c := range opened.Columns {
		if len(columns) < maxSampledColumns && !c.Untyped && c.Foreign == "" && isSampled(c.Type) {
			columns = append(columns, i)
		}
	}
	part, samples := slices.IndexFunc(opened.Parts, func(rows int64) bool { return rows > 0 }), map[string]*columnSample{}
	if part < 0 || columns == nil {
		return samples, nil
	}
	ranges, err := file.OpenRanges(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = ranges.Close() }() // it was only read
	err = opened.Read(ctx, ranges, part, columns, nil, func(batch *vector.Batch) error {
		for i, at := range columns {
			samples[opened.Columns[at].Name] = newColumnSample(opened.Columns[at].Type, batch.Columns[i], batch.Rows)
		}
		return errSampled
	})
	if !errors.Is(err, errSampled) {
		return nil, err
	}
	return samples, nil
}

func isSampled(t *types.Type) bool {
	return integerDigits[t] > 0 || slices.Contains([]*types.Type{types.Bool, types.Float4, types.Float8, types.Numeric, types.Text, types.UUID,
		types.Date, types.Timestamp, types.Timestamptz}, t)
}

func newColumnSample(t *types.Type, v *vector.Vector, rows int) *columnSample {
	c, seen := &columnSample{summary: summary{of: t}}, map[string]bool{}
	var last string
	for row := range rows {
		value := v.Get(row)
		if value.IsNull() {
			continue
		}
		key := string(t.AppendKey(nil, v, row))
		if c.values++; c.values == 1 || key != last {
			c.runs++
		}
		last, seen[key] = key, true
		c.include(value)
	}
	c.distinct, c.Min, c.Max = float64(len(seen)), c.Min.Clone(), c.Max.Clone()
	return c
}
