package files

import (
	"context"
	"fmt"

	"pimento/catalog/source"
	"pimento/catalog/spicepod"
	"pimento/sql/vector"
)

// New makes a source, which is also a source.Watched, of the file, the folder or the glob at a location in a store.
// It reads the parameters that all stores share, and does no I/O. Closing the source closes the store.
func New(store Store, location string, dataset *spicepod.Dataset, params *spicepod.ParamReader) (source.Source, error) {
	name := params.Text("file_format", FormatOf(location))
	if formats[name] == nil {
		return nil, fmt.Errorf("unknown file_format %q", name)
	}
	return &table{store, location, formats[name](dataset, params)}, nil
}

type table struct {
	store    Store
	location string
	format   Format
}

func (t *table) Close() { t.store.Close() }

func (t *table) list(ctx context.Context) (files []*File, err error) {
	objects, err := t.store.List(ctx, t.location)
	for _, object := range objects {
		files = append(files, &File{object, t.store})
	}
	if err == nil && files == nil {
		err = fmt.Errorf("there is no file at %q", t.location)
	}
	return files, err
}

func (t *table) Describe(ctx context.Context) (*source.Schema, error) {
	files, err := t.list(ctx)
	if err != nil {
		return nil, err
	}
	return t.format.Describe(ctx, files)
}

func (t *table) Plan(ctx context.Context, request *source.Request) (*source.Plan, error) {
	files, err := t.list(ctx)
	if err != nil {
		return nil, err
	}
	var plans []*source.Plan
	var firsts []int
	for _, file := range files {
		plan, err := t.format.Plan(ctx, file, request)
		if err != nil {
			return nil, err
		}
		for first := len(plans); len(plans) < first+plan.Splits; {
			plans, firsts = append(plans, plan), append(firsts, first)
		}
	}
	return &source.Plan{Splits: len(plans), Read: func(ctx context.Context, split int, emit func(*vector.Batch) error) error {
		return plans[split].Read(ctx, split-firsts[split], emit)
	}}, nil
}
