package iceberg

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table/dv"

	"pimento/catalog/source/files"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

const (
	// maxEqualityBytes bounds the deleted keys that one scan holds, each of which takes keyOverhead more than its length.
	maxEqualityBytes, keyOverhead = 1 << 30, 48
	// filePathID is the field of a position delete file that names a data file.
	filePathID = 2147483546
)

// lazy is a value that the first of a scan's workers to need it loads. A failure is not kept, as it may be that worker's cancellation.
type lazy[T any] struct {
	mu       sync.Mutex
	isLoaded bool
	value    T
}

func (l *lazy[T]) get(load func() (T, error)) (_ T, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.isLoaded {
		l.value, err = load()
		l.isLoaded = err == nil
	}
	return l.value, err
}

// positions has the deleted rows of data files, by their paths.
type positions map[string]*roaring64.Bitmap

func (p positions) of(path string) *roaring64.Bitmap {
	if p[path] == nil {
		p[path] = roaring64.New()
	}
	return p[path]
}

type positionDeletes struct {
	*file
	// loaded is used only if it may name many data files.
	loaded lazy[positions]
}

// equalityDeletes are the delete files of one partition that compare the same fields.
type equalityDeletes struct {
	ids    []int
	fields []iceberg.NestedField
	files  []*file
	latest int64
	// loaded has the greatest sequence number under which each key was deleted.
	loaded lazy[map[string]int64]
}

// deletes are a snapshot's delete files, by the data file or the partitionKey that they apply to.
type deletes struct {
	byFile, byPartition map[string][]*positionDeletes
	equalities          map[string][]*equalityDeletes
	keyBytes            atomic.Int64
}

func isDeletionVector(f *file) bool {
	return f.FileFormat() == iceberg.PuffinFile && f.ReferencedDataFile() != nil && f.ContentOffset() != nil && f.ContentSizeInBytes() != nil
}

// referenced returns the one data file that a position delete file is known to be about, or "".
func referenced(f *file) string {
	if path := f.ReferencedDataFile(); path != nil {
		return *path
	} else if low := f.lower[filePathID]; bytes.Equal(low, f.upper[filePathID]) {
		return string(low)
	}
	return ""
}

func (t *table) indexDeletes(all []*file) (*deletes, error) {
	d := &deletes{byFile: map[string][]*positionDeletes{}, byPartition: map[string][]*positionDeletes{}, equalities: map[string][]*equalityDeletes{}}
	for _, f := range all {
		if err := checkFormat(f); err != nil {
			return nil, err
		}
		switch path := referenced(f); {
		case f.ContentType() == iceberg.EntryContentEqDeletes:
			if err := d.addEqualities(t, f); err != nil {
				return nil, err
			}
		case path != "":
			d.byFile[path] = append(d.byFile[path], &positionDeletes{file: f})
		default:
			d.byPartition[f.partitionKey] = append(d.byPartition[f.partitionKey], &positionDeletes{file: f})
		}
	}
	return d, nil
}

func (d *deletes) addEqualities(t *table, f *file) error {
	ids, groups := slices.Compact(slices.Sorted(slices.Values(f.EqualityFieldIDs()))), d.equalities[f.partitionKey]
	if len(ids) == 0 {
		return corrupt(f.FilePath(), "its manifest does not say which columns it compares")
	}
	at := slices.IndexFunc(groups, func(e *equalityDeletes) bool { return slices.Equal(e.ids, ids) })
	if at < 0 {
		e := &equalityDeletes{ids: ids}
		for _, id := range ids { // a column that has been dropped still counts
			field, ok := t.findField(func(field iceberg.NestedField) bool { return field.ID == id })
			if !ok || isNested(field.Type) || isRounded(field.Type) {
				return pgerror.Unsupported("an Iceberg equality delete on a nested field, an unknown one, or one of nanoseconds").
					WithDetail(`The file "%s" compares field %d.`, f.FilePath(), id).WithHint("Compact the table.")
			}
			e.fields = append(e.fields, field)
		}
		at, groups = len(groups), append(groups, e)
		d.equalities[f.partitionKey] = groups
	}
	groups[at].files, groups[at].latest = append(groups[at].files, f), max(groups[at].latest, f.sequence)
	return nil
}

