package pathexec

import (
	"context"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"pimento/sql/json"
	"pimento/sql/jsonpath"
	"pimento/sql/pgerror"
	"pimento/sql/types"
)

func sample(t testing.TB) json.Value {
	v, err := new(json.Builder).FromText([]byte(`{"a": [1, 2.5, "x", null, {"b": [true]}], "d": "2024-02-29T10:00:00+01", "e": {}}`))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestLongPathsAreRefused(t *testing.T) {
	for _, piece := range []string{"(", "-", "1+", "$[", "$?("} {
		if _, err := jsonpath.Parse(strings.Repeat(piece, 2*jsonpath.MaxTokens)); !pgerror.Is(err, pgerror.StatementTooComplex) {
			t.Errorf("many of %s give %v", piece, err)
		}
	}
}

func TestExponentialPathSeesCancellation(t *testing.T) {
	path, err := jsonpath.Parse("$" + strings.Repeat("[0,0]", 60) + ".missing")
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	e := Executor{Env: &types.Env{Context: ctx}, Path: path, Silent: true}
	if _, err := e.Query(sample(t)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// FuzzPath parses, prints and runs a path. Exists must agree with Query.
func FuzzPath(f *testing.F) {
	for _, seed := range []string{`strict $.a[0 to last] ? (@ > 1 && !(@.type() like_regex "^n" flag "i")).abs()`, `$.**{1 to 2}.keyvalue().id`,
		`($.a[0] + 0x1F) * -.5e1 % $e`, `$.d.datetime() < "10:00".datetime("HH24:MI")`, `(exists($."\u{61}".b)) is unknown /* c */`, `$.a starts with "x"`} {
		f.Add(seed)
	}
	doc := sample(f)
	f.Fuzz(func(t *testing.T, text string) {
		const maxBytes = 100 // a longer path can take exponential time
		path, err := jsonpath.Parse(text)
		if err != nil || !utf8.ValidString(text) {
			return
		}
		if printed := path.AppendText(nil); len(printed) == 0 || !utf8.Valid(printed) {
			t.Fatalf("it prints as %q", printed)
		}
		if len(text) > maxBytes {
			return
		}
		e := Executor{Env: types.DefaultEnv(), Path: path, Variables: doc, UseZone: true}
		found, err := e.Query(doc)
		if err != nil {
			return
		}
		want := truthOf(len(found) > 0)
		if got, err := e.Exists(doc); err != nil || got != want {
			t.Fatalf("Exists gives %v, %v, want %v", got, err, want)
		}
	})
}
