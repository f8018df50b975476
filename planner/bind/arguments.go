package bind

import (
	"slices"

	"pimento/planner/bind/overload"
	"pimento/sql/function"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

// arguments returns the function that does def's work, and args converted for it.
func (b *binder) arguments(def *function.Def, args []value) (*function.Def, []value) {
	args = b.declaredArguments(def, args)
	for def.Via != nil {
		def = def.Via
		args = b.declaredArguments(def, args)
	}
	return def, args
}

// declaredArguments converts args to the types in def's signature.
func (b *binder) declaredArguments(def *function.Def, args []value) []value {
	actual := deduce(def, args)
	converted := make([]value, len(args))
	for i, arg := range args {
		switch t := overload.ArgType(def, i); {
		case def == typeOf:
			if converted[i] = arg; arg.declared() != arg.Type {
				b.notes.conversion(arg, arg.declared())
				converted[i].Expr = relabel(arg.Expr, arg.declared())
			}
		case t == types.Any:
			converted[i] = b.anyType(arg)
		case t == types.Record && def.Comparison != 0:
			converted[i] = b.cast(arg, comparedRecord(args[0].Type, args[1].Type))
		default:
			if b.notes != nil && keepsDomain(t, arg.declared()) {
				b.notes.conversion(arg, arg.declared())
			}
			converted[i] = b.cast(arg, actual(t))
		}
	}
	if def.Comparison != 0 && converted[0].Type.Unordered {
		failUnordered(converted[0].Type, def.Comparison)
	}
	return converted
}

// keepsDomain reports whether PostgreSQL passes a domain, or an array of one, to a parameter as it is, so that no cast shows.
func keepsDomain(parameter, arg *types.Type) bool {
	if parameter == types.AnyArray {
		return arg.Element != nil && arg.Element.Domain != nil
	}
	return arg.Domain != nil && (parameter == types.AnyElement || parameter == types.AnyNonArray)
}

// deduce returns what gives the actual type, in one call, of each type in def's signature.
func deduce(def *function.Def, args []value) func(declared *types.Type) *types.Type {
	return func(declared *types.Type) *types.Type {
		if !overload.IsPolymorphic(declared) {
			return declared
		}
		p, _ := overload.Deduce(def, typesOf(args))
		t, err := p.Actual(declared)
		if err != nil {
			fail(err)
		}
		return t
	}
}

// resultType returns the type of a call whose arguments are converted.
func resultType(def *function.Def, args []value) *types.Type {
	if def.Result.Fields == nil || !def.Result.Contains(overload.IsPolymorphic) {
		return deduce(def, args)(def.Result)
	}
	fields := slices.Clone(def.Result.Fields)
	for i := range fields {
		fields[i].Type = deduce(def, args)(fields[i].Type)
	}
	return types.RecordOf(fields)
}

// comparedRecord returns the type in which two records are compared. Their fields must have the same types.
func comparedRecord(left, right *types.Type) *types.Type {
	switch {
	case left == right || right.Fields == nil:
		return left
	case left.Fields == nil:
		return right
	case len(left.Fields) != len(right.Fields):
		failAt(nowhere, pgerror.DatatypeMismatch, "cannot compare record types with different numbers of columns")
	}
	fields := slices.Clone(left.Fields)
	for i, f := range right.Fields {
		fields[i].Type, f.Type = fields[i].Type.Base(), f.Type.Base()
		switch t := fields[i].Type; {
		case t.IsRecord() && f.Type.IsRecord():
			fields[i].Type = comparedRecord(t, f.Type)
		case t == types.Unknown:
			fields[i].Type = f.Type
		case t != f.Type && f.Type != types.Unknown:
			failAt(nowhere, pgerror.DatatypeMismatch, "cannot compare dissimilar column types %s and %s at record column %d", t, f.Type, i+1)
		}
		fields[i].Mod = types.NoMod
	}
	return types.RecordOf(fields)
}

// failUnordered names what keeps an array or a record from being compared.
func failUnordered(t *types.Type, comparison function.Comparison) {
	t.Contains(func(part *types.Type) bool {
		t = part
		return part.Unordered
	})
	if comparison == function.Equal || comparison == function.NotEqual {
		failAt(nowhere, pgerror.UndefinedFunction, "could not identify an equality operator for type %s", t)
	}
	failAt(nowhere, pgerror.UndefinedFunction, "could not identify a comparison function for type %s", t)
}
