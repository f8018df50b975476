package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"

	"github.com/rs/zerolog"

	"pimento/catalog/spicepod"
	"pimento/engine"
	"pimento/engine/cluster"
	"pimento/pgwire"
)

// visitorMemory is for the SQL around a leaf, which only filters. The leaf itself runs on the executor's budget.
const visitorMemory = 64 << 20

// openForTrino returns the PostgreSQL server through which Trino reads an executor's leaves. Its engine is empty, and goes when serve returns.
func openForTrino(executor *cluster.Executor, listener net.Listener) (serve func(context.Context) error, _ error) {
	// Executors may share a directory, but not a port. One that is killed leaves this behind for the next.
	dir := filepath.Join(executor.SpillDir, fmt.Sprint("trino-", listener.Addr().(*net.TCPAddr).Port))
	if err := os.RemoveAll(dir); err != nil {
		return nil, err
	}
	log := executor.Log.Level(max(executor.Log.GetLevel(), zerolog.ErrorLevel))
	db, err := engine.Open(engine.Config{DataDir: dir, MemoryLimit: visitorMemory, ResultsCache: spicepod.ResultsCache{Disabled: true},
		TaskHistory: spicepod.TaskHistory{Disabled: true}, Visitors: executor.Visitor, Log: log})
	if err != nil {
		return nil, err
	}
	wire := pgwire.Config{Log: log}
	if executor.TLS != nil {
		wire.Certificate, wire.RequireTLS = &executor.TLS.Certificates[0], true
	}
	return func(ctx context.Context) error {
		return errors.Join(pgwire.NewServer(db, wire).Serve(ctx, listener), db.Close(), os.RemoveAll(dir))
	}, nil
}
