package bind

import (
	"strings"

	pg_query "github.com/pganalyze/pg_query_go/v5"

	"pimento/catalog"
	"pimento/catalog/form"
	"pimento/planner/bind/colname"
	"pimento/sql/expr"
	"pimento/sql/function"
	"pimento/sql/function/builtin/rangefn"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// Convert is the one way to give a value any declared type: it casts as an
// assignment does, or else through text, applies the modifier and makes a
// domain's checks. The result's type is t.Base().
func Convert(env *types.Env, e *expr.Expr, t *types.Type, mod int32) (_ *expr.Expr, err error) {
	defer catch(&err)
	b := newBinder(Config{Env: env})
	v := b.asBase(computed(e, nowhere))
	if converted, ok := b.coerce(v, t, mod, function.Assignment); ok {
		return converted.Expr, nil
	}
	viaText := function.TextCast(v.Type, t.Base())
	if viaText == nil {
		failAt(nowhere, pgerror.CannotCoerce, "cannot cast type %s to %s", v.Type, t)
	}
	v = computed(&expr.Expr{Op: expr.OpCast, Type: t.Base(), Func: viaText, Args: []*expr.Expr{v.Expr}}, nowhere)
	v, _ = b.coerce(v, t, mod, function.Assignment) // it has the base type
	return v.Expr, nil
}

// DomainCheck binds a CHECK of a domain, in which VALUE is the one column of table.
func DomainCheck(env *types.Env, node *pg_query.Node, table *catalog.Table) (_ *expr.Expr, _ form.Form, err error) {
	condition, shown, err := Check(env, node, table)
	for i, piece := range shown {
		if piece.Kind == form.Column && i+1 < len(shown) && strings.HasPrefix(shown[i+1].Text, "[") {
			shown[i] = form.Piece{Text: "(VALUE)"}
		} else if piece.Kind == form.Column {
			shown[i] = form.Piece{Text: "VALUE"}
		}
	}
	return condition, shown, err
}

// declared returns the type that v has in PostgreSQL: its domain, if it has one.
func (v value) declared() *types.Type {
	if v.domain != nil && v.domain.Base() == v.Type {
		return v.domain
	}
	return v.Type
}

// declaredDomain is declared if that is a domain, and otherwise nil.
func (v value) declaredDomain() *types.Type {
	if v.Expr == nil || v.declared().Domain == nil {
		return nil
	}
	return v.declared()
}

// asBase gives a value of a domain its base type.
func (b *binder) asBase(v value) value {
	if v.Expr == nil || v.Type.Domain == nil {
		return v
	}
	d := v.Type.Domain
	v.domain, v.mod, v.Expr = v.Type, d.Mod, relabel(v.Expr, d.Base)
	return v
}

// toDomain is coerce for a type that has a Domain.
func (b *binder) toDomain(v value, t *types.Type, context function.CastContext) (value, bool) {
	if b.notes.conversion(v, t); context == function.Explicit && v.declaredDomain() == t { // even the NULL of an outer join passes
		return v, true
	}
	converted, ok := b.coerce(v, t.Base(), t.Domain.Mod, context)
	if !ok {
		return v, false
	}
	e := catalog.InDomain(converted.Expr, t)
	if name := t.Domain.Collation; name != "" && context == function.Explicit {
		standIn := b.declareCollation(b.newColumn(colname.Anonymous, e.Type), name)
		e = &expr.Expr{Op: expr.OpLet, Type: e.Type, Column: standIn.Column, Args: []*expr.Expr{e, standIn}}
	}
	return value{Expr: e, mod: t.Domain.Mod, domain: t, at: v.at}, true
}

// commonDomain returns the domain that all of some values have, or nil.
func commonDomain(values []value) *types.Type {
	for _, v := range values {
		if v.declaredDomain() != values[0].declaredDomain() {
			return nil
		}
	}
	return values[0].declaredDomain()
}

// replaceInColumn is replacePart for a column's value, which its domain judges once all parts are in place.
func (b *binder) replaceInColumn(column *catalog.Column, whole *expr.Expr, steps []*pg_query.Node, part *expr.Expr) *expr.Expr {
	if column.Domain == nil || len(steps) == 0 {
		return b.replacePart(whole, steps, part)
	}
	if whole.Op == expr.OpCast && whole.Args[0].Type == column.Domain {
		whole = whole.Args[0].Args[0]
	}
	return catalog.InDomain(b.replacePart(whole, steps, part), column.Domain)
}

// rangeConstructors returns the functions that are named after a user's range or multirange type.
func (b *binder) rangeConstructors(n *pg_query.FuncCall) []*function.Def {
	if t := b.findType(n.Funcname, n.Location); t != nil && catalog.IsUserType(t) && (t.IsRange() || t.IsMultirange()) {
		return rangefn.Constructors(t)
	}
	return nil
}
