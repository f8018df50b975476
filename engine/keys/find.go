package keys

import (
	"context"
	"slices"

	"pimento/catalog"
	"pimento/sql/expr"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// maxListedKeys is the most keys that a scan gets as a filter, with which to skip files and zones.
const maxListedKeys = 1024

// search finds a table's rows by the values of some columns.
type search struct {
	env      *types.Env
	table    *catalog.Table
	contents scan.Table
	columns  []expr.ColumnID
	// keyTypes are the types of the keys, in which the columns are compared.
	keyTypes []*types.Type
	// read is what to read of each row. enough is as in scan.Probe.
	read   []int
	enough int
}

// visitor takes rows that were found, and the number of the key of each.
type visitor = func(keys []uint32, rows *vector.Batch) error

// find visits the rows of distinct keys. NULL equals NULL if the keys have the columns' own types.
func (s search) find(keys *vector.Batch, visit visitor) (err error) {
	if keys.Rows == 0 {
		return nil
	}
	own := typesOf(s.table, s.columns)
	if !slices.EqualFunc(own, s.keyTypes, isReversible) {
		return s.scan(keys, nil, visit)
	}
	if !slices.Equal(own, s.keyTypes) {
		if keys, err = newConversion(s.env, s.keyTypes, own).apply(keys); err != nil {
			return err
		}
		s.keyTypes = own
		fitting := complete(keys)
		return s.find(gather(keys, fitting), renumbered(fitting, visit))
	}
	indexed, isIndexed := s.contents.(scan.Indexed)
	for i := range s.table.Indexes {
		index := &s.table.Indexes[i]
		if order := keyOrder(index, s.columns); order != nil && !index.Incomplete && isIndexed {
			return indexed.Probe(s.env.Context, scan.Probe{Index: uint32(index.OID), Keys: pick(keys, order), Columns: s.read, Enough: s.enough}, visit)
		}
	}
	return s.scan(keys, s.filters(keys), visit)
}

// Find reads some columns, or scan.RowID, of the rows that have distinct keys in others. Both are given by position. NULL equals NULL.
func Find(env *types.Env, table *catalog.Table, contents scan.Table, columns []int, keys *vector.Batch, read []int, visit func(keys []uint32, rows *vector.Batch) error) error {
	s := search{env: env, table: table, contents: contents, read: read}
	for _, position := range columns {
		s.columns = append(s.columns, table.Columns[position].ID)
	}
	s.keyTypes = typesOf(table, s.columns)
	return s.find(keys, visit)
}

// counts returns how many rows each key has, up to at least enough.
func (s search) counts(keys *vector.Batch) ([]int32, error) {
	counts := make([]int32, keys.Rows)
	return counts, s.find(keys, func(found []uint32, _ *vector.Batch) error {
		for _, key := range found {
			counts[key]++
		}
		return nil
	})
}

// renumbered adapts visit to a search for the chosen keys alone.
func renumbered(chosen []uint32, visit visitor) visitor {
	var numbers []uint32
	return func(keys []uint32, rows *vector.Batch) error {
		numbers = numbers[:0]
		for _, key := range keys {
			numbers = append(numbers, chosen[key])
		}
		return visit(numbers, rows)
	}
}

// keyOrder returns the place in columns of each of an index's leading columns, or nil if those are others.
func keyOrder(index *catalog.Index, columns []expr.ColumnID) []int {
	if len(index.Columns) < len(columns) || !index.IsBuilt() {
		return nil
	}
	order := make([]int, len(columns))
	for i := range order {
		if order[i] = slices.Index(columns, index.Columns[i]); order[i] < 0 || slices.Contains(order[:i], order[i]) {
			return nil
		}
	}
	return order
}

// filters describes keys of the columns' own types to a scan, if they are few.
func (s search) filters(keys *vector.Batch) (filters []scan.Filter) {
	for i, v := range keys.Columns {
		if keys.Rows > maxListedKeys || v.NullCount() > 0 {
			continue
		}
		values, t := make([]vector.Value, keys.Rows), s.keyTypes[i]
		for row := range values {
			values[row] = v.Get(row)
		}
		slices.SortFunc(values, t.Compare)
		values = slices.CompactFunc(values, func(a, b vector.Value) bool { return t.Compare(a, b) == 0 })
		filters = append(filters, scan.Filter{Column: s.table.Position(s.columns[i]), Kind: scan.In, Values: values, Optional: true})
	}
	return filters
}

// scan is find without an index. It decodes the other columns only for the rows that match.
func (s search) scan(keys *vector.Batch, filters []scan.Filter, visit visitor) error {
	own := typesOf(s.table, s.columns)
	groups, first := distinct(s.keyTypes, keys)
	convert := newConversion(s.env, own, s.keyTypes)
	request := scan.Request{Env: s.env, Columns: slices.Concat(s.table.Positions(s.columns), s.read), Filters: filters}
	stored, wanted := vector.NewBatch(types.Kinds(own)), vector.NewBatch(make([]vector.Kind, len(s.read)))
	var found, matching []uint32
	return eachBlock(s.contents, request, func(reader scan.Reader, rows []uint32) error {
		if err := readColumns(reader, 0, rows, stored); err != nil {
			return err
		}
		converted, err := convert.apply(stored)
		if err != nil {
			return err
		}
		found, matching = found[:0], matching[:0]
		for i, group := range groups.Find(converted) {
			if group != vector.NoRow {
				found, matching = append(found, first[group]), append(matching, rows[i])
			}
		}
		if len(found) == 0 {
			return nil
		}
		if err := readColumns(reader, len(own), matching, wanted); err != nil {
			return err
		}
		return visit(found, wanted)
	})
}

// eachBlock visits the blocks of a scan in the table's order.
func eachBlock(contents scan.Table, request scan.Request, visit func(reader scan.Reader, rows []uint32) error) error {
	ctx := request.Env.Context
	s, err := contents.Scan(ctx, request)
	if err != nil {
		return err
	}
	reader := s.NewReader()
	defer reader.Close()
	for split := range s.Splits() {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err := reader.Open(split); err != nil {
			return err
		}
		for {
			rows, err := reader.Next()
			if err == nil && len(rows) == 0 {
				break
			} else if err == nil {
				err = visit(reader, rows)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// readColumns fills out from the request's columns that begin at first.
func readColumns(reader scan.Reader, first int, rows []uint32, out *vector.Batch) error {
	out.Rows = len(rows)
	for i, v := range out.Columns {
		if err := reader.Read(first+i, rows, v); err != nil {
			return err
		}
	}
	return nil
}
