package pgwire

import (
	"cmp"
	"context"
	"crypto/subtle"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"pimento/engine"
	"pimento/sql/pgerror"
)

const (
	defaultMaxConnections = 1000
	defaultStartupTimeout = time.Minute
	// spareConnections may be open beyond the limit, to cancel or to be refused.
	spareConnections = 1000
	acceptRetryDelay = 50 * time.Millisecond
	hangupPollPeriod = 250 * time.Millisecond
)

// Config holds a Server's settings. Zero values mean the defaults.
type Config struct {
	Log zerolog.Logger
	// MaxConnections bounds the sessions that are open at once.
	MaxConnections int
	// StartupTimeout is how long a client may take to log in.
	StartupTimeout time.Duration
}

// Server serves an engine to PostgreSQL clients.
type Server struct {
	engine *engine.Engine
	config Config

	mu          sync.Mutex
	connections map[*connection]struct{}
	// sessions counts the connections that are logged in or logging in.
	sessions int
	// byProcessID holds the connections that a CancelRequest can name.
	byProcessID map[int32]*connection
}

// NewServer returns a Server of e.
func NewServer(e *engine.Engine, config Config) *Server {
	config.MaxConnections = cmp.Or(config.MaxConnections, defaultMaxConnections)
	config.StartupTimeout = cmp.Or(config.StartupTimeout, defaultStartupTimeout)
	return &Server{engine: e, config: config, connections: map[*connection]struct{}{}, byProcessID: map[int32]*connection{}}
}

// Serve accepts connections until ctx ends or the listener is closed. It then
// ends each connection with 57P01, and returns once all their sessions are closed.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	serving, shutDown := context.WithCancelCause(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	defer running.Wait()
	defer shutDown(fatal(pgerror.AdminShutdown, "terminating connection due to administrator command"))
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()
	running.Go(func() { s.watchForHangups(serving) })
	for {
		socket, err := listener.Accept()
		switch {
		case err == nil:
			c := newConnection(serving, s, socket)
			running.Go(c.serve)
		case ctx.Err() != nil:
			return nil
		case errors.Is(err, net.ErrClosed):
			return err
		default: // most likely out of file descriptors, which passes
			s.config.Log.Warn().Err(err).Msg("could not accept a connection")
			time.Sleep(acceptRetryDelay)
		}
	}
}

func errTooManyClients() error {
	return fatal(pgerror.TooManyConnections, "sorry, too many clients already")
}

func (s *Server) add(c *connection) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.connections) >= s.config.MaxConnections+spareConnections {
		return errTooManyClients()
	}
	s.connections[c] = struct{}{}
	return nil
}

// admit gives c one of the places for sessions.
func (s *Server) admit(c *connection) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sessions >= s.config.MaxConnections {
		return errTooManyClients()
	}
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
