package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/tests/server"
)

// as returns a connection string for a user. more holds further keywords, which override.
func as(s *server.Server, user, password string, more ...string) string {
	host, port, _ := net.SplitHostPort(s.PGAddr)
	return fmt.Sprintf("host=%s port=%s user=%s password='%s' dbname=postgres sslmode=disable %s", host, port, user, password, strings.Join(more, " "))
}

// wantLoginError returns the error without the user's name.
func wantLoginError(t *testing.T, url, code string) string {
	t.Helper()
	config, err := pgconn.ParseConfig(url)
	must(t, err)
	_, err = pgconn.ConnectConfig(t.Context(), config)
	e, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || e.Code != code {
		t.Fatalf("%s: got %v, want %s", url, err, code)
	}
	return strings.ReplaceAll(fmt.Sprint(*e), config.User, "")
}

func writeFile(t *testing.T, name string, content []byte) string {
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, content, 0o600))
	return path
}

func writeCertificate(t *testing.T) (certFile, keyFile string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, DNSNames: []string{"localhost"}}
	template.Subject.CommonName = "localhost"
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	return writeFile(t, "cert.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})),
		writeFile(t, "key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}))
}

func TestRoleWithPasswordMustGiveIt(t *testing.T) {
	t.Parallel()
	s := server.Start(t, "--log-level", "debug")
	wantOutput(t, s.URL("postgres"), `CREATE USER ann PASSWORD 'tiger'; CREATE USER bob; CREATE ROLE team PASSWORD 'tiger';
		CREATE USER late PASSWORD 'tiger' VALID UNTIL '2001-01-01';
		SELECT query LIKE '%tig' || 'er%' AS shown FROM pg_stat_activity WHERE pid = pg_backend_pid() \; ALTER ROLE ann PASSWORD 'tiger';`, "shown f (1 row)")
	must(t, s.Restart())
	wantOutput(t, as(s, "ann", "tiger"), "SELECT current_user", "current_user ann (1 row)")
	wantOutput(t, as(s, "bob", ""), "SET ROLE ann; SET SESSION AUTHORIZATION postgres;", "ERROR: 42501 ERROR: 42501")
	wantLoginError(t, as(s, "team", "tiger"), "28000")
	wrong := wantLoginError(t, as(s, "ann", "lion"), "28P01")
	for _, user := range []string{"nobody", "late", "pg_monitor"} {
		if got := wantLoginError(t, as(s, user, "tiger"), "28P01"); got != wrong {
			t.Errorf("%s gets %s, and a wrong password %s", user, got, wrong)
		}
	}
	var verifier string
	must(t, server.Connect(t, s.URL("postgres")).QueryRow(t.Context(), "SELECT rolpassword FROM pg_authid WHERE rolname = 'ann'").Scan(&verifier))
	wantOutput(t, as(s, "bob", ""), "ALTER ROLE bob PASSWORD '"+verifier+"'", "")
	wantLoginError(t, as(s, "bob", verifier), "28P01")
	server.Connect(t, as(s, "bob", "tiger"))
	if strings.Contains(s.Output(), "tiger") || strings.Contains(s.Output(), "lion") {
		t.Errorf("the log has a password:\n%s", s.Output())
	}
}

func TestServerPasswordBindsEveryone(t *testing.T) {
	t.Parallel()
	s := server.Start(t, "--password-file", writeFile(t, "password", []byte("secret\n")))
	wantOutput(t, as(s, "postgres", "secret"), "CREATE USER bob; ALTER ROLE postgres PASSWORD NULL; ALTER ROLE postgres PASSWORD '';",
		"ERROR: 55000 NOTICE: 00000 ERROR: 55000")
	must(t, s.Terminate())
	s, err := server.Launch(s.DataDir)
	must(t, err)
	defer s.Kill()
	wantLoginError(t, as(s, "postgres", ""), "28P01")
	wantLoginError(t, as(s, "bob", ""), "28P01")
	wantOutput(t, as(s, "postgres", "secret"), "ALTER ROLE postgres PASSWORD NULL", "")
	server.Connect(t, as(s, "bob", ""))
}

func TestAccessFlagsAreChecked(t *testing.T) {
	t.Parallel()
	wantRefusal(t, []string{"--password-file", writeFile(t, "empty", []byte("\n"))}, "--password-file", "empty")
	wantRefusal(t, []string{"--tls-required"}, "--tls-cert")
	wantRefusal(t, []string{"--tls-cert", "absent.pem", "--tls-key", "absent.pem"}, "absent.pem")
	wantRefusal(t, []string{"--socket-dir", "absent"}, "--socket-dir")
	wantRefusal(t, []string{"--max-connections", "0"}, "--max-connections")
}

func TestTLS(t *testing.T) {
	t.Parallel()
	certFile, keyFile := writeCertificate(t)
	s := server.Start(t, "--tls-cert", certFile, "--tls-key", keyFile, "--tls-required", "--password-file", writeFile(t, "password", []byte("secret")))
	wantLoginError(t, as(s, "postgres", "secret"), "28000")
	wantLoginError(t, as(s, "postgres", "wrong", "sslmode=require"), "28P01")
	wantOutput(t, as(s, "postgres", "secret", "sslmode=require channel_binding=disable"),
		"SELECT ssl, version FROM pg_stat_ssl WHERE pid = pg_backend_pid()", "ssl|version t|TLSv1.3 (1 row)")
	conn := server.Connect(t, as(s, "postgres", "secret", "sslmode=verify-full channel_binding=require sslrootcert="+certFile)).PgConn()
	ended := make(chan error)
	go func() { ended <- conn.Exec(t.Context(), "SELECT pg_sleep(600)").Close() }()
	for {
		select {
		case err := <-ended:
			if e, ok := errors.AsType[*pgconn.PgError](err); !ok || e.Code != "57014" {
				t.Errorf("got %v", err)
			}
			return
		case <-time.After(20 * time.Millisecond):
			must(t, conn.CancelRequest(t.Context()))
		}
	}
}

func TestUnixSocket(t *testing.T) {
	t.Parallel()
	dir, err := os.MkdirTemp("", "socket") // a socket's path must be short
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	first := server.Start(t, "--socket-dir", dir)
	first.Kill() // which leaves its socket
	s := server.Start(t, "--socket-dir", dir, "--pg", first.PGAddr)
	wantOutput(t, as(s, "postgres", "", "host="+dir), "CREATE USER ann PASSWORD 'tiger'; SELECT inet_client_addr() AS peer", "peer NULL (1 row)")
	wantLoginError(t, as(s, "ann", "lion", "host="+dir), "28P01")
	_, port, _ := net.SplitHostPort(s.PGAddr)
	path := filepath.Join(dir, ".s.PGSQL."+port)
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o660 {
		t.Errorf("got %v, %v", info, err)
	}
	must(t, s.Terminate())
	if _, err := os.Stat(path); err == nil {
		t.Error("the socket outlives the server")
	}
}

func TestLoginRules(t *testing.T) {
	t.Parallel()
	s := server.Start(t, "--max-connections", "20")
	wantOutput(t, s.URL("postgres"), `CREATE USER ann CONNECTION LIMIT 1; CREATE USER bob; CREATE ROLE team ROLE bob;
		CREATE DATABASE small CONNECTION LIMIT 0; CREATE DATABASE shut ALLOW_CONNECTIONS false;
		CREATE DATABASE private; REVOKE CONNECT ON DATABASE private FROM PUBLIC;
		CREATE TABLE private.public.t (); GRANT SELECT ON private.public.t TO PUBLIC;
		ALTER ROLE ALL SET a.one = 'all'; ALTER DATABASE postgres SET a.two = 'database'; ALTER DATABASE postgres SET a.three = 'database';
		ALTER ROLE bob SET a.three = 'role'; ALTER ROLE bob SET a.four = 'role'; ALTER ROLE bob IN DATABASE postgres SET a.four = 'both';
		ALTER ROLE bob SET log_statement = 'all'; ALTER ROLE bob SET role = team;`, "")
	must(t, s.Restart())
	server.Connect(t, as(s, "ann", ""))
	wantLoginError(t, as(s, "ann", ""), "53300")
	wantLoginError(t, as(s, "bob", "", "dbname=small"), "53300")
	wantLoginError(t, as(s, "postgres", "", "dbname=shut"), "55000")
	wantLoginError(t, as(s, "bob", "", "dbname=private"), "42501")
	wantLoginError(t, as(s, "bob", "", "options='-c role=postgres'"), "42501")
	wantLoginError(t, as(s, "bob", "", "options='-c log_statement=none'"), "42501")
	wantOutput(t, as(s, "bob", ""), `SELECT concat_ws(' ', current_setting('a.one'), current_setting('a.two'), current_setting('a.three'),
		current_setting('a.four'), current_setting('log_statement'), current_user) AS s; TABLE private.public.t;`,
		"s all database role both all team (1 row) ERROR: 42501")
	server.Connect(t, s.URL("small"))
}

func TestRevokeActsAtOnce(t *testing.T) {
	t.Parallel()
	s := server.Start(t)
	wantOutput(t, s.URL("postgres"), "CREATE USER ann; CREATE TABLE t AS SELECT 1 AS n; GRANT SELECT ON t TO ann;", "")
	ann := server.Connect(t, as(s, "ann", ""))
	_, err := ann.Exec(t.Context(), "BEGIN ISOLATION LEVEL REPEATABLE READ")
	must(t, err)
	read := func() error { return ann.QueryRow(t.Context(), "SELECT n FROM t WHERE n = $1", 1).Scan(new(int)) }
	must(t, read())
	wantOutput(t, s.URL("postgres"), "REVOKE SELECT ON t FROM ann", "")
	if e, ok := errors.AsType[*pgconn.PgError](read()); !ok || e.Code != "42501" {
		t.Errorf("got %v", e)
	}
}

func TestRolesSpanMetastores(t *testing.T) {
	t.Parallel()
	pod := writePod(t, t.TempDir(), "version: v1\nkind: Spicepod\nname: pod\ncatalogs:\n  - from: cayenne\n    name: lake\n")
	s := server.Start(t, "--spicepod", pod)
	wantOutput(t, s.URL("postgres"), "CREATE USER ann; GRANT CREATE ON DATABASE lake TO ann; CREATE DATABASE own OWNER ann;", "")
	wantOutput(t, as(s, "ann", "", "dbname=own"), "CREATE TABLE t (); CREATE TABLE lake.public.t (); CREATE TABLE lake.fresh.t ();", "ERROR: 42501")
	must(t, s.Restart())
	wantOutput(t, s.URL("postgres"), `ALTER DATABASE own RENAME TO other; SELECT count(*) FROM other.public.t; DROP DATABASE other;
		REVOKE CREATE ON DATABASE lake FROM ann; DROP ROLE ann;`, "count 0 (1 row) ERROR: 2BP01")
	wantOutput(t, s.URL("lake"), "DROP OWNED BY ann; DROP ROLE ann;", "")
}

// A change to a role waits for another, and then starts from its outcome.
func TestConcurrentRoleChanges(t *testing.T) {
	t.Parallel()
	s := server.Start(t)
	first, second := server.Connect(t, s.URL("postgres")), server.Connect(t, s.URL("postgres"))
	race := func(held, waiting string) error {
		must(t, first.PgConn().Exec(t.Context(), "BEGIN; "+held).Close())
		ended := make(chan error)
		go func() { ended <- second.PgConn().Exec(t.Context(), waiting).Close() }()
		for waits := false; !waits; {
			must(t, first.QueryRow(t.Context(), "SELECT count(*) > 0 FROM pg_locks WHERE NOT granted").Scan(&waits))
		}
		must(t, first.PgConn().Exec(t.Context(), "COMMIT").Close())
		return <-ended
	}
	wantOutput(t, s.URL("postgres"), "CREATE ROLE ann; CREATE TABLE t ();", "")
	must(t, race("ALTER ROLE ann LOGIN", "ALTER ROLE ann CREATEDB"))
	wantOutput(t, s.URL("postgres"), "SELECT rolcanlogin AND rolcreatedb AS kept FROM pg_roles WHERE rolname = 'ann'", "kept t (1 row)")
	if race("GRANT SELECT ON t TO ann", "DROP ROLE ann") == nil {
		t.Error("a role with a privilege was dropped")
	}
	if race("DROP OWNED BY ann; DROP ROLE ann", "CREATE SCHEMA AUTHORIZATION ann") == nil {
		t.Error("a dropped role got a schema")
	}
}

func TestOIDsDoNotLeadIntoClosedDatabases(t *testing.T) {
	t.Parallel()
	s := server.Start(t)
	wantOutput(t, s.URL("postgres"), "CREATE USER bob; CREATE DATABASE closed; REVOKE CONNECT ON DATABASE closed FROM PUBLIC;", "")
	wantOutput(t, s.URL("closed"), "CREATE VIEW v AS SELECT 1;", "")
	var oid uint32
	must(t, server.Connect(t, s.URL("closed")).QueryRow(t.Context(), "SELECT 'v'::regclass::oid").Scan(&oid))
	query := fmt.Sprintf("SELECT pg_get_viewdef(%d) IS NULL AS text, %[1]d::regclass::text = '%[1]d' AS name", oid)
	wantOutput(t, as(s, "bob", ""), query, "text|name t|t (1 row)")
	wantOutput(t, s.URL("postgres"), query, "text|name f|f (1 row)")
}
