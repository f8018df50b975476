package pgwire

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"testing"
	"time"

	"github.com/jackc/pgproto3/v2"
	"github.com/jackc/pgx/v5/pgconn"

	"pimento/engine"
	"pimento/sql/pgerror"
)

func openEngine(t testing.TB) *engine.Engine {
	e, err := engine.Open(engine.Config{DataDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := e.Close(); err != nil {
			t.Error(err)
		}
	})
	return e
}

// serve returns the address of a server that runs until the test ends.
func serve(t *testing.T, config Config) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server, ended := NewServer(openEngine(t), config), make(chan error)
	go func() { ended <- server.Serve(t.Context(), listener) }()
	t.Cleanup(func() {
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	return listener.Addr().String()
}

func TestConnectionLimit(t *testing.T) {
	url := "postgres://postgres@" + serve(t, Config{MaxConnections: 1})
	first, err := pgconn.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	_, err = pgconn.Connect(t.Context(), url)
	if e, ok := errors.AsType[*pgconn.PgError](err); !ok || e.Code != string(pgerror.TooManyConnections) {
		t.Fatalf("got %v", err)
	}
	// Once the server has closed its end, the place is free.
	if _, err := first.Conn().Write([]byte("X\x00\x00\x00\x04")); err != nil {
		t.Fatal(err)
	}
	if _, err := io.Copy(io.Discard, first.Conn()); err != nil {
		t.Fatal(err)
	}
	if _, err := pgconn.Connect(t.Context(), url); err != nil {
		t.Fatal(err)
	}
}

func TestStartupTimeout(t *testing.T) {
	socket, err := net.Dial("tcp", serve(t, Config{StartupTimeout: time.Millisecond}))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = socket.Close() }()
	if answer, err := io.ReadAll(socket); err != nil || !bytes.Contains(answer, []byte("due to timeout")) {
		t.Errorf("got %q, %v", answer, err)
	}
}

// scriptedSocket is a client that has already said all that it will.
type scriptedSocket struct {
	net.Conn
	peer   net.IP
	input  io.Reader
	writes [][]byte
}

func (s *scriptedSocket) Read(p []byte) (int, error) { return s.input.Read(p) }

func (s *scriptedSocket) Write(p []byte) (int, error) {
	s.writes = append(s.writes, bytes.Clone(p))
	return len(p), nil
}

func (s *scriptedSocket) RemoteAddr() net.Addr             { return &net.TCPAddr{IP: s.peer} }
func (s *scriptedSocket) LocalAddr() net.Addr              { return &net.TCPAddr{} }
func (s *scriptedSocket) Close() error                     { return nil }
func (s *scriptedSocket) SetDeadline(time.Time) error      { return nil }
func (s *scriptedSocket) SetReadDeadline(time.Time) error  { return nil }
func (s *scriptedSocket) SetWriteDeadline(time.Time) error { return nil }

func converse(server *Server, peer net.IP, input []byte) (writes [][]byte) {
	socket := &scriptedSocket{peer: peer, input: bytes.NewReader(input)}
	newConnection(context.Background(), server, socket).serve()
	return socket.writes
}

func encode(t testing.TB, messages ...pgproto3.Message) (data []byte) {
	for _, m := range messages {
		var err error
		if data, err = m.Encode(data); err != nil {
			t.Fatal(err)
		}
	}
	return data
}

var (
	login    = &pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersionNumber, Parameters: map[string]string{"user": "postgres"}}
	pipeline = []pgproto3.Message{
		login, &pgproto3.Query{String: "SELECT 1"},
		&pgproto3.Parse{Query: "SELECT $1::int"}, &pgproto3.Bind{Parameters: [][]byte{[]byte("1")}},
		&pgproto3.Describe{ObjectType: objectPortal}, &pgproto3.Execute{}, &pgproto3.Close{ObjectType: objectStatement}, &pgproto3.Sync{},
	}
)

func TestOnlyLoopbackIsTrusted(t *testing.T) {
	server := NewServer(openEngine(t), Config{})
	for peer, trusted := range map[string]bool{"127.0.0.2": true, "::1": true, "192.0.2.1": false, "::ffff:192.0.2.1": false} {
		answer := converse(server, net.ParseIP(peer), encode(t, login))[0]
		if answer[0] != 'R' || trusted == bytes.Contains(answer, []byte("SCRAM-SHA-256")) {
			t.Errorf("%s: got %q", peer, answer)
		}
	}
}

