package types

import (
	"bytes"
	"encoding/hex"
	"math/rand/v2"
	"testing"

	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// The binary forms are those of PostgreSQL's send functions.
var scalarForms = []struct {
	t            *Type
	text, binary string
}{
	{Bool, "t", "01"},
	{Int2, "-2", "fffe"},
	{Int4, "2147483647", "7fffffff"},
	{Int8, "-9223372036854775808", "8000000000000000"},
	{Float4, "1.5", "3fc00000"},
	{Float4, "NaN", "7fc00000"},
	{Float8, "9.999999999999999e+22", "44b52d02c7e14af6"},
	{Numeric, "0.00", "0000000000000002"},
	{Numeric, "-12345.678", "0003000140000003000109291a7c"},
	{Numeric, "0.00001", "0001fffe0000000503e8"},
	{Numeric, "100000000000000000000", "00010005000000000001"},
	{Text, "é", "c3a9"},
	{Varchar, "a", "61"},
	{Bpchar, "a ", "6120"},
	{Name, "a", "61"},
	{Bytea, `\x00ff`, "00ff"},
	{UUID, "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "a0eebc999c0b4ef8bb6d6bb9bd380a11"},
}

func TestScalarFormsWithoutAllocation(t *testing.T) {
	env, out := DefaultEnv(), make([]byte, 0, 64)
	for _, form := range scalarForms {
		v, text := vector.New(form.t.Kind), []byte(form.text)
		data, _ := hex.DecodeString(form.binary)
		allocations := testing.AllocsPerRun(5, func() {
			v.Reset(form.t.Kind)
			if form.t.ParseText(env, text, NoMod, v) != nil || form.t.ParseBinary(env, data, NoMod, v) != nil {
				t.Fatalf("%s refuses %s or %x", form.t, text, data)
			}
			if out = form.t.AppendBinary(env, out[:0], v, 0); !bytes.Equal(out, data) {
				t.Fatalf("%s %s is sent as %x", form.t, text, out)
			}
			if out = form.t.AppendText(env, out[:0], v, 1); !bytes.Equal(out, text) {
				t.Fatalf("%s %x is shown as %s", form.t, data, out)
			}
		})
		if allocations > 0 {
			t.Errorf("%s %s allocates %v times", form.t, text, allocations)
		}
	}
}

func TestBadBinaryScalars(t *testing.T) {
	for _, c := range []struct {
		t    *Type
		data string
		code pgerror.Code
	}{
		{Int4, "000000", pgerror.ProtocolViolation},
		{Int4, "0000000000", pgerror.InvalidBinaryRepresentation},
		{Numeric, "0001000000000000", pgerror.ProtocolViolation},
		{Numeric, "00010000000000002710", pgerror.InvalidBinaryRepresentation},
		{Numeric, "0000000012340000", pgerror.InvalidBinaryRepresentation},
		{Text, "6100", pgerror.CharacterNotInRepertoire},
		{Varchar, "c328", pgerror.CharacterNotInRepertoire},
	} {
		data, _ := hex.DecodeString(c.data)
		if err := c.t.ParseBinary(DefaultEnv(), data, NoMod, vector.New(c.t.Kind)); !pgerror.Is(err, c.code) {
			t.Errorf("%s %s: got %v, want %s", c.t, c.data, err, c.code)
		}
	}
}

func TestCharactersAreCountedByTheWord(t *testing.T) {
	r, alphabet := rand.New(rand.NewPCG(1, 1)), []rune("aé€😀")
	for range 2000 {
		runes := make([]rune, r.IntN(40))
		for i := range runes {
			runes[i] = alphabet[r.IntN(len(alphabet))]
		}
		text, n := []byte(string(runes)), r.IntN(45)
		if CharCount(text) != len(runes) || CharOffset(text, n) != len(string(runes[:min(n, len(runes))])) {
			t.Fatalf("%q has %d characters, and %d of them end at %d", text, CharCount(text), n, CharOffset(text, n))
		}
	}
}

// FuzzScalarInput checks that whatever is read, in either form, is shown as text that reads back the same.
func FuzzScalarInput(f *testing.F) {
	for i, form := range scalarForms {
		data, _ := hex.DecodeString(form.binary)
		f.Add(uint8(i), []byte(form.text), false)
		f.Add(uint8(i), data, true)
	}
	f.Fuzz(func(t *testing.T, which uint8, input []byte, binary bool) {
		env, typ := DefaultEnv(), scalarForms[int(which)%len(scalarForms)].t
		parse, v := typ.ParseText, vector.New(typ.Kind)
		if binary {
			parse = typ.ParseBinary
		} else if CheckText(input) != nil {
			return
		}
		if err := parse(env, input, NoMod, v); err != nil {
			if v.Len() != 0 || pgerror.Is(err, pgerror.InternalError) {
				t.Fatalf("%s %q fails with %v and %d rows", typ, input, err, v.Len())
			}
			return
		}
		text := typ.Text(env, v.Get(0))
		if back, err := typ.Parse(env, text, NoMod); err != nil || typ.Compare(back, v.Get(0)) != 0 {
			t.Fatalf("%s %q is shown as %q, which reads as %v, %v", typ, input, text, back, err)
		}
	})
}
