package iceberg

import (
	"context"
	"errors"
	"slices"

	"github.com/apache/iceberg-go"

	"pimento/catalog/source/columnar"
	"pimento/catalog/source/columnar/parquet"
	"pimento/catalog/source/files"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// rowGroup is one of a file's count groups, and has its rows from the position first.
type rowGroup struct {
	index, count int
	first, rows  int64
}

// fileRead says what to read of one file.
type fileRead struct {
	fields []iceberg.NestedField
	// filters and wants, which may be nil, leave out whole row groups.
	filters []filter
	wants   func(rowGroup) bool
}

// errEnough ends a read early, and is then not its error.
var errEnough = errors.New("no more rows are wanted")

func checkFormat(f *file) error {
	if len(f.KeyMetadata()) > 0 {
		return pgerror.Unsupported("an encrypted Iceberg table")
	} else if format := f.FileFormat(); format != iceberg.ParquetFile && !isDeletionVector(f) {
		return pgerror.Unsupported("an Iceberg file in the format %s", format).WithDetail(`The file is "%s".`, f.FilePath()).WithHint("Rewrite the table's files as Parquet.")
	}
	return nil
}

// read passes on a file's rows as they were written, each batch with the position of its first.
func (t *table) read(ctx context.Context, f *file, r fileRead, emit func(rows *vector.Batch, first int64) error) error {
	err := checkFormat(f)
	if err != nil {
		return err
	} else if len(r.fields) == 0 {
		err = countRows(f, r, emit)
	} else {
		var stopped error // which is not the file's fault
		err = t.storage.open(ctx, f, func(ranges files.Ranges) error {
			return t.readParquet(ctx, f, ranges, r, func(rows *vector.Batch, first int64) error {
				stopped = emit(rows, first)
				return stopped
			})
		})
		if stopped != nil {
			err = stopped
		}
	}
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

// countRows is a read of no column, which the manifest answers.
func countRows(f *file, r fileRead, emit func(*vector.Batch, int64) error) (err error) {
	if r.wants != nil && !r.wants(rowGroup{count: 1, rows: f.Count()}) {
		return nil
	}
	for first := int64(0); first < f.Count() && err == nil; first += vector.BatchRows {
		err = emit(&vector.Batch{Rows: int(min(f.Count()-first, vector.BatchRows))}, first)
	}
	return err
}

func (t *table) footer(f *file, ranges files.Ranges) (*columnar.File, error) {
	footer, err := cached(t, "footer "+f.FilePath(), func() (*columnar.File, int, error) {
		footer, err := columnar.Find("parquet").Open(ranges, ranges.Size())
		if err != nil {
			return nil, 0, err
		}
		return footer, footer.FooterBytes, nil
	})
	if err != nil {
		return nil, err
	}
	var rows int64
	for _, n := range footer.Parts {
		rows += n
	}
	if rows != f.Count() {
		return nil, pgerror.New(pgerror.DataCorrupted, "it has %d rows, but its manifest says %d", rows, f.Count())
	}
	return footer, nil
}

func (t *table) readParquet(ctx context.Context, f *file, ranges files.Ranges, r fileRead, emit func(*vector.Batch, int64) error) error {
	footer, err := t.footer(f, ranges)
	if err != nil {
		return err
	}
	projected, at, err := parquet.Project(footer, parquetFields(r.fields, t.mapping), t.mapping != nil)
	if err != nil {
		return err
	}
	var columns []int
	absent, own := make([]vector.Value, len(at)), make([]vector.Vector, len(at))
	for i, field := range r.fields {
		if at[i] >= 0 {
			columns = append(columns, at[i])
		} else if absent[i], err = t.absentValue(f, field); err != nil {
			return err
		}
	}
	out := &vector.Batch{Columns: make([]*vector.Vector, len(at))}
	var next int64
	for index, rows := range projected.Parts {
		group := rowGroup{index, len(projected.Parts), next, rows}
		if next += rows; rows == 0 || r.wants != nil && !r.wants(group) || slices.ContainsFunc(r.filters, func(test filter) bool {
			i := placeOf(r.fields, test.field.ID)
			return i >= 0 && at[i] >= 0 && projected.Bounds(index, at[i]).Excludes(test.Filter)
		}) {
			continue
		}
		if err := projected.Read(ctx, ranges, index, columns, nil, func(in *vector.Batch) error {
			for i, column := range at {
				if out.Columns[i] = &own[i]; column >= 0 {
					out.Columns[i] = in.Columns[column]
				} else {
					own[i].SetConstant(sqlType(r.fields[i].Type).Type.Kind, absent[i], in.Rows)
				}
			}
			out.Rows, group.first = in.Rows, group.first+int64(in.Rows)
			return emit(out, group.first-int64(in.Rows))
		}); err != nil {
			return err
		}
	}
	return nil
}

// absentValue returns what a field is in all the rows of a file that lacks it.
func (t *table) absentValue(f *file, field iceberg.NestedField) (vector.Value, error) {
	spec, err := t.specOf(f.SpecID(), f.FilePath())
	if err != nil {
		return vector.Value{}, err
	}
	for _, by := range spec.FieldsBySourceID(field.ID) {
		if _, isIdentity := by.Transform.(iceberg.IdentityTransform); !isIdentity {
			continue
		}
		value := valueOf(field.Type, f.partition[by.FieldID])
		if value.IsNull() && f.partition[by.FieldID] != nil || sqlType(field.Type).Type == types.Text && types.CheckText(value.Data) != nil {
			return value, pgerror.New(pgerror.DataCorrupted, `its partition has no valid value for column "%s"`, field.Name)
		}
		return value, nil
	}
	if f.ContentType() != iceberg.EntryContentData || field.Required && field.InitialDefault == nil {
		return vector.Value{}, pgerror.New(pgerror.DataCorrupted, `it lacks the required column "%s"`, field.Name)
	}
	return defaultOf(field, field.InitialDefault)
}
