package columnar

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"pimento/catalog/source"
	"pimento/catalog/source/files"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// maxFooterBytes bounds the footers that one dataset keeps.
const maxFooterBytes = 64 << 20

// dataset is a Format as a files.Format.
type dataset struct {
	format *Format
	// isCopied is set if queries read a copy, which has statistics of its own.
	isCopied bool

	mu      sync.Mutex
	footers map[string]footer
	held    int
	sample  sample
}

type footer struct {
	of files.Object
	*File
}

func (d *dataset) open(ctx context.Context, file *files.File) (*File, error) {
	d.mu.Lock()
	known := d.footers[file.Name]
	d.mu.Unlock()
	if known.of == file.Object && file.Version != "" {
		return known.File, nil
	}
	ranges, err := file.OpenRanges(ctx)
	if err != nil {
		return nil, err
	}
	opened, err := d.format.Open(ranges, ranges.Size())
	if err := cmp.Or(err, ranges.Close()); err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.forget(file.Name)
	d.footers[file.Name], d.held = footer{file.Object, opened}, d.held+opened.FooterBytes
	for name := range d.footers { // at random, which suits repeated scans of more than fits
		if d.held <= maxFooterBytes {
			break
		}
		d.forget(name)
	}
	return opened, nil
}

func (d *dataset) forget(name string) {
	if known, ok := d.footers[name]; ok {
		d.held -= known.FooterBytes
		delete(d.footers, name)
	}
}

// Describe implements files.Format.
func (d *dataset) Describe(ctx context.Context, list []*files.File) (*source.Schema, error) {
	var all File
	schema, summary := &source.Schema{}, summaries{}
	for _, file := range list {
		opened, err := d.open(ctx, file)
		if err == nil {
			err = all.merge(opened)
		}
		if err != nil {
			e := *pgerror.From(err)
			e.Message = fmt.Sprintf(`file "%s": %s`, file.Name, e.Message)
			return nil, &e
		}
		for _, rows := range opened.Parts {
			schema.Rows += float64(rows)
		}
		if !d.isCopied {
			summary.add(opened)
		}
	}
	for _, column := range all.Columns {
		schema.Columns = append(schema.Columns, column.Column)
	}
	if !d.isCopied {
		schema.Statistics = summary.statistics(schema, d.sampleOf(ctx, list[0]))
	}
	return schema, nil
}

// Names implements files.Format.
func (d *dataset) Names(ctx context.Context, file *files.File) ([]string, error) {
	opened, err := d.open(ctx, file)
	if err != nil {
		return nil, err
	}
	return opened.Names(), nil
}

// merge adds another file's columns, and widens those that both have.
func (f *File) merge(other *File) error {
	names, otherNames := f.Names(), other.Names()
	for i, column := range other.Columns {
		if slices.Index(otherNames, column.Name) < i {
			return pgerror.New(pgerror.DuplicateColumn, `column "%s" appears more than once`, column.Name)
		}
		switch at := files.FindColumn(names, column.Name); {
		case at < 0 || files.FindColumn(otherNames, names[at]) != i:
			f.Columns = append(f.Columns, column)
		case f.Columns[at].Untyped:
			column.Name = names[at]
			f.Columns[at] = column
		case !column.Untyped:
			wider, ok := widen(f.Columns[at].Column, column.Column)
			if !ok {
				return mismatch(column.Column, f.Columns[at].Column, "an earlier file")
			}
			f.Columns[at].Column = wider
		}
	}
	return nil
}

func mismatch(has, wanted source.Column, where string) error {
	return pgerror.New(pgerror.DatatypeMismatch, `column "%s" has type %s, but %s in %s`, has.Name, has.Type.Format(has.Mod), wanted.Type.Format(wanted.Mod), where)
}

var integerDigits = map[*types.Type]int{types.Int2: 5, types.Int4: 10, types.Int8: 19}

