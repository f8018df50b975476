package json

import (
	"bytes"
	"encoding/hex"
	reference "encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pimento/sql/pgerror"
)

func mustParse(t testing.TB, text string) Value {
	t.Helper()
	v, err := new(Builder).FromText([]byte(text))
	if err != nil {
		t.Fatalf("%.80s: %v", text, err)
	}
	return v
}

// The forms are those in docs/storage.md. Files hold values, and indexes hold sort forms.
func TestStoredForm(t *testing.T) {
	for _, c := range []struct{ text, stored, sorted string }{
		{`null`, "00", "02"},
		{`false`, "01", "05 01"},
		{`-1.5e1`, "04 2d3135", "04 01 fefc ceca fe"},
		{`[]`, "11 00", "01"},
		{`{"b": [true, 1.50], "aa": "é"}`, "21 02 010b0d10 62 1102010602 04312e3530 6161 03c3a9",
			"07 0103 6301 06 0103 0502 04 03 0102 3135 01 626201 03 c4aa01"},
	} {
		v := mustParse(t, c.text)
		if got := hex.EncodeToString(v); got != strings.ReplaceAll(c.stored, " ", "") {
			t.Errorf("%s is stored as %s, want %s", c.text, got, c.stored)
		}
		if got := hex.EncodeToString(AppendSortForm(nil, v)); got != strings.ReplaceAll(c.sorted, " ", "") {
			t.Errorf("%s sorts as %s, want %s", c.text, got, c.sorted)
		}
	}
}

func TestOffsetsWiden(t *testing.T) {
	for length, header := range map[int]string{254: "1101ff", 255: "1201000001", 65534: "120100ffff", 65535: "140100000000000100"} {
		content := strings.Repeat("x", length)
		v := mustParse(t, `["`+content+`"]`)
		if got := hex.EncodeToString(v[:len(header)/2]); got != header || string(v.At(0).Content()) != content {
			t.Errorf("a string of %d bytes has the header %s, want %s", length, got, header)
		}
	}
}

func TestFieldFindsTheLastOfEachKey(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		want, members := map[string]string{}, []string{}
		for i := range rng.IntN(400) {
			key := fmt.Sprint(rng.IntN(300))
			want[key], members = fmt.Sprint(i), append(members, fmt.Sprintf(`"%s":%d`, key, i))
		}
		object := mustParse(t, "{"+strings.Join(members, ",")+"}")
		if object.Len() != len(want) {
			t.Fatalf("%d members, want %d", object.Len(), len(want))
		}
		for i := range 300 {
			key, got := fmt.Sprint(i), ""
			if v := object.Field([]byte(key)); v != nil {
				got = string(v.Content())
			}
			if got != want[key] {
				t.Fatalf("key %s has %q, want %q", key, got, want[key])
			}
		}
	}
}

func TestNumbersCompareAsNumerics(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	number := func() Value {
		return mustParse(t, fmt.Sprintf("%d.%de%d", rng.IntN(23)-11, rng.IntN(12), []int{0, 0, 1, -1, 127, 128, -200}[rng.IntN(7)]))
	}
	for range 5000 {
		a, b := number(), number()
		want := a.Number().Compare(b.Number())
		if CompareScalars(a, b) != want || bytes.Compare(AppendSortForm(nil, a), AppendSortForm(nil, b)) != want {
			t.Fatalf("%s and %s do not compare as %d", a.Content(), b.Content(), want)
		}
	}
}

func TestDepthIsBounded(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	if err := Check([]byte(nested(MaxDepth + 1))); !pgerror.Is(err, pgerror.StatementTooComplex) {
		t.Errorf("text that is too deep gives %v", err)
	}
	var b Builder
	b.Begin(Array)
	b.Value(mustParse(t, nested(MaxDepth)))
	b.End()
	if _, err := b.Finish(); !pgerror.Is(err, pgerror.StatementTooComplex) {
		t.Errorf("wrapping the deepest value gives %v", err)
	}
}

func TestReusedBuilderDoesNotAllocate(t *testing.T) {
	var b Builder
	text := []byte(`{"name": "tab\t\u00e9", "id": -12.50, "tags": ["a", "b"], "id": {"z": null, "y": true}}`)
	if n := testing.AllocsPerRun(10, func() { _, _ = b.FromText(text) }); n != 0 {
		t.Errorf("parsing allocates %v times", n)
	}
}

// FuzzParse checks the grammar against Go's, and that a value survives its text form.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{`{"b": [1, -0.0, 2e3], "a": {"": null}, "b": true}`, `"\ud83d\ude00\n\/"`, `"\ud83d"`, `[1,]`, `01`, `{"a"`, "\"\\"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		err := Check(text)
		if !utf8.Valid(text) || pgerror.Is(err, pgerror.StatementTooComplex) {
			return
		}
		if (err == nil) != reference.Valid(text) {
			t.Fatalf("Check gives %v, unlike encoding/json", err)
		}
		v, buildErr := new(Builder).FromText(text)
		if buildErr != nil {
			if err == nil && CheckEscapes(text) == nil && !pgerror.Is(buildErr, pgerror.NumericValueOutOfRange) {
				t.Fatalf("valid text gives %v", buildErr)
			}
			return
		}
		if again := mustParse(t, string(v.AppendText(nil))); !bytes.Equal(v, again) {
			t.Fatalf("%x is read back as %x", v, again)
		}
		if slices.Contains(AppendSortForm(nil, v), 0) {
			t.Fatal("the sort form has a zero byte")
		}
	})
}
