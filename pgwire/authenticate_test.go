package pgwire

import (
	"bytes"
	"net"
	"regexp"
	"testing"

	"github.com/jackc/pgproto3/v2"
	"github.com/jackc/pgx/v5/pgconn"

	"pimento/engine"
)

// saltFor returns the salt and the iteration count that a client is shown for a user.
func saltFor(t *testing.T, server *Server, user string) string {
	t.Helper()
	answer := bytes.Join(converse(server, net.IPv6loopback, encode(t,
		&pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersionNumber, Parameters: map[string]string{"user": user}},
		&pgproto3.SASLInitialResponse{AuthMechanism: "SCRAM-SHA-256", Data: []byte("n,,n=,r=abc")})), nil)
	salt := regexp.MustCompile(`,s=[^,]{24},i=4096`).Find(answer)
	if salt == nil {
		t.Fatalf("%s: got %q", user, answer)
	}
	return string(salt)
}

func TestUnknownUsersKeepTheirSalts(t *testing.T) {
	config := engine.Config{DataDir: t.TempDir(), Password: "secret"}
	salts := map[string]bool{}
	for range 2 {
		e, err := engine.Open(config)
		if err != nil {
			t.Fatal(err)
		}
		for _, user := range []string{"postgres", "nobody", "somebody", "pg_monitor"} {
			salts[saltFor(t, NewServer(e, Config{}), user)] = true
		}
		if err := e.Close(); err != nil {
			t.Fatal(err)
		}
	}
	if len(salts) != 4 {
		t.Errorf("four users had the salts %v", salts)
	}
}

func TestSilentClientsLockNobodyOut(t *testing.T) {
	address := serve(t, Config{MaxConnections: 1})
	for range maxArrivals + 1 {
		silent, err := net.Dial("tcp", address)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = silent.Close() })
	}
	if _, err := pgconn.Connect(t.Context(), "postgres://postgres@"+address); err != nil {
		t.Fatal(err)
	}
}

func TestLongPasswordMessageIsRefused(t *testing.T) {
	input := append(encode(t, login), "p\x7f\x00\x00\x00"...)
	answer := bytes.Join(converse(NewServer(openEngine(t), Config{}), net.ParseIP("192.0.2.1"), input), nil)
	if !bytes.Contains(answer, []byte("invalid message length")) {
		t.Errorf("got %q", answer)
	}
}
