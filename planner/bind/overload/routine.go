package overload

import (
	"fmt"
	"slices"
	"strings"

	"pimento/sql/types"
)

// ElementOf returns the type of each argument that a VARIADIC parameter of type t takes, or nil if it can take none.
func ElementOf(t *types.Type) *types.Type {
	switch t {
	case types.AnyArray:
		return types.AnyElement
	case types.AnyCompatibleArray:
		return types.AnyCompatible
	case types.Any:
		return t
	}
	return t.Element
}

// WhyUndecided says why no call could decide a result's type from some inputs. It is empty if every call does.
func WhyUndecided(result *types.Type, inputs []*types.Type) string {
	isCompatible := func(t *types.Type) bool { return strings.HasPrefix(t.Name, "anycompatible") }
	// Several range types may have one subtype, so only a range decides a range.
	isRange := func(t *types.Type) bool { return strings.HasSuffix(t.Name, "range") }
	decides := func(t *types.Type) bool {
		return IsPolymorphic(t) && isCompatible(t) == isCompatible(result) && (isRange(t) || !isRange(result))
	}
	if !IsPolymorphic(result) || slices.ContainsFunc(inputs, decides) {
		return ""
	}
	family := "anyelement, anyarray, anynonarray, anyenum, anyrange, or anymultirange"
	switch {
	case isRange(result) && isCompatible(result):
		family = "anycompatiblerange or anycompatiblemultirange"
	case isRange(result):
		family = "anyrange or anymultirange"
	case isCompatible(result):
		family = "anycompatible, anycompatiblearray, anycompatiblenonarray, anycompatiblerange, or anycompatiblemultirange"
	}
	return fmt.Sprintf("A result of type %s requires at least one input of type %s.", result, family)
}
