package bind

import (
	"slices"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/planner/bind/overload"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// isUntyped reports whether e is a literal or a parameter that is still to get a type.
func isUntyped(e *expr.Expr) bool {
	return e.Type == types.Unknown && (e.Op == expr.OpConst || e.Op == expr.OpParam)
}

// cast converts v to a type to which a cast is known to exist.
func (b *binder) cast(v value, t *types.Type) value {
	if t.Domain != nil {
		v, _ = b.toDomain(v, t, function.Explicit)
		return v
	}
	if b.notes.conversion(v, t); v.Type == t || t == types.Record && v.Type.IsRecord() {
		return v
	}
	converted := value{Expr: v.Expr, mod: types.NoMod, at: v.at}
	switch {
	case v.Collation != 0 && v.Type == types.Unknown:
		if converted.Expr = b.cast(computed(v.Args[0], v.at), t).Expr; isCollatable(t) {
			converted.Expr = relabel(converted.Expr, t)
			converted.Collation = v.Collation
			b.references = append(b.references, reference{use: converted.Expr, at: b.locate(v.Expr)})
		}
	case v.Op == expr.OpConst && v.Type == types.Int4 && t == types.Int8 && !v.IsNullConst():
		// The commonest cast, which long lists would otherwise fold one value at a time.
		converted.Expr = expr.Int8(v.Value.Int())
	case isRowFor(v, t):
		return b.castRow(v, t, function.Explicit)
	case !isUntyped(v.Expr):
		converted.Expr = &expr.Expr{Op: expr.OpCast, Type: t, Func: function.FindCast(v.Type, t).Func, Args: []*expr.Expr{v.Expr}}
	case v.Op == expr.OpParam:
		b.inferParam(v, t)
	case v.IsNullConst():
		converted.Expr = expr.Null(t)
	default:
		converted.Expr = b.literal(string(v.Value.Data), t, types.NoMod, v.at)
	}
	return converted
}

func isTemporal(t *types.Type) bool {
	return t.Category == types.CategoryDatetime || t.Category == types.CategoryTimespan
}

func (b *binder) literal(text string, t *types.Type, mod int32, at int32) *expr.Expr {
	v, err := b.parseLiteral(text, t, mod)
	if err != nil {
		fail(located(err, at))
	}
	if t.Contains(isTemporal) {
		b.noteTemporal(text)
	}
	return expr.Const(t, v)
}

// noteTemporal records that a constant with a date or a time has been read from a text.
func (b *binder) noteTemporal(text string) {
	s := b.statement
	s.ReadSettings, s.ReadClock = true, s.ReadClock || types.RefersToClock([]byte(text))
}

// coerce converts v to a type and a modifier, if context has such a cast.
func (b *binder) coerce(v value, t *types.Type, mod int32, context function.CastContext) (value, bool) {
	if t.Domain != nil {
		return b.toDomain(v, t, context)
	}
	if isRowFor(v, t) {
		return b.castRow(v, t, context), true
	}
	if !overload.CanCast(v.Type, t, context) {
		return v, false
	}
	if t == types.Interval && v.Type == types.Unknown && v.Op == expr.OpConst && !v.IsNullConst() {
		// An interval's fields decide how its text is read.
		return value{Expr: b.literal(string(v.Value.Data), t, mod, v.at), mod: mod, at: v.at}, true
	}
	if t == types.Bit && (v.Type == types.Int4 || v.Type == types.Int8) {
		// The length decides which of the integer's bits are kept.
		toBits := function.FindCast(v.Type, t).Func
		return value{Expr: &expr.Expr{Op: expr.OpCast, Type: t, Func: toBits, Args: []*expr.Expr{v.Expr, int4(mod)}}, mod: mod, at: v.at}, true
	}
	v = b.cast(v, t)
	if v.domain = nil; v.mod == mod {
		return v, true
	}
	v.mod, v.table, v.number = mod, 0, 0
	if apply := function.Modifier(t); apply != nil && mod != types.NoMod {
		v.Expr = &expr.Expr{Op: expr.OpCast, Type: t, Func: apply, Args: []*expr.Expr{v.Expr, int4(mod), boolConst(context == function.Explicit)}}
	}
	return v, true
}

func (b *binder) typeCast(n *pg_query.TypeCast) value {
	t, mod := b.typeName(n.TypeName)
	at := n.Location
	if at < 0 {
		at = n.TypeName.Location
	}
	if array := n.Arg.GetAArrayExpr(); array != nil && t.Base().IsPlainArray() {
		base, baseMod := t.BaseWith(mod)
		return b.explicitCast(b.arrayExpr(array, base, baseMod), t, mod, at)
	}
	return b.explicitCast(b.expr(n.Arg), t, mod, at)
}

func (b *binder) explicitCast(v value, t *types.Type, mod int32, at int32) value {
	cast, ok := b.coerce(v, t, mod, function.Explicit)
	if !ok {
		failAt(at, pgerror.CannotCoerce, "cannot cast type %s to %s", v.declared(), t)
	}
	if !isUntyped(v.Expr) || cast.Op == expr.OpCast {
		cast.at = leftmost(v.at, at)
	}
	return cast
}

// assign converts v for storing in a column. source names v in the error.
func (b *binder) assign(v value, column *catalog.Column, source string) *expr.Expr {
	t, mod := column.Declared()
	assigned, ok := b.coerce(v, t, mod, function.Assignment)
	if !ok {
		fail(pgerror.New(pgerror.DatatypeMismatch, `column "%s" is of type %s but %s is of type %s`, column.Name, t, source, v.declared()).
			WithHint(rewriteOrCast).At(v.at))
	}
	return assigned.Expr
}

const rewriteOrCast = "You will need to rewrite or cast the expression."

// require converts the argument of a construct such as WHERE or LIMIT.
func (b *binder) require(v value, t *types.Type, construct string) *expr.Expr {
	if !overload.CanCast(v.Type, t, function.Assignment) {
		failAt(v.at, pgerror.DatatypeMismatch, "argument of %s must be type %s, not type %s", construct, t, v.Type)
	}
	if len(b.scope.series) > 0 && hasSeries(v.Expr) {
		failAt(v.at, pgerror.DatatypeMismatch, "argument of %s must not return a set", construct)
	}
	return b.cast(v, t).Expr
}

func (b *binder) boolean(v value, construct string) *expr.Expr {
	return b.require(v, types.Bool, construct)
}

// resolved makes an untyped value text.
func (b *binder) resolved(v value) value {
	if v.Type == types.Unknown {
		return b.cast(v, types.Text)
	}
	return v
}

// anyType is resolved for a place that takes any type, and so says nothing of a parameter's.
func (b *binder) anyType(v value) value {
	if b.notes.conversion(v, v.declared()); v.Op == expr.OpParam {
		return v
	}
	return b.resolved(v)
}

// unify converts values, in place, to their common type. It returns that type and their common modifier.
func (b *binder) unify(construct string, values []value) (*types.Type, int32) {
	t := commonType(construct, values)
	for i, v := range values {
		values[i] = b.toCommon(construct, v, t)
	}
	return t, commonMod(values)
}

func commonType(construct string, values []value) *types.Type {
	t, clash := overload.CommonType(typesOf(values))
	if clash >= 0 {
		failAt(values[clash].at, pgerror.DatatypeMismatch, "%s types %s and %s cannot be matched", construct, t, values[clash].Type)
	}
	return t
}

func (b *binder) toCommon(construct string, v value, t *types.Type) value {
	if !overload.CanCast(v.Type, t, function.Implicit) {
		failAt(v.at, pgerror.CannotCoerce, "%s could not convert type %s to %s", construct, v.Type, t)
	}
	return b.cast(v, t)
}

func commonMod(values []value) int32 {
	if slices.ContainsFunc(values, func(v value) bool { return v.mod != values[0].mod }) {
		return types.NoMod
	}
	return values[0].mod
}
