package system

import (
	"context"
	"fmt"

	"pimento/catalog"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
	"pimento/sql/vector"
)

// Contents returns a system relation's rows as of the catalog that scope has now.
func Contents(table *catalog.Table, scope *catalog.Scope) (scan.Table, error) {
	mount, err := scope.Open(table.Database)
	return &contents{table: table, source: sources[sourceName(table)], mount: mount, scope: scope}, err
}

type contents struct {
	table *catalog.Table
	// source is nil for a relation that is always empty.
	source source
	mount  catalog.Mount
	scope  *catalog.Scope
}

// Statistics implements scan.Table.
func (t *contents) Statistics() *scan.Statistics {
	if t.source == nil {
		return &scan.Statistics{}
	}
	return &scan.Statistics{Rows: t.source.estimate(t.mount.Catalog.Len())}
}

// Scan implements scan.Table.
func (t *contents) Scan(_ context.Context, request scan.Request) (scan.Scan, error) {
	session, ok := request.Env.Session.(Session)
	if !ok {
		return nil, pgerror.New(pgerror.ObjectNotInPrerequisiteState, "cannot read %s outside a session", t.table.Name)
	}
	s := &rowScan{table: t.table, columns: request.Columns, context: &Context{Mount: t.mount, Scope: t.scope, Env: request.Env, Session: session}}
	if t.source != nil {
		s.rows = t.source.open(s.context, t.table, request)
	}
	return s, nil
}

// rowScan has one split, since a Context belongs to one goroutine.
type rowScan struct {
	table   *catalog.Table
	columns []int
	context *Context
	rows    rowSet
}

func (*rowScan) Exact(int) bool            { return false }
func (*rowScan) Splits() int               { return 1 }
func (s *rowScan) Counters() scan.Counters { return scan.Counters{Index: s.rows.key} }
func (s *rowScan) NewReader() scan.Reader  { return &reader{rowScan: s} }

// reader is at the block of rows from start up to end.
type reader struct {
	*rowScan
	start, end int
}

func (r *reader) Open(int) error {
	r.start, r.end = 0, 0
	return nil
}

func (r *reader) Next() ([]uint32, error) {
	r.start, r.end = r.end, min(r.end+vector.BatchRows, r.rows.count)
	return vector.Identity(r.end - r.start), nil
}

func (r *reader) Read(column int, rows []uint32, out *vector.Vector) error {
	if r.columns[column] == scan.RowID {
		addresses := vector.Alloc[int64](out, vector.Int64, len(rows))
		for i, row := range rows {
			addresses[i] = int64(r.start) + int64(row) + 1
		}
		return nil
	}
	definition := &r.table.Columns[r.columns[column]]
	compute := r.rows.column(definition.Name)
	out.Reset(definition.Type.Kind)
	for _, row := range rows {
		value := compute(r.start + int(row))
		if value == nil && definition.NotNull {
			value = zeroOf(definition.Type)
		}
		if err := push(r.context.Env, definition.Type, out, value); pgerror.Is(err, pgerror.InternalError) {
			return fmt.Errorf("%s.%s: %w", r.table.Name, definition.Name, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (*reader) Close() {}
