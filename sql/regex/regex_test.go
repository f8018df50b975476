package regex

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestMatcherAgreesWithGo(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	pick := func(count int, pieces ...string) (s string) {
		for range count {
			s += pieces[r.IntN(len(pieces))]
		}
		return s
	}
	for range 5000 {
		pattern := pick(r.IntN(8), "a", "b", "é", ".", "a*", "[ab]+", "(a|ab)", "(b*)*", "(a|b){1,2}", "|", "^", "$", "b?")
		compiled, err := Compile(pattern, Options{})
		if err != nil {
			t.Fatalf("%s: %v", pattern, err)
		}
		compiled.plain.Longest()
		text := []byte(pick(r.IntN(10), "a", "b", "é"))
		got, err := compiled.Find(t.Context(), text, 0, true)
		if want := compiled.plain.FindIndex(text); err != nil || !slices.Equal(got[:min(len(got), 2)], want) {
			t.Fatalf("%s matches %s at %v, %v; want %v", pattern, text, got, err, want)
		}
	}
}

func TestAmbiguityCostsLinearSteps(t *testing.T) {
	compiled, err := Compile(`(a*)*(a|aa)+b`, Options{})
	if err != nil {
		t.Fatal(err)
	}
	const length = 5000
	if match, err := compiled.Find(t.Context(), []byte(strings.Repeat("a", length)), 0, true); match != nil || err != nil {
		t.Fatal(match, err)
	}
	if steps := compiled.matcher.steps; steps > 100*length {
		t.Errorf("the search took %d steps", steps)
	}
}

func TestBackReferencesSeeCancellation(t *testing.T) {
	compiled, err := Compile(`(a*)*\1b`, Options{})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := compiled.Matches(ctx, []byte(strings.Repeat("a", 100))); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
}

func FuzzCompile(f *testing.F) {
	for _, seed := range []string{`(?ix) a{1,2}? # c`, `[^]a-c[:alpha:]\W]`, `(a)(?<=a)(?!b)\1\m`, `***=a(`, `\x41\u0042\07\cA`} {
		f.Add(seed, "aab")
	}
	ctx, cancel := context.WithCancel(f.Context())
	cancel() // so that a long search ends at its first check
	f.Fuzz(func(t *testing.T, pattern, text string) {
		if !utf8.ValidString(pattern) || !utf8.ValidString(text) {
			return
		}
		compiled, err := Compile(pattern, Options{})
		if err != nil {
			return
		}
		match, err := compiled.Find(ctx, []byte(text), 0, true)
		if err == nil && compiled.plain != nil && compiled.plain.MatchString(text) != (match != nil) {
			t.Fatalf("%q matches %q at %v, but Go disagrees", pattern, text, match)
		}
	})
}
