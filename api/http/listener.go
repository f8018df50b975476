package http

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"sync"
	"time"
)

// tlsHandshake is the first byte of a TLS connection, and of no HTTP method.
const tlsHandshake = 0x16

// mixedListener takes both TLS and plain connections, as the PostgreSQL port does.
type mixedListener struct {
	net.Listener
	config   *tls.Config
	accepted chan accepted
	closed   chan struct{}
	closing  sync.Once
}

type accepted struct {
	conn net.Conn
	err  error
}

func newMixedListener(inner net.Listener, config *tls.Config) *mixedListener {
	l := &mixedListener{Listener: inner, config: config.Clone(), accepted: make(chan accepted), closed: make(chan struct{})}
	l.config.NextProtos = []string{"http/1.1"}
	go func() {
		for {
			// After an error, it is the caller of Accept that waits before it tries again.
			if conn, err := inner.Accept(); err == nil {
				go l.classify(conn)
			} else if !l.offer(accepted{err: err}) {
				return
			}
		}
	}()
	return l
}

func (l *mixedListener) classify(socket net.Conn) {
	first := make([]byte, 1)
	err := socket.SetReadDeadline(time.Now().Add(readHeaderTimeout))
	if err == nil {
		_, err = io.ReadFull(socket, first)
	}
	var conn net.Conn = &peekedConn{socket, first}
	if first[0] == tlsHandshake {
		conn = tls.Server(conn, l.config)
	}
	if err != nil || !l.offer(accepted{conn: conn}) {
		_ = socket.Close()
	}
}

func (l *mixedListener) offer(a accepted) bool {
	select {
	case l.accepted <- a:
		return true
	case <-l.closed:
		return false
	}
}

func (l *mixedListener) Accept() (net.Conn, error) {
	select {
	case a := <-l.accepted:
		return a.conn, a.err
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *mixedListener) Close() error {
	l.closing.Do(func() { close(l.closed) })
	return l.Listener.Close()
}

// peekedConn gives back what has been read from it.
type peekedConn struct {
	net.Conn
	peeked []byte
}

func (c *peekedConn) Read(p []byte) (int, error) {
	if len(c.peeked) == 0 {
		return c.Conn.Read(p)
	}
	n := copy(p, c.peeked)
	c.peeked = c.peeked[n:]
	return n, nil
}

// CloseWrite lets net/http deliver a refusal to a client that is still sending.
func (c *peekedConn) CloseWrite() error {
	if socket, ok := c.Conn.(*net.TCPConn); ok {
		return socket.CloseWrite()
	}
	return errors.ErrUnsupported
}
