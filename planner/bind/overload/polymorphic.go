package overload

import (
	"slices"

	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// IsPolymorphic reports whether a declared type stands for one that each call decides.
func IsPolymorphic(t *types.Type) bool {
	if t.Category != types.CategoryPseudo {
		return false
	}
	switch t {
	case types.AnyElement, types.AnyArray, types.AnyNonArray, types.AnyEnum, types.AnyRange, types.AnyMultirange,
		types.AnyCompatible, types.AnyCompatibleArray, types.AnyCompatibleNonArray, types.AnyCompatibleRange, types.AnyCompatibleMultirange:
		return true
	}
	return false
}

// Polymorphism is what the polymorphic types of a signature stand for in one call. Each is nil if only untyped values decide it.
type Polymorphism struct {
	element, array, compatible *types.Type
	// These are range types, also where an argument is a multirange.
	ranged, compatibleRange *types.Type
}

// Deduce reads the types of a call's arguments, and reports whether they agree.
func Deduce(def *function.Def, args []*types.Type) (p Polymorphism, agree bool) {
	var compatibles []*types.Type
	agree = true
	settle := func(known **types.Type, t *types.Type) {
		if *known != nil {
			t = sameType(*known, t)
		}
		*known, agree = t, agree && t != nil
	}
	for i, t := range args {
		switch declared := ArgType(def, i); {
		case t == types.Unknown || !IsPolymorphic(declared):
		case (declared == types.AnyArray || declared == types.AnyCompatibleArray) && t.Element == nil:
			return p, false
		case (declared == types.AnyRange || declared == types.AnyCompatibleRange) && !t.IsRange(),
			(declared == types.AnyMultirange || declared == types.AnyCompatibleMultirange) && !t.IsMultirange():
			return p, false
		case declared == types.AnyRange || declared == types.AnyMultirange:
			settle(&p.ranged, t.Range.Single)
			settle(&p.element, t.Range.Subtype.Base())
		case declared == types.AnyCompatibleRange || declared == types.AnyCompatibleMultirange:
			settle(&p.compatibleRange, t.Range.Single)
			compatibles = append(compatibles, t.Range.Subtype.Base())
		case declared == types.AnyArray:
			settle(&p.array, t)
			settle(&p.element, t.Element)
		case declared == types.AnyCompatibleArray:
			compatibles = append(compatibles, t.Element)
		case declared == types.AnyCompatible || declared == types.AnyCompatibleNonArray:
			compatibles = append(compatibles, t)
		default:
			settle(&p.element, t)
		}
	}
	if p.array != nil && p.element != nil && p.array.Element != p.element {
		p.array = p.element.Array
	}
	if compatibles != nil {
		settle(&p.compatible, SharedType(compatibles))
	}
	isArray := func(t *types.Type) bool { return t != nil && t.Element != nil }
	return p, agree && (p.compatibleRange == nil || p.compatibleRange.Range.Subtype.Base() == p.compatible) &&
		(!slices.Contains(def.Args, types.AnyEnum) || p.element != nil && p.element.Category == types.CategoryEnum) &&
		(!slices.Contains(def.Args, types.AnyNonArray) || !isArray(p.element)) &&
		(!slices.Contains(def.Args, types.AnyCompatibleNonArray) || !isArray(p.compatible))
}

// Actual returns the type that a declared one stands for.
func (p Polymorphism) Actual(declared *types.Type) (*types.Type, *pgerror.Error) {
	element := p.element
	switch declared {
	case types.AnyRange, types.AnyMultirange:
		return actualRange(p.ranged, declared, element != nil)
	case types.AnyCompatibleRange, types.AnyCompatibleMultirange:
		return actualRange(p.compatibleRange, declared, true)
	case types.AnyCompatible, types.AnyCompatibleNonArray, types.AnyCompatibleArray:
		if element = p.compatible; element == nil {
			element = types.Text
		}
	case types.AnyElement, types.AnyNonArray, types.AnyEnum, types.AnyArray:
	default:
		return declared, nil
	}
	switch {
	case element == nil:
		return nil, pgerror.New(pgerror.DatatypeMismatch, "could not determine polymorphic type because input has type unknown")
	case declared == types.AnyArray && p.array != nil:
		return p.array, nil
	case declared == types.AnyArray || declared == types.AnyCompatibleArray:
		return ArrayOf(element)
	}
	return element, nil
}

func actualRange(known, declared *types.Type, named bool) (*types.Type, *pgerror.Error) {
	switch {
	case known == nil && named:
		return nil, pgerror.New(pgerror.DatatypeMismatch, "could not determine polymorphic type %s because input has type unknown", declared)
	case known == nil:
		return nil, pgerror.New(pgerror.DatatypeMismatch, "could not determine polymorphic type because input has type unknown")
	case declared == types.AnyMultirange || declared == types.AnyCompatibleMultirange:
		return known.Range.Multi, nil
	}
	return known, nil
}

// ArrayOf returns the type of arrays of t.
func ArrayOf(t *types.Type) (*types.Type, *pgerror.Error) {
	if t.Array == nil {
		return nil, pgerror.New(pgerror.UndefinedObject, "could not find array type for data type %s", t)
	}
	return t.Array, nil
}

// sameType returns the one type that PostgreSQL takes a and b to be, or nil. There all anonymous records have one.
func sameType(a, b *types.Type) *types.Type {
	switch {
	case a == b:
		return a
	case a.IsAnonymous() && b.IsAnonymous() || a.Element != nil && b.Element != nil && a.Element.IsAnonymous() && b.Element.IsAnonymous():
		return commonRecord(a, b)
	}
	return nil
}

func holdsRecords(t *types.Type) bool {
	return t.IsRecord() || t.Element != nil && t.Element.IsRecord()
}

// commonRecord returns the type that holds two types of record, or of array of records, or nil.
func commonRecord(a, b *types.Type) *types.Type {
	switch {
	case a == b || b == types.Record:
		return a
	case a == types.Record:
		return b
	case a.Element != nil && b.Element != nil:
		if element := commonRecord(a.Element, b.Element); element != nil {
			return element.Array
		}
		return nil
	case a.Element != nil || b.Element != nil || len(a.Fields) != len(b.Fields) || !a.IsAnonymous() && !b.IsAnonymous():
		return nil
	case !a.IsAnonymous() && CanCast(b, a, function.Implicit):
		return a
	case !b.IsAnonymous() && CanCast(a, b, function.Implicit):
		return b
	}
	fields := slices.Clone(a.Fields)
	for i, f := range b.Fields {
		if f.Type != fields[i].Type {
			fields[i].Type = SharedType([]*types.Type{fields[i].Type, f.Type})
		}
		if fields[i].Mod = types.NoMod; fields[i].Type == nil {
			return nil
		}
	}
	return types.RecordOf(fields)
}
