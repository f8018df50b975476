package postgres

import (
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pimento/catalog/source"
	"pimento/sql/types"
)

func TestEnvironmentIsIgnored(t *testing.T) {
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, ".pgpass"), []byte("*:*:*:*:leaked\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", home)
	for _, name := range []string{"HOST", "PORT", "DATABASE", "USER", "PASSWORD", "PASSFILE", "APPNAME", "CONNECT_TIMEOUT", "SSLMODE",
		"SSLKEY", "SSLCERT", "SSLCERTMODE", "SSLSNI", "SSLROOTCERT", "SSLPASSWORD", "SSLNEGOTIATION", "TARGETSESSIONATTRS",
		"SERVICE", "SERVICEFILE", "TZ", "OPTIONS", "MINPROTOCOLVERSION", "MAXPROTOCOLVERSION", "CHANNELBINDING", "REQUIREAUTH"} {
		t.Setenv("PG"+name, "leaked")
	}
	c, err := parseConfig(defaults)
	if err != nil {
		t.Fatal(err)
	}
	got := []any{c.Host, c.Database, c.User, c.Password, c.SSLNegotiation, c.TLSConfig.InsecureSkipVerify, c.RuntimeParams}
	want := []any{"localhost", "", "postgres", "", "postgres", false, map[string]string{"application_name": "pimento", "timezone": "UTC", "options": ""}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// FuzzURL checks that a password comes through a URL whole, and sets nothing else.
func FuzzURL(f *testing.F) {
	f.Add(`a' host='b\`)
	f.Add("%+@/?# é")
	f.Fuzz(func(t *testing.T, password string) {
		text, err := asKeywords("postgres://" + url.UserPassword("u", password).String() + "@127.0.0.1:1/d")
		if err != nil {
			t.Fatal(err)
		}
		c, err := parseConfig(defaults + text)
		if err != nil && strings.Contains(password, "\x00") {
			return
		} else if err != nil || c.Password != password || c.Host != "127.0.0.1" || c.Database != "d" {
			t.Fatalf("%q gave %+v, %v", text, c, err)
		}
	})
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("\x00\x02\x00\x00\x00\x04\x00\x00\x00\x07\xff\xff\xff\xff\xff\xff"))
	f.Add([]byte("\x00\x02\x00\x00\x00\x04\x00\x00\x00\x07\x00\x00\x00\x09short"))
	f.Fuzz(func(t *testing.T, rows []byte) {
		d := newDecoder([]source.Column{{Type: types.Int4, Mod: types.NoMod}, {Type: types.Text, Mod: types.NoMod}})
		if d.decode(append([]byte(copyHeader), rows...)) != nil {
			return
		}
		for _, column := range d.batch.Columns {
			if column.Len() != d.batch.Rows {
				t.Fatalf("a column has %d of %d rows", column.Len(), d.batch.Rows)
			}
		}
	})
}
