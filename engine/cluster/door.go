package cluster

import (
	"context"
	"errors"
	"net"
	"sync"
	"syscall"
	"time"
)

// door divides an executor's port between the scheduler, which speaks HTTP or TLS, and Trino, which speaks PostgreSQL's protocol.
type door struct {
	nodes, visitors *lane
	// start is called once the server of visitors is needed.
	start func(visitors net.Listener) error

	mu     sync.Mutex
	isOpen bool
}

func newDoor(address net.Addr, start func(visitors net.Listener) error) *door {
	return &door{nodes: newLane(address), visitors: newLane(address), start: start}
}

func (d *door) open() (err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.isOpen {
		err = d.start(d.visitors)
		d.isOpen = err == nil
	}
	return err
}

// admit returns once the listener is closed.
func (d *door) admit(listener net.Listener) {
	const retryDelay = 50 * time.Millisecond
	for {
		if conn, err := listener.Accept(); err == nil {
			go d.direct(conn)
		} else if errors.Is(err, net.ErrClosed) {
			return
		} else { // most likely out of file descriptors, which passes
			time.Sleep(retryDelay)
		}
	}
}

func (d *door) direct(conn net.Conn) {
	first, err := peek(conn)
	to := d.nodes
	if err == nil && first == 0 { // of the length of a startup packet
		d.mu.Lock()
		if d.isOpen {
			to = d.visitors
		}
		d.mu.Unlock()
	}
	if err == nil {
		select {
		case to.arrivals <- conn:
			return
		case <-to.ctx.Done():
		}
	}
	_ = conn.Close()
}

// peek leaves the byte in the socket, as a connection that is wrapped can no longer be polled for a hangup.
func peek(conn net.Conn) (byte, error) {
	socket, ok := conn.(syscall.Conn)
	if !ok {
		return 0, errors.ErrUnsupported
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return 0, err
	}
	var first [1]byte
	err = errors.Join(conn.SetReadDeadline(time.Now().Add(silenceTime)), raw.Read(func(fd uintptr) bool {
		_, _, err := syscall.Recvfrom(int(fd), first[:], syscall.MSG_PEEK) // whoever reads next meets any other error
		return err != syscall.EAGAIN
	}), conn.SetReadDeadline(time.Time{}))
	return first[0], err
}

// lane is a net.Listener of the connections that a door sends its way.
type lane struct {
	address  net.Addr
	arrivals chan net.Conn
	ctx      context.Context
	close    context.CancelFunc
}

func newLane(address net.Addr) *lane {
	l := &lane{address: address, arrivals: make(chan net.Conn)}
	l.ctx, l.close = context.WithCancel(context.Background())
	return l
}

func (l *lane) Addr() net.Addr { return l.address }

func (l *lane) Close() error {
	l.close()
	return nil
}

func (l *lane) Accept() (net.Conn, error) {
	select {
	case conn := <-l.arrivals:
		return conn, nil
	case <-l.ctx.Done():
		return nil, net.ErrClosed
	}
}
