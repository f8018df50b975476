package flightsql

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"

	"pimento/api/gate"
	"pimento/engine"
	"pimento/engine/cache"
	"pimento/engine/observe"
	"pimento/sql/pgerror"
)

const (
	authorizationHeader = "authorization"
	databaseHeader      = "database"
	tokenPrefix         = "pimento."
	tokenLifetime       = 24 * time.Hour
)

// call is one request of a client that has been admitted. Its exported methods are those of the Flight service.
type call struct {
	*service
	ctx       context.Context
	principal *gate.Principal
	shown     gate.Credentials
	link      engine.Link
	control   cache.Control
	hasSlot   bool
}

// header returns the last value, which is the one that a client has added to its defaults.
func header(ctx context.Context, name string) string {
	if values := metadata.ValueFromIncomingContext(ctx, name); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

func (s *service) admit(ctx context.Context) (c *call, err error) {
	c = &call{service: s, ctx: ctx, link: engine.Link{FrontEnd: observe.FlightSQL}}
	if p, ok := peer.FromContext(ctx); ok {
		c.link.Client, c.link.Server = p.Addr, p.LocalAddr
		address, isTCP := p.Addr.(*net.TCPAddr)
		c.shown.Local = isTCP && address.IP.IsLoopback()
		if info, isTLS := p.AuthInfo.(credentials.TLSInfo); isTLS {
			c.link.TLS = new(info.State)
		}
	}
	c.shown.Database = header(ctx, databaseHeader)
	if err := s.checkServing(c.link.Client); err != nil {
		return nil, err
	} else if err := c.identify(header(ctx, authorizationHeader)); err != nil {
		return nil, err
	} else if c.principal.Trusted {
		if err := refuseWebPages(ctx); err != nil {
			return nil, err
		}
	}
	s.lobby.Admit(c.link.Client.String())
	c.control, err = c.principal.Control(strings.Join(metadata.ValueFromIncomingContext(ctx, "cache-control"), ","), header(ctx, "spice-cache-key"))
	return c, err
}

func refuseWebPages(ctx context.Context) error {
	if header(ctx, "origin") != "" {
		return pgerror.New(pgerror.InsufficientPrivilege, "a request from a web page needs credentials")
	}
	host := header(ctx, ":authority")
	if plain, err := url.PathUnescape(host); err == nil { // some clients escape brackets and colons
		host = plain
	}
	if host != "" && !gate.IsLoopbackHost(host) {
		return pgerror.New(pgerror.InsufficientPrivilege, "the host %q is not localhost or a loopback address, and the server has no credentials set", host)
	}
	return nil
}

func (c *call) identify(authorization string) (err error) {
	scheme, value, _ := strings.Cut(authorization, " ")
	switch value = strings.TrimSpace(value); {
	case authorization == "":
	case strings.EqualFold(scheme, "Basic"):
		return c.identifyBasic(value)
	case !strings.EqualFold(scheme, "Bearer"):
		return pgerror.New(pgerror.InvalidAuthorizationSpecification, "the authorization header must start with Bearer or Basic")
	case strings.HasPrefix(value, tokenPrefix):
		if err := c.tokens.open(value, &c.shown, time.Now()); err != nil {
			if !c.Gate.HasKey(value) { // a key may start as a token does
				return err
			}
			c.shown.Key = value
		}
	default:
		c.shown.Key = value
	}
	c.principal, err = c.Gate.Admit(c.shown)
	return err
}

// identifyBasic takes an API key as the password of any user, as Spice's clients send it.
func (c *call) identifyBasic(encoded string) error {
	decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "="))
	user, password, ok := strings.Cut(string(decoded), ":")
	if err != nil || !ok {
		return pgerror.New(pgerror.InvalidAuthorizationSpecification, "Basic credentials must be USER:PASSWORD in base64")
	}
	c.shown.Key = password
	if c.principal, err = c.Gate.Admit(c.shown); user == "" || err == nil && !c.principal.Trusted {
		return err
	}
	c.shown.Key, c.shown.User, c.shown.Password = "", user, password
	c.principal, err = c.Gate.Admit(c.shown)
	return err
}

// inDatabase returns the same call in another database.
func (c *call) inDatabase(name string) (_ *call, err error) {
	other := *c
	other.shown.Database = name
	other.principal, err = c.Gate.Admit(other.shown)
	return &other, err
}

// Handshake gives a token for the call's credentials.
func (c *call) Handshake(stream flight.FlightService_HandshakeServer) error {
	token, isToken := strings.CutPrefix(header(c.ctx, authorizationHeader), "Bearer ")
	if !isToken || !strings.HasPrefix(token, tokenPrefix) { // a token cannot prolong itself
		token = c.tokens.seal(c.shown, time.Now().Add(tokenLifetime))
	}
	if err := stream.SendHeader(metadata.Pairs(authorizationHeader, "Bearer "+token)); err != nil {
		return err
	}
	// Clients that send a message want one back, and the others want none.
	if _, err := stream.Recv(); errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return err
	}
	return stream.Send(&flight.HandshakeResponse{Payload: []byte(token)})
}

// tokens seals credentials under a key that only this process has.
type tokens struct{ aead cipher.AEAD }

func newTokens() (tokens, error) {
	key := make([]byte, 32)
	if _, err := rand.Read(key); err != nil {
		return tokens{}, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return tokens{}, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return tokens{aead}, err
}

func (t tokens) seal(shown gate.Credentials, expires time.Time) string {
	const padding = 128 // hides the length of a password
	plain := binary.AppendUvarint(nil, uint64(expires.Unix()))
	for _, part := range []string{shown.Key, shown.User, shown.Password} {
		plain = appendBytes(plain, part)
	}
	plain = append(plain, make([]byte, padding-len(plain)%padding)...)
	return tokenPrefix + base64.RawURLEncoding.EncodeToString(t.aead.Seal(nil, nil, plain, nil))
}

func (t tokens) open(token string, shown *gate.Credentials, now time.Time) error {
	data, err := base64.RawURLEncoding.DecodeString(token[len(tokenPrefix):])
	if err == nil {
		data, err = t.aead.Open(nil, nil, data, nil)
	}
	d := decoder{data: data}
	if err != nil || int64(d.number()) <= now.Unix() {
		return pgerror.New(pgerror.InvalidAuthorizationSpecification, "the bearer token is not valid, or has expired").WithHint("Get another with Handshake.")
	}
	shown.Key, shown.User, shown.Password = string(d.bytes()), string(d.bytes()), string(d.bytes())
	return nil
}
