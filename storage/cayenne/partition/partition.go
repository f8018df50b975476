// Package partition assigns rows to partitions, and finds those that a filter can reach.
//
// A partition's key is the index key of its value of the partition expression.
// If that is a row of expressions, the key is their keys, each after its length.
// A table without one has a single partition, whose key is empty.
package partition

import (
	"context"
	"encoding/binary"
	"slices"

	"pimento/sql/expr"
	"pimento/sql/pgerror"
	"pimento/sql/scan"
	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/cayenne/filter"
	"pimento/storage/cayenne/index"
	"pimento/storage/cayenne/schema"
)

// Limit is the most partitions in which a table may have rows.
const Limit = 10_000

const lengthBytes = 4

// ErrTooMany is the error for a write that passes Limit.
func ErrTooMany() error {
	return pgerror.New(pgerror.ProgramLimitExceeded, "a table cannot have more than %d partitions", Limit).
		WithHint("Partition by an expression with fewer values, such as bucket(n, column) or date_trunc(unit, column).")
}

// Group is the rows of a batch that belong to one partition.
type Group struct {
	Key  string
	Rows []uint32
}

// Router splits the batches of one write, on one goroutine.
type Router struct {
	parts []*expr.Expr
	// programs has one for each part, and values what they gave last.
	programs []*expr.Program
	values   []*vector.Vector
	groups   map[string]*Group
	touched  []*Group
	key      []byte
}

// NewRouter returns a router for a partitioned table.
func NewRouter(ctx context.Context, table *schema.Table) *Router {
	ids := make([]expr.ColumnID, len(table.Columns))
	for i := range ids {
		ids[i] = table.Columns[i].ID
	}
	r := &Router{parts: schema.PartitionParts(table.PartitionBy), groups: map[string]*Group{}}
	for _, part := range r.parts {
		r.programs = append(r.programs, Compile(ctx, part, ids))
	}
	return r
}

// Compile prepares a partition expression for batches of some columns.
// It uses fixed settings, so that a row's partition does not depend on who writes or seeks it.
func Compile(ctx context.Context, key *expr.Expr, columns []expr.ColumnID) *expr.Program {
	env := types.DefaultEnv()
	env.Context = ctx
	return expr.Compile(key, &expr.Scope{Env: env, Columns: columns})
}

// Route groups up to vector.BatchRows rows. The result is valid until the next call.
func (r *Router) Route(batch *vector.Batch) ([]*Group, error) {
	for _, group := range r.touched {
		group.Rows = group.Rows[:0]
	}
	r.touched, r.values = r.touched[:0], r.values[:0]
	for _, program := range r.programs {
		values, err := program.Eval(batch)
		if err != nil {
			return nil, err
		}
		r.values = append(r.values, values)
	}
	var group *Group
	for row := range batch.Rows {
		r.setKey(row)
		if group == nil || group.Key != string(r.key) {
			if group = r.groups[string(r.key)]; group == nil {
				if len(r.groups) == Limit {
					return nil, ErrTooMany()
				}
				group = &Group{Key: string(r.key)}
				r.groups[group.Key] = group
			}
		}
		if len(group.Rows) == 0 {
			r.touched = append(r.touched, group)
		}
		group.Rows = append(group.Rows, uint32(row))
	}
	return r.touched, nil
}

func (r *Router) setKey(row int) {
	if len(r.parts) == 1 {
		r.key = index.AppendKey(r.key[:0], r.parts[0].Type, r.values[0], row)
		return
	}
	r.key = r.key[:0]
	for i, part := range r.parts {
		start := len(r.key) + lengthBytes
		r.key = index.AppendKey(binary.BigEndian.AppendUint32(r.key, 0), part.Type, r.values[i], row)
		binary.BigEndian.PutUint32(r.key[start-lengthBytes:], uint32(len(r.key)-start))
	}
}

// partOf returns the key of one of a table's expressions out of a partition's.
func partOf(key string, part, parts int) (own string) {
	if parts == 1 {
		return key
	}
	for range part + 1 {
		end := lengthBytes + int(binary.BigEndian.Uint32([]byte(key[:lengthBytes])))
		own, key = key[lengthBytes:end], key[end:]
	}
	return own
}

// DecidingColumn returns the column on which the partition depends, if there
// is just one and rows with equal values in it are sure to share a partition.
func DecidingColumn(table *schema.Table) *schema.Column {
	if table.PartitionBy == nil {
		return nil
	}
	return decidingColumn(table, table.PartitionBy)
}

func decidingColumn(table *schema.Table, key *expr.Expr) (column *schema.Column) {
	several := key.Any(func(e *expr.Expr) bool {
		if e.Op == expr.OpColumn && column == nil {
			column = &table.Columns[table.Position(e.Column)]
		}
		return e.Op == expr.OpColumn && e.Column != column.ID
	})
	if column == nil || several || !equalMeansIdentical(column.Type) && key.Any(mayTellEqualsApart) {
		return nil
	}
	return column
}

// equalMeansIdentical is false for types such as numeric, where 1.0 = 1.00.
func equalMeansIdentical(t *types.Type) bool {
	return t.SortForm == nil && !t.Kind.IsDecimal() && t.Kind != vector.Float32 && t.Kind != vector.Float64
}

// blindToForm lists functions that give equal results for equal arguments.
var blindToForm = []string{"bucket", "truncate", "mod", "numeric_mod"}

func mayTellEqualsApart(e *expr.Expr) bool {
	switch e.Op {
	case expr.OpColumn, expr.OpConst:
		return false
	case expr.OpCast:
		return e.Type.Category != types.CategoryNumeric && e.Args[0].Type != types.Bpchar
	}
	return e.Op != expr.OpCall || !slices.Contains(blindToForm, e.Func.Name)
}

// Reachable returns a test of whether a partition, by its key, may hold rows that pass the predicates.
// Unless listed is nil, it has in order all the keys that pass.
func Reachable(ctx context.Context, table *schema.Table, predicates []*filter.Predicate) (test func(key string) bool, listed []string) {
	var tests []func(string) bool
	parts := schema.PartitionParts(table.PartitionBy)
	for i, part := range parts {
		if keys, narrowed := reachableValues(ctx, table, part, predicates); narrowed {
			if len(parts) == 1 {
				listed = keys
			}
			tests = append(tests, func(key string) bool {
				_, found := slices.BinarySearch(keys, partOf(key, i, len(parts)))
				return found
			})
		}
	}
	return allOf(tests), listed
}

// reachableValues returns the sorted keys of an expression's values in the rows
// that pass the predicates, or false if those do not narrow them.
func reachableValues(ctx context.Context, table *schema.Table, key *expr.Expr, predicates []*filter.Predicate) ([]string, bool) {
	column := decidingColumn(table, key)
	at := slices.IndexFunc(predicates, func(p *filter.Predicate) bool { return p.Target == column && p.Kind != scan.Range })
	if at < 0 {
		return nil, false
	}
	program := Compile(ctx, key, []expr.ColumnID{column.ID})
	batch := vector.NewBatch([]vector.Kind{column.Type.Kind})
	var keys []string
	for points := range slices.Chunk(predicates[at].Points(), vector.BatchRows) {
		batch.Reset()
		for _, point := range points {
			batch.Columns[0].PushValue(point)
		}
		batch.Rows = len(points)
		values, err := program.Eval(batch)
		if err != nil {
			return nil, false // no row has that value, but the query is sound
		}
		for row := range batch.Rows {
			keys = append(keys, string(index.AppendKey(nil, key.Type, values, row)))
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys), true
}
