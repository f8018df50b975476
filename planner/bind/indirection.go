package bind

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/planner/bind/overload"
	"pimento/sql/expr"
	"pimento/sql/extension/hstore"
	"pimento/sql/function"
	"pimento/sql/function/builtin/jsonfn"
	"pimento/sql/function/nested"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// firstStep splits off a field's name, or all the subscripts that stand together.
func firstStep(steps []*pg_query.Node) (field *pg_query.Node, subscripts []*pg_query.A_Indices, rest []*pg_query.Node) {
	for len(steps) > 0 && steps[0].GetAIndices() != nil {
		subscripts, steps = append(subscripts, steps[0].GetAIndices()), steps[1:]
	}
	if subscripts == nil {
		return steps[0], nil, steps[1:]
	}
	return nil, subscripts, steps
}

// indirection applies subscripts and field selections.
func (b *binder) indirection(v value, steps []*pg_query.Node) value {
	for len(steps) > 0 {
		field, subscripts, rest := firstStep(steps)
		switch steps = rest; {
		case subscripts != nil:
			v = b.subscript(v, subscripts)
		case field.GetAStar() != nil:
			failAt(v.at, pgerror.FeatureNotSupported, `row expansion via "*" is not supported here`)
		default:
			v = b.selectField(v, field.GetString_().Sval)
		}
	}
	return v
}

func isSlice(subscripts []*pg_query.A_Indices) bool {
	return slices.ContainsFunc(subscripts, (*pg_query.A_Indices).GetIsSlice)
}

// subscriptedType returns the type that some subscripts take out of a value of type t.
func subscriptedType(t *types.Type, subscripts []*pg_query.A_Indices, at int32) *types.Type {
	switch {
	case t == types.JSONB:
		return t
	case t == hstore.Type:
		return types.Text
	case t.Element == nil:
		failAt(at, pgerror.DatatypeMismatch, "cannot subscript type %s because it does not support subscripting", t)
	case len(subscripts) > types.MaxDimensions:
		fail(types.ErrTooManyDimensions(len(subscripts)))
	case isSlice(subscripts):
		return t.Element.Array
	}
	return t.Element
}

func (b *binder) subscript(v value, subscripts []*pg_query.A_Indices) value {
	if v.Type == types.Name && len(subscripts) == 1 && !isSlice(subscripts) {
		return computed(callAs(types.Char, nested.NameByte, v.Expr, b.arraySubscripts(subscripts)[0]), v.at)
	}
	if v.Type == hstore.Type {
		return computed(expr.Call(hstore.Subscript, v.Expr, b.hstoreKey(subscripts)), v.at)
	}
	if v.Type == types.JSONB {
		return computed(b.withJSONKeys(jsonfn.Subscript, subscripts, v.Expr), v.at)
	}
	t, def := subscriptedType(v.Type, subscripts, v.at), nested.Element
	if isSlice(subscripts) {
		def = nested.Slice
	}
	if array := v.declaredDomain(); array != nil && def == nested.Element {
		v.domain = array.Element
	} else if catalog.DomainOf(array) != nil {
		v.domain = nil
	}
	v.Expr, v.table, v.number = callAs(t, def, append([]*expr.Expr{v.Expr}, b.arraySubscripts(subscripts)...)...), 0, 0
	return b.asBase(v)
}

// arraySubscripts returns the arguments that stand for subscripts in the functions of package nested.
func (b *binder) arraySubscripts(subscripts []*pg_query.A_Indices) (args []*expr.Expr) {
	var omitted int32
	add := func(node *pg_query.Node) {
		if node == nil {
			omitted, args = omitted|1<<len(args), append(args, int4(0))
			return
		}
		v := b.expr(node)
		if !overload.CanCast(v.Type, types.Int4, function.Assignment) {
			failAt(v.at, pgerror.DatatypeMismatch, "array subscript must have type integer")
		}
		args = append(args, b.cast(v, types.Int4).Expr)
	}
	for _, s := range subscripts {
		if s.IsSlice {
			add(s.Lidx)
		} else if isSlice(subscripts) {
			args = append(args, int4(1))
		}
		add(s.Uidx)
	}
	if isSlice(subscripts) {
		args = slices.Insert(args, 0, int4(omitted))
	}
	return args
}

func fieldPlace(t *types.Type, name string) int {
	return slices.IndexFunc(t.Fields, func(f types.Field) bool { return f.Name == name })
}

// selectField binds (v).name, which without such a field is the call name(v).
func (b *binder) selectField(v value, name string) value {
	if place := fieldPlace(v.Type, name); place >= 0 {
		return b.fieldAt(v, place).value
	}
	if call, ok := b.attributeCall(name, v); ok {
		return call
	}
	switch {
	case v.Type.IsAnonymous():
		failAt(v.at, pgerror.UndefinedColumn, `could not identify column "%s" in record data type`, name)
	case v.Type.IsRecord():
		failAt(v.at, pgerror.UndefinedColumn, `column "%s" not found in data type %s`, name, v.Type)
	}
	failAt(v.at, pgerror.WrongObjectType, "column notation .%s applied to type %s, which is not a composite type", name, v.Type)
	return value{}
}

// attributeCall binds name(v), if that is a call of a plain function.
func (b *binder) attributeCall(name string, v value) (value, bool) {
	if call, ok := b.attributeRoutine(name, v); ok {
		return call, true
	}
	def, _ := overload.Function(overload.Shaped(function.Named(name), []string{""}), []*types.Type{v.Type})
	if def == nil || def.Via.Kernel == nil {
		return v, false
	}
	return b.call(def.Via, arrange(def.Via, []value{v}, []string{""}), v.at), true
}

