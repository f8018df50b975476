package expr

import (
	"bytes"

	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// IsMembership reports whether e is = ANY or <> ALL, which say only whether a value is among an array's elements.
func (e *Expr) IsMembership() bool {
	return e.Op == OpAny && e.Comparison == function.Equal || e.Op == OpAll && e.Comparison == function.NotEqual
}

// quantified is OpAny or OpAll. It pairs each left value with its array's elements, and tests the pairs in batches.
type quantified struct {
	e           *Expr
	left, array node
	test        node
	// decisive is the outcome of one pair that settles a row.
	decisive bool

	elements types.ArrayValue
	sources  []uint32
	operands [2]vector.Vector
	pairs    vector.Batch
	out      vector.Vector

	// set serves a membership test while the array stays setOf.
	set   *inSet
	setOf []byte
}

func (c compiler) quantified(e *Expr) node {
	const left, element ColumnID = 1, 2
	test := &Expr{Op: OpCall, Type: types.Bool, Func: e.Func, Comparison: e.Comparison,
		Args: []*Expr{Column(left, e.Args[0].Type), Column(element, e.Args[1].Type.Element)}}
	if e.Func == nil {
		test.Op = OpCompare
	}
	n := &quantified{e: e, left: c.compile(e.Args[0]), array: c.compile(e.Args[1]), decisive: e.Op == OpAny,
		test: compiler{Scope: &Scope{Env: c.Env, Columns: []ColumnID{left, element}}}.compile(test)}
	n.pairs.Columns = []*vector.Vector{&n.operands[0], &n.operands[1]}
	return n
}

func (n *quantified) eval(batch *vector.Batch) (*vector.Vector, error) {
	left, err := n.left.eval(batch)
	if err != nil {
		return nil, err
	}
	arrays, err := n.array.eval(batch)
	if err != nil {
		return nil, err
	}
	t := n.e.Args[1].Type
	if n.e.IsMembership() && arrays.IsConstant() && !arrays.IsNull(0) && len(types.ArrayDims(n.elements.Dims[:0], arrays.Bytes(0))) > 0 {
		return n.lookUp(left, arrays.Bytes(0))
	}
	results := vector.Alloc[bool](&n.out, vector.Bool, batch.Rows)
	n.elements.Reset(t)
	n.sources = n.sources[:0]
	for row := range results {
		if results[row] = !n.decisive; arrays.IsNull(row) {
			n.out.SetNull(row)
		} else {
			n.elements.Dims = t.PushElements(n.elements.Dims[:0], arrays.Bytes(row), &n.elements.Elements)
		}
		for len(n.sources) < n.elements.Elements.Len() {
			n.sources = append(n.sources, uint32(row))
		}
		if len(n.sources) >= vector.BatchRows || row == len(results)-1 {
			if err := n.testPairs(left, results); err != nil {
				return nil, err
			}
			n.elements.Reset(t)
			n.sources = n.sources[:0]
		}
	}
	return &n.out, nil
}

func (n *quantified) testPairs(left *vector.Vector, results []bool) error {
	var unknown []uint32
	for from := 0; from < len(n.sources); from += n.pairs.Rows {
		n.pairs.Rows = min(len(n.sources)-from, vector.BatchRows)
		sources := n.sources[from:][:n.pairs.Rows]
		n.operands[0].Gather(left, sources)
		n.operands[1].Slice(&n.elements.Elements, from, from+n.pairs.Rows)
		outcomes, err := n.test.eval(&n.pairs)
		if err != nil {
			return err
		}
		for i, row := range sources {
			if outcome := outcomes.Get(i); outcome.IsNull() {
				unknown = append(unknown, row)
			} else if vector.As[bool](outcome) == n.decisive {
				results[row] = n.decisive
			}
		}
	}
	for _, row := range unknown {
		if results[row] != n.decisive {
			n.out.SetNull(int(row))
		}
	}
	return nil
}

func (n *quantified) lookUp(left *vector.Vector, array []byte) (*vector.Vector, error) {
	if n.set == nil || !bytes.Equal(n.setOf, array) {
		n.elements.Decode(n.e.Args[1].Type, array)
		n.set, n.setOf = newInSet(columnRef(0), n.e.Args[0].Type, &n.elements.Elements), append(n.setOf[:0], array...)
	}
	found, err := n.set.eval(&vector.Batch{Columns: []*vector.Vector{left}, Rows: left.Len()})
	if err == nil && !n.decisive {
		results := vector.Values[bool](found)
		for row := range results {
			results[row] = !results[row]
		}
	}
	return found, err
}