func TestEncryptionIsDeclinedOnce(t *testing.T) {
	requests := encode(t, &pgproto3.GSSEncRequest{}, &pgproto3.SSLRequest{}, &pgproto3.SSLRequest{})
	if answer := bytes.Join(converse(NewServer(nil, Config{}), net.IPv6loopback, requests), nil); !bytes.HasPrefix(answer, []byte("NNE")) {
		t.Errorf("got %q", answer)
	}
}

func TestOneWriteForEachRoundTrip(t *testing.T) {
	writes := converse(NewServer(openEngine(t), Config{}), net.IPv6loopback, encode(t, pipeline...))
	if len(writes) != 3 || bytes.Count(bytes.Join(writes, nil), []byte("SELECT 1\x00")) != 2 {
		t.Errorf("got %q", writes)
	}
}

func TestPanicLeavesWholeMessages(t *testing.T) {
	var written bytes.Buffer
	c := &connection{server: NewServer(nil, Config{}), out: output{writer: &written}}
	err := func() (err error) {
		defer c.recoverAs(&err)
		return c.out.sendEach('D', 2, func(dst []byte, i int) []byte { return append(dst, "x"[i]) })
	}()
	if !pgerror.Is(err, pgerror.InternalError) || c.out.flush() != nil || written.String() != "D\x00\x00\x00\x05x" {
		t.Errorf("got %v and %q", err, written.String())
	}
}

// FuzzFraming feeds any bytes to the readers of a connection. No statement runs.
func FuzzFraming(f *testing.F) {
	f.Add(encode(f, pipeline...))
	f.Add(encode(f, login, &pgproto3.CopyData{Data: []byte("1\n")}, &pgproto3.CopyFail{Message: "no"}))
	decoders := map[byte]pgproto3.FrontendMessage{
		typeQuery: &pgproto3.Query{}, typeParse: &pgproto3.Parse{}, typeBind: &pgproto3.Bind{},
		typeDescribe: &pgproto3.Describe{}, typeExecute: &pgproto3.Execute{}, typeClose: &pgproto3.Close{},
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		in := newInput(bytes.NewReader(data))
		check := func(err error) {
			if pgerror.Is(err, pgerror.InternalError) {
				t.Fatal(err)
			}
		}
		if packet, err := in.startupPacket(); err == nil {
			_, _, err = parseLogin(string(packet[4:]))
			check(err)
		}
		for kind, err := in.next(); err == nil; kind, err = in.next() {
			if m := decoders[kind]; m != nil {
				check(in.decode(m))
			} else if copied, err := io.ReadAll(&copyReader{in: &in, inData: kind == typeCopyData}); len(copied) > len(data) {
				t.Fatalf("copied %d bytes of %d", len(copied), len(data))
			} else {
				check(err)
			}
		}
		if pgerror.From(in.err).Severity != severityFatal {
			t.Fatalf("ended with %v", in.err)
		}
	})
}

func TestMessageLimits(t *testing.T) {
	for kind, limit := range map[byte]uint32{typeQuery: 256 << 20, typeParse: 256 << 20, typeBind: 256 << 20, typeCopyData: 1 << 30, typeExecute: 10_000} {
		for _, length := range []uint32{limit, limit + 1} {
			in := newInput(bytes.NewReader(binary.BigEndian.AppendUint32([]byte{kind}, length)))
			if _, err := in.next(); pgerror.Is(err, pgerror.ProtocolViolation) != (length > limit) {
				t.Errorf("%c of %d bytes: got %v", kind, length, err)
			}
		}
	}
	for _, length := range []uint32{10_000, 10_001} {
		in := newInput(bytes.NewReader(append(binary.BigEndian.AppendUint32(nil, length), make([]byte, length)...)))
		if _, err := in.startupPacket(); (err != nil) != (length > 10_000) {
			t.Errorf("a startup packet of %d bytes: got %v", length, err)
		}
	}
}
