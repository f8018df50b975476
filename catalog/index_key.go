package catalog

import (
	"fmt"
	"slices"

	"pimento/catalog/form"
	"pimento/sql/expr"
	"pimento/sql/types"
)

// Storage indexes only columns, since it has no session with which to run a
// user's function. So the engine computes what an index needs of a row as it
// writes it, and storage keeps the values in hidden columns behind the table's own.
//
// An expression's column is NULL where the index's predicate does not hold. The
// key of a unique partial index ends with a marker, which is true where it holds,
// and elsewhere a NULL that equals no other. Plain columns are indexed for all rows.

// FirstHiddenColumn is above the ID of any column that a table can declare.
const FirstHiddenColumn expr.ColumnID = 2048

// IndexExpr is an expression in an index's key, or its predicate.
type IndexExpr struct {
	// Value names columns by their IDs.
	Value *expr.Expr `json:"-"`
	Form  form.Form  `json:"form"`
	// Hidden is the ID of the column that stores it, or 0.
	Hidden expr.ColumnID `json:"hidden,omitempty"`
	// Name, Mod and Collation describe a key as a column of the index.
	Name      string `json:"name,omitempty"`
	Mod       int32  `json:"mod,omitempty"`
	Collation string `json:"collation,omitempty"`
	// Statistics is as in ColumnHints.
	Statistics *int32 `json:"statistics,omitempty"`
	// IsCall means that a key needs no parentheses around it.
	IsCall bool `json:"is_call,omitempty"`
}

// IsBuilt is false for an index whose method Pimento lacks, which is only recorded.
func (i *Index) IsBuilt() bool { return i.Method == "" || i.Method == "hash" }

// IsPlain reports whether the index is of columns alone, and of every row.
func (i *Index) IsPlain() bool { return len(i.Expressions) == 0 && i.Predicate == nil }

// HasMarker reports whether the stored key ends with a marker of the rows that the index covers.
func (i *Index) HasMarker() bool { return i.Predicate != nil && i.Predicate.Hidden != 0 }

// Expression returns the expression at a place in the key, or nil if a column is there.
func (i *Index) Expression(place int) *IndexExpr {
	if place >= len(i.Columns) || i.Columns[place] != 0 {
		return nil
	}
	before := 0
	for _, id := range i.Columns[:place] {
		if id == 0 {
			before++
		}
	}
	return &i.Expressions[before]
}

// Exprs returns the expressions of the key, and then the predicate.
func (i *Index) Exprs() (list []*expr.Expr) {
	for _, key := range i.Expressions {
		list = append(list, key.Value)
	}
	if i.Predicate != nil {
		list = append(list, i.Predicate.Value)
	}
	return list
}

// Reads reports whether an expression or the predicate reads a column.
func (i *Index) Reads(column expr.ColumnID) bool {
	return slices.ContainsFunc(i.Exprs(), func(e *expr.Expr) bool { return e.Columns().Has(column) })
}

// EditExprs applies edit to copies of the expressions and the predicate, which take their places.
func (i *Index) EditExprs(edit func(*IndexExpr)) {
	i.Expressions = slices.Clone(i.Expressions)
	for n := range i.Expressions {
		edit(&i.Expressions[n])
	}
	if i.Predicate != nil {
		predicate := *i.Predicate
		edit(&predicate)
		i.Predicate = &predicate
	}
}

// OrderAt returns how the index is declared to order a place in its key.
func (i *Index) OrderAt(place int) (order KeyOrder) {
	if place < len(i.Order) {
		return i.Order[place]
	}
	return order
}

// KeyColumn describes a place in an index's key. Generated is set if an expression is there.
func (t *Table) KeyColumn(index *Index, place int) Column {
	if key := index.Expression(place); key != nil {
		return Column{ID: key.Hidden, Name: key.Name, Type: key.Value.Type, Mod: key.Mod, Collation: key.Collation, Generated: key.Value, Form: key.Form,
			Hints: ColumnHints{Statistics: key.Statistics}}
	}
	c := &t.Columns[t.Position(index.Columns[place])]
	return Column{ID: c.ID, Name: c.Name, Type: c.Type, Mod: c.Mod, Collation: c.Collation}
}

// StoredKey returns the columns by which storage keeps a built index. Generated computes the hidden ones.
func (t *Table) StoredKey(index *Index) []Column {
	key := make([]Column, len(index.Columns))
	for place := range key {
		if key[place] = t.KeyColumn(index, place); key[place].Generated != nil && index.Predicate != nil {
			key[place].Generated = expr.Case(index.Predicate.Value, key[place].Generated, expr.Null(key[place].Type))
		}
	}
	if index.HasMarker() {
		key = append(key, Column{ID: index.Predicate.Hidden, Type: types.Bool, Mod: types.NoMod, Generated: expr.Case(index.Predicate.Value, expr.True, expr.Null(types.Bool))})
	}
	return key
}

// EqualNulls returns how many leading columns of the stored key may be NULL in keys that count as duplicates.
func (i *Index) EqualNulls() int {
	if i.NullsNotDistinct {
		return len(i.Columns)
	}
	return 0
}

// HiddenColumns returns the columns that storage keeps behind Columns, in its order.
func (t *Table) HiddenColumns() (hidden []Column) {
	for i := range t.Indexes {
		if index := &t.Indexes[i]; !index.IsPlain() && index.IsBuilt() {
			for _, column := range t.StoredKey(index) {
				if column.Generated != nil {
					column.Name = fmt.Sprintf("pimento.index_key.%d", column.ID)
					hidden = append(hidden, column)
				}
			}
		}
	}
	return hidden
}

// indexRecord is an Index as it is stored. Values are its Exprs.
type indexRecord struct {
	Index
	Values []storedExpr `json:"values,omitempty"`
}

func storeIndexes(indexes []Index, store func(*expr.Expr) storedExpr) (records []indexRecord) {
	for _, index := range indexes {
		r := indexRecord{Index: index}
		for _, e := range index.Exprs() {
			r.Values = append(r.Values, store(e))
		}
		records = append(records, r)
	}
	return records
}

func loadIndexes(records []indexRecord, load func(storedExpr) *expr.Expr) (indexes []Index) {
	for _, r := range records {
		r.EditExprs(func(e *IndexExpr) {
			if len(r.Values) > 0 {
				e.Value, r.Values = load(r.Values[0]), r.Values[1:]
			}
		})
		indexes = append(indexes, r.Index)
	}
	return indexes
}
