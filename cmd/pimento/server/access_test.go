package server

import (
	"net"
	"testing"
)

func TestOnlyLoopbackNeedsNoPassword(t *testing.T) {
	for ip, isLoopback := range map[string]bool{"127.0.0.1": true, "::1": true, "": false, "0.0.0.0": false, "::": false, "192.0.2.1": false} {
		address := &net.TCPAddr{IP: net.ParseIP(ip)}
		if err := checkReach(address, false); (err == nil) != isLoopback {
			t.Errorf("%s without a password: got %v", address, err)
		}
		if err := checkReach(address, true); err != nil {
			t.Errorf("%s with a password: got %v", address, err)
		}
	}
}
