package mysql

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"pimento/catalog/source"
	"pimento/sql/pgerror"
)

// table is what a query is written from. It is immutable.
type table struct {
	// name is quoted.
	name    string
	columns []*column
	// isStored is false for a view.
	isStored bool
}

func (c *connector) Describe(ctx context.Context) (*source.Schema, error) {
	s, err := c.pool.acquire(ctx)
	if err != nil {
		return nil, err
	}
	defer c.pool.release(s)
	t, schema := &table{name: c.quotedTable()}, &source.Schema{}
	if t.columns, err = c.readColumns(ctx, s); err != nil {
		return nil, err
	}
	where := " WHERE TABLE_SCHEMA = " + quoteText(c.database) + " AND TABLE_NAME = " + quoteText(c.table)
	found, err := s.collect(ctx, "SELECT TABLE_TYPE, ENGINE, TABLE_ROWS, TABLE_COMMENT FROM information_schema.TABLES"+where)
	if err != nil {
		return nil, err
	}
	if t.isStored = len(found) == 1 && found[0][0] == "BASE TABLE"; t.isStored {
		engine, rows, comment := found[0][1], found[0][2], found[0][3]
		schema.Rows, _ = strconv.ParseFloat(rows, 64) // NULL is no estimate
		schema.Comment = cleanComment(comment)
		key, err := s.collect(ctx, "SELECT COLUMN_NAME FROM information_schema.STATISTICS"+where+" AND INDEX_NAME = 'PRIMARY' ORDER BY SEQ_IN_INDEX")
		if err != nil {
			return nil, err
		}
		if !strings.EqualFold(engine, "MRG_MYISAM") && engine != "FEDERATED" { // which declare keys that they do not enforce
			schema.PrimaryKey = t.key(key)
		}
	}
	for i, column := range t.columns {
		schema.Columns = append(schema.Columns, column.Column)
		schema.Columns[i].NotNull = column.NotNull && t.isStored // of a view, MySQL only guesses
	}
	c.last.Store(t)
	return schema, nil
}

func (c *connector) readColumns(ctx context.Context, s *session) (columns []*column, _ error) {
	rows, err := s.collect(ctx, "SHOW FULL COLUMNS FROM "+c.quotedTable())
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		if len(row) < 9 {
			return nil, pgerror.New(pgerror.FdwError, "the server does not describe columns as MySQL does")
		}
		name, declared, collation, nullable, comment := row[0], row[1], row[2], row[3], row[8]
		column := newColumn(name, declared, collation, c.rules)
		column.NotNull, column.Comment = nullable == "NO" && !column.makesNulls(), cleanComment(comment)
		columns = append(columns, column)
	}
	return columns, nil
}

func cleanComment(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", replacement), replacement)
}

// key returns the names of a primary key's columns, or nil if it may not hold in Pimento.
func (t *table) key(rows [][]string) (names []string) {
	for _, row := range rows {
		i := slices.IndexFunc(t.columns, func(c *column) bool { return c.remoteName == row[0] })
		if i < 0 || !t.columns[i].staysDistinct() {
			return nil
		}
		names = append(names, t.columns[i].Name)
	}
	return names
}

// find returns a column, unless it has gone or has another type now.
func (t *table) find(wanted source.Column) (*column, error) {
	i := slices.IndexFunc(t.columns, func(c *column) bool { return c.Name == wanted.Name })
	if i < 0 {
		return nil, pgerror.New(pgerror.UndefinedColumn, `the source no longer has the column "%s"`, wanted.Name[strings.IndexByte(wanted.Name, 0)+1:])
	}
	c := t.columns[i]
	if c.Type != wanted.Type || c.Mod != wanted.Mod {
		return nil, pgerror.New(pgerror.DatatypeMismatch, `column "%s" has changed from %s to %s at the source`, c.remoteName, wanted.Type.Format(wanted.Mod), c.Type.Format(c.Mod))
	}
	return c, nil
}

func (t *table) has(columns []source.Column) bool {
	return !slices.ContainsFunc(columns, func(wanted source.Column) bool {
		_, err := t.find(wanted)
		return err != nil
	})
}
