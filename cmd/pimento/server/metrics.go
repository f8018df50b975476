package server

import (
	"crypto/tls"
	"errors"
	stdlog "log"
	"net/http"
	"time"

	"github.com/rs/zerolog"

	"pimento/api/gate"
	"pimento/engine/observe"
)

// scrapeTimeout limits each stage of a scrape, and metricsIdleTimeout the wait for the next.
const scrapeTimeout, metricsIdleTimeout = 30 * time.Second, 2 * time.Minute

// newOpenServer returns a server of routes that need no credentials.
func newOpenServer(routes http.Handler, log zerolog.Logger) *http.Server {
	return &http.Server{Handler: routes, MaxHeaderBytes: 64 << 10, ReadTimeout: scrapeTimeout, WriteTimeout: scrapeTimeout, IdleTimeout: metricsIdleTimeout,
		ErrorLog: stdlog.New(observe.Rationed(log), "", 0)}
}

// serveMetrics gives the metrics a port of their own, unless address is empty. It returns
// what the HTTP API is to serve at /metrics, which is nil if they have one, and what closes the port.
func serveMetrics(address string, exporter http.Handler, tlsConfig *tls.Config, requiresTLS bool, log zerolog.Logger) (onAPI http.Handler, stop func(), err error) {
	if address == "" {
		return exporter, func() {}, nil
	}
	listener, err := listen("--metrics", address)
	if err != nil {
		return nil, nil, err
	}
	if requiresTLS {
		listener = tls.NewListener(listener, tlsConfig)
	}
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", exporter)
	server := newOpenServer(routes, log)
	go func() {
		if err := server.Serve(new(gate.Lobby).Watch(listener)); !errors.Is(err, http.ErrServerClosed) {
			log.Error().Err(err).Msg("the metrics port has stopped")
		}
	}()
	log.Info().Stringer("metrics", listener.Addr()).Msg("serving metrics")
	return nil, func() { _ = server.Close() }, nil
}
