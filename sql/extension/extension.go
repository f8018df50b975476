// Package extension describes the extensions that a database can install.
//
// Their code is part of the server, so their types and functions are the same
// values in every database, and a stored expression finds them as it finds
// built-in ones. Only their names need an installation (catalog.Extension),
// which puts them in a schema.
package extension

import (
	"slices"
	"strings"

	"pimento/sql/function"
	"pimento/sql/types"
)

// FirstOID is the least OID of an extension's member. Those from here up to the first of users' objects are kept for members.
const FirstOID = 16200

// The OIDs of the types, each before that of its array type. Records and arrays store them.
const (
	CitextOID = FirstOID + 2*iota
	HstoreOID
)

// Extension is a set of objects that are installed together.
type Extension struct {
	Name, Comment string
	// Versions are those that can be asked for, oldest first. All have the members of the last.
	Versions []string
	// Type is nil if the extension has none.
	Type *types.Type
	// Functions has the operators and aggregates too. A function that is two operators is listed twice.
	Functions []*function.Def
	// Casts each have Type on one side.
	Casts           []function.Cast
	OperatorClasses []OperatorClass
	// Unbuilt names the functions that only PostgreSQL's extension has.
	Unbuilt []string
}

// OperatorClass is a way to index a type.
type OperatorClass struct {
	Name, Method string
	Input        *types.Type
	Default      bool
}

var (
	all        []*Extension
	byFunction = map[*function.Def]*Extension{}
	// spellings has the names and the symbols of all functions.
	spellings = map[string]bool{}
)

// Register makes an extension available. It is called only while packages initialize.
func Register(e *Extension) {
	all = append(all, e)
	slices.SortFunc(all, func(a, b *Extension) int { return strings.Compare(a.Name, b.Name) })
	for _, d := range e.Functions {
		byFunction[function.Internal(d)], spellings[d.Name], spellings[d.Symbol] = e, true, true
	}
	for _, name := range e.Unbuilt {
		spellings[name] = true
	}
	for _, cast := range e.Casts {
		function.AddCast(cast)
	}
}

// All returns the extensions in the order of their names.
func All() []*Extension { return all }

func find(wanted func(*Extension) bool) *Extension {
	if i := slices.IndexFunc(all, wanted); i >= 0 {
		return all[i]
	}
	return nil
}

// Named returns an extension, or nil.
func Named(name string) *Extension { return find(func(e *Extension) bool { return e.Name == name }) }

// OfFunction returns the extension that a function belongs to, or nil.
func OfFunction(d *function.Def) *Extension { return byFunction[d] }

// OfType returns the extension that a type or an array type belongs to, or nil.
func OfType(t *types.Type) *Extension {
	return find(func(e *Extension) bool { return e.Type != nil && (e.Type == t || e.Type.Array == t) })
}

// OfOperatorClass returns the extension that has an operator class of a name, or nil.
func OfOperatorClass(name string) *Extension {
	return find(func(e *Extension) bool {
		return slices.ContainsFunc(e.OperatorClasses, func(o OperatorClass) bool { return o.Name == name })
	})
}

// IsSpelling reports whether any extension has a function of this name, or an operator of this symbol.
func IsSpelling(word string) bool { return spellings[word] }

// DefaultVersion returns the newest version.
func (e *Extension) DefaultVersion() string { return e.Versions[len(e.Versions)-1] }

// Spelled returns the overloads of a function's name or of an operator's symbol.
func (e *Extension) Spelled(word string) (defs []*function.Def) {
	for _, d := range e.Functions {
		isListed := func(other *function.Def) bool { return slices.Equal(other.Args, d.Args) }
		if (d.Name == word || d.Symbol == word) && !slices.ContainsFunc(defs, isListed) {
			defs = append(defs, d)
		}
	}
	return defs
}

// IsShadowed reports whether pg_catalog has a function of the same name and arguments.
func IsShadowed(d *function.Def) bool {
	return slices.ContainsFunc(function.Named(d.Name), func(builtin *function.Def) bool { return slices.Equal(builtin.Args, d.Args) })
}

// Comparison declares an operator that compares two values of a type by their sort forms.
func Comparison(name, symbol string, t *types.Type, c function.Comparison) *function.Def {
	return &function.Def{Name: name, Symbol: symbol, Args: function.Args(t, t), Result: types.Bool, Strict: true, Comparison: c}
}
