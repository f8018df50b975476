package pgwire

import (
	"crypto/tls"
	"encoding/binary"
	"errors"
	"net"
	"strings"

	"github.com/jackc/pgproto3/v2"

	"pimento/engine"
	"pimento/engine/scram"
	"pimento/sql/parse"
	"pimento/sql/pgerror"
)

// offersTLS reports whether an SSLRequest gets a yes. A Unix socket needs no encryption.
func (c *connection) offersTLS() bool { return c.server.config.Certificate != nil && !c.isUnix() }

func (c *connection) isUnix() bool {
	_, ok := c.socket.(*net.UnixConn)
	return ok
}

func (c *connection) isLocal() bool {
	tcp, ok := c.socket.RemoteAddr().(*net.TCPAddr)
	return ok && tcp.IP.IsLoopback() || c.isUnix()
}

// startTLS accepts an SSLRequest. c.socket stays the bare one, for deadlines and polls.
func (c *connection) startTLS() error {
	if c.in.reader.Buffered() > 0 { // it would pass for encrypted
		return fatal(pgerror.ProtocolViolation, "received unencrypted data after SSL request")
	}
	if _, err := c.socket.Write([]byte{'S'}); err != nil {
		return errConnectionLost()
	}
	encrypted := tls.Server(c.socket, c.server.tls)
	if err := encrypted.Handshake(); err != nil {
		return errConnectionLost().Because(err)
	}
	c.in.reader.Reset(encrypted)
	c.out.writer, c.encrypted = encrypted, encrypted
	return nil
}

// authenticate makes the client prove who it is, unless the engine trusts it.
func (c *connection) authenticate(user string) (engine.Credential, error) {
	if c.server.config.RequireTLS && c.encrypted == nil && !c.isUnix() {
		return engine.Credential{}, pgerror.New(pgerror.InvalidAuthorizationSpecification, "the server accepts only encrypted connections").
			WithHint("Connect with sslmode=require, or a stricter mode.")
	}
	credential := c.server.engine.Credential(user, c.isLocal())
	if credential.Trusted {
		return credential, nil
	}
	err := c.exchangeSCRAM(credential.Verifier)
	if errors.Is(err, scram.ErrWrongPassword) {
		c.server.strangersLog.Info().Str("user", parse.TruncateIdentifier(user)).Stringer("peer", c.socket.RemoteAddr()).Msg("password authentication failed")
		err = pgerror.New(pgerror.InvalidPassword, `password authentication failed for user "%s"`, user)
	}
	return credential, err
}

func (c *connection) exchangeSCRAM(verifier scram.Verifier) error {
	exchange := scram.Exchange{Verifier: verifier}
	if c.encrypted != nil {
		exchange.Binding = scram.CertificateHash(c.server.config.Certificate.Leaf)
	}
	initial, err := c.askSASL(&pgproto3.AuthenticationSASL{AuthMechanisms: exchange.Mechanisms()})
	if err != nil {
		return err
	}
	mechanism, rest, _ := strings.Cut(initial, "\x00")
	if len(rest) < 4 || int(binary.BigEndian.Uint32([]byte(rest[:4]))) != len(rest)-4 {
		return pgerror.New(pgerror.ProtocolViolation, "invalid message format")
	}
	challenge, err := exchange.Challenge(mechanism, rest[4:])
	if err != nil {
		return err
	}
	response, err := c.askSASL(&pgproto3.AuthenticationSASLContinue{Data: []byte(challenge)})
	if err != nil {
		return err
	}
	proof, err := exchange.Verify(response)
	if err == nil {
		c.out.send(&pgproto3.AuthenticationSASLFinal{Data: []byte(proof)})
	}
	return err
}

func (c *connection) askSASL(request pgproto3.BackendMessage) (string, error) {
	c.out.send(request)
	if err := c.out.flush(); err != nil {
		return "", err
	}
	header, err := c.in.take(5)
	if err != nil {
		return "", err
	}
	kind, length := header[0], int64(binary.BigEndian.Uint32(header[1:]))
	switch {
	case kind != 'p':
		return "", pgerror.New(pgerror.ProtocolViolation, "expected SASL response, got message type %d", kind)
	case length < 4 || length > maxSmallMessage:
		return "", pgerror.New(pgerror.ProtocolViolation, "invalid message length")
	}
	body, err := c.in.take(int(length) - 4)
	return string(body), err
}
