package flightsql

import (
	"reflect"
	"testing"
	"time"

	"pimento/api/gate"
)

func FuzzCommand(f *testing.F) {
	seed, err := (&statement{sql: "SELECT $1", oids: []uint32{23}, rows: [][][]byte{{nil}, {{}}, {[]byte("1")}}}).encode()
	if err != nil {
		f.Fatal(err)
	}
	f.Add(seed)
	f.Add([]byte("\x0a\x40type.googleapis.com/arrow.flight.protocol.sql.CommandGetCatalogs"))
	f.Fuzz(func(t *testing.T, data []byte) {
		st, _, err := readCommand(data)
		if err != nil || !isHandle(data) {
			return
		}
		encoded, err := st.encode()
		if err != nil {
			t.Fatal(err)
		}
		if again, err := decodeStatement(encoded); err != nil || !reflect.DeepEqual(st, again) {
			t.Fatalf("%+v became %+v: %v", st, again, err)
		}
	})
}

func TestTokensExpire(t *testing.T) {
	sealer, err := newTokens()
	if err != nil {
		t.Fatal(err)
	}
	want, expires := gate.Credentials{User: "ann", Password: "secret"}, time.Now()
	token := sealer.seal(want, expires)
	var got gate.Credentials
	if err := sealer.open(token, &got, expires.Add(-time.Second)); err != nil || got != want {
		t.Errorf("got %v: %v", got, err)
	}
	if sealer.open(token, &got, expires) == nil {
		t.Error("an expired token was taken")
	}
}
