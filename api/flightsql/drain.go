package flightsql

import (
	"context"
	"net"
	"time"

	"google.golang.org/grpc"

	"pimento/sql/pgerror"
)

const drainPollPeriod = 10 * time.Millisecond

// drain returns when the transactions and then the calls have ended. The end of connections closes those that are left.
func (s *service) drain(connections context.Context, server *grpc.Server) {
	s.isDraining.Store(true)
	// GracefulStop allows no further call, and a transaction needs one to commit.
	for connections.Err() == nil && s.transactions.hasOpen(nil) {
		time.Sleep(drainPollPeriod)
	}
	server.GracefulStop()
}

// checkServing refuses, during a drain, a client that has no transaction to finish.
func (s *service) checkServing(client net.Addr) error {
	if s.isDraining.Load() && !s.transactions.hasOpen(client) {
		return errShuttingDown()
	}
	return nil
}

func errShuttingDown() error {
	return pgerror.New(pgerror.CannotConnectNow, "the server is shutting down")
}

// hasOpen reports whether a connection, or any if that is nil, has a transaction.
func (ts *transactions) hasOpen(client net.Addr) bool {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	for _, t := range ts.byID {
		if client == nil || t.client == client {
			return true
		}
	}
	return false
}
