package files

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"pimento/catalog/source"
	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// plansAtOnce is how many files are planned at a time. Planning one may wait for a store.
const plansAtOnce = 16

// New makes a source, which is also a source.Watched, of the file, the folder or the glob at a location in a store.
// It reads the parameters that all stores share, and does no I/O. Closing the source closes the store.
func New(store Store, location string, dataset *spicepod.Dataset, params *spicepod.ParamReader) (source.Source, error) {
	t := &table{store: store, location: location, dataset: dataset, formats: map[string]Format{},
		formatName:    strings.ToLower(params.Text("file_format", "")),
		extension:     strings.ToLower(params.Text("file_extension", "")),
		isPartitioned: params.Bool("hive_partitioning_enabled", false),
	}
	// A file's first bytes tell its compression.
	if compression := params.Text("file_compression_type", "gzip"); !slices.Contains([]string{"gzip", "zstd", "uncompressed"}, strings.ToLower(compression)) {
		return nil, pgerror.Unsupported(`the file_compression_type "%s"`, compression)
	}
	if t.formatName == "auto" {
		t.formatName = ""
	} else if alias := formatOfExtension["."+t.formatName]; alias != "" && formats[t.formatName] == nil {
		t.formatName = alias
	}
	if t.formatName != "" && formats[t.formatName] == nil {
		return nil, pgerror.Unsupported(`the file_format "%s"`, t.formatName).WithHint("The formats are %s.", formatNames())
	}
	for _, name := range slices.Sorted(maps.Keys(formats)) {
		if t.formatName == "" || t.formatName == name { // only a listing can tell which it will be
			t.formats[name] = formats[name](dataset, params)
		}
		if params.Err() != nil { // formats share parameters, and would repeat the fault
			break
		}
	}
	return t, nil
}

func formatNames() string { return strings.Join(slices.Sorted(maps.Keys(formats)), ", ") }

type table struct {
	store    Store
	location string
	dataset  *spicepod.Dataset
	// formatName and extension are empty unless the dataset gives them.
	formatName, extension string
	formats               map[string]Format
	isPartitioned         bool
}

func (t *table) Close() { t.store.Close() }

func (t *table) Version(ctx context.Context) (string, error) {
	found, err := t.list(ctx)
	if err != nil {
		return "", err
	}
	var all []byte
	for _, file := range found.files {
		all = fmt.Appendf(all, "%q %d %q\n", file.Name, file.Size, file.Version)
	}
	return fmt.Sprintf("%x", sha256.Sum256(all)), nil
}

func (t *table) Describe(ctx context.Context) (*source.Schema, error) {
	found, err := t.list(ctx)
	if err != nil {
		return nil, err
	}
	schema, err := found.format.Describe(ctx, found.files)
	if err != nil || !t.isPartitioned {
		return schema, err
	}
	return t.addPartitionColumns(schema, found)
}

func (t *table) Plan(ctx context.Context, request *source.Request) (*source.Plan, error) {
	found, err := t.list(ctx)
	if err != nil {
		return nil, err
	}
	plans := make([]*source.Plan, len(found.files))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(plansAtOnce)
	for i, file := range found.files {
		group.Go(func() (err error) {
			defer func() { // a damaged file must not end the server, and nothing else guards this goroutine
				if failure := recover(); failure != nil {
					err = file.Blame(pgerror.Internal("%v", failure))
				}
			}()
			if t.isPartitioned {
				plans[i], err = planPartition(groupCtx, found.format, file, found.partitionOf(file), request)
			} else {
				plans[i], err = found.format.Plan(groupCtx, file, request)
			}
			return file.Blame(err)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return joinPlans(found.files, plans, len(request.Filters)), nil
}

// joinPlans makes one plan of those of the files.
func joinPlans(files []*File, plans []*source.Plan, filters int) *source.Plan {
	type split struct{ file, part int }
	var splits []split
	exact, read := slices.Repeat([]bool{true}, filters), 0
	for i, plan := range plans {
		if plan.Splits == 0 {
			continue
		}
		read++
		for part := range plan.Splits {
			splits = append(splits, split{i, part})
		}
		for filter := range exact {
			exact[filter] = exact[filter] && isExact(plan, filter)
		}
	}
	return &source.Plan{Exact: exact, Splits: len(splits), Text: fmt.Sprintf("%d of %d files", read, len(files)),
		Read: func(ctx context.Context, i int, emit func(*vector.Batch) error) error {
			var refusal error
			err := plans[splits[i].file].Read(ctx, splits[i].part, func(batch *vector.Batch) error {
				refusal = emit(batch)
				return refusal
			})
			if refusal != nil {
				return refusal
			}
			return files[splits[i].file].Blame(err)
		}}
}

func isExact(plan *source.Plan, filter int) bool {
	return filter < len(plan.Exact) && plan.Exact[filter]
}

// Blame makes an error name the file, unless it does or is nil.
func (f *File) Blame(err error) error {
	if err == nil || strings.Contains(err.Error(), f.Name) {
		return err
	}
	known, ok := errors.AsType[*pgerror.Error](err)
	if !ok {
		return fmt.Errorf(`file "%s": %w`, f.Name, err)
	}
	named := *known
	named.Message = fmt.Sprintf(`file "%s": %s`, f.Name, err)
	return &named
}
