package engine

import (
	"maps"
	"slices"

	"pimento/catalog"
	"pimento/engine/txn"
	"pimento/planner/plan"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
	"pimento/sql/vector"
)

// currentOf implements bind.Config's.
func (x *execution) currentOf(name string, table *catalog.Table) (key []vector.Value, err error) {
	if x.describing {
		return nil, nil
	}
	invalid := func(format string, args ...any) error {
		return pgerror.New(pgerror.InvalidCursorState, format, args...)
	}
	if name, err = x.cursorName(name); err != nil {
		return nil, err
	}
	portal, err := x.findCursor(name)
	switch {
	case err != nil:
		return nil, err
	case portal.life == held:
		return nil, invalid(`cursor "%s" is held from a previous transaction`, name)
	case portal.selected.Statement == nil || portal.cursor == nil:
		return nil, invalid(`cursor "%s" is not a SELECT query`, name)
	}
	found := slices.DeleteFunc(slices.Clone(portal.selected.RowKeys), func(k plan.RowKey) bool { return k.Table.OID != table.OID })
	switch isLocking := len(portal.selected.Locks) > 0; {
	case len(found) == 0 && isLocking:
		return nil, invalid(`cursor "%s" does not have a FOR UPDATE/SHARE reference to table "%s"`, name, table.Name)
	case len(found) > 1:
		return nil, invalid(`cursor "%s" has multiple FOR UPDATE/SHARE references to table "%s"`, name, table.Name)
	case len(found) == 0:
		return nil, invalid(`cursor "%s" is not a simply updatable scan of table "%s"`, name, table.Name)
	}
	switch row, key, err := portal.cursor.Current(found[0].Fields); {
	case err != nil:
		return nil, err
	case row == 0:
		return nil, invalid(`cursor "%s" is not positioned on a row`, name)
	case table.PrimaryKey() != nil:
		return key, nil
	default:
		return x.followRow(&positioned{portal: portal, row: cursorRow{row, table.OID}, table: table}, found[0].Table, key[0].Int())
	}
}

// cursorRow is a table's part of a row of a cursor.
type cursorRow struct {
	number int64
	table  catalog.OID
}

// rowPlace is a row's address in some contents of its table. The zero value is a row that has been deleted.
type rowPlace struct {
	contents scan.Table
	address  int64
}

// positioned is the row that a statement's WHERE CURRENT OF has found in a table without a primary key.
type positioned struct {
	portal *Portal
	row    cursorRow
	table  *catalog.Table
	rowPlace
}

// followRow returns the present address of a row that a cursor has read at an address, or nil if the cursor has deleted it.
func (x *execution) followRow(p *positioned, read *catalog.Table, address int64) (_ []vector.Value, err error) {
	if p.table.IsPartitioned() {
		return nil, pgerror.Unsupported("WHERE CURRENT OF on a partitioned table without a primary key")
	}
	last, isChanged := p.portal.changed[p.row]
	if !isChanged {
		last.address = address
		last.contents, err = p.portal.selected.view.Contents(read)
	}
	if err != nil || last.contents == nil {
		return nil, err
	}
	var found bool
	if p.address, found, err = x.txn.Follow(p.table, last.contents, last.address); err != nil {
		return nil, err
	} else if !found {
		return nil, pgerror.Unsupported("WHERE CURRENT OF on a row that another statement has changed, in a table without a primary key")
	}
	p.contents, err = x.txn.Contents(p.table)
	x.positioned = p
	return []vector.Value{vector.ValueOf(vector.Int64, p.address)}, err
}

// notePositioned tells a cursor what a statement that has just run made of its current row.
func (x *execution) notePositioned(command string) error {
	p := x.positioned
	if _, isUnchanged, err := x.txn.Follow(p.table, p.contents, p.address); err != nil || isUnchanged {
		return err
	}
	var place rowPlace
	if command != "DELETE" {
		contents, err := x.txn.Contents(p.table)
		if err != nil {
			return err
		}
		address, isSole := txn.SoleNewRow(p.contents, contents)
		if place = (rowPlace{contents, address}); command != "UPDATE" || !isSole {
			return nil
		}
	}
	if p.portal.changed == nil {
		p.portal.changed = map[cursorRow]rowPlace{}
	}
	before, wasChanged := p.portal.changed[p.row]
	// Each entry holds a version of the table, so only those of the current row are kept.
	maps.DeleteFunc(p.portal.changed, func(row cursorRow, _ rowPlace) bool { return row.number != p.row.number })
	changed, row := p.portal.changed, p.row
	changed[row] = place
	x.txn.OnUndo(func() {
		if changed[row] = before; !wasChanged {
			delete(changed, row)
		}
	})
	return nil
}
