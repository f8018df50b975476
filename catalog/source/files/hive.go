package files

import (
	"context"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"pimento/catalog/source"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// hiveNull is how Hive and Spark name the folder of NULL.
const hiveNull = "__HIVE_DEFAULT_PARTITION__"

// partition is the key=value folders above a file. An empty value is NULL.
type partition struct{ keys, values []string }

func (l *listing) partitionOf(file *File) (p partition) {
	for folder := range strings.SplitSeq(path.Dir(strings.TrimPrefix(file.Name, l.root)), "/") {
		if key, value, ok := strings.Cut(folder, "="); ok && key != "" {
			if value == hiveNull {
				value = ""
			}
			p.keys, p.values = append(p.keys, string(types.ClipName([]byte(unescape(key))))), append(p.values, unescape(value))
		}
	}
	return p
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil && types.CheckText([]byte(plain)) == nil {
		return plain
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// addPartitionColumns puts the keys last. A key replaces a column of the files that has its name.
func (t *table) addPartitionColumns(schema *source.Schema, found *listing) (*source.Schema, error) {
	var keys []string
	var values [][]string
	for _, file := range found.files {
		p := found.partitionOf(file)
		for i, key := range p.keys {
			at := FindColumn(keys, key)
			if at < 0 {
				at, keys, values = len(keys), append(keys, key), append(values, nil)
			}
			if p.values[i] != "" {
				values[at] = append(values[at], p.values[i])
			}
		}
	}
	whole := *schema
	whole.Columns = slices.DeleteFunc(slices.Clone(schema.Columns), func(c source.Column) bool { return FindColumn(keys, c.Name) >= 0 })
	for i, key := range keys {
		column, err := DeclaredColumn(t.dataset, key)
		if err != nil {
			return nil, err
		} else if column.Type == nil {
			column.Type = partitionType(values[i])
		}
		whole.Columns = append(whole.Columns, column)
	}
	return &whole, nil
}

// partitionType chooses a type other than text only if it shows each value just as it is written.
func partitionType(values []string) *types.Type {
	areIntegers, areDates := len(values) > 0, len(values) > 0
	for _, value := range values {
		n, err := strconv.ParseInt(value, 10, 64)
		areIntegers = areIntegers && err == nil && strconv.FormatInt(n, 10) == value
		day, err := time.Parse(time.DateOnly, value)
		areDates = areDates && err == nil && day.Year() > 0
	}
	switch {
	case areIntegers:
		return types.Int8
	case areDates:
		return types.Date
	}
	return types.Text
}

// value returns what the partition says of a column, if anything.
func (p partition) value(column source.Column) (_ vector.Value, found bool, _ error) {
	i := FindColumn(p.keys, column.Name)
	if i < 0 || p.values[i] == "" {
		return vector.Value{}, i >= 0, nil
	}
	value, err := column.Type.Parse(types.DefaultEnv(), p.values[i], column.Mod)
	if err != nil {
		return value, true, pgerror.New(pgerror.From(err).Code, `partition "%s": %s`, column.Name, err).WithHint("Declare the column's type under columns.")
	}
	return value, true, nil
}

// planPartition plans a file whose folders give some columns. It has no splits if a filter rejects those.
func planPartition(ctx context.Context, format Format, file *File, p partition, request *source.Request) (*source.Plan, error) {
	inner := &source.Request{Env: request.Env}
	exact := make([]bool, len(request.Filters))
	var passed []int
	for i, filter := range request.Filters {
		value, found, err := p.value(filter.On)
		switch exact[i] = found; {
		case err != nil:
			return nil, err
		case !found:
			inner.Filters, passed = append(inner.Filters, filter), append(passed, i)
		case !holds(filter, value):
			return &source.Plan{}, nil
		}
	}
	constants := map[int]vector.Value{}
	for i, column := range request.Columns {
		if value, found, err := p.value(column); err != nil {
			return nil, err
		} else if found {
			constants[i] = value
		} else {
			inner.Columns = append(inner.Columns, column)
		}
	}
	plan, err := format.Plan(ctx, file, inner)
	if err != nil {
		return nil, err
	}
	for i, filter := range passed {
		exact[filter] = isExact(plan, i)
	}
	return &source.Plan{Exact: exact, Splits: plan.Splits, Read: func(ctx context.Context, split int, emit func(*vector.Batch) error) error {
		whole, own := &vector.Batch{Columns: make([]*vector.Vector, len(request.Columns))}, make([]vector.Vector, len(request.Columns))
		return plan.Read(ctx, split, func(batch *vector.Batch) error {
			rest := batch.Columns
			for i, column := range request.Columns {
				if value, isConstant := constants[i]; isConstant {
					own[i].SetConstant(column.Type.Kind, value, batch.Rows)
					whole.Columns[i] = &own[i]
				} else {
					whole.Columns[i], rest = rest[0], rest[1:]
				}
			}
			whole.Rows = batch.Rows
			return emit(whole)
		})
	}}, nil
}

func holds(f source.Filter, value vector.Value) bool {
	if f.Kind == scan.IsNull || value.IsNull() {
		return f.Kind == scan.IsNull && value.IsNull()
	} else if f.Kind == scan.In {
		return slices.ContainsFunc(f.Values, func(other vector.Value) bool { return f.On.Type.Compare(value, other) == 0 })
	}
	isBefore := func(a, b vector.Value, strictly bool) bool {
		if a.IsNull() || b.IsNull() {
			return true
		}
		order := f.On.Type.Compare(a, b)
		return order < 0 || order == 0 && !strictly
	}
	return isBefore(f.Low, value, f.LowOpen) && isBefore(value, f.High, f.HighOpen)
}
