package keys

import (
	"pimento/catalog"
	"pimento/engine/exec/hashtable"
	"pimento/sql/expr"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// pick returns a batch that shares some columns of rows.
func pick(rows *vector.Batch, positions []int) *vector.Batch {
	picked := &vector.Batch{Columns: make([]*vector.Vector, len(positions)), Rows: rows.Rows}
	for i, position := range positions {
		picked.Columns[i] = rows.Columns[position]
	}
	return picked
}

// leading returns a batch that shares the first columns of rows.
func leading(rows *vector.Batch, columns int) *vector.Batch {
	return &vector.Batch{Columns: rows.Columns[:columns:columns], Rows: rows.Rows}
}

// gather returns the chosen rows, which ascend. It is shallow.
func gather(rows *vector.Batch, chosen []uint32) *vector.Batch {
	if len(chosen) == rows.Rows {
		return rows
	}
	gathered := &vector.Batch{}
	gathered.Gather(rows, chosen)
	return gathered
}

// rowsWhere returns the rows below n for which keep holds.
func rowsWhere(n int, keep func(row int) bool) []uint32 {
	rows := make([]uint32, 0, n)
	for row := range n {
		if keep(row) {
			rows = append(rows, uint32(row))
		}
	}
	return rows
}

// nullCounts returns how many columns are NULL in each row.
func nullCounts(keys *vector.Batch) []uint8 {
	counts := make([]uint8, keys.Rows)
	for _, v := range keys.Columns {
		if v.NullCount() == 0 {
			continue
		}
		for row := range counts {
			if v.IsNull(row) {
				counts[row]++
			}
		}
	}
	return counts
}

// complete returns the rows that have no NULL.
func complete(keys *vector.Batch) []uint32 {
	nulls := nullCounts(keys)
	return rowsWhere(keys.Rows, func(row int) bool { return nulls[row] == 0 })
}

// distinct numbers the distinct keys in the leading columns of rows, which may be of any length, and returns the first row of each.
func distinct(keyTypes []*types.Type, rows *vector.Batch) (*hashtable.Groups, []uint32) {
	groups, keys := hashtable.NewGroups(keyTypes), leading(rows, len(keyTypes))
	var first []uint32
	var part vector.Batch
	for from := 0; from < keys.Rows; from += vector.BatchRows {
		part.Slice(keys, from, min(from+vector.BatchRows, keys.Rows))
		_, added := groups.Add(&part)
		for _, row := range added {
			first = append(first, uint32(from)+row)
		}
	}
	return groups, first
}

func typesOf(table *catalog.Table, columns []expr.ColumnID) []*types.Type {
	list := make([]*types.Type, len(columns))
	for i, id := range columns {
		list[i] = table.Columns[table.Position(id)].Type
	}
	return list
}
