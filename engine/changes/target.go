package changes

import (
	"errors"
	"slices"

	"pimento/catalog"
	"pimento/catalog/source"
	"pimento/catalog/source/embedded"
	"pimento/engine/keys"
	"pimento/engine/rowcheck"
	"pimento/engine/txn"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/cayenne"
)

// Another engine is asked for this many keys at once. It gets each column's values as a list, and tries every combination.
const embeddedKeys, embeddedCompositeKeys = 1024, 64

// target is a table inside a transaction that has locked it.
type target struct {
	env   *types.Env
	table *catalog.Table
	txn   *txn.Txn
	// embedded is nil unless another engine has the rows.
	embedded *embedded.Transaction
}

func (t *target) remote() *source.Table {
	rows := &source.Table{Source: t.embedded.Table(t.table.Dataset.Embedded.Table, nil), IsTarget: true, Explain: func(err error) error { return err }}
	for _, c := range t.table.Columns {
		rows.Columns = append(rows.Columns, source.Column{Name: c.Name, Type: c.Type, Mod: c.Mod})
	}
	return rows
}

func (t *target) truncate() error {
	if t.embedded != nil {
		return t.embedded.Truncate(t.env.Context, t.table.Dataset.Embedded.Table)
	}
	return t.txn.Truncate(t.table)
}

// isIndexed reports whether another engine would look keys up, and not read the whole table for each few.
func (t *target) isIndexed(columns []int) bool {
	first := t.table.Columns[columns[0]]
	return slices.ContainsFunc(t.table.Indexes, func(index catalog.Index) bool { return index.Columns[0] == first.ID }) && embedded.OrdersAlike(first.Type)
}

// find is keys.Find.
func (t *target) find(columns []int, wanted *vector.Batch, read []int, visit func(keys []uint32, rows *vector.Batch)) (err error) {
	var contents scan.Table
	size := max(wanted.Rows, 1)
	if t.embedded == nil {
		contents, err = t.txn.Contents(t.table)
	} else if contents = t.remote(); t.isIndexed(columns) && len(columns) == 1 {
		size = embeddedKeys
	} else if t.isIndexed(columns) {
		size = embeddedCompositeKeys
	}
	if err != nil {
		return err
	}
	var numbers []uint32
	return eachSlice(wanted, size, func(from int, piece *vector.Batch) error {
		return keys.Find(t.env, t.table, contents, columns, piece, read, func(found []uint32, rows *vector.Batch) error {
			numbers = numbers[:0]
			for _, key := range found {
				numbers = append(numbers, key+uint32(from))
			}
			visit(numbers, rows)
			return nil
		})
	})
}

// change deletes the rows at some addresses, and inserts others.
func (t *target) change(addresses []int64, rows *vector.Batch) error {
	checker := rowcheck.New(t.table, t.env)
	if err := eachSlice(rows, vector.BatchRows, func(_ int, piece *vector.Batch) error {
		_, err := checker.Check(piece)
		return err
	}); err != nil {
		return err
	} else if t.embedded != nil {
		return t.changeEmbedded(addresses, rows)
	}
	w, err := t.txn.OpenWriter(t.env, t.table)
	if err == nil && len(addresses) > 0 {
		err = w.Delete(addresses)
	}
	if err == nil {
		err = eachSlice(rows, vector.BatchRows, func(_ int, piece *vector.Batch) error { return w.Insert(piece) })
	}
	if err == nil {
		err = w.Finish()
	}
	if duplicate, ok := errors.AsType[*cayenne.DuplicateKeyError](err); ok {
		return keys.Duplicate(t.env, t.table, t.table.Index(duplicate.Index.Name), duplicate.Values)
	}
	return err
}

func (t *target) changeEmbedded(addresses []int64, rows *vector.Batch) error {
	remote := t.remote()
	for from := 0; from < len(addresses); from += vector.BatchRows {
		write := &source.Write{Operation: source.Delete, Addresses: addresses[from:min(from+vector.BatchRows, len(addresses))]}
		if _, _, err := remote.Write(t.env.Context, write); err != nil {
			return err
		}
	}
	return eachSlice(rows, vector.BatchRows, func(_ int, piece *vector.Batch) error {
		_, _, err := remote.Write(t.env.Context, &source.Write{Operation: source.Insert, New: piece})
		return err
	})
}
