package system

import (
	"pimento/catalog"
	"pimento/sql/scan"
	"pimento/sql/vector"
)

// relation says how to compute a system relation that has a row for each T.
type relation[T any] struct {
	all func(*Context) []T
	// keys are the ways to avoid all. The first whose column has an equality or IN filter is used.
	keys    []key[T]
	columns columns
	// size estimates the rows.
	size size
}

// columns has a constant, a func(T) any or a func(*Context, T) any for each column by name, where T is the type
// of a row. See push for the values. A column that is left out is NULL or, if it is NOT NULL, false, 0 or empty.
type columns = map[string]any

// key finds the rows that have a value in a column. It may return others too, but never one row for two values.
type key[T any] struct {
	column string
	find   func(*Context, vector.Value) []T
}

func byOID[T any](column string, find func(*Context, catalog.OID) []T) key[T] {
	return key[T]{column, func(c *Context, v vector.Value) []T { return find(c, catalog.OID(v.Int())) }}
}

func byName[T any](column string, find func(*Context, string) []T) key[T] {
	return key[T]{column, func(c *Context, v vector.Value) []T { return find(c, string(v.Data)) }}
}

// size is a count of rows: some that are built in, and some for each stored object.
type size struct{ builtin, perObject float64 }

// source is a relation without its type of row.
type source interface {
	open(c *Context, table *catalog.Table, request scan.Request) rowSet
	estimate(objects int) float64
	columnNames() []string
}

// rowSet is the rows of one scan.
type rowSet struct {
	count int
	// column returns what computes a column by its name. It gives nil for one that is left out.
	column func(name string) func(row int) any
	// key is the column by which the rows were found, if there is one.
	key string
}

// sources is by a relation's name, which has "information_schema." before it unless it is in pg_catalog.
var sources = map[string]source{}

// define registers a relation's rows. It is called only while the package initializes.
func define[T any](name string, r relation[T]) {
	if sources[name] != nil {
		panic("system relation " + name + " is defined twice")
	}
	sources[name] = r
}

// Row is a row's values by column name. A value that is costly can be a func() any.
type Row map[string]any

// DefineRows registers a relation that is small enough to be listed whole. It is called only while packages initialize.
func DefineRows(name string, list func(*Context) []Row) {
	define(name, relation[Row]{all: list})
}

// DefineList is DefineRows for a relation of about so many rows, whose columns are computed only if they are read.
func DefineList[T any](name string, list func(*Context) []T, rows float64, cols map[string]any) {
	define(name, relation[T]{all: list, columns: cols, size: size{builtin: rows}})
}

// DefineOverTables is DefineList for a relation that has some rows for each stored table. It lists only those
// tables that the filters on its columns relid, tablename and schemaname allow.
func DefineOverTables[T any](name string, rowsOf func(*Context, *catalog.Table) []T, cols map[string]any) {
	define(name, overClasses(func(c *Context, r class) []T {
		if !isStoredTable(r) {
			return nil
		}
		return rowsOf(c, r.Table)
	}, classKeys{"relid", "tablename", "schemaname"}, size{perObject: 1}, cols))
}

func sourceName(table *catalog.Table) string {
	if table.Namespace == catalog.PgCatalog.OID {
		return table.Name
	}
	return table.Schema + "." + table.Name
}

func (r relation[T]) estimate(objects int) float64 {
	const smallRows = 10
	return max(r.size.builtin+r.size.perObject*float64(objects), smallRows)
}

func (r relation[T]) columnNames() (names []string) {
	for name := range r.columns {
		names = append(names, name)
	}
	for _, k := range r.keys {
		names = append(names, k.column)
	}
	return names
}

func (r relation[T]) open(c *Context, table *catalog.Table, request scan.Request) rowSet {
	rows, used := r.find(c, table, request)
	return rowSet{count: len(rows), key: used, column: func(name string) func(int) any {
		switch compute := r.columns[name].(type) {
		case func(T) any:
			return func(row int) any { return compute(rows[row]) }
		case func(*Context, T) any:
			return func(row int) any { return compute(c, rows[row]) }
		case nil:
			if listed, ok := any(rows).([]Row); ok {
				return func(row int) any { return listed[row][name] }
			}
			return func(int) any { return nil }
		default:
			return func(int) any { return compute }
		}
	}}
}

func (r relation[T]) find(c *Context, table *catalog.Table, request scan.Request) (rows []T, used string) {
	for _, k := range r.keys {
		var best *scan.Filter
		for i, f := range request.Filters {
			if f.Kind == scan.In && f.Column >= 0 && table.Columns[f.Column].Name == k.column && (best == nil || len(f.Values) < len(best.Values)) {
				best = &request.Filters[i]
			}
		}
		if best != nil && !request.NoIndexes {
			for _, value := range best.Values {
				rows = append(rows, k.find(c, value)...)
			}
			return rows, k.column
		}
	}
	return r.all(c), ""
}
