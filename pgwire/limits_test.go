package pgwire

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jackc/pgproto3/v2"
	"github.com/rs/zerolog"

	"pimento/tests/pipes"
)

// withPipes runs a server in memory, on a clock that moves only when all wait.
func withPipes(t *testing.T, config Config, test func(t *testing.T, dial func() pipeClient)) {
	synctest.Test(t, func(t *testing.T) {
		listener, server, ended := pipes.Listen(), NewServer(openEngine(t), config), make(chan error)
		go func() { ended <- server.Serve(t.Context(), listener) }()
		t.Cleanup(func() {
			if err := <-ended; err != nil {
				t.Error(err)
			}
		})
		test(t, func() pipeClient {
			socket := listener.Dial()
			synctest.Wait()
			return pipeClient{t, socket}
		})
	})
}

type pipeClient struct {
	t      *testing.T
	socket net.Conn
}

// want sends any messages, and expects the SQLSTATE of an error or else "ready".
func (c pipeClient) want(want string, messages ...pgproto3.Message) {
	c.t.Helper()
	if data := encode(c.t, messages...); data != nil {
		go func() { _, _ = c.socket.Write(data) }() // the answer tells
	}
	answers, got := pgproto3.NewFrontend(pgproto3.NewChunkReader(c.socket), io.Discard), ""
	for got == "" {
		answer, err := answers.Receive()
		switch answer := answer.(type) {
		case nil:
			got = err.Error()
		case *pgproto3.ErrorResponse:
			got = answer.Code
		case *pgproto3.ReadyForQuery:
			got = "ready"
		}
	}
	if got != want {
		c.t.Errorf("got %s, want %s", got, want)
	}
}

func loginAs(user, database string) pgproto3.Message {
	return &pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersionNumber, Parameters: map[string]string{"user": user, "database": database}}
}

func TestTimeToLogIn(t *testing.T) {
	withPipes(t, Config{}, func(t *testing.T, dial func() pipeClient) {
		start, timely, late := time.Now(), dial(), dial()
		time.Sleep(time.Minute - time.Millisecond)
		timely.want("ready", login)
		if late.want("57014"); time.Since(start) != time.Minute {
			t.Errorf("refused after %v", time.Since(start))
		}
		time.Sleep(time.Minute)
		timely.want("ready", &pgproto3.Query{String: "SELECT 1"})
	})
}

func TestConnectionsThatHaveNotLoggedIn(t *testing.T) {
	withPipes(t, Config{}, func(_ *testing.T, dial func() pipeClient) {
		session := dial()
		session.want("ready", login)
		oldest, second := dial(), dial()
		for range 1001 - 2 {
			dial()
		}
		oldest.want("53300")
		second.want("ready", login)
		session.want("ready", &pgproto3.Query{String: "SELECT 1"})
	})
}

func TestReservedSessions(t *testing.T) {
	withPipes(t, Config{MaxConnections: 6}, func(_ *testing.T, dial func() pipeClient) {
		first := dial()
		first.want("ready", login)
		first.want("ready", &pgproto3.Query{String: "CREATE USER ann; CREATE USER bob IN ROLE pg_use_reserved_connections"})
		first.want("ready", &pgproto3.Query{String: "CREATE DATABASE small CONNECTION LIMIT 1"})
		for _, step := range [][3]string{
			{"ann", "small", "ready"}, {"ann", "small", "53300"},
			{"ann", "postgres", "ready"}, {"ann", "postgres", "53300"},
			{"bob", "postgres", "ready"}, {"postgres", "small", "ready"}, {"postgres", "postgres", "ready"}, {"postgres", "postgres", "53300"},
		} {
			dial().want(step[2], loginAs(step[0], step[1]))
		}
	})
}

