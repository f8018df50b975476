package server

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strconv"

	"github.com/rs/zerolog"

	"pimento/api/gate"
	"pimento/engine/cluster"
)

// serveExecutor runs an executor until ctx ends. It reads no spicepod: each task brings all that it needs.
func serveExecutor(ctx context.Context, options serveOptions, log zerolog.Logger) error {
	KeepFilesPrivate()
	warnOfOpenSecrets(log, options.cluster.key)
	limit, err := memoryLimit(options.memoryLimit, 0)
	if err != nil {
		return err
	}
	n, err := options.cluster.listen()
	if err != nil {
		return err
	}
	defer func() { _ = n.listener.Close() }()
	scheduler, schedulerErr := nodeAddress("--scheduler-address", options.cluster.scheduler, defaultNodePort)
	address, err := nodeAddress("--node-advertise-address", options.cluster.advertise, strconv.Itoa(n.listener.Addr().(*net.TCPAddr).Port))
	if err := cmp.Or(schedulerErr, err); err != nil {
		return err
	} else if err := os.MkdirAll(options.dataDir, 0o700); err != nil {
		return fmt.Errorf("--data-dir: %w", err)
	}
	executor := cluster.NewExecutor(cluster.ExecutorConfig{Address: address, Scheduler: scheduler, TLS: n.tls, MemoryLimit: limit, SpillDir: options.dataDir,
		OpenForTrino: openForTrino, Log: log})
	ready := log.Info().Stringer("node", n.listener.Addr())
	if options.hasHTTPFlag { // several nodes on one machine would collide at the default
		listener, err := listen("--http", options.httpAddress)
		if err != nil {
			return err
		}
		server := newOpenServer(probes(executor), log)
		defer func() { _ = server.Close() }()
		go func() { _ = server.Serve(new(gate.Lobby).Watch(listener)) }() // a probe then fails, which says enough
		ready.Stringer("http", listener.Addr())
	}
	go releaseWhenIdle(ctx)
	ready.Str("role", executorRole).Msg("ready")
	return executor.Serve(ctx, n.listener)
}

func probes(executor *cluster.Executor) http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /health", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok") })
	routes.HandleFunc("GET /v1/ready", func(w http.ResponseWriter, _ *http.Request) {
		if !executor.IsJoined() {
			w.WriteHeader(http.StatusServiceUnavailable)
			_, _ = io.WriteString(w, "not ")
		}
		_, _ = io.WriteString(w, "ready")
	})
	return routes
}
