package substring

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestSearchesAgreeWithTheStandardOnes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	const alphabet = "aabbAB?_\x7f"
	all := make([]byte, 3*4096)
	for i := range all {
		all[i] = alphabet[r.IntN(len(alphabet))]
	}
	cut := func(longest int) []byte { return all[r.IntN(len(all)-longest):][:r.IntN(longest)] }
	ruledOut := 0
	for range 50000 {
		text, needle := cut(200), cut(7)
		if len(text) > 0 && r.IntN(8) == 0 {
			needle = text[r.IntN(len(text)):]
		}
		if got, want := Index(text, needle), bytes.Index(text, needle); got != want {
			t.Fatalf("%q in %q: got %d, want %d", needle, text, got, want)
		}
		if !MayContainFolded(text, needle) {
			if ruledOut++; bytes.Contains(bytes.ToLower(text), bytes.ToLower(needle)) {
				t.Fatalf("%q is in %q", needle, text)
			}
		}
	}
	if ruledOut == 0 && (isFast(all[:1]) || isFast(all[:100])) {
		t.Error("no text was ruled out")
	}
}
