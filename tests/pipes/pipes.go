// Package pipes connects clients to a server in memory, so that a test of timeouts can run on testing/synctest's clock.
package pipes

import (
	"net"
	"sync"
	"sync/atomic"
)

// Listener's clients seem to be on loopback. Its connections have no buffers: a write waits for a read.
type Listener struct {
	arrivals chan net.Conn
	closed   chan struct{}
	closing  sync.Once
	lastPort atomic.Int32
}

// Listen must be called inside the test's bubble.
func Listen() *Listener { return &Listener{arrivals: make(chan net.Conn), closed: make(chan struct{})} }

// Dial returns once the server has accepted, or else a closed connection.
func (l *Listener) Dial() net.Conn {
	client, server := net.Pipe()
	select {
	case l.arrivals <- addressed{server, loopback(l.lastPort.Add(1))}:
	case <-l.closed:
		_ = server.Close() // never fails
	}
	return client
}

// Accept implements net.Listener.
func (l *Listener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.arrivals:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

// Close implements net.Listener.
func (l *Listener) Close() error {
	l.closing.Do(func() { close(l.closed) })
	return nil
}

// Addr implements net.Listener.
func (*Listener) Addr() net.Addr { return loopback(1) }

func loopback(port int32) net.Addr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: int(port)} }

type addressed struct {
	net.Conn
	client net.Addr
}

func (c addressed) RemoteAddr() net.Addr { return c.client }
