package peers

import (
	"io"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
)

// Link is a way to a server on loopback that a test can cut.
type Link struct {
	Port int
	// target is the server's port.
	target atomic.Int64

	mu    sync.Mutex
	isCut bool
	conns []net.Conn
}

// StartLink passes connections on to a port, until the test ends.
func StartLink(t testing.TB, port int) *Link {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	l := &Link{Port: listener.Addr().(*net.TCPAddr).Port}
	l.Redirect(port)
	t.Cleanup(func() {
		_ = listener.Close()
		l.Cut()
	})
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go l.serve(client, int(l.target.Load()))
		}
	}()
	return l
}

func (l *Link) serve(client net.Conn, port int) {
	server, err := net.Dial("tcp", "127.0.0.1:"+strconv.Itoa(port))
	if err != nil {
		_ = client.Close()
		return
	}
	pass := func(to, from net.Conn) {
		if l.track(from) {
			_, _ = io.Copy(to, from) // it ends when either side does
		}
		_, _ = to.Close(), from.Close()
	}
	go pass(server, client)
	pass(client, server)
}

func (l *Link) track(conn net.Conn) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.conns = append(l.conns, conn)
	return !l.isCut
}

// Cut ends the connections, and each new one until Mend.
func (l *Link) Cut() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, conn := range l.conns {
		_ = conn.Close() // most have ended already
	}
	l.isCut, l.conns = true, nil
}

// Mend undoes Cut.
func (l *Link) Mend() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.isCut = false
}

// Redirect passes new connections on to another port, as a failover does.
func (l *Link) Redirect(port int) { l.target.Store(int64(port)) }
