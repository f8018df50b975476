package aggregate

import (
	"errors"
	"maps"
	"slices"
	"unsafe"

	"pimento/sql/expr"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// ErrTooLarge says that a State would take more memory than it may.
var ErrTooLarge = errors.New("a maintained aggregate has outgrown its memory")

// Builder makes the State of the rows that it is given.
type Builder struct {
	definition *Definition
	maxBytes   int
	filter     []*expr.Program
	operands   *expr.List
	keyTypes   []*types.Type

	groups  map[string]*draftGroup
	failing int64
	bytes   int

	passing []vector.Batch
	flat    []vector.Vector
	columns []*vector.Vector
	text    []byte
}

type draftGroup struct {
	group
	// bounds has, for each measure that has left values out, the text of the worst that it has kept.
	bounds []string
}

// NewBuilder returns a Builder for batches that have the definition's Columns.
func NewBuilder(d *Definition, maxBytes int) *Builder {
	scope, operands := &expr.Scope{Env: types.DefaultEnv(), Columns: d.Columns()}, d.operands()
	b := &Builder{definition: d, maxBytes: maxBytes, operands: expr.CompileList(operands, scope), groups: map[string]*draftGroup{},
		passing: make([]vector.Batch, len(d.Filter)), flat: make([]vector.Vector, len(operands)), columns: make([]*vector.Vector, len(operands))}
	for _, condition := range d.Filter {
		b.filter = append(b.filter, expr.Compile(condition, scope))
	}
	for _, key := range d.Keys {
		b.keyTypes = append(b.keyTypes, key.Type)
	}
	return b
}

// Add takes a batch that is not empty. It fails only with ErrTooLarge: a row
// that an expression cannot take is for a query to report, and not for its writer.
func (b *Builder) Add(batch *vector.Batch) error {
	rows, err := b.evaluate(batch)
	if err != nil && batch.Rows > 1 {
		var first, second vector.Batch
		first.Slice(batch, 0, batch.Rows/2)
		second.Slice(batch, batch.Rows/2, batch.Rows)
		return errors.Join(b.Add(&first), b.Add(&second))
	} else if err != nil {
		b.failing++
	}
	for row := range rows {
		b.addRow(row)
	}
	if b.bytes > b.maxBytes {
		return ErrTooLarge
	}
	return nil
}

// evaluate leaves in columns the operands of the rows that pass the filter, and returns their number.
func (b *Builder) evaluate(batch *vector.Batch) (int, error) {
	for i, condition := range b.filter {
		rows, err := condition.Select(batch)
		if err != nil || len(rows) == 0 {
			return 0, err
		} else if len(rows) < batch.Rows {
			b.passing[i].Gather(batch, rows)
			batch = &b.passing[i]
		}
	}
	values, err := b.operands.Eval(batch)
	if err != nil {
		return 0, err
	}
	for i, column := range values.Columns {
		b.columns[i] = column.Flat(&b.flat[i])
	}
	return batch.Rows, nil
}

func (b *Builder) addRow(row int) {
	keys, args := b.columns[:len(b.keyTypes)], b.columns[len(b.keyTypes):]
	b.text = appendName(b.text[:0], b.keyTypes, keys, row)
	g := b.groups[string(b.text)]
	if g == nil {
		name := string(b.text)
		g = &draftGroup{group: group{measures: make([]measured, len(args))}}
		b.groups[name], b.bytes = g, b.bytes+g.bytes(name)
	}
	g.rows++
	for i, v := range args {
		if v.IsNull(row) {
			continue
		}
		m := &g.measures[i]
		switch m.count++; b.definition.Measures[i].Kind {
		case Sum:
			before := cap(m.sum)
			m.sum.addRow(b.definition.Measures[i].Arg.Type, v, row)
			b.bytes += (cap(m.sum) - before) * int(unsafe.Sizeof(term{}))
		case Min, Max:
			b.offer(g, i, v, row)
		}
	}
}

// offer makes a row's value a candidate for a measure, unless that has enough better ones.
func (b *Builder) offer(g *draftGroup, measure int, v *vector.Vector, row int) {
	m, wanted := &g.measures[measure], b.definition.Measures[measure]
	b.text = wanted.Arg.Type.AppendKey(b.text[:0], v, row)
	cut := len(b.text)
	if wanted.Kind == Max {
		for i := range b.text {
			b.text[i] = ^b.text[i]
		}
	}
	if b.text = appendSpelling(b.text, v, row); m.leftOut > 0 && string(b.text) > g.bounds[measure] {
		m.leftOut++
		return
	}
	m.best = append(m.best, candidate{string(b.text), cut, 1})
	b.bytes += len(b.text) + int(unsafe.Sizeof(candidate{}))
	// Settling whenever the list is full keeps it short if its values repeat.
	if n := len(m.best); n == 2*maxCandidates || n == cap(m.best) && n >= minSettled {
		b.bytes -= candidateBytes(m.best)
		m.settle()
		m.best = slices.Grow(m.best, len(m.best))
		if b.bytes += candidateBytes(m.best); m.leftOut > 0 {
			if g.bounds == nil {
				g.bounds = make([]string, len(g.measures))
			}
			g.bounds[measure] = m.last()
		}
	}
}

const minSettled = 16

func candidateBytes(list []candidate) (size int) {
	for _, c := range list {
		size += len(c.text) + int(unsafe.Sizeof(c))
	}
	return size
}

// State ends the Builder's work.
func (b *Builder) State() *State {
	s := &State{failing: b.failing}
	for _, name := range slices.Sorted(maps.Keys(b.groups)) {
		g := b.groups[name].group
		for i := range g.measures {
			m := &g.measures[i]
			if m.settle(); cap(m.best) > len(m.best) {
				m.best = slices.Clone(m.best)
			}
		}
		s.note(name, &g, 1)
		s.groups.Load(name, &g)
	}
	return s
}
