package pgwire

import (
	"io"
	"net"
	"sync/atomic"
	"syscall"
	"time"

	"pimento/sql/cores"
)

// A thread that sleeps on a socket takes longer to wake than a lookup takes to run. So a connection
// whose client answers at once polls for the next message for a moment first, while cores are free.
const (
	pollTime = 50 * time.Microsecond
	// After a poll that finds nothing, twice as many reads as before go without one, up to maxPollPause.
	maxPollPause = 1024
)

var (
	polling    atomic.Int32
	maxPolling = int32(cores.Count() / 2)
)

// eagerReader reads a socket, with such polls.
type eagerReader struct {
	socket net.Conn
	raw    syscall.RawConn
	// skips is how many reads are left before the next poll, and pause what it was after the last.
	skips, pause int

	// poll is r.pollOnce, made once. It fills buffer and sets count.
	poll   func(fd uintptr) bool
	buffer []byte
	count  int
}

func newEagerReader(socket net.Conn) io.Reader {
	if conn, ok := socket.(syscall.Conn); ok {
		if raw, err := conn.SyscallConn(); err == nil {
			r := &eagerReader{socket: socket, raw: raw}
			r.poll = r.pollOnce
			return r
		}
	}
	return socket
}

func (r *eagerReader) Read(p []byte) (int, error) {
	if r.skips > 0 {
		r.skips--
		return r.socket.Read(p)
	}
	if r.buffer, r.count = p, 0; polling.Add(1) <= maxPolling {
		_ = r.raw.Read(r.poll) // the plain read meets any error, or the end, again
	}
	polling.Add(-1)
	if r.buffer = nil; r.count > 0 {
		r.pause /= 2
		return r.count, nil
	}
	r.pause = min(2*r.pause+1, maxPollPause)
	r.skips = r.pause
	return r.socket.Read(p)
}

// pollOnce reads until something comes or pollTime is over. The socket does not block.
func (r *eagerReader) pollOnce(fd uintptr) bool {
	for start := time.Now(); ; {
		count, err := syscall.Read(int(fd), r.buffer)
		if r.count = count; err != syscall.EAGAIN || time.Since(start) > pollTime {
			return true
		}
		cores.Yield() // the client may be waiting for this one
	}
}
