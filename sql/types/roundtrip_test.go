package types

import (
	"encoding/hex"
	"testing"

	"pimento/sql/datetime"
	"pimento/sql/vector"
)

// pinnedForms has values with PostgreSQL's binary form, and for kinds with views the bytes that a file holds.
var pinnedForms = []struct {
	t                    *Type
	text, binary, stored string
}{
	{Timetz, "01:02:03.5+05:30", "00000000ddf019e0ffffb2a8", ""},
	{Inet, "10.1.2.3/8", "020800040a010203", "040a000000080a010203"},
	{Cidr, "2001:db8::/32", "0320011020010db8000000000000000000000000", ""},
	{Inet, "::ffff:1.2.3.4", "0380001000000000000000000000ffff01020304", ""},
	{Macaddr, "08:00:2b:01:02:03", "08002b010203", "08002b010203"},
	{Macaddr8, "08:00:2b:01:02:03:04:05", "08002b0102030405", "08002b0102030405"},
	{Varbit, "101000001", "00000009a080", "313031303030303031"},
	{Money, "-$1,234.56", "fffffffffffe1dc0", ""},
}

func TestPinnedForms(t *testing.T) {
	env := DefaultEnv()
	for _, form := range pinnedForms {
		v := vector.New(form.t.Kind)
		if err := form.t.ParseText(env, []byte(form.text), NoMod, v); err != nil {
			t.Fatal(err)
		}
		if got := hex.EncodeToString(form.t.AppendBinary(env, nil, v, 0)); got != form.binary {
			t.Errorf("%s has the binary form %s, want %s", form.text, got, form.binary)
		}
		if got := form.t.Text(env, v.Get(0)); got != form.text {
			t.Errorf("%s prints as %s", form.text, got)
		}
		if got := hex.EncodeToString(v.Get(0).Data); form.stored != "" && got != form.stored {
			t.Errorf("%s is stored as %s, want %s", form.text, got, form.stored)
		}
	}
}

// FuzzPinnedTypes checks that whatever is accepted as text or as binary comes back the same through both forms.
func FuzzPinnedTypes(f *testing.F) {
	for i, form := range pinnedForms {
		binary, _ := hex.DecodeString(form.binary)
		f.Add(uint8(i), false, []byte(form.text))
		f.Add(uint8(i), true, binary)
	}
	env := DefaultEnv()
	f.Fuzz(func(t *testing.T, which uint8, isBinary bool, data []byte) {
		typ := pinnedForms[int(which)%len(pinnedForms)].t
		v, parse := vector.New(typ.Kind), typ.ParseBinary
		if !isBinary {
			parse = typ.ParseText
		}
		if !isBinary && CheckText(data) != nil || parse(env, data, NoMod, v) != nil {
			return
		}
		text, binary := typ.AppendText(env, nil, v, 0), typ.AppendBinary(env, nil, v, 0)
		if typ == Timetz && datetime.CheckTimeTZ(0, vector.Values[datetime.TimeTZ](v)[0].Offset()) != nil {
			return // as in PostgreSQL, "+15 dst" and POSIX zones give offsets that no form takes
		}
		if err := typ.ParseText(env, text, NoMod, v); err != nil || !v.Get(1).Identical(v.Get(0)) {
			t.Fatalf("%q prints as %q, which reads back otherwise: %v", data, text, err)
		}
		if err := typ.ParseBinary(env, binary, NoMod, v); err != nil || !v.Get(2).Identical(v.Get(0)) {
			t.Fatalf("%q is sent as %x, which reads back otherwise: %v", data, binary, err)
		}
	})
}
