package function

import (
	"pimento/sql/types"
)

// CastContext is where a cast may be applied. Each context allows the casts of those before it.
type CastContext uint8

// The contexts, as in pg_cast.
const (
	Implicit CastContext = iota
	Assignment
	Explicit
)

// Cast converts between two types.
type Cast struct {
	From, To *types.Type
	Context  CastContext
	// Func is nil if the two types share a representation.
	Func *Def
}

var (
	casts     = map[[2]*types.Type]*Cast{}
	modifiers = map[*types.Type]*Def{}
)

// RegisterCast adds the cast that a function performs on its first argument, and the function.
func RegisterCast(context CastContext, d *Def) {
	Register(d)
	casts[[2]*types.Type{d.Args[0], d.Result}] = &Cast{From: d.Args[0], To: d.Result, Context: context, Func: d}
}

// RegisterRelabel adds a cast that changes no value.
func RegisterRelabel(context CastContext, from, to *types.Type) {
	casts[[2]*types.Type{from, to}] = &Cast{From: from, To: to, Context: context}
}

// AddCast adds a cast, and gives its function no name.
func AddCast(c Cast) { casts[[2]*types.Type{c.From, c.To}] = &c }

// RegisterModifier adds the function that applies a type's modifier. It takes
// the value, the modifier as a constant int4, and a constant boolean that is
// true in an explicit cast.
func RegisterModifier(d *Def) {
	Register(d)
	modifiers[d.Result] = d
}

// Modifier returns the function that applies t's modifier, or nil.
func Modifier(t *types.Type) *Def {
	if t.Element != nil && modifiers[t.Element] != nil {
		return arrayModifier
	}
	return modifiers[t]
}

// FindCast returns the cast between two different types, or nil. Without a
// declared one, any type goes to or from a string type through its text form.
func FindCast(from, to *types.Type) *Cast {
	if c := casts[[2]*types.Type{from, to}]; c != nil {
		return c
	}
	if from.Domain != nil || to.Domain != nil {
		return domainCast(from, to)
	}
	if from.IsRange() && to == from.Range.Multi { // they hold their spans alike
		return &Cast{From: from, To: to, Context: Explicit}
	}
	if c := nestedCast(from, to); c != nil {
		return c
	}
	switch {
	case from.AppendText == nil || to.ParseText == nil:
		return nil
	case to.Category == types.CategoryString:
		return &Cast{From: from, To: to, Context: Assignment, Func: throughText(from, to)}
	case from.Category == types.CategoryString || from == types.Unknown:
		return &Cast{From: from, To: to, Context: Explicit, Func: throughText(from, to)}
	}
	return nil
}

var (
	immutableTextCast = Strict("cast_through_text", Immutable, Args(types.Any), types.Any, castThroughText)
	stableTextCast    = Strict("stable_cast_through_text", Stable, Args(types.Any), types.Any, castThroughText)
)

// TextCast returns the cast of a value's text form to another type, or nil if either lacks that form.
func TextCast(from, to *types.Type) *Def {
	if from.AppendText == nil || to.ParseText == nil {
		return nil
	}
	return throughText(from, to)
}

func throughText(from, to *types.Type) *Def {
	for _, t := range Args(from, to) {
		if t.Category == types.CategoryDatetime || t.Category == types.CategoryTimespan || t.Names != 0 ||
			t.Element != nil || t.IsRecord() || t.Range != nil || t.Category == types.CategoryEnum {
			return stableTextCast
		}
	}
	if from == types.Float4 || from == types.Float8 || from == types.Bytea {
		return stableTextCast // extra_float_digits and bytea_output shape the text
	}
	return immutableTextCast
}

func castThroughText(c *Call) error {
	var text []byte
	for row := range c.Rows {
		text = c.ArgTypes[0].AppendText(c.Env, text[:0], c.Args[0], row&c.Args[0].Mask())
		if err := c.Result.ParseText(c.Env, text, types.NoMod, c.Out); err != nil {
			return err
		}
	}
	return nil
}
