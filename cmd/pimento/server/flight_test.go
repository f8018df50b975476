package server

import (
	"net"
	"strings"
	"testing"

	"github.com/rs/zerolog"
)

func TestTakenFlightAddress(t *testing.T) {
	busy, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = busy.Close() }()
	var logged strings.Builder
	options := serveOptions{flightAddress: busy.Addr().String()}
	if listener, err := listenFlight(options, zerolog.New(&logged)); listener != nil || err != nil || !strings.Contains(logged.String(), "without Flight") {
		t.Errorf("as a default: got %v, %v and the log %q", listener, err, logged.String())
	}
	options.hasFlightFlag = true
	if _, err := listenFlight(options, zerolog.Nop()); err == nil {
		t.Error("as a flag: no error")
	}
}
