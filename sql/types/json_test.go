package types

import (
	"bytes"
	"testing"

	"pimento/sql/vector"
)

func TestJSONBinaryForms(t *testing.T) {
	for _, c := range []struct {
		t          *Type
		text, wire string
	}{
		{JSON, ` {"b":1, "a":2}`, ` {"b":1, "a":2}`},
		{JSONB, ` {"b":1, "a":2}`, "\x01" + `{"a": 2, "b": 1}`},
		{JSONPath, `lax $.a`, "\x01" + `$."a"`},
	} {
		v := vector.New(c.t.Kind)
		if err := c.t.ParseText(nil, []byte(c.text), NoMod, v); err != nil {
			t.Fatal(err)
		}
		if got := c.t.AppendBinary(nil, nil, v, 0); string(got) != c.wire {
			t.Errorf("%s sends %q, want %q", c.t, got, c.wire)
		}
	}
	for _, wire := range []string{"", "\x02{}", "\x01", "\x01\"\xff\"", "\x01\"\x00\""} {
		if JSONB.ParseBinary(nil, []byte(wire), NoMod, vector.New(vector.Bytes)) == nil {
			t.Errorf("jsonb takes %q", wire)
		}
	}
}

// FuzzJSONBBinary checks that whatever jsonb receives, it sends in a form that gives the same value.
func FuzzJSONBBinary(f *testing.F) {
	for _, seed := range []string{"\x01{\"a\": [1e2, \"\\u00e9\"]}", "\x01null", "\x02[]", "\x01\"\xc3\""} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, wire []byte) {
		v := vector.New(vector.Bytes)
		if JSONB.ParseBinary(nil, wire, NoMod, v) != nil {
			return
		}
		if err := JSONB.ParseBinary(nil, JSONB.AppendBinary(nil, nil, v, 0), NoMod, v); err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(v.Bytes(0), v.Bytes(1)) {
			t.Fatalf("%x comes back as %x", v.Bytes(0), v.Bytes(1))
		}
	})
}