func (b *binder) fieldAt(record value, place int) field {
	f := record.Type.Fields[place]
	v := value{Expr: callAs(f.Type, nested.Field, record.Expr, int4(int32(place))), mod: f.Mod, at: record.at}
	if record.Func == nested.Row {
		v.Expr = record.Args[place]
	}
	return field{value: b.asBase(b.resolved(v)), name: f.Name}
}

// fieldsOf returns each field of a record.
func (b *binder) fieldsOf(record value) []field {
	if record.Type == types.Record {
		failAt(nowhere, pgerror.WrongObjectType, "record type has not been registered")
	} else if !record.Type.IsRecord() {
		failAt(nowhere, pgerror.WrongObjectType, "type %s is not composite", record.Type)
	}
	fields := make([]field, len(record.Type.Fields))
	for i := range fields {
		fields[i] = b.fieldAt(record, i)
	}
	return fields
}

// starFields returns the columns of *, name.* or (value).*, if node is one of those.
func (b *binder) starFields(node *pg_query.Node) ([]field, bool) {
	if ref := node.GetColumnRef(); isStar(ref) {
		if fields, found := b.variableStar(ref); found {
			return fields, true
		}
		return b.expandStar(ref), true
	}
	n := node.GetAIndirection()
	if last := len(n.GetIndirection()) - 1; last >= 0 && n.Indirection[last].GetAStar() != nil {
		return b.fieldsOf(b.indirection(b.expr(n.Arg), n.Indirection[:last])), true
	}
	return nil, false
}

// partOf describes the part of a column that the target of an assignment names, which may be the whole.
func partOf(column *catalog.Column, n *pg_query.ResTarget) *catalog.Column {
	if len(n.GetIndirection()) == 0 {
		return column
	}
	part := &catalog.Column{Name: column.Name, Type: column.Type, Mod: column.Mod}
	for steps := n.Indirection; len(steps) > 0; {
		field, subscripts, rest := firstStep(steps)
		if steps = rest; subscripts != nil {
			part.Type, part.Mod = part.Type.BaseWith(part.Mod)
			part.Type = subscriptedType(part.Type, subscripts, n.Location)
			continue
		}
		name := field.GetString_().GetSval()
		place := fieldPlace(part.Type, name)
		switch {
		case field.GetAStar() != nil:
			failAt(n.Location, pgerror.FeatureNotSupported, `row expansion via "*" is not supported here`)
		case !part.Type.IsRecord():
			failAt(n.Location, pgerror.DatatypeMismatch, `cannot assign to field "%s" of column "%s" because its type %s is not a composite type`, name, part.Name, part.Type)
		case place < 0:
			failAt(n.Location, pgerror.UndefinedColumn, `cannot assign to field "%s" of column "%s" because there is no such column in data type %s`, name, part.Name, part.Type)
		}
		f := part.Type.Fields[place]
		part.Name, part.Type, part.Mod = f.Name, f.Type, f.Mod
	}
	return part
}

// assignToPart converts what exprOrDefault returned for storing in the part of a column that n names.
func (b *binder) assignToPart(v value, column *catalog.Column, n *pg_query.ResTarget) *expr.Expr {
	steps := n.GetIndirection()
	if len(steps) == 0 {
		return b.assignOrDefault(v, column)
	}
	isElement := steps[len(steps)-1].GetAIndices() != nil
	if v.Expr == nil && steps[0].GetAIndices() != nil {
		failAt(n.Location, pgerror.FeatureNotSupported, "cannot set an array element to DEFAULT")
	} else if v.Expr == nil {
		failAt(n.Location, pgerror.FeatureNotSupported, "cannot set a subfield to DEFAULT")
	}
	part := partOf(column, n)
	assigned, ok := b.coerce(v, part.Type, part.Mod, function.Assignment)
	if !ok {
		message := `subfield "%s" is of type %s but expression is of type %s`
		if isElement {
			message = `subscripted assignment to "%s" requires type %s but expression is of type %s`
		}
		fail(pgerror.New(pgerror.DatatypeMismatch, message, part.Name, part.Type, v.Type).WithHint(rewriteOrCast).At(n.Location))
	}
	return assigned.Expr
}

// replacePart returns whole with a new value, of the right type, in the part that steps lead to.
func (b *binder) replacePart(whole *expr.Expr, steps []*pg_query.Node, part *expr.Expr) *expr.Expr {
	if len(steps) == 0 {
		return part
	}
	field, subscripts, rest := firstStep(steps)
	if old := computed(whole, nowhere); len(rest) > 0 {
		inner := b.indirection(old, steps[:len(steps)-len(rest)])
		part = catalog.InDomain(b.replacePart(inner.Expr, rest, part), inner.declaredDomain())
	}
	if subscripts == nil {
		return callAs(whole.Type, nested.SetField, whole, int4(int32(fieldPlace(whole.Type, field.GetString_().Sval))), part)
	}
	if whole.Type == hstore.Type {
		return expr.Call(hstore.Assign, whole, b.hstoreKey(subscripts), part)
	}
	if whole.Type == types.JSONB {
		return b.withJSONKeys(jsonfn.Assign, subscripts, whole, part)
	}
	def := nested.SetElement
	if isSlice(subscripts) {
		def = nested.SetSlice
	}
	return callAs(whole.Type, def, append([]*expr.Expr{whole, part}, b.arraySubscripts(subscripts)...)...)
}
