package flightsql

import (
	"context"
	"errors"
	"net"
	"testing"
	"time"
)

func TestShutdownClosesSilentConnections(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	client, err := net.Dial("tcp", listener.Addr().String())
	must(err)
	ctx, shutDown := context.WithCancel(t.Context())
	defer shutDown()
	conn, err := watchedListener{listener, ctx, func(net.Addr) {}}.Accept()
	must(err)
	must(conn.SetReadDeadline(time.Now().Add(time.Minute)))
	shutDown()
	if _, err := conn.Read(make([]byte, 1)); !errors.Is(err, net.ErrClosed) {
		t.Errorf("the read has ended with %v", err)
	}
	must(errors.Join(client.Close(), listener.Close()))
}