// inScope returns what is kept for a data file's partition, and for all partitions.
func inScope[T any](byPartition map[string][]T, f *file) []T {
	if f.partitionKey == "" {
		return byPartition[""]
	}
	return slices.Concat(byPartition[""], byPartition[f.partitionKey])
}

// deletedPositions returns those of a data file, in a bitmap of the caller's own. A delete applies to the rows of its own commit too.
func (d *deletes) deletedPositions(ctx context.Context, t *table, f *file) (*roaring64.Bitmap, error) {
	all, specific := roaring64.New(), d.byFile[f.FilePath()]
	for i, p := range slices.Concat(specific, inScope(d.byPartition, f)) {
		if p.sequence < f.sequence {
			continue
		}
		holder := &p.loaded
		if i < len(specific) {
			holder = new(lazy[positions])
		}
		loaded, err := holder.get(func() (positions, error) { return t.readPositions(ctx, p.file) })
		if err != nil {
			return nil, err
		} else if deleted := loaded[f.FilePath()]; deleted != nil {
			all.Or(deleted)
		}
	}
	return all, nil
}

func (t *table) readPositions(ctx context.Context, f *file) (positions, error) {
	return cached(t, "positions "+f.FilePath()+" "+referenced(f), func() (_ positions, size int, err error) {
		found := positions{}
		if isDeletionVector(f) {
			err = t.storage.open(ctx, f, func(ranges files.Ranges) error { return readDeletionVector(f, ranges, found.of(referenced(f))) })
		} else {
			err = t.read(ctx, f, fileRead{fields: iceberg.PositionalDeleteSchema.Fields()}, func(rows *vector.Batch, _ int64) error {
				for row := range rows.Rows {
					path, position := rows.Columns[0].Get(row), rows.Columns[1].Get(row)
					if path.IsNull() || position.IsNull() || position.Int() < 0 {
						return corrupt(f.FilePath(), "a row names no position")
					} else if deleted := found[string(path.Data)]; deleted != nil {
						deleted.Add(uint64(position.Int()))
					} else {
						found.of(string(path.Data)).Add(uint64(position.Int()))
					}
				}
				return nil
			})
		}
		for path, deleted := range found {
			deleted.RunOptimize()
			size += entryBytes + len(path) + int(deleted.GetSizeInBytes())
		}
		return found, size, err
	})
}

func readDeletionVector(f *file, ranges files.Ranges, out *roaring64.Bitmap) error {
	offset, size := *f.ContentOffset(), *f.ContentSizeInBytes()
	if offset < 0 || size < 0 || size > min(ranges.Size()-offset, maxMetadataBytes) {
		return pgerror.New(pgerror.DataCorrupted, "a deletion vector is not inside it")
	}
	data := make([]byte, size)
	if n, err := ranges.ReadAt(data, offset); n < len(data) {
		return err
	}
	deleted, err := dv.DeserializeDV(data, f.Count())
	if err != nil {
		return pgerror.New(pgerror.DataCorrupted, "%v", err)
	}
	for position := range deleted.Positions() {
		out.Add(position)
	}
	return nil
}

// deletedKeys reads the files of some equality deletes.
func (d *deletes) deletedKeys(ctx context.Context, t *table, e *equalityDeletes) (map[string]int64, error) {
	return e.loaded.get(func() (map[string]int64, error) {
		keys, encoder := map[string]int64{}, newKeyEncoder(e.fields, e.fields)
		for _, f := range e.files {
			if err := t.read(ctx, f, fileRead{fields: e.fields}, func(rows *vector.Batch, _ int64) error {
				added := 0
				for row := range rows.Rows {
					key := encoder.encode(rows, row)
					sequence, isKnown := keys[string(key)]
					if keys[string(key)] = max(sequence, f.sequence); !isKnown {
						added += len(key) + keyOverhead
					}
				}
				if d.keyBytes.Add(int64(added)) > maxEqualityBytes {
					return pgerror.New(pgerror.ProgramLimitExceeded, "the Iceberg table's equality deletes need more than %d MB", maxEqualityBytes>>20).WithHint("Compact the table.")
				}
				return nil
			}); err != nil {
				return nil, err
			}
		}
		return keys, nil
	})
}
