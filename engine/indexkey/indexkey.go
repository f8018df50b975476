// Package indexkey computes from a table's rows what its indexes store of them.
package indexkey

import (
	"slices"

	"pimento/catalog"
	"pimento/sql/expr"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Maker gives some stored columns, hidden ones among them, for batches of a
// table's whole rows. It belongs to one goroutine.
type Maker struct {
	// Types are those of the columns that it gives.
	Types []*types.Type

	// positions has each column's place in the table, or -1 for the next of computed.
	positions           []int
	computed            *expr.List
	window, values, out vector.Batch
}

// New returns a maker of an index's stored key.
func New(env *types.Env, table *catalog.Table, index *catalog.Index) *Maker {
	return newMaker(env, table, table.StoredKey(index))
}

// Completer returns a maker of whole stored rows, or nil if the table has no hidden columns.
func Completer(env *types.Env, table *catalog.Table) *Maker {
	hidden := table.HiddenColumns()
	if len(hidden) == 0 {
		return nil
	}
	return newMaker(env, table, slices.Concat(table.Columns, hidden))
}

func newMaker(env *types.Env, table *catalog.Table, columns []catalog.Column) *Maker {
	m := &Maker{}
	var list []*expr.Expr
	for _, column := range columns {
		position := table.Position(column.ID)
		if m.Types, m.positions = append(m.Types, column.Type), append(m.positions, position); position < 0 {
			list = append(list, column.Generated)
		}
	}
	if list != nil {
		m.computed = expr.CompileList(list, &expr.Scope{Env: env, Columns: table.ColumnIDs()})
	}
	return m
}

// Of returns the columns for any number of rows. They are valid until the next call, and no longer than rows.
func (m *Maker) Of(rows *vector.Batch) (*vector.Batch, error) {
	computed, err := m.compute(rows)
	if err != nil {
		return nil, err
	}
	m.out.Columns, m.out.Rows = m.out.Columns[:0], rows.Rows
	for _, position := range m.positions {
		if position >= 0 {
			m.out.Columns = append(m.out.Columns, rows.Columns[position])
		} else {
			m.out.Columns, computed = append(m.out.Columns, computed[0]), computed[1:]
		}
	}
	return &m.out, nil
}

func (m *Maker) compute(rows *vector.Batch) ([]*vector.Vector, error) {
	if m.computed == nil {
		return nil, nil
	}
	m.values.Reset()
	for from := 0; from == 0 || from < rows.Rows; from += vector.BatchRows {
		m.window.Slice(rows, from, min(from+vector.BatchRows, rows.Rows))
		values, err := m.computed.Eval(&m.window)
		if err != nil {
			return nil, err
		}
		m.values.Append(values)
	}
	return m.values.Columns, nil
}
