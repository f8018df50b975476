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

func pick(r *rand.Rand, count int, pieces ...string) (s string) {
	for range count {
		s += pieces[r.IntN(len(pieces))]
	}
	return s
}

func TestMatcherAgreesWithGo(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		pattern := pick(r, r.IntN(8), "a", "b", "é", ".", "a*", "[ab]+", "(a|ab)", "(b*)*", "(a|b){1,2}", "|", "^", "$", "b?")
		compiled, err := Compile(pattern, Options{})
		if err != nil {
			t.Fatalf("%s: %v", pattern, err)
		}
		compiled.plain.Longest()
		text := []byte(pick(r, r.IntN(10), "a", "b", "é"))
		got, err := compiled.Find(t.Context(), text, 0, true)
		if want := compiled.plain.FindIndex(text); err != nil || !slices.Equal(got[:min(len(got), 2)], want) {
			t.Fatalf("%s matches %s at %v, %v; want %v", pattern, text, got, err, want)
		}
	}
}

func TestAutomatonAgreesWithGo(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		pattern := pick(r, r.IntN(7), "a", "b", "é", ".", "a*", "[^a]+", "(a|ab)", "(b*)*", "(a|é){1,2}", "|", "^", "$", "b?", "(^|a)", "(b|$)", "\n")
		if r.IntN(4) == 0 {
			pattern = "(?i)" + pattern
		}
		compiled, err := Compile(pattern, Options{})
		if err != nil {
			t.Fatalf("%s: %v", pattern, err)
		}
		a := newAutomaton(compiled.matcher.program)
		for range 20 {
			text := []byte(pick(r, r.IntN(8), "a", "b", "é", "A", "É", "\n"))
			if got, isSure := a.matches(text); !isSure || got != compiled.plain.Match(text) {
				t.Fatalf("%q on %q: %v, sure: %v", pattern, text, got, isSure)
			} else if whole, err := compiled.Matches(t.Context(), text); err != nil || whole != got {
				t.Fatalf("%q on %q: %v, %v", pattern, text, whole, err)
			}
		}
	}
}

func TestAnAutomatonThatGrowsTooLargeIsDropped(t *testing.T) {
	compiled, err := Compile(`a[ab]{14}$`, Options{})
	if err != nil {
		t.Fatal(err)
	}
	r := rand.New(rand.NewPCG(5, 6))
	for range 2000 {
		text := []byte(pick(r, 30, "a", "b"))
		if got, err := compiled.Matches(t.Context(), text); err != nil || got != (text[15] == 'a') {
			t.Fatalf("%s: %v, %v", text, got, err)
		}
	}
	if compiled.automaton != nil {
		t.Error("the automaton is still in use")
	}
}

// The groups of a flat pattern are taken from the first pass. Dissection must find the same.
func TestFlatPatternsAgreeWithDissection(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for range 20000 {
		pattern := pick(r, 1+r.IntN(5), "a", "b", ".", "a*", "(a*)", "([ab]+)", "(a|ab)", "(b?)", "(.*)", ".*", "(?:ab)?", "([^b]+)", "(a)?", "(.*?)", "b+?", "((a*)b)", "^", "$")
		flat, err := Compile(pattern, Options{})
		if err != nil {
			t.Fatalf("%s: %v", pattern, err)
		}
		plain, _ := Compile(pattern, Options{})
		plain.matcher.isFlat = false
		text := []byte(pick(r, r.IntN(8), "a", "b", "c"))
		got, err := flat.Find(t.Context(), text, 0, true)
		if want, plainErr := plain.Find(t.Context(), text, 0, true); err != nil || plainErr != nil || !slices.Equal(got, want) {
			t.Fatalf("%s divides %s as %v, %v; want %v, %v", pattern, text, got, err, want, plainErr)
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
