package pgwire

import "golang.org/x/sys/unix"

const pollPeerClosed = unix.POLLRDHUP
