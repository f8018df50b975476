package expr

import (
	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// inOperand stands for the left side of an IN that is evaluated as an OR. No plan uses the ID.
const inOperand ColumnID = 0

// maxComparedItems is the longest list for which comparing with each item beats a lookup.
const maxComparedItems = 3

// inSet is IN over a list of fixed values.
type inSet struct {
	arg     node
	typ     *types.Type
	numbers map[int64]struct{}
	strings map[string]struct{}
	hasNull bool
	scratch [2]vector.Vector
	wide    []int64
	out     vector.Vector
}

func (c compiler) in(e *Expr) node {
	operand, items := e.Args[0], e.Args[1:]
	list := vector.New(operand.Type.Kind)
	for _, item := range items {
		if value, fixed := c.leafValue(item); fixed {
			list.PushValue(value)
		}
	}
	if list.Len() == len(items) && len(items) > maxComparedItems {
		return newInSet(c.compile(operand), operand.Type, list)
	}
	if operand.Op == OpColumn {
		return c.compile(anyEqual(operand, items))
	}
	return &let{value: c.compile(operand), body: c.with(inOperand).compile(anyEqual(Column(inOperand, operand.Type), items))}
}

func anyEqual(operand *Expr, items []*Expr) *Expr {
	terms := make([]*Expr, len(items))
	for i, item := range items {
		terms[i] = Compare(function.Equal, operand, item)
	}
	return Or(terms...)
}

func newInSet(arg node, t *types.Type, list *vector.Vector) *inSet {
	n := &inSet{arg: arg, typ: t, hasNull: list.NullCount() > 0, numbers: map[int64]struct{}{}, strings: map[string]struct{}{}}
	forms := t.EqualityForm(list, &n.scratch)
	for row := range forms.Len() {
		switch {
		case forms.IsNull(row):
		case forms.Kind == vector.Bytes:
			n.strings[string(forms.Bytes(row))] = struct{}{}
		default:
			n.numbers[forms.Get(row).Int()] = struct{}{}
		}
	}
	return n
}

func (n *inSet) eval(batch *vector.Batch) (*vector.Vector, error) {
	arg, err := n.arg.eval(batch)
	if err != nil {
		return nil, err
	}
	forms := n.typ.EqualityForm(arg, &n.scratch)
	results := vector.Alloc[bool](&n.out, vector.Bool, batch.Rows)
	if forms.Kind == vector.Bytes {
		for row := range results {
			_, results[row] = n.strings[string(forms.Bytes(row))]
		}
	} else {
		for row, x := range forms.Integers(&n.wide) {
			_, results[row] = n.numbers[x]
		}
	}
	if !n.hasNull {
		n.out.Valid = forms.Valid
		return &n.out, nil
	}
	for row, found := range results {
		if !found || forms.IsNull(row) {
			n.out.SetNull(row)
		}
	}
	return &n.out, nil
}
