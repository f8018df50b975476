package hstore

import (
	"bytes"
	"testing"

	"pimento/sql/types"
	"pimento/sql/vector"
)

// FuzzForms checks that whatever either form accepts survives both.
func FuzzForms(f *testing.F) {
	for _, seed := range []string{``, `a=>b`, `"a b" => NULL, c=>"NULL",`, `a\"=>\\, a=>,`, `é=>"`, `=>`, "\x00\x00\x00\x01\x00\x00\x00\x01k\xff\xff\xff\xff"} {
		f.Add([]byte(seed))
	}
	env := types.DefaultEnv()
	f.Fuzz(func(t *testing.T, input []byte) {
		v := vector.New(vector.Bytes)
		if parseBinary(env, input, types.NoMod, v) != nil && (types.CheckText(input) != nil || parseText(env, input, types.NoMod, v) != nil) {
			return
		}
		if err := parseText(env, appendText(env, nil, v, 0), types.NoMod, v); err != nil {
			t.Fatal(err)
		}
		if err := parseBinary(env, appendBinary(env, nil, v, 0), types.NoMod, v); err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(v.Bytes(0), v.Bytes(1)) || !bytes.Equal(v.Bytes(0), v.Bytes(2)) {
			t.Errorf("%q came back as %q from text and as %q from binary", v.Bytes(0), v.Bytes(1), v.Bytes(2))
		}
	})
}
