package refresh

import (
	"maps"
	"slices"
	"strings"

	"pimento/catalog"
	"pimento/sql/lists"
	"pimento/sql/types"
	"pimento/sql/vector"
)

const (
	// Past maxPatchedKeys, a copy that a full refresh can replace gets one.
	maxPatchedKeys = 100_000
	// keysPerPatch is how many keys one query asks the source for.
	keysPerPatch = 5000
)

// writtenKeys names the rows that clients have changed at a source, and that its copy must read again.
type writtenKeys struct {
	// columns is the copy's primary key. rows has its values as SQL, under their joined text.
	columns []string
	rows    map[string][]string
	// everything is set if the rows cannot be named.
	everything bool

	copier *dataset
	copied <-chan error
}

func (k *writtenKeys) isEmpty() bool { return len(k.rows) == 0 && !k.everything }

// note takes batches of whole rows, which may be nil.
func (k *writtenKeys) note(d *dataset, table *catalog.Table, batches ...*vector.Batch) {
	added := &writtenKeys{columns: primaryKeyOf(table), rows: map[string][]string{}}
	env, isBounded := types.DefaultEnv(), d.Acceleration.RefreshMode == "full"
	for _, batch := range batches {
		for row := 0; batch != nil && row < batch.Rows && !k.everything; row++ {
			key := lists.Map(added.columns, func(name string) string {
				column := table.Column(name)
				if value := batch.Columns[table.Position(column.ID)].Get(row); !value.IsNull() {
					return quoteText(column.Type.Text(env, value)) + "::" + d.manager.engine.TypeSQL(column.Type, column.Mod)
				}
				return "NULL::" + d.manager.engine.TypeSQL(column.Type, column.Mod)
			})
			added.rows[strings.Join(key, ", ")] = key
		}
	}
	added.everything = len(added.rows) > 0 && added.columns == nil || isBounded && len(k.rows)+len(added.rows) > maxPatchedKeys
	k.add(added)
}

func (k *writtenKeys) add(other *writtenKeys) {
	switch {
	case other.isEmpty():
	case k.everything || other.everything || !k.isEmpty() && !slices.Equal(k.columns, other.columns):
		k.everything, k.rows = true, nil
	case k.isEmpty():
		k.columns, k.rows = other.columns, other.rows
	default:
		maps.Copy(k.rows, other.rows)
	}
}

func (d *dataset) addWritten(keys *writtenKeys) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.written.add(keys)
}

func (d *dataset) takeWritten() (keys *writtenKeys) {
	d.mu.Lock()
	defer d.mu.Unlock()
	keys, d.written = new(d.written), writtenKeys{}
	return keys
}

// requestPatch asks that the copy catch up with the written keys, and returns where the outcome will come.
func (d *dataset) requestPatch() <-chan error {
	done := make(chan error, 1)
	if err := d.enqueue(Override{patches: true}, done); err != nil {
		done <- err
	}
	return done
}

// patch replaces some of the copy's rows with those that the source has now, whatever else has changed them.
func (j *job) patch(t *definition, keys *writtenKeys) error {
	var chunks [][]string
	for chunk := range slices.Chunk(slices.Collect(maps.Values(keys.rows)), keysPerPatch) {
		var conditions []string
		for i, name := range keys.columns { // a source and an index take one column at a time
			conditions = append(conditions, quoteName(name)+" IN ("+list(chunk, func(key []string) string { return key[i] })+")")
		}
		if len(keys.columns) > 1 {
			conditions = append(conditions, "("+list(keys.columns, quoteName)+") IN (VALUES "+list(chunk, func(key []string) string { return "(" + strings.Join(key, ", ") + ")" })+")")
		}
		if err := j.overlayOwn(); err != nil {
			return err
		} else if err := j.exec("DELETE FROM " + qualified(j.name) + " WHERE " + strings.Join(conditions, " AND ")); err != nil {
			return err
		}
		chunks = append(chunks, conditions)
	}
	for _, conditions := range chunks { // only now, since a row may have taken another's unique value
		if _, err := j.copyRows(t, false, conditions); err != nil {
			return err
		}
	}
	return nil
}
