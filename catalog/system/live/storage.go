package live

import (
	"context"
	"maps"
	"slices"
	"unicode/utf8"

	"pimento/catalog"
	"pimento/catalog/system"
	"pimento/sql/expr"
	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/cayenne/schema"
	"pimento/storage/cayenne/stats"
	stored "pimento/storage/cayenne/table"
	"pimento/storage/vortex"
)

// columns computes each column of a relation, by its name.
type columns = map[string]any

// piece is a row of one of the views of storage: a table, a partition, a segment, or a column of a file.
type piece struct {
	table   *catalog.Table
	version *stored.Version
	// err is why the table could not be opened. Each column then fails with it.
	err error
	// number is the partition's place in its table, from 1.
	number    int
	partition *stored.Partition
	segment   *stored.Segment
	column    *schema.Column
	size      stored.Size
}

func init() {
	sizes := columns{
		"rows":         func(p piece) any { return p.size.Rows },
		"deleted_rows": func(p piece) any { return p.size.DeletedRows },
		"index_bytes":  func(p piece) any { return p.size.IndexBytes },
	}
	sums := columns{
		"files":        func(p piece) any { return p.size.Files },
		"file_bytes":   func(p piece) any { return p.size.FileBytes },
		"buffer_rows":  func(p piece) any { return p.size.BufferRows },
		"buffer_bytes": func(p piece) any { return p.size.BufferBytes },
	}
	place := columns{"partition": func(p piece) any { return p.number }}
	file := columns{"file": func(p piece) any {
		if p.segment.File == nil {
			return nil
		}
		return p.segment.File.Name()
	}}
	definePieces("pimento_tables", wholeTable, sizes, sums, columns{"partitions": func(p piece) any { return p.version.PartitionCount() }})
	definePieces("pimento_partitions", partitionsOf, sizes, sums, place, columns{"partition_value": partitionValue, "executor": partitionExecutor})
	definePieces("pimento_files", segmentsOf, sizes, place, file, columns{
		"is_buffer": func(p piece) any { return p.segment.File == nil },
		"bytes":     func(p piece) any { return p.size.FileBytes + p.size.BufferBytes },
	})
	definePieces("pimento_columns", fileColumnsOf, place, file, columns{
		"column_name": func(p piece) any { return p.column.Name },
		"stored_type": ofStored(func(c *vortex.Column) any { return c.Type().String() }),
		"bytes":       ofStored(func(c *vortex.Column) any { return c.Bytes() }),
		"encodings":   storedEncodings,
		"nulls":       func(p piece) any { return p.bounds().Nulls },
		"min_value":   func(c *system.Context, p piece) any { return boundText(c.Env, p.column.Type, p.bounds().Min) },
		"max_value":   func(c *system.Context, p piece) any { return boundText(c.Env, p.column.Type, p.bounds().Max) },
	})
}

// definePieces defines a view that has some rows for each stored table that the role may read.
func definePieces(name string, split func(*system.Context, piece) []piece, cols ...columns) {
	rowsOf := func(c *system.Context, table *catalog.Table) []piece {
		if !showsStorageOf(c, table) {
			return nil
		}
		version, err := sessionOf(c).Stored(table)
		if err != nil {
			return []piece{{err: err}}
		}
		return split(c, piece{table: table, version: version})
	}
	all := columns{
		"relid":      func(p piece) any { return p.table.OID },
		"schemaname": func(p piece) any { return p.table.Schema },
		"tablename":  func(p piece) any { return p.table.Name },
	}
	for _, group := range cols {
		maps.Copy(all, group)
	}
	for column, compute := range all {
		all[column] = func(c *system.Context, p piece) any {
			if p.err != nil {
				return p.err
			} else if plain, ok := compute.(func(piece) any); ok {
				return plain(p)
			}
			return compute.(func(*system.Context, piece) any)(c, p)
		}
	}
	system.DefineOverTables(name, rowsOf, all)
}

func showsStorageOf(c *system.Context, table *catalog.Table) bool {
	if table.IsPartitioned() || table.IsTemporary() && table.Schema != c.Temporary {
		return false
	}
	return c.Scope.CheckUsage(c.Mount, c.Schema(table.Schema)) == nil && mayRead(c, table)
}

// mayRead reports whether the role may read each of some columns or, if none is given, any.
func mayRead(c *system.Context, table *catalog.Table, columns ...expr.ColumnID) bool {
	return c.Actor().In(c.Database).HasOnColumns(table, catalog.Select, columns)
}

func wholeTable(_ *system.Context, whole piece) []piece {
	for segment := range whole.version.Segments {
		whole.size.Add(segment)
	}
	return []piece{whole}
}

func partitionsOf(_ *system.Context, whole piece) (list []piece) {
	for _, partition := range whole.version.Partitions {
		p := whole
		p.number, p.partition = len(list)+1, partition
		for j := range partition.Segments {
			p.size.Add(&partition.Segments[j])
		}
		list = append(list, p)
	}
	return list
}

func segmentsOf(c *system.Context, whole piece) (list []piece) {
	for _, p := range partitionsOf(c, whole) {
		for i := range p.partition.Segments {
			p.segment, p.size = &p.partition.Segments[i], stored.Size{}
			p.size.Add(p.segment)
			list = append(list, p)
		}
	}
	return list
}

// fileColumnsOf leaves out the hidden columns of indexes, which follow the table's own.
func fileColumnsOf(c *system.Context, whole piece) (list []piece) {
	readable := slices.DeleteFunc(slices.Clone(whole.version.Schema.Columns), func(column schema.Column) bool {
		return whole.table.Column(column.Name) == nil || !mayRead(c, whole.table, column.ID)
	})
	for _, p := range segmentsOf(c, whole) {
		for i := range readable {
			if p.column = &readable[i]; p.segment.File != nil && p.segment.File.Has(p.column) {
				list = append(list, p)
			}
		}
	}
	return list
}

func partitionValue(c *system.Context, p piece) any {
	by := p.version.Schema.PartitionBy
	if by == nil || !mayRead(c, p.table, by.Columns().List()...) {
		return nil
	} else if err := context.Cause(c.Env.Context); err != nil {
		return err
	}
	value, err := p.version.PartitionValue(c.Env.Context, p.partition)
	if err != nil {
		return err
	} else if value.IsNull(0) {
		return nil
	}
	return by.Type.Text(c.Env, value.Get(0))
}

func ofStored(read func(*vortex.Column) any) func(*system.Context, piece) any {
	return func(c *system.Context, p piece) any {
		if err := context.Cause(c.Env.Context); err != nil {
			return err
		}
		column, err := p.segment.File.Stored(p.column)
		if err != nil {
			return err
		}
		return read(column)
	}
}

func storedEncodings(c *system.Context, p piece) any {
	if err := context.Cause(c.Env.Context); err != nil {
		return err
	}
	names, err := p.segment.File.Encodings(p.column)
	if err != nil {
		return err
	}
	return names
}

func (p piece) bounds() stats.Bounds { return p.segment.File.Summary(p.column).Bounds }

// boundText is NULL for a bound that may have been cut into something that is no value of its type.
func boundText(env *types.Env, t *types.Type, bound vector.Value) any {
	isText := t.Category == types.CategoryString && utf8.Valid(bound.Data)
	if bound.IsNull() || t.Kind == vector.Bytes && !isText && t != types.Bytea {
		return nil
	}
	return t.Text(env, bound)
}
