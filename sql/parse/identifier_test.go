package parse

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestQuoteIdentifier(t *testing.T) {
	for name, want := range map[string]string{"a_1": "a_1", "name": "name", "user": `"user"`, "int": `"int"`,
		"A": `"A"`, "1a": `"1a"`, `a"b`: `"a""b"`, "": `""`, "a b": `"a b"`} {
		if got := QuoteIdentifier(name); got != want {
			t.Errorf("QuoteIdentifier(%q) = %s, want %s", name, got, want)
		}
	}
}

func TestSplitIdentifiers(t *testing.T) {
	if got, ok := SplitIdentifiers(` "$user" ,Public,"a""B",""`, ','); !ok || !slices.Equal(got, []string{"$user", "public", `a"B`, ""}) {
		t.Errorf("got %q, %v", got, ok)
	}
	for _, bad := range []string{"a,", ",a", "a b", `"a`, `"a"b`} {
		if _, ok := SplitIdentifiers(bad, ','); ok {
			t.Errorf("%q was accepted", bad)
		}
	}
}

func FuzzSplitIdentifiers(f *testing.F) {
	f.Add(`"$user", public, "a""b"`)
	f.Fuzz(func(t *testing.T, text string) {
		names, ok := SplitIdentifiers(text, ',')
		if !ok || !utf8.ValidString(text) {
			return
		}
		var quoted []string
		for _, name := range names {
			quoted = append(quoted, QuoteIdentifier(name))
		}
		if again, _ := SplitIdentifiers(strings.Join(quoted, ", "), ','); !slices.Equal(again, names) {
			t.Errorf("%q became %q", names, again)
		}
	})
}
