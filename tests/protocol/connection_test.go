package protocol

import (
	"io"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"

	"pimento/tests/server"
)

// endless runs for far longer than any test, in little memory.
const endless = "SELECT count(*) FROM generate_series(1, 100000) a, generate_series(1, 100000) b, generate_series(1, 100000) c WHERE a + b + c < 0"

// expectEnd reads until the server closes, which it may first explain.
func (c *client) expectEnd() {
	c.t.Helper()
	for got := c.receive(); got != "closed"; got = c.receive() {
		if !strings.HasPrefix(got, "FATAL") && !strings.HasPrefix(got, "ERROR") {
			c.t.Fatalf("got %s", got)
		}
	}
}

func testBadFrames(t *testing.T, d database) {
	for _, frame := range []raw{"Q\x00\x00\x00\x03", "Q\x7f\xff\xff\xff", "Q\xff\xff\xff\xff", "S\x00\x10\x00\x00", "?\x00\x00\x00\x04"} {
		c := d.logIn(t)
		c.send(frame)
		c.expectEnd()
	}
	for _, packet := range []raw{"\x00\x00\x00\x04", "\x00\x10\x00\x00", "GET / HTTP/1.1\r\n\r\n", framed("", version3+"user")} {
		c := d.dial(t)
		c.send(packet)
		c.expectEnd()
	}
	c := d.logIn(t)
	c.send(query("SELECT 1 a"))
	c.expect("fields a:23/0; row 1; SELECT 1; ready I")
}

func testStartup(t *testing.T, d database) {
	c := d.dial(t)
	c.send(&pgproto3.SSLRequest{})
	var answer [1]byte
	if _, err := io.ReadFull(c.socket, answer[:]); err != nil || answer[0] != 'N' {
		t.Fatalf("got %q, %v", answer, err)
	}
	c.send(d.startup("\x00\x03\x00\x02", "_pq_.x", "1", "client_encoding", "'utf-8'", "DATESTYLE", "German",
		"options", `-c datestyle=SQL -cextra_float_digits=2 --application-name=a\ b`))
	c.expect("negotiate 0 [_pq_.x]; AuthenticationOk")
	c.awaitLogin()
	c.send(query("SELECT date '2020-01-02' a, current_setting('extra_float_digits') b, current_setting('application_name') c"))
	c.expect("fields a:1082/0 b:25/0 c:25/0; row 02.01.2020 2 a b; SELECT 1; ready I")

	for packet, want := range map[raw]string{
		d.startup("\x00\x04\x00\x00"):              "FATAL 0A000",
		framed("", version3+"\x00"):                "FATAL 28000",
		d.startup(version3, "database", "nope"):    "AuthenticationOk; FATAL 3D000",
		d.startup(version3, "nope", "1"):           "AuthenticationOk; FATAL 42704",
		d.startup(version3, "DateStyle", "stupid"): "AuthenticationOk; FATAL 22023",
	} {
		c := d.dial(t)
		c.send(packet)
		c.expect(want + "; closed")
	}
}

func (d database) cancel(t *testing.T, key pgproto3.BackendKeyData) {
	c := d.dial(t)
	c.send(&pgproto3.CancelRequest{ProcessID: key.ProcessID, SecretKey: key.SecretKey})
	c.expect("closed")
}

func testCancelRequest(t *testing.T, d database) {
	c := d.logIn(t)
	d.cancel(t, c.key) // an idle connection forgets it
	c.send(query("SELECT 1 a"))
	c.expect("fields a:23/0; row 1; SELECT 1; ready I")

	c.send(parse("", "SELECT 1 FROM generate_series(1, 100000) a, generate_series(1, 100000) b"), bind("", ""), execute("", 1), flush)
	c.expect(bound + "row 1; PortalSuspended")
	c.send(execute("", 0), sync)
	c.expect("row 1") // the portal is running again
	d.cancel(t, c.key)
	got := c.receive()
	for got == "row 1" {
		got = c.receive()
	}
	if got != "ERROR 57014" {
		t.Fatalf("got %s", got)
	}
	c.expect("ready I")
}

func TestWrongCancelKeyDoesNothing(t *testing.T) {
	d := newDatabase(t, server.Start(t).URL("postgres"))
	c := d.logIn(t)
	c.send(query("CREATE TABLE t (a int); COPY t FROM STDIN"))
	c.expect("CREATE TABLE; copy in 0 [0]")
	d.cancel(t, pgproto3.BackendKeyData{ProcessID: c.key.ProcessID, SecretKey: append([]byte{^c.key.SecretKey[0]}, c.key.SecretKey[1:]...)})
	c.send(copyData("1\n"), copyDone)
	c.expect("COPY 1; ready I")
}

func TestVanishedClientReleasesItsLocks(t *testing.T) {
	d := newDatabase(t, server.Start(t).URL("postgres"))
	other := d.logIn(t)
	for _, busyWith := range []string{endless, "COPY t FROM STDIN", "SELECT * FROM generate_series(1, 100000000000)"} {
		c := d.logIn(t)
		c.send(query("CREATE TABLE t (a int); COMMIT; BEGIN; INSERT INTO t VALUES (1)"), query(busyWith))
		c.expect("CREATE TABLE; WARNING 25P01; COMMIT; BEGIN; INSERT 0 1; ready T")
		check(t, c.socket.Close())
		other.send(query("INSERT INTO t VALUES (2); SELECT a FROM t; DROP TABLE t"))
		other.expect("INSERT 0 1; fields a:23/0; row 2; SELECT 1; DROP TABLE; ready I")
	}
}

func TestShutdownTellsClients(t *testing.T) {
	pimento := server.Start(t, "--shutdown-timeout", "100ms")
	d := newDatabase(t, pimento.URL("postgres"))
	idle, busy, copying := d.logIn(t), d.logIn(t), d.logIn(t)
	busy.send(parse("", endless), bind("", ""), flush, execute("", 0), sync)
	busy.expect("ParseComplete; BindComplete")
	copying.send(query("CREATE TABLE t (a int); COPY t FROM STDIN"))
	copying.expect("CREATE TABLE; copy in 0 [0]")
	check(t, pimento.Terminate())
	for _, c := range []*client{idle, busy, copying} {
		c.expect("FATAL 57P01; closed")
	}
}

func TestOversizedInputIsExplained(t *testing.T) {
	d := newDatabase(t, server.Start(t).URL("postgres"))
	c := d.logIn(t)
	c.send(parse("", "SELECT 1"+strings.Repeat("+1", 100_000)), sync)
	if got := c.receive(); !strings.HasPrefix(got, "ERROR 54001") {
		t.Fatalf("got %s", got)
	}
	c.send(query("SELECT 1"+strings.Repeat("+1", 999)+" a"), raw("Q\x7f\x00\x00\x00SELECT"))
	c.expect("ready I; fields a:23/0; row 1000; SELECT 1; ready I; FATAL 08P01; closed")
}