// widen gives a the type that holds the values of both exactly, if there is one.
func widen(a, b source.Column) (_ source.Column, ok bool) {
	digits := func(c source.Column) (whole, scale int) {
		if c.Type != types.Numeric {
			return integerDigits[c.Type], 0
		}
		precision, scale := types.SplitNumericMod(c.Mod)
		return precision - scale, scale
	}
	isExact := func(c source.Column) bool { return c.Type == types.Numeric || integerDigits[c.Type] > 0 }
	switch {
	case a.Type == b.Type && a.Mod == b.Mod:
	case integerDigits[a.Type] > 0 && integerDigits[b.Type] > 0:
		if integerDigits[b.Type] > integerDigits[a.Type] {
			a.Type = b.Type
		}
	case !nanOf(a.Type).IsNull() && !nanOf(b.Type).IsNull():
		a.Type = types.Float8
	case !isExact(a) || !isExact(b):
		return a, false
	case a.Type == types.Numeric && a.Mod == types.NoMod, b.Type == types.Numeric && b.Mod == types.NoMod:
		a.Type, a.Mod = types.Numeric, types.NoMod
	default:
		aWhole, aScale := digits(a)
		bWhole, bScale := digits(b)
		precision := max(aWhole, bWhole) + max(aScale, bScale)
		a.Type, a.Mod = types.Numeric, types.NumericMod(min(precision, MaxDigits), max(aScale, bScale))
	}
	return a, true
}

// Plan implements files.Format.
func (d *dataset) Plan(ctx context.Context, file *files.File, request *source.Request) (*source.Plan, error) {
	opened, err := d.open(ctx, file)
	if err != nil {
		return nil, err
	}
	s := &fileScan{File: opened, wanted: request.Columns}
	names := opened.Names()
	for _, wanted := range request.Columns {
		at := files.FindColumn(names, wanted.Name)
		if at < 0 || opened.Columns[at].Untyped {
			s.from = append(s.from, -1)
			continue
		}
		has := opened.Columns[at].Column
		if wider, ok := widen(wanted, has); !ok || wider.Type != wanted.Type || wider.Mod != wanted.Mod {
			return nil, mismatch(has, wanted, "the dataset")
		}
		s.from, s.columns = append(s.from, len(s.columns)), append(s.columns, at)
	}
	for _, filter := range request.Filters {
		if filter.Column = files.FindColumn(names, filter.On.Name); filter.Column >= 0 && opened.Columns[filter.Column].Type == filter.On.Type {
			s.filters = append(s.filters, filter)
		}
	}
	var parts []int
	for part, rows := range opened.Parts {
		if rows > 0 && !slices.ContainsFunc(s.filters, func(f source.Filter) bool { return opened.Bounds(part, f.Column).Excludes(f) }) {
			parts = append(parts, part)
		}
	}
	return &source.Plan{Splits: len(parts), Read: func(ctx context.Context, split int, emit func(*vector.Batch) error) error {
		ranges, err := file.OpenRanges(ctx)
		if err != nil {
			return err
		}
		err = opened.Read(ctx, ranges, parts[split], s.columns, s.filters, s.adapter(emit))
		if closing := ranges.Close(); closing != nil {
			return errors.Join(err, closing)
		}
		return err
	}}, nil
}

// fileScan is a request in the terms of one file.
type fileScan struct {
	*File
	wanted []source.Column
	// columns are the file's that are read, and from has each wanted one's place among them, or -1.
	columns, from []int
	filters       []source.Filter
}

// adapter makes batches of the wanted columns out of the file's.
func (s *fileScan) adapter(emit func(*vector.Batch) error) func(*vector.Batch) error {
	env, own := types.DefaultEnv(), make([]vector.Vector, len(s.wanted))
	toDouble := Mapped(types.Float8, func(x float32) (float64, bool) { return float64(x), true })
	out := &vector.Batch{Columns: make([]*vector.Vector, len(s.wanted))}
	return func(in *vector.Batch) (err error) {
		out.Rows = in.Rows
		for i, wanted := range s.wanted {
			if out.Columns[i] = &own[i]; s.from[i] < 0 {
				own[i].SetConstant(wanted.Type.Kind, vector.Value{}, in.Rows)
				continue
			}
			switch has, v := s.Columns[s.columns[s.from[i]]], in.Columns[s.from[i]]; {
			case has.Type == wanted.Type && has.Mod == wanted.Mod:
				out.Columns[i] = v
			case has.Type == types.Float4:
				err = toDouble.Convert(v.Flat(new(vector.Vector)), &own[i])
			default:
				err = throughText(env, has.Type, wanted.Type, wanted.Mod, v, &own[i])
			}
			if err != nil {
				return InColumn(wanted.Name, err)
			}
		}
		return emit(out)
	}
}
