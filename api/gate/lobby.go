package gate

import (
	"container/list"
	"net"
	"sync"
)

// maxStrangers bounds the memory and the file handles that clients without credentials can hold on one port.
const maxStrangers = 4096

// Lobby holds the connections of a port on which no request has been admitted. The oldest is closed to make room for a new one.
//
// It does not wrap them, since servers look for their own type. So one that has ended stays until it is the oldest.
type Lobby struct {
	mu        sync.Mutex
	strangers list.List
	byAddress map[string]*list.Element
}

// Watch returns a listener whose connections enter the lobby.
func (l *Lobby) Watch(listener net.Listener) net.Listener { return lobbyListener{listener, l} }

// Admit lets the connection from an address stay.
func (l *Lobby) Admit(address string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.take(address)
}

// take needs the lock. It returns nil if the address has no connection here.
func (l *Lobby) take(address string) net.Conn {
	place := l.byAddress[address]
	if place == nil {
		return nil
	}
	delete(l.byAddress, address)
	return l.strangers.Remove(place).(net.Conn)
}

// enter returns the connection that gives way, or nil.
func (l *Lobby) enter(conn net.Conn) (replaced net.Conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	address := conn.RemoteAddr().String()
	if l.byAddress == nil {
		l.byAddress = map[string]*list.Element{}
	} else if replaced = l.take(address); l.strangers.Len() == maxStrangers {
		replaced = l.take(l.strangers.Front().Value.(net.Conn).RemoteAddr().String())
	}
	l.byAddress[address] = l.strangers.PushBack(conn)
	return replaced
}

type lobbyListener struct {
	net.Listener
	lobby *Lobby
}

func (l lobbyListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err == nil {
		if replaced := l.lobby.enter(conn); replaced != nil {
			_ = replaced.Close() // it may have ended long ago
		}
	}
	return conn, err
}
