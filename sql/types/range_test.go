package types

import (
	"bytes"
	"testing"

	"pimento/sql/vector"
)

// FuzzRange checks that whatever is read as a range or a multirange comes back the same through both forms.
func FuzzRange(f *testing.F) {
	for _, seed := range []string{"[1,5]", "empty", "(,)", `{["a b","c)"], empty, (,"")}`, "{[1,2),[2,3.5]}", "\x02\x00\x00\x00\x04\x00\x00\x00\x01\x00\x00\x00\x04\x00\x00\x00\x02"} {
		f.Add([]byte(seed))
	}
	words := DefineRange(Text, Type{Name: "words"}, Type{Name: "phrases"}, func(name string) string { return "_" + name })
	env := DefaultEnv()
	f.Fuzz(func(t *testing.T, input []byte) {
		for _, r := range []*Range{Int4Range, NumRange, DateRange, words} {
			for _, typ := range []*Type{r.Single, r.Multi} {
				read := vector.New(typ.Kind)
				if typ.ParseBinary(env, input, NoMod, read) != nil && (CheckText(input) != nil || typ.ParseText(env, input, NoMod, read) != nil) {
					continue
				}
				if err := typ.ParseText(env, typ.AppendText(env, nil, read, 0), NoMod, read); err != nil {
					t.Fatalf("%s %q: text: %v", typ.Name, input, err)
				}
				if err := typ.ParseBinary(env, typ.AppendBinary(env, nil, read, 0), NoMod, read); err != nil {
					t.Fatalf("%s %q: binary: %v", typ.Name, input, err)
				}
				if key := typ.AppendKey(nil, read, 0); !bytes.Equal(key, typ.AppendKey(nil, read, 1)) || !bytes.Equal(key, typ.AppendKey(nil, read, 2)) {
					t.Fatalf("%s %q changes on its way through a form", typ.Name, input)
				}
			}
		}
	})
}

func TestRangeStoredForm(t *testing.T) {
	value, err := Int4Range.Multi.Parse(DefaultEnv(), "{(,1),[2,3]}", NoMod)
	if want := []byte{8, 1, 0, 0, 0, 2, 2, 0, 0, 0, 4, 0, 0, 0}; err != nil || !bytes.Equal(value.Data, want) {
		t.Fatalf("got %v, %v; want %v", value.Data, err, want)
	}
}
