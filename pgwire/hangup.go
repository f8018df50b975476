package pgwire

import (
	"net"
	"syscall"

	"golang.org/x/sys/unix"
)

// hasHungUp reports whether the peer has closed its end, without reading.
func hasHungUp(socket net.Conn) (hungUp bool) {
	withDescriptor, ok := socket.(syscall.Conn)
	if !ok {
		return false
	}
	raw, err := withDescriptor.SyscallConn()
	if err == nil {
		err = raw.Control(func(fd uintptr) {
			polled := []unix.PollFd{{Fd: int32(fd), Events: pollPeerClosed}}
			_, pollErr := unix.Poll(polled, 0)
			hungUp = pollErr == nil && polled[0].Revents&(pollPeerClosed|unix.POLLHUP|unix.POLLERR) != 0
		})
	}
	return hungUp || err != nil
}
