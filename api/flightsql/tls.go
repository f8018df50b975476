package flightsql

import (
	"bytes"
	"io"
	"net"

	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
)

// tlsHandshakeRecord is the first byte that a TLS client sends.
const tlsHandshakeRecord = 0x16

// optionalTLS serves clients with and without TLS on one port.
type optionalTLS struct {
	credentials.TransportCredentials
}

func (o optionalTLS) ServerHandshake(conn net.Conn) (net.Conn, credentials.AuthInfo, error) {
	first := make([]byte, 1)
	if _, err := io.ReadFull(conn, first); err != nil {
		return nil, nil, err
	}
	chosen := o.TransportCredentials
	if first[0] != tlsHandshakeRecord {
		chosen = insecure.NewCredentials()
	}
	return chosen.ServerHandshake(rewoundConn{conn, io.MultiReader(bytes.NewReader(first), conn)})
}

type rewoundConn struct {
	net.Conn
	reader io.Reader
}

func (c rewoundConn) Read(p []byte) (int, error) { return c.reader.Read(p) }
