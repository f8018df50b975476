package expr

import "pimento/sql/vector"

type columnRef int

func (n columnRef) eval(batch *vector.Batch) (*vector.Vector, error) { return batch.Columns[n], nil }

type constant struct{ out vector.Vector }

func (n *constant) eval(batch *vector.Batch) (*vector.Vector, error) {
	n.out.MakeConstant(batch.Rows)
	return &n.out, nil
}

type failure struct{ err error }

func (n failure) eval(*vector.Batch) (*vector.Vector, error) { return nil, n.err }

type isNull struct {
	arg node
	out vector.Vector
}

func (n *isNull) eval(batch *vector.Batch) (*vector.Vector, error) {
	arg, err := n.arg.eval(batch)
	if err != nil {
		return nil, err
	}
	if arg.Valid == nil || arg.IsConstant() {
		n.out.SetConstant(vector.Bool, vector.BoolValue(arg.IsNull(0)), batch.Rows)
		return &n.out, nil
	}
	results := vector.Alloc[bool](&n.out, vector.Bool, batch.Rows)
	for row := range results {
		results[row] = !arg.Valid.Has(row)
	}
	return &n.out, nil
}

type let struct {
	value, body node
	extended    vector.Batch
}

func (n *let) eval(batch *vector.Batch) (*vector.Vector, error) {
	value, err := n.value.eval(batch)
	if err != nil {
		return nil, err
	}
	n.extended.Columns = append(append(n.extended.Columns[:0], batch.Columns...), value)
	n.extended.Rows = batch.Rows
	return n.body.eval(&n.extended)
}

type subquery struct {
	args   []node
	run    SubqueryFunc
	kind   vector.Kind
	values vector.Batch
	out    vector.Vector
}

func (n *subquery) eval(batch *vector.Batch) (*vector.Vector, error) {
	n.values.Columns, n.values.Rows = n.values.Columns[:0], batch.Rows
	for _, arg := range n.args {
		value, err := arg.eval(batch)
		if err != nil {
			return nil, err
		}
		n.values.Columns = append(n.values.Columns, value)
	}
	n.out.Reset(n.kind)
	return &n.out, n.run(&n.values, &n.out)
}
