package bind

import (
	"slices"
	"strconv"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/function/nested"
	"pimento/sql/lists"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

func (b *binder) rowExpr(n *pg_query.RowExpr) value {
	return b.rowOf(b.exprList(n.Args, b.expr), n.Location)
}

// rowOf returns ROW(values…).
func (b *binder) rowOf(values []value, at int32) value {
	if len(values) > maxTargets {
		failAt(at, pgerror.TooManyColumns, "ROW expressions can have at most %d entries", maxTargets)
	}
	fields := make([]field, len(values))
	for i, v := range values {
		fields[i] = field{value: v, name: "f" + strconv.Itoa(i+1)}
	}
	return computed(callAs(recordOf(fields), nested.Row, exprsOf(values)...), at)
}

func recordOf(fields []field) *types.Type {
	return types.RecordOf(lists.Map(fields, func(f field) types.Field { return types.Field{Name: f.name, Type: f.Type, Mod: f.mod} }))
}

// castRow converts each value of a row constructor for a record type, so that its literals and parameters get their types.
func (b *binder) castRow(row value, t *types.Type, context function.CastContext) value {
	refusal := pgerror.New(pgerror.CannotCoerce, "cannot cast type %s to %s", row.Type, t).At(row.at)
	if len(row.Args) < len(t.Fields) {
		fail(refusal.WithDetail("Input has too few columns."))
	} else if len(row.Args) > len(t.Fields) {
		fail(refusal.WithDetail("Input has too many columns."))
	}
	args := make([]*expr.Expr, len(t.Fields))
	for i, f := range t.Fields {
		v, ok := b.coerce(value{Expr: row.Args[i], mod: row.Type.Fields[i].Mod, at: row.at}, f.Type, f.Mod, context)
		if !ok {
			fail(refusal.WithDetail("Cannot cast type %s to %s in column %d.", v.Type, f.Type, i+1))
		}
		args[i] = v.Expr
	}
	return computed(callAs(t, nested.Row, args...), row.at)
}

// isRowFor reports whether v is a row constructor that castRow is to convert to t.
func isRowFor(v value, t *types.Type) bool {
	return v.Func == nested.Row && v.Type.IsAnonymous() && t.Fields != nil && t != v.Type
}

// wholeRow returns the record of a FROM item's columns.
func (b *binder) wholeRow(item *fromItem, at int32) value {
	if item.isScalar {
		return b.use(item.fields[0], at).value
	}
	t := item.rowType
	if item.table != nil {
		t = item.table.RowType()
	} else if t == nil {
		t = recordOf(item.fields)
	}
	row := callAs(t, nested.Row, lists.Map(item.columns(), func(f field) *expr.Expr { return b.use(f, at).Expr })...)
	if witness := b.witness(item); witness != nil {
		row = expr.Case(expr.IsNull(b.use(*witness, at).Expr), expr.Null(t), row)
	}
	return computed(row, at)
}

// witness returns a column that is NULL only where an outer join found no row of an item, or nil if none can.
func (b *binder) witness(item *fromItem) *field {
	if !item.nullable {
		return nil
	}
	if item.table != nil {
		if i := slices.IndexFunc(item.table.Columns, func(c catalog.Column) bool { return c.NotNull }); i >= 0 {
			return &item.columns()[i]
		}
	}
	if item.witness == nil && !b.witnessed[item.written] {
		if b.witnessed == nil {
			b.witnessed = map[*pg_query.Node]bool{}
		}
		b.witnessed[item.written], b.again = true, true
	}
	return item.witness
}

// addWitness gives a FROM item the column that an earlier pass over the statement found it to need.
func (b *binder) addWitness(s *source, written *pg_query.Node) {
	if s.item.written = written; !b.witnessed[written] {
		return
	}
	p := b.extend(s.node)
	s.item.witness = &field{value: computed(p.add("present", expr.True), nowhere), name: "*"}
	b.columns[s.item.witness.Column] = columnInfo{depth: b.scope.depth, item: s.item, name: "*"}
	s.node = p.node()
}

// isNull binds IS NULL or IS NOT NULL, which for a record are about all of its fields.
func (b *binder) isNull(v value, negated bool) *expr.Expr {
	if v.Type.Fields == nil {
		return notIf(negated, expr.IsNull(b.anyType(v).Expr))
	}
	wanted := int32(len(v.Type.Fields))
	if negated {
		wanted = 0
	}
	test := expr.Compare(function.Equal, callAs(types.Int4, nested.NullFields, v.Expr), int4(wanted))
	return expr.Predicate(expr.OpCoalesce, test, boolConst(!negated))
}

// single returns a side of a comparison as one value.
func (b *binder) single(o operand) value {
	if o.isRow {
		return b.rowOf(o.values, o.at)
	}
	return o.values[0]
}
