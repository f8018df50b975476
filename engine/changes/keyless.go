package changes

import (
	"encoding/binary"
	"slices"

	"pimento/engine/exec/hashtable"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// applyKeyless applies a log to a table in which equal rows may repeat. A delete takes one of them.
func applyKeyless(to *target, l *eventLog) (added int64, _ error) {
	var inserted, deleted []uint32
	for _, e := range l.events {
		if e.oldKey >= 0 {
			deleted = append(deleted, uint32(e.oldKey))
		}
		if e.row >= 0 {
			inserted = append(inserted, uint32(e.row))
		}
	}
	if deleted == nil {
		return int64(len(inserted)), to.change(nil, gathered(l.rows, inserted))
	}
	unwanted := map[string]int{}
	for _, row := range deleted {
		unwanted[l.identify(to.env, l.rows, int(row))]++
	}
	takes := func(rows *vector.Batch, row int) bool {
		identity := l.identify(to.env, rows, row)
		if unwanted[identity] == 0 {
			return false
		}
		unwanted[identity]--
		return true
	}
	inserted = slices.DeleteFunc(inserted, func(row uint32) bool { return takes(l.rows, int(row)) })
	compared, keys, err := l.searchKeys(gathered(l.rows, deleted))
	if err != nil {
		return 0, err
	}
	var addresses []int64
	read := make([]int, len(l.Columns), len(l.Columns)+1)
	for i := range read {
		read[i] = i
	}
	if err := to.find(compared, keys, append(read, scan.RowID), func(_ []uint32, found *vector.Batch) {
		for row := range found.Rows {
			if takes(found, row) {
				addresses = append(addresses, found.Columns[len(read)].Get(row).Int())
			}
		}
	}); err != nil {
		return 0, err
	}
	return int64(len(inserted) - len(addresses)), to.change(addresses, gathered(l.rows, inserted))
}

// identify returns a row's text, which tells apart what equality does not, such as 1.0 and 1.00.
func (m *member) identify(env *types.Env, rows *vector.Batch, row int) string {
	var identity []byte
	for i, t := range m.types {
		if value := rows.Columns[i].Get(row); value.IsNull() {
			identity = append(identity, 0)
		} else {
			text := t.Text(env, value)
			identity = append(binary.AppendUvarint(identity, uint64(len(text))+1), text...)
		}
	}
	return string(identity)
}

// searchKeys returns the columns that have equality, and their distinct values in some rows.
func (m *member) searchKeys(rows *vector.Batch) (columns []int, keys *vector.Batch, _ error) {
	var keyTypes []*types.Type
	picked := &vector.Batch{Rows: rows.Rows}
	for i, t := range m.types {
		if !t.Contains(func(part *types.Type) bool { return part.Unordered }) {
			columns, keyTypes, picked.Columns = append(columns, i), append(keyTypes, t), append(picked.Columns, rows.Columns[i])
		}
	}
	if columns == nil {
		return nil, nil, pgerror.Unsupported("changing a row of a table that has no key, and no column of a type with equality")
	}
	groups := hashtable.NewGroups(keyTypes)
	return columns, groups.Keys, eachSlice(picked, vector.BatchRows, func(_ int, piece *vector.Batch) error {
		groups.Add(piece)
		return nil
	})
}
