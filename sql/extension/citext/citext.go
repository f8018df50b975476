// Package citext is the extension of that name: a string that compares without case.
//
// A value keeps its case, and its sort form is its lower case. Comparisons,
// hash tables, sorts and indexes all go by sort forms, and storage keeps no
// bounds for a type that has one.
package citext

import (
	"slices"

	"pimento/sql/extension"
	"pimento/sql/function"
	_ "pimento/sql/function/builtin/aggfn"     // min and max
	_ "pimento/sql/function/builtin/arrayfn"   // string_to_array
	_ "pimento/sql/function/builtin/netfn"     // the text of an address
	_ "pimento/sql/function/builtin/patternfn" // ILIKE and regular expressions
	"pimento/sql/function/builtin/textfn"
	"pimento/sql/types"
	"pimento/sql/vector"
)

// Type is citext.
var Type = types.Extend(types.Type{OID: extension.CitextOID, ArrayOID: extension.CitextOID + 1, Name: "citext", SQLName: "citext", Size: -1,
	Category: types.CategoryString, Kind: vector.Bytes, Codec: types.Text.Codec, SortForm: textfn.AppendLower})

func init() {
	e := &extension.Extension{Name: "citext", Versions: []string{"1.4", "1.5", "1.6"}, Comment: "data type for case-insensitive character strings",
		Type: Type, Functions: slices.Concat(comparisons(), patternOperators(), stringFunctions()),
		Casts: []function.Cast{
			{From: Type, To: types.Text, Context: function.Implicit},
			{From: Type, To: types.Varchar, Context: function.Implicit},
			{From: Type, To: types.Bpchar, Context: function.Assignment},
			{From: types.Text, To: Type, Context: function.Assignment},
			{From: types.Varchar, To: Type, Context: function.Assignment},
		},
		OperatorClasses: []extension.OperatorClass{
			{Name: "citext_ops", Method: "btree", Input: Type, Default: true},
			{Name: "citext_ops", Method: "hash", Input: Type, Default: true},
			{Name: "citext_pattern_ops", Method: "btree", Input: Type},
		},
		Unbuilt: []string{"citext_hash", "citext_hash_extended", "citextin", "citextout", "citextrecv", "citextsend"}}
	for _, from := range function.Args(types.Bpchar, types.Bool, types.Inet) {
		def := function.FindCast(from, types.Text).Func.Alias(Type.Name)
		def.Result = Type
		e.Functions, e.Casts = append(e.Functions, def), append(e.Casts, function.Cast{From: from, To: Type, Context: function.Assignment, Func: def})
	}
	extension.Register(e)
}

func compare(a, b []byte) int {
	return Type.Compare(vector.Value{Kind: vector.Bytes, Data: a}, vector.Value{Kind: vector.Bytes, Data: b})
}

func comparisons() (defs []*function.Def) {
	for _, c := range function.ComparisonSuffixes {
		defs = append(defs, extension.Comparison("citext_"+c.Suffix, c.Comparison.String(), Type, c.Comparison))
		if c.Comparison != function.Equal && c.Comparison != function.NotEqual {
			defs = append(defs, extension.Comparison("citext_pattern_"+c.Suffix, "~"+c.Comparison.String()+"~", Type, c.Comparison))
		}
	}
	extreme := func(name string, direction int) *function.Def {
		return function.Pure2(name, Type, Type, Type, func(a, b []byte) ([]byte, error) {
			if compare(a, b) == direction {
				return a, nil
			}
			return b, nil
		})
	}
	for _, name := range []string{"citext_cmp", "citext_pattern_cmp"} {
		defs = append(defs, function.Pure2(name, Type, Type, types.Int4, func(a, b []byte) (int32, error) { return int32(compare(a, b)), nil }))
	}
	for _, name := range []string{"min", "max"} {
		aggregate := function.Find(name, types.AnyArray).Alias(name) // it compares the sort forms of any type
		aggregate.Args, aggregate.Result = function.Args(Type), Type
		defs = append(defs, aggregate)
	}
	return append(defs, extreme("citext_smaller", -1), extreme("citext_larger", 1))
}

// patternOperators makes LIKE and ~ the same as ILIKE and ~*.
func patternOperators() (defs []*function.Def) {
	for _, pattern := range function.Args(Type, types.Text) {
		for _, symbol := range []string{"~~", "!~~", "~", "!~"} {
			for _, spelled := range []string{symbol, symbol + "*"} {
				def := *function.FindOperator(symbol+"*", types.Text, types.Text)
				def.Args = function.Args(Type, pattern)
				defs = append(defs, def.As(spelled))
			}
		}
	}
	return defs
}
