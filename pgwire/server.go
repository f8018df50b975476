package pgwire

import (
	"cmp"
	"container/list"
	"context"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"net"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"pimento/engine"
	"pimento/engine/observe"
	"pimento/sql/pgerror"
)

const (
	// DefaultMaxConnections and DefaultStartupTimeout stand for zero in a Config.
	DefaultMaxConnections = 1000
	DefaultStartupTimeout = time.Minute
	// maxArrivals bounds the connections that have not logged in. The oldest gives way to a new one.
	maxArrivals = 1000
	// reservedConnections of the sessions are kept for administrators, unless that leaves none.
	reservedConnections = 3
	// mostShownConnections is the greatest value of the setting max_connections.
	mostShownConnections = 262143
	acceptRetryDelay     = 50 * time.Millisecond
	hangupPollPeriod     = 250 * time.Millisecond
)

// Config holds a Server's settings. Zero values mean the defaults.
type Config struct {
	Log zerolog.Logger
	// MaxConnections bounds the sessions that are open at once.
	MaxConnections int
	// StartupTimeout is how long a client may take to log in.
	StartupTimeout time.Duration
	// Certificate, unless nil, is offered to clients that ask for TLS. Its Leaf must be set.
	Certificate *tls.Certificate
	// RequireTLS refuses logins over TCP that are not encrypted.
	RequireTLS bool
	// DrainTime is how long statements and transactions may go on once Serve's context has ended.
	DrainTime time.Duration
}

// Server serves an engine to PostgreSQL clients.
type Server struct {
	engine *engine.Engine
	config Config
	tls    *tls.Config
	// strangersLog is for what clients can cause without logging in.
	strangersLog zerolog.Logger
	// isDraining is set once no connection is accepted any more.
	isDraining atomic.Bool

	mu          sync.Mutex
	connections map[*connection]struct{}
	// arrivals holds the connections that have not logged in, oldest first, and sessions counts the others.
	arrivals list.List
	sessions int
	// byProcessID holds the connections that a CancelRequest can name.
	byProcessID map[int32]*connection
}

// NewServer returns a Server of e.
func NewServer(e *engine.Engine, config Config) *Server {
	config.MaxConnections = cmp.Or(config.MaxConnections, DefaultMaxConnections)
	config.StartupTimeout = cmp.Or(config.StartupTimeout, DefaultStartupTimeout)
	s := &Server{engine: e, config: config, strangersLog: observe.Rationed(config.Log),
		connections: map[*connection]struct{}{}, byProcessID: map[int32]*connection{}}
	if config.Certificate != nil {
		s.tls = &tls.Config{Certificates: []tls.Certificate{*config.Certificate}, MinVersion: tls.VersionTLS12,
			SessionTicketsDisabled: true, NextProtos: []string{"postgresql"}}
	}
	return s
}

// Serve accepts connections until ctx ends or a listener is closed. It then ends each
// connection with 57P01, once that is idle or after DrainTime, and returns when all their sessions are closed.
func (s *Server) Serve(ctx context.Context, listeners ...net.Listener) error {
	serving, shutDown := context.WithCancelCause(context.WithoutCancel(ctx))
	var running, watching sync.WaitGroup
	defer watching.Wait()
	defer running.Wait()
	defer shutDown(errShutdown())
	defer s.drain(&running)
	s.describe(listeners)
	watching.Go(func() { s.watchForHangups(serving) })
	accepting, ctx := errgroup.WithContext(ctx)
	for _, listener := range listeners {
		accepting.Go(func() error {
			return s.accept(ctx, listener, func(socket net.Conn) { running.Go(newConnection(serving, s, socket).serve) })
		})
	}
	return accepting.Wait()
}

// describe has the settings that tell of the server say how it runs.
func (s *Server) describe(listeners []net.Listener) {
	s.engine.Describe("max_connections", strconv.Itoa(min(s.config.MaxConnections, mostShownConnections)))
	s.engine.Describe("ssl", strconv.FormatBool(s.tls != nil))
	for _, listener := range listeners {
		switch address := listener.Addr().(type) {
		case *net.TCPAddr:
			s.engine.Describe("listen_addresses", address.IP.String())
			s.engine.Describe("port", strconv.Itoa(address.Port))
		case *net.UnixAddr:
			s.engine.Describe("unix_socket_directories", filepath.Dir(address.Name))
		}
	}
}

func (s *Server) accept(ctx context.Context, listener net.Listener, start func(net.Conn)) error {
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()
	for {
		socket, err := listener.Accept()
		switch {
		case err == nil:
			start(socket)
		case ctx.Err() != nil:
			return nil
		case errors.Is(err, net.ErrClosed):
			return err
		default: // most likely out of file descriptors, which passes
			s.strangersLog.Warn().Err(err).Msg("could not accept a connection")
			time.Sleep(acceptRetryDelay)
		}
	}
}

func errTooManyClients() error {
	return fatal(pgerror.TooManyConnections, "sorry, too many clients already")
}

func (s *Server) add(c *connection) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.arrivals.Len() >= maxArrivals {
		s.arrivals.Remove(s.arrivals.Front()).(*connection).stop(errTooManyClients())
	}
	s.connections[c], c.arrival = struct{}{}, s.arrivals.PushBack(c)
}

// admit gives c one of the places for sessions.
func (s *Server) admit(c *connection, reserved bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if free := s.config.MaxConnections - s.sessions; free <= 0 {
		return errTooManyClients()
	} else if free <= reservedConnections && !reserved && s.config.MaxConnections > reservedConnections {
		return fatal(pgerror.TooManyConnections, "remaining connection slots are reserved for roles with the SUPERUSER attribute")
	}
	s.arrivals.Remove(c.arrival)
	s.sessions++
	c.admitted = true
	return nil
}

func (s *Server) allowCancel(c *connection) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.byProcessID[c.session.ProcessID()] = c
}

func (s *Server) remove(c *connection) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.connections, c)
	s.arrivals.Remove(c.arrival)
	if c.admitted {
		s.sessions--
	}
	if c.session != nil {
		delete(s.byProcessID, c.session.ProcessID())
	}
}

// cancel serves a CancelRequest. A wrong key does nothing, and says nothing.
func (s *Server) cancel(processID int32, secret []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.byProcessID[processID]; c != nil && subtle.ConstantTimeCompare(c.secret[:], secret) == 1 {
		c.session.Cancel()
	}
}

// watchForHangups stops the work of clients that are gone. It acts on the second
// poll that says so, which lets a client send a quick statement and close at once.
func (s *Server) watchForHangups(ctx context.Context) {
	ticker := time.NewTicker(hangupPollPeriod)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		s.mu.Lock()
		for c := range s.connections {
			if c.hungUp {
				c.stop(errConnectionLost())
			} else if c.busy.Load() {
				c.hungUp = hasHungUp(c.socket)
			}
		}
		s.mu.Unlock()
	}
}
