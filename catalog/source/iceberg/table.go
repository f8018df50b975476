package iceberg

import (
	"cmp"
	"slices"

	"github.com/apache/iceberg-go"
	icetable "github.com/apache/iceberg-go/table"
	"github.com/maypok86/otter/v2"

	"pimento/catalog/source"
	"pimento/sql/pgerror"
)

// table is one version of a table's metadata. It is immutable.
type table struct {
	icetable.Metadata
	// path is that of the metadata file, and number its version in a folder.
	path    string
	number  int64
	storage *storage
	schema  *iceberg.Schema
	// snapshot is nil if nothing has been written yet.
	snapshot *icetable.Snapshot
	mapping  iceberg.NameMapping
	// readOnly says why it can take no commit, if it cannot.
	readOnly error
}

func newTable(metadata icetable.Metadata, path string, s *storage) *table {
	return &table{Metadata: metadata, path: path, storage: s, schema: metadata.CurrentSchema(), snapshot: metadata.CurrentSnapshot(), mapping: metadata.NameMapping()}
}

func (t *table) hasRowsOf(other *table) bool {
	return t.snapshot == other.snapshot || t.snapshot != nil && other.snapshot != nil && t.snapshot.SnapshotID == other.snapshot.SnapshotID
}

// showsAllSince reports whether the table has each snapshot that leads from an earlier version to its own.
func (t *table) showsAllSince(earlier *table) bool {
	s := t.snapshot
	for left := len(t.Snapshots()); s != nil && left > 0; left-- {
		if s.ParentSnapshotID == nil {
			return earlier.snapshot == nil
		} else if earlier.snapshot != nil && *s.ParentSnapshotID == earlier.snapshot.SnapshotID {
			return true
		}
		s = t.SnapshotByID(*s.ParentSnapshotID)
	}
	return false
}

// findField returns a top-level field as the current schema has it, or else as the latest that had it.
func (t *table) findField(isIt func(iceberg.NestedField) bool) (_ iceberg.NestedField, isFound bool) {
	find := func(schema *iceberg.Schema) (iceberg.NestedField, bool) {
		for i := range schema.NumFields() {
			if field := schema.Field(i); isIt(field) {
				return field, true
			}
		}
		return iceberg.NestedField{}, false
	}
	if field, ok := find(t.schema); ok {
		return field, true
	}
	for _, schema := range slices.SortedFunc(slices.Values(t.Schemas()), func(a, b *iceberg.Schema) int { return cmp.Compare(b.ID, a.ID) }) {
		if field, ok := find(schema); ok {
			return field, true
		}
	}
	return iceberg.NestedField{}, false
}

// fieldOf returns the field that a column stands for, also if it has been renamed since it was described.
func (t *table) fieldOf(column source.Column) (iceberg.NestedField, error) {
	const hint = "The dataset follows such a change as its on_schema_change says."
	named, _ := t.findField(func(field iceberg.NestedField) bool { return field.Name == column.Name })
	field, exists := t.schema.FindFieldByID(named.ID)
	if !exists || named.Name == "" {
		return field, pgerror.New(pgerror.UndefinedColumn, `column "%s" no longer exists in the Iceberg table`, column.Name).WithHint(hint).Because(source.ErrRedefined)
	} else if now := columnOf(field); now.Type != column.Type || now.Mod != column.Mod {
		return field, pgerror.New(pgerror.DatatypeMismatch, `column "%s" now has type %s in the Iceberg table`, column.Name, now.Type.Format(now.Mod)).WithHint(hint).Because(source.ErrRedefined)
	}
	return field, nil
}

func corrupt(path, format string, args ...any) error {
	return pgerror.New(pgerror.DataCorrupted, `invalid Iceberg file "%s": `+format, append([]any{path}, args...)...)
}

// catch turns a panic into an error, since iceberg-go panics on some damaged metadata.
func catch(err *error) {
	if cause := recover(); cause != nil {
		*err = pgerror.New(pgerror.DataCorrupted, "invalid Iceberg metadata: %v", cause)
	}
}

// maxCachedBytes bounds the manifests, footers and deleted positions that all tables together keep.
const maxCachedBytes = 128 << 20

// cacheKey has the connection, so that a table is never answered from what other credentials have read.
type cacheKey struct {
	connection *connection
	table      [16]byte
	name       string
}

type cacheEntry struct {
	value any
	bytes int
}

var cache = otter.Must(&otter.Options[cacheKey, cacheEntry]{MaximumWeight: maxCachedBytes,
	Weigher: func(_ cacheKey, e cacheEntry) uint32 { return uint32(min(e.bytes, 2*maxCachedBytes)) }})

// cached returns what load makes of a file. load also estimates the memory of that.
func cached[T any](t *table, name string, load func() (T, int, error)) (_ T, err error) {
	defer catch(&err)
	key := cacheKey{t.storage.connection, t.TableUUID(), name}
	if entry, ok := cache.GetIfPresent(key); ok {
		return entry.value.(T), nil
	}
	value, bytes, err := load()
	if err == nil {
		cache.Set(key, cacheEntry{value, bytes + len(name)})
	}
	return value, err
}