// TestWholeMessages lowers the large limits, whose values TestMessageLimits checks.
func TestWholeMessages(t *testing.T) {
	const lowered = 100_000
	server := NewServer(openEngine(t), Config{})
	converse(server, net.IPv6loopback, encode(t, login, &pgproto3.Query{String: "CREATE TABLE t (a text)"}))
	for name, c := range map[string]struct {
		limit  int
		before pgproto3.Message
		padded func(padding string) pgproto3.Message
		// answer shows that the message has been used.
		answer string
	}{
		"Query": {lowered, &pgproto3.Sync{}, func(p string) pgproto3.Message { return &pgproto3.Query{String: p + "SELECT 1"} }, "SELECT 1\x00"},
		"Parse": {lowered, &pgproto3.Sync{}, func(p string) pgproto3.Message { return &pgproto3.Parse{Query: p + "SELECT 1"} }, "1\x00\x00\x00\x04"},
		"Bind": {lowered, &pgproto3.Parse{Query: "SELECT $1::text"},
			func(p string) pgproto3.Message { return &pgproto3.Bind{Parameters: [][]byte{[]byte(p + " ")}} }, "2\x00\x00\x00\x04"},
		"CopyData": {2 * lowered, &pgproto3.Query{String: "COPY t FROM STDIN"},
			func(p string) pgproto3.Message { return &pgproto3.CopyData{Data: []byte(p + "\n")} }, "COPY 1\x00"},
		"Close": {10_000, &pgproto3.Sync{}, func(p string) pgproto3.Message { return &pgproto3.Close{ObjectType: objectPortal, Name: p} }, "3\x00\x00\x00\x04"},
	} {
		for _, length := range []int{c.limit, c.limit + 1} {
			message := c.padded(strings.Repeat(" ", length+1-len(encode(t, c.padded("")))))
			socket := &scriptedSocket{peer: net.IPv6loopback, input: bytes.NewReader(encode(t, login, c.before, message, &pgproto3.CopyDone{}, &pgproto3.Sync{}))}
			conn := newConnection(context.Background(), server, socket)
			conn.in.maxLarge, conn.in.maxCopy = lowered, 2*lowered
			conn.serve()
			got := string(bytes.Join(socket.writes[1:], nil))
			if fits := length == c.limit; strings.Contains(got, c.answer) != fits || strings.Contains(got, "08P01") == fits {
				t.Errorf("%s of %d bytes: got %.300q", name, length, got)
			}
		}
	}
}

var stranger = net.ParseIP("192.0.2.1")

func TestPasswordMessageLimit(t *testing.T) {
	server := NewServer(openEngine(t), Config{})
	for _, length := range []int{10_000, 10_001} {
		input := binary.BigEndian.AppendUint32(append(encode(t, login), 'p'), uint32(length))
		got := bytes.Join(converse(server, stranger, append(input, make([]byte, length-4)...)), nil)
		if bytes.Contains(got, []byte("invalid message length")) != (length > 10_000) {
			t.Errorf("%d bytes: got %q", length, got)
		}
	}
}

func TestFailedLoginsCannotFillTheLog(t *testing.T) {
	var logged bytes.Buffer
	withPipes(t, Config{Log: zerolog.New(&logged).Level(zerolog.InfoLevel)}, func(t *testing.T, dial func() pipeClient) {
		first := dial()
		first.want("ready", login)
		first.want("ready", &pgproto3.Query{String: "ALTER ROLE postgres PASSWORD 'secret'"})
		fail := func(times, entries int) {
			for range times {
				c := dial()
				answers := pgproto3.NewFrontend(pgproto3.NewChunkReader(c.socket), c.socket)
				ask := func(m pgproto3.Message) pgproto3.BackendMessage {
					go func() { _, _ = c.socket.Write(encode(t, m)) }() // the answer tells
					answer, err := answers.Receive()
					if err != nil {
						t.Fatal(err)
					}
					return answer
				}
				ask(loginAs(strings.Repeat("x", 9000), "postgres"))
				challenge := ask(&pgproto3.SASLInitialResponse{AuthMechanism: "SCRAM-SHA-256", Data: []byte("n,,n=,r=nonce")})
				nonce, _, _ := strings.Cut(string(challenge.(*pgproto3.AuthenticationSASLContinue).Data), ",")
				c.want("28P01", &pgproto3.SASLResponse{Data: []byte("c=biws," + nonce + ",p=" + strings.Repeat("A", 43) + "=")})
			}
			if got := bytes.Count(logged.Bytes(), []byte("\n")); got != entries || logged.Len() > 200*entries {
				t.Errorf("got %d entries in %d bytes, want %d", got, logged.Len(), entries)
			}
		}
		fail(100, 100)
		fail(1, 100)
		time.Sleep(time.Minute + time.Second)
		fail(1, 101)
	})
}
