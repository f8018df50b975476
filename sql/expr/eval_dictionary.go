package expr

import "pimento/sql/vector"

// perDictionary evaluates an expression of one string column once for each
// value of that column's dictionary, and looks the rows' results up.
type perDictionary struct {
	inner         node
	column, width int
	// results holds the result for each value of dictionary and then for NULL.
	// It is nil if one of them fails, which no row need refer to.
	dictionary, results *vector.Vector
	// rowsSeen counts the rows that have come with dictionary.
	rowsSeen  int
	evaluated bool
	codes     []uint32
	out       vector.Vector
}

// dictionaryColumn returns the position of the string column that alone decides e, or -1.
func (c compiler) dictionaryColumn(e *Expr) int {
	if !c.dictionaries || len(e.Args) == 0 || e.Op == OpIsNull || e.Op == OpCast && e.Func == nil {
		return -1
	}
	var only *Expr
	unfit := e.Any(func(n *Expr) bool {
		if _, fixed := c.leafValue(n); n.Op != OpColumn || fixed {
			return n.Op == OpSubquery || n.Op == OpLet
		}
		differs := only != nil && only.Column != n.Column
		only = n
		return differs || n.Type.Kind != vector.Bytes
	})
	if unfit || only == nil || e.IsVolatile() {
		return -1
	}
	return c.position(only.Column)
}

func (n *perDictionary) eval(batch *vector.Batch) (*vector.Vector, error) {
	column := batch.Columns[n.column]
	if column.Dictionary == nil {
		return n.inner.eval(batch)
	}
	if column.Dictionary != n.dictionary {
		n.dictionary, n.results, n.rowsSeen, n.evaluated = column.Dictionary, nil, 0, false
	}
	// Waiting for half as many rows as values bounds the waste on a large dictionary.
	if n.rowsSeen += batch.Rows; !n.evaluated && 2*n.rowsSeen >= n.dictionary.Len() {
		n.results, n.evaluated = n.evaluateDictionary(), true
	}
	if n.results == nil {
		return n.inner.eval(batch)
	}
	codes := column.Codes()
	if column.Valid != nil {
		n.codes = append(n.codes[:0], codes...)
		codes = n.codes
		for row := range codes {
			if !column.Valid.Has(row) {
				codes[row] = uint32(n.dictionary.Len())
			}
		}
		n.out.Gather(n.results, codes)
		return &n.out, nil
	}
	// The result for NULL is usually the only NULL, and no row refers to it.
	var values vector.Vector
	values.Slice(n.results, 0, n.dictionary.Len())
	if values.NullCount() == 0 {
		values.Valid = nil
	}
	n.out.Gather(&values, codes)
	return &n.out, nil
}

func (n *perDictionary) evaluateDictionary() *vector.Vector {
	values := n.dictionary.Clone()
	values.PushNull()
	var part, results vector.Vector
	batch := vector.Batch{Columns: make([]*vector.Vector, n.width)}
	batch.Columns[n.column] = &part
	for from := 0; from < values.Len(); from += batch.Rows {
		batch.Rows = min(vector.BatchRows, values.Len()-from)
		part.Slice(values, from, from+batch.Rows)
		result, err := n.inner.eval(&batch)
		if err != nil {
			return nil
		}
		if from == 0 {
			results.Reset(result.Kind)
		}
		results.Append(result)
	}
	return &results
}
