package expr

import (
	"pimento/sql/vector"
	"pimento/sql/vector/selection"
)

// branch is an operand that is evaluated only for some rows, so that the
// others neither cost time nor raise its errors.
type branch struct {
	node    node
	columns []int
	subset  vector.Batch
}

func (c compiler) branches(list []*Expr) []branch {
	branches := make([]branch, len(list))
	for i, e := range list {
		branches[i] = branch{node: c.compile(e), columns: c.positions(e)}
	}
	return branches
}

// evalRows returns one value for each of rows, which are ascending and not empty.
func (b *branch) evalRows(batch *vector.Batch, rows []uint32) (*vector.Vector, error) {
	if len(rows) == batch.Rows {
		return b.node.eval(batch)
	}
	if b.subset.Columns == nil {
		b.subset.Columns = make([]*vector.Vector, len(batch.Columns))
		for _, column := range b.columns {
			b.subset.Columns[column] = &vector.Vector{}
		}
	}
	for _, column := range b.columns {
		b.subset.Columns[column].Gather(batch.Columns[column], rows)
	}
	b.subset.Rows = len(rows)
	return b.node.eval(&b.subset)
}

// keepTrue writes to dst, which may be rows, each rows[i] for which row i of v is true.
func keepTrue(v *vector.Vector, rows, dst []uint32) []uint32 {
	values := vector.Values[uint8](v)
	if v.IsConstant() {
		if v.IsNull(0) || values[0] == 0 {
			return dst[:0]
		}
		return rows
	}
	if v.Valid == nil {
		return selection.Where(values, 1, rows, dst)
	}
	values, dst = values[:len(rows)], dst[:len(rows)]
	kept := 0
	for i, row := range rows {
		dst[kept] = row
		kept += int(uint64(values[i]) & (v.Valid[i>>6] >> (uint(i) & 63)) & 1)
	}
	return dst[:kept]
}

// connective is AND, where false is decisive, or OR, where true is.
type connective struct {
	decisive  bool
	terms     []branch
	pending   []uint32
	out, flat vector.Vector
}

func (n *connective) selectTrue(batch *vector.Batch) ([]uint32, error) {
	n.pending = vector.Resize(n.pending, batch.Rows)
	rows := vector.Identity(batch.Rows)
	for i := 0; i < len(n.terms) && len(rows) > 0; i++ {
		result, err := n.terms[i].evalRows(batch, rows)
		if err != nil {
			return nil, err
		}
		rows = keepTrue(result, rows, n.pending)
	}
	return rows, nil
}

func (n *connective) eval(batch *vector.Batch) (*vector.Vector, error) {
	results := vector.Alloc[bool](&n.out, vector.Bool, batch.Rows)
	n.pending = vector.Resize(n.pending, batch.Rows)
	rows := vector.Identity(batch.Rows)
	for i := 0; i < len(n.terms) && len(rows) > 0; i++ {
		result, err := n.terms[i].evalRows(batch, rows)
		if err != nil {
			return nil, err
		}
		rows = n.absorb(result.Flat(&n.flat), rows, results)
	}
	return &n.out, nil
}

// absorb records a term's value for each of rows, and returns those still undecided.
func (n *connective) absorb(term *vector.Vector, rows []uint32, results []bool) []uint32 {
	values, kept := vector.Values[bool](term)[:len(rows)], 0
	if term.Valid == nil && n.out.Valid == nil {
		if len(rows) == len(results) {
			copy(results, values)
		} else {
			for i, row := range rows {
				results[row] = values[i]
			}
		}
		undecided := uint8(1)
		if n.decisive {
			undecided = 0
		}
		return selection.Where(vector.Values[uint8](term), undecided, rows, n.pending)
	}
	for i, row := range rows {
		if !term.IsNull(i) && values[i] == n.decisive {
			results[row] = n.decisive
			if n.out.Valid != nil {
				n.out.Valid.Set(int(row))
			}
			continue
		}
		if term.IsNull(i) {
			n.out.SetNull(int(row))
		}
		results[row], n.pending[kept] = !n.decisive, row
		kept++
	}
	return n.pending[:kept]
}

// assembly puts together a result whose rows come from different branches.
type assembly struct {
	kind        vector.Kind
	pieces, out vector.Vector
	sources     []uint32
}

func (a *assembly) start(rows int) {
	a.pieces.Reset(a.kind)
	a.sources = vector.Resize(a.sources, rows)
}

// add takes row picked[i] of v as the result of rows[i].
func (a *assembly) add(v *vector.Vector, picked, rows []uint32) {
	first := uint32(a.pieces.Len())
	if v.IsConstant() {
		a.pieces.PushValue(v.Get(0))
		for _, row := range rows {
			a.sources[row] = first
		}
		return
	}
	a.pieces.AppendRows(v, picked)
	for i, row := range rows {
		a.sources[row] = first + uint32(i)
	}
}

func (a *assembly) finish() *vector.Vector {
	a.out.Gather(&a.pieces, a.sources)
	return &a.out
}

type caseWhen struct {
	branches []branch
	assembly
	pending, chosen []uint32
}

func (n *caseWhen) eval(batch *vector.Batch) (*vector.Vector, error) {
	n.start(batch.Rows)
	n.pending, n.chosen = vector.Resize(n.pending, batch.Rows), vector.Resize(n.chosen, batch.Rows)
	pending := vector.Identity(batch.Rows)
	for arms := n.branches; len(pending) > 0; arms = arms[min(2, len(arms)):] {
		chosen, result := pending, &arms[0]
		if len(arms) > 1 {
			condition, err := arms[0].evalRows(batch, pending)
			if err != nil {
				return nil, err
			}
			chosen, result = keepTrue(condition, pending, n.chosen), &arms[1]
		}
		if len(chosen) == 0 {
			continue
		}
		values, err := result.evalRows(batch, chosen)
		if err != nil || len(chosen) == batch.Rows {
			return values, err
		}
		n.add(values, vector.Identity(len(chosen)), chosen)
		pending = without(pending, chosen, n.pending)
	}
	return n.finish(), nil
}

// without writes to dst, which may be rows, the rows that are not in subset. Both are ascending.
func without(rows, subset, dst []uint32) []uint32 {
	kept, next := 0, 0
	for i, row := range rows {
		if next == len(subset) {
			return dst[:kept+copy(dst[kept:], rows[i:])]
		}
		removed := 0
		if subset[next] == row {
			removed = 1
		}
		dst[kept] = row
		kept, next = kept+1-removed, next+removed
	}
	return dst[:kept]
}

type coalesce struct {
	branches []branch
	assembly
	pending, picked, chosen []uint32
}

func (n *coalesce) eval(batch *vector.Batch) (*vector.Vector, error) {
	n.start(batch.Rows)
	n.pending = vector.Resize(n.pending, batch.Rows)
	pending := vector.Identity(batch.Rows)
	for i := 0; len(pending) > 0; i++ {
		values, err := n.branches[i].evalRows(batch, pending)
		if err != nil {
			return nil, err
		}
		nulls := values.NullCount()
		switch {
		case nulls == 0 || i == len(n.branches)-1:
			if len(pending) == batch.Rows {
				return values, nil
			}
			n.add(values, vector.Identity(len(pending)), pending)
			pending = nil
		case nulls < len(pending):
			n.picked, n.chosen = values.Valid.Select(len(pending), n.picked), n.chosen[:0]
			for _, picked := range n.picked {
				n.chosen = append(n.chosen, pending[picked])
			}
			n.add(values, n.picked, n.chosen)
			pending = without(pending, n.chosen, n.pending)
		}
	}
	return n.finish(), nil
}
