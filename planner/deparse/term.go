package deparse

import (
	"strings"

	"pimento/catalog"
	"pimento/catalog/form"
	"pimento/sql/function"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// class is what decides whether a term needs parentheses.
type class uint8

const (
	variable    class = iota
	constant          // has value
	call              // a function, an aggregate or a cast that a function does
	bracketed         // brings its own delimiters, as CASE and ARRAY[] do
	subscripted       // a[1]
	selected          // (a).b
	operation         // has symbol
	test              // IS NULL, IS DISTINCT FROM, a subquery
	negation
	conjunction
	disjunction
	loose // always needs them
)

// term is an expression's form, with what its parent needs to know of it.
type term struct {
	class class
	typ   *types.Type
	mod   int32
	form  form.Form
	// symbol is set for an infix operator.
	symbol string
	// value is a constant's. The text of an untyped literal is in it too.
	value vector.Value
	// uncast is the operand of an implicit cast, which some places do not show.
	uncast *term
	// collated is the operand of COLLATE, and collation its name.
	collated  *term
	collation string
	// members is set for a row constructor that has no named type yet.
	members    []*term
	isWholeRow bool
}

func newTerm(c class, t *types.Type, parts ...any) *term {
	return &term{class: c, typ: t, mod: types.NoMod, form: cat(parts...)}
}

// infix is a term that has parentheses of its own, unless the style is pretty.
func infix(c class, t *types.Type, parts ...any) *term {
	return &term{class: c, typ: t, mod: types.NoMod, form: enclosed(form.PlainText, parts...)}
}

func shown(t *term) form.Form { return t.form }

// listed is the form in a list that would take name.* for its columns. A cast keeps it one value.
func listed(t *term) form.Form {
	if !t.isWholeRow || t.typ == nil {
		return t.form
	}
	return cat(t.form, "::", typeName(t.typ, types.NoMod))
}

// withoutCasts is the form in a place that does not show implicit casts.
func (t *term) withoutCasts() form.Form {
	if t.uncast == nil {
		return t.form
	}
	return t.uncast.operand(t.uncast.withoutCasts())
}

// operand puts f, a form of t, in parentheses if t is not a single thing.
func (t *term) operand(f form.Form) form.Form { return enclosedUnless(t.class <= selected, f) }

func enclosedUnless(simple bool, f form.Form) form.Form {
	if simple {
		return f
	}
	return enclosed(form.PrettyText, f)
}

// priority ranks the arithmetic operators, and is 0 for any other.
func priority(symbol string) int {
	switch symbol {
	case "+", "-":
		return 1
	case "*", "/", "%":
		return 2
	}
	return 0
}

// operandOf is t's form on one side of an infix operator.
func (t *term) operandOf(symbol string, isLeft bool) form.Form {
	own, outer := priority(t.symbol), priority(symbol)
	return enclosedUnless(t.class <= selected || outer > 0 && (own > outer || own == outer && isLeft), t.form)
}

// connect returns AND, OR or NOT of terms.
func connect(c class, terms ...*term) *term {
	operand := func(t *term) form.Form {
		return enclosedUnless(t.class <= test || c != negation && t.class <= max(c, conjunction), t.withoutCasts())
	}
	switch {
	case c == negation:
		return infix(c, types.Bool, "NOT ", operand(terms[0]))
	case len(terms) == 1:
		return terms[0]
	case c == conjunction:
		return infix(c, types.Bool, list(terms, " AND ", operand))
	}
	return infix(c, types.Bool, list(terms, " OR ", operand))
}

// constantOf returns a constant's term.
func (d *deparser) constantOf(t *types.Type, mod int32, value vector.Value) *term {
	c := &term{class: constant, typ: t, mod: mod, value: value}
	var labelled bool
	if c.form, labelled = d.literal(c); labelled {
		c.form = extend(c.form, "::", d.typeName(t, mod))
	}
	return c
}

// literal returns a constant without its type, and whether it would then be read as another type.
func (d *deparser) literal(c *term) (_ form.Form, labelled bool) {
	switch {
	case c.value.IsNull():
		return cat("NULL"), true
	case c.typ == types.Unknown:
		return cat(form.Quote(string(c.value.Data))), false
	case c.typ == types.Bool && c.value.Int() != 0:
		return cat("true"), false
	case c.typ == types.Bool:
		return cat("false"), false
	case catalog.HasFixedText(c.typ):
		text := c.typ.Text(d.Env, c.value)
		isNumber := text != "" && text[0] >= '0' && text[0] <= '9'
		if isNumber && (c.typ == types.Int4 || c.typ == types.Numeric && strings.Contains(text, ".")) {
			return cat(text), false
		}
		return cat(form.Quote(text)), true
	}
	return cat(form.Piece{Kind: form.Quoted, OID: c.typ.OID, Value: catalog.EncodeValue(c.typ, c.value)}), true
}

// coerce returns t after an implicit cast to a type, which may be nil.
func (d *deparser) coerce(t *term, to *types.Type) *term {
	if to == nil || t.typ == nil || t.typ == to || to == types.Unknown || to.Category == types.CategoryPseudo {
		return t
	}
	if to.Domain != nil && t.class == constant && t.typ == types.Unknown {
		t = d.typed(t, to, types.NoMod)
	}
	if row := d.typedRow(t, to.Base()); row != nil {
		return d.coerce(row, to)
	}
	converted := d.cast(t, to, types.NoMod)
	if converted.class != constant && converted.collated == nil {
		converted.uncast = t
	}
	return converted
}

// cast returns t after a cast that shows.
func (d *deparser) cast(t *term, to *types.Type, mod int32) *term {
	if t.typ == to && t.mod == mod {
		return t
	} else if t.collated != nil && to.Category == types.CategoryString {
		return collate(d.cast(t.collated, to, mod), t.collation)
	}
	if row := d.typedRow(t, to.Base()); row != nil {
		if to.Domain == nil {
			row.form = extend(row.form, "::", d.typeName(to, mod))
		}
		return d.cast(row, to, mod)
	}
	if t.class == constant && t.typ == types.Unknown {
		if t = d.typed(t, to, mod); t.typ == to && t.mod == mod {
			return t
		}
	}
	converted := &term{class: call, typ: to, mod: mod}
	if t.class == constant && t.typ == to && t.mod == types.NoMod {
		converted.form, _ = d.literal(t)
	} else if mod != types.NoMod && t.typ != to && !isCastByFunction(t.typ, to) {
		// The change of type is a hidden step of its own, with its own parentheses.
		converted.form = enclosed(form.PlainText, t.operand(t.operand(t.withoutCasts())))
	} else {
		converted.form = enclosed(form.PlainText, t.operand(t.withoutCasts()))
	}
	converted.form = extend(converted.form, "::", d.typeName(to, mod))
	if mod == types.NoMod && !isCastByFunction(t.typ, to) {
		if converted.class = bracketed; t.class > selected {
			converted.class = loose
		}
	}
	return converted
}

// typed reads an untyped literal. Only an interval's modifier is part of the constant.
func (d *deparser) typed(t *term, to *types.Type, mod int32) *term {
	if to = to.Base(); to != types.Interval {
		mod = types.NoMod
	}
	if t.value.IsNull() {
		return d.constantOf(to, mod, t.value)
	} else if to.ParseText == nil {
		return t
	}
	value, err := to.Parse(d.Env, string(t.value.Data), mod)
	if err != nil {
		return t
	}
	return d.constantOf(to, mod, value)
}

// isCastByFunction reports whether a cast is neither a change of label nor made through text or element by element.
func isCastByFunction(from, to *types.Type) bool {
	if from == nil || from == to || to.Element != nil || to.Domain != nil || strings.HasPrefix(from.Name, "json") && strings.HasPrefix(to.Name, "json") {
		return false
	}
	cast := function.FindCast(from, to)
	return cast != nil && cast.Func != nil && cast.Func.Args[0] != types.Any
}

func collate(t *term, collation string) *term {
	collated := infix(loose, t.typ, t.operand(t.form), " COLLATE ", collation)
	collated.mod, collated.collated, collated.collation = t.mod, t, collation
	return collated
}
