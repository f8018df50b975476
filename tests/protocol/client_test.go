// Package protocol tests the wire protocol, with raw messages and with pgx. The
// integration build runs the same cases on PostgreSQL 16.
package protocol

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"net"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgproto3"

	"pimento/tests/server"
)

// patience turns a hang into a failure.
const patience = time.Minute

// suite holds the cases that hold for PostgreSQL too.
var suite = map[string]func(*testing.T, database){
	"exchanges":        testExchanges,
	"bad frames":       testBadFrames,
	"startup":          testStartup,
	"cancel request":   testCancelRequest,
	"every type":       testEveryType,
	"batch":            testBatch,
	"pgx cancellation": testPgxCancellation,
	"large values":     testLargeValues,
	"first bad row":    testFirstBadRow,
}

func TestProtocol(t *testing.T) { runSuite(t, server.Start(t).URL("postgres")) }

func runSuite(t *testing.T, serverURL string) {
	for name, test := range suite {
		t.Run(name, func(t *testing.T) { test(t, newDatabase(t, serverURL)) })
	}
}

// database is the URL of a database that one test has to itself.
type database struct{ *url.URL }

func newDatabase(t *testing.T, serverURL string) database {
	address, err := url.Parse(serverURL)
	check(t, err)
	admin, name := server.Connect(t, serverURL), "test_"+strings.ToLower(rand.Text())
	exec(t, admin, "CREATE DATABASE "+name)
	t.Cleanup(func() { _, _ = admin.Exec(context.Background(), "DROP DATABASE "+name+" (FORCE)") }) // only tidiness
	address.Path = "/" + name
	return database{address}
}

func (d database) connect(t *testing.T) *pgx.Conn { return server.Connect(t, d.String()) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func exec(t *testing.T, conn *pgx.Conn, sql string) {
	t.Helper()
	_, err := conn.Exec(t.Context(), sql)
	check(t, err)
}

// client speaks raw messages, and describes the answers in a few words each.
type client struct {
	t        *testing.T
	socket   net.Conn
	frontend *pgproto3.Frontend
	key      pgproto3.BackendKeyData
}

type message interface {
	Encode(dst []byte) ([]byte, error)
}

// raw is bytes that are sent as they are.
type raw string

func (r raw) Encode(dst []byte) ([]byte, error) { return append(dst, r...), nil }

// framed gives any body a true length. An empty kind makes a startup packet.
func framed(kind, body string) raw {
	return raw(kind + string(binary.BigEndian.AppendUint32(nil, uint32(len(body)+4))) + body)
}

func (d database) dial(t *testing.T) *client {
	socket, err := net.Dial("tcp", d.Host)
	check(t, err)
	t.Cleanup(func() { _ = socket.Close() })
	check(t, socket.SetDeadline(time.Now().Add(patience)))
	return &client{t: t, socket: socket, frontend: pgproto3.NewFrontend(socket, socket)}
}

func (d database) startup(version string, parameters ...string) raw {
	parameters = append([]string{"user", "postgres", "database", d.Path[1:]}, parameters...)
	return framed("", version+strings.Join(parameters, "\x00")+"\x00\x00")
}

const version3 = "\x00\x03\x00\x00"

func (d database) logIn(t *testing.T, parameters ...string) *client {
	c := d.dial(t)
	c.send(d.startup(version3, parameters...))
	c.awaitLogin()
	return c
}

func (c *client) awaitLogin() {
	c.t.Helper()
	for got := ""; got != "ready I"; got = c.receive() {
		if strings.HasPrefix(got, "FATAL") || got == "closed" {
			c.t.Fatalf("could not log in: %s", got)
		}
	}
}

func (c *client) send(messages ...message) {
	c.t.Helper()
	var data []byte
	for _, m := range messages {
		var err error
		data, err = m.Encode(data)
		check(c.t, err)
	}
	_, err := c.socket.Write(data)
	check(c.t, err)
}

// expect reads the answers in want, which are separated by "; ".
func (c *client) expect(want string) {
	c.t.Helper()
	var got []string
	for answer := range strings.SplitSeq(want, "; ") {
		if got = append(got, c.receive()); got[len(got)-1] != answer {
			c.t.Fatalf("\n got %s\nwant %s", strings.Join(got, "; "), want)
		}
	}
}

func (c *client) receive() string {
	m, err := c.frontend.Receive()
	if err != nil {
		return "closed"
	}
	switch m := m.(type) {
	case *pgproto3.BackendKeyData:
		c.key = *m
	case *pgproto3.ReadyForQuery:
		return "ready " + string(m.TxStatus)
	case *pgproto3.CommandComplete:
		return string(m.CommandTag)
	case *pgproto3.ErrorResponse:
		if m.Position > 0 {
			return fmt.Sprintf("%s %s at %d", m.Severity, m.Code, m.Position)
		}
		return m.Severity + " " + m.Code
	case *pgproto3.NoticeResponse:
		return m.Severity + " " + m.Code
	case *pgproto3.NotificationResponse:
		return "notified " + m.Channel + " " + m.Payload
	case *pgproto3.ParameterStatus:
		return m.Name + "=" + m.Value
	case *pgproto3.ParameterDescription:
		return fmt.Sprint("params ", m.ParameterOIDs)
	case *pgproto3.RowDescription:
		text := "fields"
		for _, f := range m.Fields {
			text += fmt.Sprintf(" %s:%d/%d", f.Name, f.DataTypeOID, f.Format)
		}
		return text
	case *pgproto3.DataRow:
		text := "row"
		for _, value := range m.Values {
			if value == nil {
				value = []byte("NULL")
			}
			text += " " + string(value)
		}
		return text
	case *pgproto3.CopyInResponse:
		return fmt.Sprint("copy in ", m.OverallFormat, m.ColumnFormatCodes)
	case *pgproto3.CopyOutResponse:
		return fmt.Sprint("copy out ", m.OverallFormat, m.ColumnFormatCodes)
	case *pgproto3.CopyData:
		return "data " + string(m.Data)
	case *pgproto3.NegotiateProtocolVersion:
		return fmt.Sprint("negotiate ", m.NewestMinorProtocol&0xffff, m.UnrecognizedOptions)
	}
	return strings.TrimPrefix(fmt.Sprintf("%T", m), "*pgproto3.")
}

func query(sql string) message { return &pgproto3.Query{String: sql} }

func parse(name, sql string, oids ...uint32) message {
	return &pgproto3.Parse{Name: name, Query: sql, ParameterOIDs: oids}
}

func bind(portal, statement string, params ...string) *pgproto3.Bind {
	m := &pgproto3.Bind{DestinationPortal: portal, PreparedStatement: statement}
	for _, p := range params {
		m.Parameters = append(m.Parameters, []byte(p))
	}
	return m
}

func describe(kind byte, name string) message {
	return &pgproto3.Describe{ObjectType: kind, Name: name}
}

func execute(portal string, maxRows uint32) message {
	return &pgproto3.Execute{Portal: portal, MaxRows: maxRows}
}

// run is Parse, Bind and Execute of an unnamed statement.
type run string

func (r run) Encode(dst []byte) (_ []byte, err error) {
	for _, m := range []message{parse("", string(r)), bind("", ""), execute("", 0)} {
		if dst, err = m.Encode(dst); err != nil {
			return nil, err
		}
	}
	return dst, nil
}

func copyData(data string) message { return framed("d", data) }

var (
	sync     = framed("S", "")
	flush    = framed("H", "")
	copyDone = framed("c", "")
)
