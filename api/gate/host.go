package gate

import (
	"net"
	"net/netip"
	"strings"
)

// IsLoopbackHost reports whether a request's Host can name no other machine. A web page's own name can be made to resolve to this one.
func IsLoopbackHost(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	if strings.EqualFold(strings.TrimSuffix(host, "."), "localhost") {
		return true
	}
	address, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return err == nil && (address.IsLoopback() || address.IsUnspecified())
}
