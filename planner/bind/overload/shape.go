package overload

import (
	"slices"

	"pimento/sql/function"
)

// Places returns where in def's signature each argument of a call goes, or false
// if the call's shape does not fit. names has each argument's name; those that
// are empty are positional, and come first.
func Places(def *function.Def, names []string) ([]int, bool) {
	places := make([]int, len(names))
	for i, name := range names {
		if places[i] = i; name != "" {
			places[i] = slices.Index(def.ArgNames, name)
		}
		if places[i] < 0 || places[i] >= len(def.Args) && !def.Variadic || slices.Contains(places[:i], places[i]) {
			return nil, false
		}
	}
	for required := range len(def.Args) - len(def.Defaults) {
		if !slices.Contains(places, required) {
			return nil, false
		}
	}
	return places, true
}

// Shaped returns the overloads that fit a call's shape, each as a stand-in whose
// Args are those of the call, in the call's order, and whose Via is the overload.
func Shaped(defs []*function.Def, names []string) (standIns []*function.Def) {
	for _, def := range defs {
		if places, ok := Places(def, names); ok {
			standIn := &function.Def{Via: def}
			for _, place := range places {
				standIn.Args = append(standIn.Args, ArgType(def, place))
			}
			standIns = append(standIns, standIn)
		}
	}
	return standIns
}
