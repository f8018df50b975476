//go:build integration

package datasets

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// requirePasswords makes the source ask all but its superuser for a password, and offer TLS with the certificate that it returns.
func (s *postgresSource) requirePasswords() string {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		s.t.Fatal(err)
	}
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	signed, signErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	private, keyErr := x509.MarshalPKCS8PrivateKey(key)
	dir := s.query("SHOW data_directory")
	info, err := os.Stat(dir)
	if err := errors.Join(signErr, keyErr, err); err != nil {
		s.t.Fatal(err)
	}
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})
	for name, contents := range map[string][]byte{
		"server.crt":  certificate,
		"server.key":  pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}),
		"pg_hba.conf": []byte("host all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n"),
	} {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.WriteFile(path, contents, 0o600), os.Chown(path, int(info.Sys().(*syscall.Stat_t).Uid), -1)); err != nil {
			s.t.Fatal(err)
		}
	}
	s.expect("ALTER SYSTEM SET ssl = on", "")
	s.expect("SELECT pg_reload_conf()", "t")
	s.eventually("SHOW ssl", "on")
	return string(certificate)
}

func TestPostgresAccess(t *testing.T) {
	const password = `hunter2 '\@/+ tail9`
	source := startPostgres(t)
	source.expect(`CREATE ROLE reader LOGIN PASSWORD $$`+password+`$$;
		CREATE VIEW link AS SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid(); GRANT SELECT ON link TO reader`, "")
	certificate := source.requirePasswords()
	address := fmt.Sprintf("pg_host: 127.0.0.1, pg_port: %d, pg_db: postgres, pg_user: reader", source.cluster.Port)
	login := fmt.Sprintf("%s, pg_pass: %q", address, password)
	asURL := func(password, query string) string {
		return fmt.Sprintf("pg_connection_string: %q", fmt.Sprintf("postgresql://%s@127.0.0.1:%d/postgres%s", url.UserPassword("reader", password), source.cluster.Port, query))
	}
	cases := []struct{ name, params, ssl, failure string }{
		{"verified", login + ", pg_sslrootcert: root.crt", "t", ""},
		{"inline", fmt.Sprintf("%s, pg_sslmode: verify-ca, pg_sslrootcert: %q", login, certificate), "t", ""},
		{"required", login + ", pg_sslmode: require", "t", ""},
		{"preferred", login + ", pg_sslmode: prefer", "t", ""},
		{"disabled", login + ", pg_sslmode: disable", "f", ""},
		{"url", "pg_user: nobody, " + asURL(password, "?sslmode=require"), "t", ""},
		{"keywords", fmt.Sprintf(`%s, pg_connection_string: "sslmode=disable"`, login), "f", ""},
		{"unverified", login, "", "certificate"},
		{"unverified_url", asURL(password, ""), "", "certificate"},
		{"no_password", address + ", pg_sslmode: disable", "", "password authentication failed"},
		{"wrong_password", asURL("hunter2", "?sslmode=disable"), "", "password authentication failed"},
		{"malformed", `pg_connection_string: "host=127.0.0.1 password=hunter2 tail9"`, "", "malformed"},
	}
	text := "datasets:\n"
	for _, c := range cases {
		source.params = c.params
		text += source.dataset("link", c.name)
	}
	t.Setenv("PGPASSWORD", password)
	t.Setenv("PGSSLMODE", "disable")
	p := startPod(t, text, map[string]string{"root.crt": certificate})
	_, shown := p.request("GET", "/v1/datasets?status=true", "")
	for _, c := range cases {
		if c.failure == "" {
			p.expect("SELECT ssl FROM "+c.name, c.ssl)
		} else if got := p.datasetError(c.name); !strings.Contains(got, c.failure) {
			t.Errorf("%s: got the error %q, want %q", c.name, got, c.failure)
		}
		shown += p.query("EXPLAIN VERBOSE SELECT * FROM " + c.name)
	}
	if shown += p.Output(); strings.Contains(shown, "hunter2") || strings.Contains(shown, "tail9") {
		t.Errorf("a password is shown:\n%s", shown)
	}
}
