package types

import (
	"bytes"
	"testing"

	"pimento/sql/vector"
)

// Each list ascends; the values of one inner list are equal.
var orderings = map[*Type][][]string{
	Int4:   {{"-2147483648"}, {"-1"}, {"0"}, {"1"}, {"2147483647"}},
	Float8: {{"-Infinity"}, {"-1.5"}, {"0", "-0"}, {"1e-300"}, {"Infinity"}, {"NaN", "-NaN"}},
	Numeric: {{"-Infinity"}, {"-1e40"}, {"-10"}, {"-1.25"}, {"-1.2", "-1.20"}, {"0", "0.000"}, {"0.001"},
		{"1", "1.0", "1.000000000000000000000000000000000000000000"}, {"1.01"}, {"100", "100.0"}, {"1e30"}, {"Infinity"}, {"NaN"}},
	Text:     {{""}, {"a"}, {"a "}, {"ab"}, {"é"}},
	Bpchar:   {{"", " "}, {"a", "a  "}, {"a\t"}, {"ab"}},
	Bytea:    {{`\x`}, {`\x00`}, {`\x0000`}, {`\x0001`}, {`\x01`}, {`\xff`}},
	Interval: {{"-1 year"}, {"-1 second"}, {"0"}, {"1 day", "24 hours"}, {"1 mon", "30 days"}, {"100000000 years"}},
}

func TestKeysAndEqualityFormsFollowSQLOrder(t *testing.T) {
	type ranked struct {
		text      string
		rank      int
		key, form []byte
	}
	for typ, groups := range orderings {
		var values []ranked
		for rank, group := range groups {
			for _, text := range group {
				v := vector.New(typ.Kind)
				if err := typ.ParseText(DefaultEnv(), []byte(text), NoMod, v); err != nil {
					t.Fatal(err)
				}
				form := typ.EqualityForm(v, &[2]vector.Vector{}).Get(0).AppendIdentity(nil)
				values = append(values, ranked{text, rank, typ.AppendKey(nil, v, 0), form})
			}
		}
		for _, a := range values {
			for _, b := range values {
				if order := bytes.Compare(a.key, b.key); (order < 0) != (a.rank < b.rank) || (order == 0) != (a.rank == b.rank) {
					t.Errorf("%s: keys of %q and %q compare as %d", typ, a.text, b.text, order)
				}
				if a.rank != b.rank && bytes.HasPrefix(a.key, b.key) {
					t.Errorf("%s: the key of %q starts with that of %q", typ, a.text, b.text)
				}
				if bytes.Equal(a.form, b.form) != (a.rank == b.rank) {
					t.Errorf("%s: equality forms of %q and %q disagree with their order", typ, a.text, b.text)
				}
			}
		}
	}
}
