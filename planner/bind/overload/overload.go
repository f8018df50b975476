// Package overload chooses among types and overloads by the rules in the "Type
// Conversion" chapter of PostgreSQL's manual. It looks at types only; unknown
// is the type of a literal or a parameter that has none yet.
package overload

import (
	"slices"

	"pimento/sql/function"
	"pimento/sql/types"
)

// CanCast reports whether context allows a conversion.
func CanCast(from, to *types.Type, context function.CastContext) bool {
	if from == to || from == types.Unknown || to == types.Record && from.IsRecord() {
		return true
	}
	cast := function.FindCast(from, to)
	return cast != nil && cast.Context <= context
}

// CommonType returns the type that UNION, CASE and the like give a list of
// values, and -1. If the one at index clash is of another category than those
// before it, CommonType returns their type and that index.
func CommonType(list []*types.Type) (common *types.Type, clash int) {
	for i, t := range list {
		switch {
		case t == types.Unknown || t == common:
		case common == nil:
			common = t
		case holdsRecords(t) && holdsRecords(common):
			both := commonRecord(common, t)
			if both == nil {
				return common, i
			}
			common = both
		case t.Category != common.Category:
			return common, i
		case !common.Preferred && CanCast(common, t, function.Implicit) && !CanCast(t, common, function.Implicit):
			common = t
		}
	}
	if common == nil {
		return types.Text, -1
	}
	return common, -1
}

// SharedType returns the common type if every type in the list converts to it, or else nil.
func SharedType(list []*types.Type) *types.Type {
	common, clash := CommonType(list)
	if clash >= 0 || slices.ContainsFunc(list, func(t *types.Type) bool { return !CanCast(t, common, function.Implicit) }) {
		return nil
	}
	return common
}

// ArgType returns the declared type of a call's argument.
func ArgType(def *function.Def, i int) *types.Type { return def.Args[min(i, len(def.Args)-1)] }

// Exact returns the overload that needs no conversion, or nil.
func Exact(defs []*function.Def, args []*types.Type) *function.Def {
	for _, def := range defs {
		if slices.Equal(def.Args, args) {
			return def
		}
	}
	return nil
}

// Operator is Function for an operator, where an untyped operand is first taken to have the other's type.
func Operator(defs []*function.Def, args []*types.Type) (def *function.Def, ambiguous bool) {
	assumed := args
	if i := slices.Index(args, types.Unknown); i >= 0 && len(args) == 2 {
		assumed = []*types.Type{args[1-i], args[1-i]}
	}
	if def := Exact(defs, assumed); def != nil {
		return def, false
	}
	return Function(defs, args)
}

// Function returns the best overload for args, among those of that many
// arguments; see Shaped. If there is none, ambiguous says whether several fit.
func Function(defs []*function.Def, args []*types.Type) (def *function.Def, ambiguous bool) {
	var candidates []*function.Def
	for _, def := range defs {
		if accepts(def, args) {
			candidates = append(candidates, def)
		}
	}
	if len(candidates) == 0 {
		return nil, false
	}
	for _, narrow := range []func([]*function.Def, []*types.Type) []*function.Def{
		mostExact, mostPreferred, byUnknownCategories, byKnownType,
	} {
		if candidates = narrow(candidates, args); len(candidates) == 1 {
			return candidates[0], false
		}
	}
	return nil, true
}

func accepts(def *function.Def, args []*types.Type) bool {
	if len(args) != len(def.Args) {
		return false
	}
	for i, t := range args {
		if declared := ArgType(def, i); declared != types.Any && !IsPolymorphic(declared) && !CanCast(t, declared, function.Implicit) {
			return false
		}
	}
	if !slices.ContainsFunc(def.Args, IsPolymorphic) {
		return true
	}
	_, agree := Deduce(def, args)
	return agree
}

// keepBest keeps the candidates with the most typed arguments that score.
func keepBest(candidates []*function.Def, args []*types.Type, scores func(actual, declared *types.Type) bool) []*function.Def {
	kept, best := candidates[:0], 0
	for _, def := range candidates {
		score := 0
		for i, t := range args {
			if t != types.Unknown && scores(t, ArgType(def, i)) {
				score++
			}
		}
		if score > best {
			kept, best = kept[:0], score
		}
		if score == best {
			kept = append(kept, def)
		}
	}
	return kept
}

func mostExact(candidates []*function.Def, args []*types.Type) []*function.Def {
	return keepBest(candidates, args, func(actual, declared *types.Type) bool { return actual == declared })
}

func mostPreferred(candidates []*function.Def, args []*types.Type) []*function.Def {
	return keepBest(candidates, args, func(actual, declared *types.Type) bool {
		return actual == declared || declared.Preferred && declared.Category == actual.Category
	})
}

// byUnknownCategories gives each untyped argument a category, if it can for all
// of them, and keeps the candidates that take it, in its preferred type if any does.
func byUnknownCategories(candidates []*function.Def, args []*types.Type) []*function.Def {
	kept := slices.Clone(candidates)
	for i, t := range args {
		if t != types.Unknown {
			continue
		}
		category, hasPreferred, ok := categoryAt(candidates, i)
		if !ok {
			return candidates
		}
		kept = slices.DeleteFunc(kept, func(def *function.Def) bool {
			declared := ArgType(def, i)
			return declared.Category != category || hasPreferred && !declared.Preferred
		})
	}
	if len(kept) == 0 {
		return candidates
	}
	return kept
}

// categoryAt returns the string category if a candidate takes it as argument i, or else the one that all take.
func categoryAt(candidates []*function.Def, i int) (category types.Category, hasPreferred, ok bool) {
	category, ok = ArgType(candidates[0], i).Category, true
	for _, def := range candidates {
		switch other := ArgType(def, i).Category; {
		case other == types.CategoryString:
			category, ok = other, true
		case other != category && category != types.CategoryString:
			ok = false
		}
	}
	hasPreferred = slices.ContainsFunc(candidates, func(def *function.Def) bool {
		return ArgType(def, i).Category == category && ArgType(def, i).Preferred
	})
	return category, hasPreferred, ok
}

// byKnownType takes the untyped arguments to have the type of the others, if those have just one.
func byKnownType(candidates []*function.Def, args []*types.Type) []*function.Def {
	known := slices.Compact(slices.DeleteFunc(slices.Clone(args), func(t *types.Type) bool { return t == types.Unknown }))
	if len(known) != 1 {
		return candidates
	}
	assumed := slices.Repeat(known, len(args))
	return slices.DeleteFunc(candidates, func(def *function.Def) bool { return !accepts(def, assumed) })
}
