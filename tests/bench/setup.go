package main

import (
	"context"
	"errors"
	"log"
	"os"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/tests/peers"
	"pimento/tests/server"
)

// setup has what a suite has started, until the suite ends. After its first error it starts nothing more.
type setup struct {
	ctx      context.Context
	err      error
	cleanups []func() error
}

func (s *setup) close() (err error) {
	for _, cleanup := range slices.Backward(s.cleanups) {
		err = errors.Join(err, cleanup())
	}
	s.cleanups = nil
	return err
}

// start returns the zero value if there has been an error.
func start[T any](s *setup, open func() (T, error), end func(T) error) (started T) {
	if s.err == nil {
		if started, s.err = open(); s.err == nil {
			s.cleanups = append(s.cleanups, func() error { return end(started) })
		}
	}
	return started
}

func (s *setup) directory() string {
	return start(s, func() (string, error) { return os.MkdirTemp("", "pimento-bench-") }, os.RemoveAll)
}

// pimento starts a server whose URLs turn the results cache off. Its value can be used after an error, but reaches nothing.
func (s *setup) pimento(dataDir string, flags ...string) *server.Server {
	started := start(s, func() (*server.Server, error) { return server.Launch(dataDir, append(flags, "--pprof")...) }, (*server.Server).Terminate)
	if s.err != nil {
		return &server.Server{}
	}
	log.Printf("Pimento's profiles are at http://%s/debug/pprof/", started.HTTPAddr)
	return started.Uncached()
}

// postgres starts the peer, and is otherwise like pimento.
func (s *setup) postgres(settings ...string) *peers.Cluster {
	started := start(s, func() (*peers.Cluster, error) {
		postgres, err := peers.FindPostgres(peers.SpeedPeer)
		if err != nil {
			return nil, err
		}
		return postgres.Start(settings...)
	}, (*peers.Cluster).Close)
	if s.err != nil {
		return &peers.Cluster{}
	}
	return started
}

func (s *setup) connect(url string) *pgconn.PgConn {
	return start(s, func() (*pgconn.PgConn, error) { return pgconn.Connect(s.ctx, url) }, func(conn *pgconn.PgConn) error {
		_ = conn.Close(s.ctx) // its server may be gone
		return nil
	})
}

func (s *setup) exec(conn *pgconn.PgConn, statements ...string) {
	if s.err == nil {
		_, s.err = timeStatements(s.ctx, conn, statements...)
	}
}

// withSetup makes a suite of a function that needs one.
func withSetup(run func(*setup, options) error) func(context.Context, options) error {
	return func(ctx context.Context, o options) error {
		s := &setup{ctx: ctx}
		err := run(s, o)
		return errors.Join(err, s.close())
	}
}
