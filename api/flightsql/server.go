package flightsql

import (
	"context"
	"crypto/tls"
	"net"
	"sync/atomic"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/rs/zerolog"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"

	"pimento/api/gate"
	"pimento/sql/cores"
	"pimento/sql/pgerror"
)

const (
	maxMessageBytes       = 64 << 20
	maxMetadataBytes      = 64 << 10
	maxCallsPerConnection = 256
	connectTimeout        = 10 * time.Second
	// idleLimit is how long a transaction, an upload or a result may wait for its client.
	idleLimit = 10 * time.Minute
)

// Options configures a server.
type Options struct {
	Gate *gate.Gate
	// TLS, if set, is offered. With RequireTLS there is no other way in.
	TLS        *tls.Config
	RequireTLS bool
	// MaxSessions is how many calls may run at once, besides those that the cache answers and those in transactions.
	MaxSessions int
	// DrainTime is how long calls and transactions may go on once Serve's context has ended.
	DrainTime time.Duration
	Log       zerolog.Logger
}

// service is the state that the calls share.
type service struct {
	flight.BaseFlightServer
	Options
	lobby        gate.Lobby
	tokens       tokens
	transactions transactions
	// sessions has a slot for each of MaxSessions.
	sessions chan struct{}
	// isDraining is set once no connection is accepted any more.
	isDraining atomic.Bool
}

// Serve answers calls until the listener fails, or ctx ends and they have drained. When it returns, all calls and transactions have ended.
func Serve(ctx context.Context, listener net.Listener, options Options) (err error) {
	s := &service{Options: options, sessions: make(chan struct{}, options.MaxSessions)}
	if s.tokens, err = newTokens(); err != nil {
		return err
	}
	settings := []grpc.ServerOption{
		grpc.MaxRecvMsgSize(maxMessageBytes), grpc.MaxHeaderListSize(maxMetadataBytes), grpc.MaxConcurrentStreams(maxCallsPerConnection),
		grpc.ConnectionTimeout(connectTimeout), grpc.WaitForHandlers(true),
		// A goroutine that is kept does not grow its stack again for each call.
		grpc.NumStreamWorkers(uint32(4 * cores.Count())),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: time.Minute, Timeout: time.Minute}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: time.Second, PermitWithoutStream: true}),
	}
	if options.TLS != nil {
		security := credentials.NewTLS(options.TLS)
		if !options.RequireTLS {
			security = optionalTLS{security}
		}
		settings = append(settings, grpc.Creds(security))
	}
	server := grpc.NewServer(settings...)
	s.register(server)
	defer s.transactions.endAll()
	defer server.Stop()
	connections, cut := context.WithCancel(context.WithoutCancel(ctx))
	defer cut()
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()
	if err := server.Serve(s.lobby.Watch(watchedListener{listener, connections, s.transactions.abandon})); ctx.Err() == nil {
		return err
	}
	defer time.AfterFunc(options.DrainTime, cut).Stop()
	s.drain(connections, server)
	return nil
}

// awaitSlot returns when the call may start a session. It must then call freeSlot.
func (c *call) awaitSlot(ctx context.Context) (context.Context, error) {
	select {
	case c.sessions <- struct{}{}:
		c.hasSlot = true
		return ctx, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(busyLimit):
		return nil, pgerror.New(pgerror.TooManyConnections, "at most %d Flight SQL calls may run at once", c.MaxSessions)
	}
}

func (c *call) freeSlot() {
	if c.hasSlot {
		c.hasSlot = false
		<-c.sessions
	}
}

// watchedListener reports the client's address when a connection closes. It closes
// them all when ctx ends, since gRPC's Stop would wait for those that have sent nothing yet.
type watchedListener struct {
	net.Listener
	ctx    context.Context
	closed func(client net.Addr)
}

func (l watchedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if tcp, ok := conn.(*net.TCPConn); ok {
		return watchedConn{tcp, l.closed, context.AfterFunc(l.ctx, func() { _ = tcp.Close() })}, nil
	}
	return conn, err
}

type watchedConn struct {
	*net.TCPConn
	closed  func(client net.Addr)
	unwatch func() bool
}

func (c watchedConn) Close() error {
	c.unwatch()
	c.closed(c.RemoteAddr())
	return c.TCPConn.Close()
}
