package types

import (
	"bytes"
	"testing"

	"pimento/sql/vector"
)

var pairType = RecordOf([]Field{{"n", Numeric, NoMod}, {"tags", Text.Array, NoMod}})

var nestedSamples = []struct {
	typ  *Type
	text string
	// stored pins the layout that docs/storage.md describes.
	stored string
}{
	{Int2.Array, "{}", "\x00"},
	{Int2.Array, "[-1:1]={1,NULL,258}", "\x81\x03\x01\x02\x01\x00\x00\x00\x02\x01"},
	{Text.Array, `{{a},{""}}`, "\x02\x02\x02\x01\x02\x01a\x00"},
	{pairType, `(1.5,)`, "\x01\x0b\x01\x01\x00\x0f\x00\x00\x00\x00\x00\x00\x00\x00"},
	{pairType, `(,{x})`, "\x00\x01\x05\x01\x01\x02\x01x"},
}

func TestNestedLayout(t *testing.T) {
	for _, sample := range nestedSamples {
		value, err := sample.typ.Parse(DefaultEnv(), sample.text, NoMod)
		if err != nil || string(value.Data) != sample.stored {
			t.Errorf("%s is stored as %q (%v), want %q", sample.text, value.Data, err, sample.stored)
		}
	}
}

// FuzzNested checks that what either form accepts comes back equal from both.
func FuzzNested(f *testing.F) {
	env := DefaultEnv()
	for _, sample := range nestedSamples {
		f.Add([]byte(sample.text))
		v := vector.New(vector.Bytes)
		v.PushString(sample.stored)
		f.Add(sample.typ.AppendBinary(env, nil, v, 0))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		for _, typ := range []*Type{Int2.Array, Text.Array, Numeric.Array, pairType, pairType.Array} {
			v := vector.New(vector.Bytes)
			if typ.ParseBinary(env, input, NoMod, v) != nil && (CheckText(input) != nil || typ.ParseText(env, input, NoMod, v) != nil) {
				continue
			}
			if err := typ.ParseText(env, typ.AppendText(env, nil, v, 0), NoMod, v); err != nil {
				t.Fatal(err)
			}
			if err := typ.ParseBinary(env, typ.AppendBinary(env, nil, v, 0), NoMod, v); err != nil {
				t.Fatal(err)
			}
			if key := typ.AppendKey(nil, v, 0); !bytes.Equal(key, typ.AppendKey(nil, v, 1)) || !bytes.Equal(key, typ.AppendKey(nil, v, 2)) {
				t.Fatalf("%s %q changes on its way through its forms", typ, input)
			}
		}
	})
}
