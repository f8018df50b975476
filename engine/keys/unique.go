package keys

import (
	"slices"

	"pimento/catalog"
	"pimento/sql/vector"
)

// checkUnique fails on a key that two rows have. The writer has locked the keys.
func (c *Checker) checkUnique(e *event) error {
	table, err := c.table(e.database, e.owner)
	if table == nil {
		return err
	}
	at := slices.IndexFunc(table.Indexes, func(index catalog.Index) bool { return index.Constraint == e.constraint })
	if at < 0 {
		return nil
	}
	latest, err := c.Txn.Latest(table)
	if err != nil {
		return err
	}
	index := &table.Indexes[at]
	s := search{env: c.Env, table: table, contents: latest, columns: index.Columns, keyTypes: typesOf(table, index.Columns), enough: 2}
	return e.eachChunk(func(rows *vector.Batch) error {
		counts, err := s.counts(leading(rows, len(index.Columns)))
		row := slices.IndexFunc(counts, func(count int32) bool { return count > 1 })
		if err != nil || row < 0 {
			return err
		}
		return violated(Duplicate(c.Env, table, index, keyAt(rows, row)), rows, row)
	})
}
