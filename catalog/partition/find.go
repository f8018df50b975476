package partition

import (
	"slices"

	"pimento/catalog"
	"pimento/sql/expr"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// finder finds the partitions of rows at one level, on one goroutine.
type finder struct {
	*Level
	values  *expr.List
	hashers []*hasher
	parts   []*vector.Vector
	flat    []vector.Vector
	key     []byte
	found   []int
}

// newFinder takes the columns of the batches to come, among which are those that the key reads.
func (l *Level) newFinder(env *types.Env, columns []catalog.Column) *finder {
	key := l.Table.PartitionKey
	f := &finder{Level: l, parts: make([]*vector.Vector, len(key.Parts)), flat: make([]vector.Vector, len(key.Parts))}
	scope, values := &expr.Scope{Env: env}, make([]*expr.Expr, len(key.Parts))
	for _, column := range columns {
		scope.Columns = append(scope.Columns, l.Table.Column(column.Name).ID)
	}
	for i, part := range key.Parts {
		values[i], f.hashers = part.Value, append(f.hashers, newHasher(part.Value.Type, env))
	}
	f.values = expr.CompileList(values, scope)
	return f
}

// find returns the partition of each row, or None. It is valid until the next call.
func (f *finder) find(rows *vector.Batch) ([]int, error) {
	values, err := f.values.Eval(rows)
	if err != nil {
		return nil, err
	}
	for i, v := range values.Columns {
		f.parts[i] = v.Flat(&f.flat[i])
	}
	f.found = vector.Resize(f.found, rows.Rows)
	for row := range f.found {
		if f.moduli != nil {
			f.found[row] = f.findHash(f.hashRow(row))
		} else {
			f.found[row] = f.findRow(row)
		}
	}
	return f.found, nil
}

func (f *finder) hashRow(row int) (sum uint64) {
	for i, v := range f.parts {
		if !v.IsNull(row) {
			sum = combine(sum, f.hashers[i].hash(v, row))
		}
	}
	return sum
}

func (f *finder) findRow(row int) int {
	f.key = f.key[:0]
	for i, v := range f.parts {
		if v.IsNull(row) {
			return f.findNull()
		}
		f.key = f.partType(i).AppendKey(append(f.key, valueMark), v, row)
	}
	return f.findKey(f.key)
}

// Guard tests rows against the bounds of a partition and of its ancestors, on one goroutine.
type Guard struct {
	finders []*finder
	// wanted has the partition that each of finders must find.
	wanted []int
}

// NewGuard takes the columns of the batches to come. Any row passes if the table is no partition.
func NewGuard(c *catalog.Catalog, table *catalog.Table, env *types.Env, columns []catalog.Column) (*Guard, error) {
	g, lineage := &Guard{}, c.Lineage(table)
	for i, parent := range lineage[1:] {
		l, err := levelFor(c, parent, lineage[i].OID)
		if err != nil {
			return nil, err
		}
		g.finders = append(g.finders, l.newFinder(env, columns))
		g.wanted = append(g.wanted, l.placeOf(lineage[i].OID))
	}
	return g, nil
}

// Outsider returns the first row that belongs elsewhere, or None.
func (g *Guard) Outsider(rows *vector.Batch) (int, error) {
	first := None
	for i, f := range g.finders {
		found, err := f.find(rows)
		if err != nil {
			return None, err
		}
		if row := slices.IndexFunc(found, func(p int) bool { return p != g.wanted[i] }); row >= 0 && (first == None || row < first) {
			first = row
		}
	}
	return first, nil
}
