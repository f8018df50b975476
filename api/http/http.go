// Package http serves Pimento's HTTP API.
//
// The server listens from before recovery until after shutdown, so /health
// tells that the process lives, and /v1/ready whether it takes queries.
package http

import (
	"crypto/tls"
	"io"
	"log"
	"net/http"
	"net/http/pprof"
	"time"

	"github.com/rs/zerolog"
)

// Limits on clients that hold a connection without using it.
const (
	readHeaderTimeout = 10 * time.Second
	idleTimeout       = 2 * time.Minute
)

// Options configure the API.
type Options struct {
	Ready      func() bool // reports whether queries are being served
	Pprof      bool        // serve Go's profiles under /debug/pprof/
	TLS        *tls.Config
	RequireTLS bool
	Metrics    http.Handler // serves /metrics without credentials, unless nil
	Log        zerolog.Logger
}

// NewServer returns the API's server, which is not yet listening.
func NewServer(options Options) *http.Server {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /health", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, "ok")
	})
	routes.HandleFunc("GET /v1/ready", func(w http.ResponseWriter, _ *http.Request) {
		if options.Ready() {
			reply(w, http.StatusOK, "ready")
		} else {
			reply(w, http.StatusServiceUnavailable, "not ready")
		}
	})
	if options.Metrics != nil {
		routes.Handle("GET /metrics", options.Metrics)
	}
	if options.Pprof {
		routes.HandleFunc("/debug/pprof/", pprof.Index)
		routes.HandleFunc("/debug/pprof/profile", pprof.Profile)
		routes.HandleFunc("/debug/pprof/symbol", pprof.Symbol)
		routes.HandleFunc("/debug/pprof/trace", pprof.Trace)
	}
	return &http.Server{
		Handler:           routes,
		ReadHeaderTimeout: readHeaderTimeout,
		IdleTimeout:       idleTimeout,
		ErrorLog:          log.New(options.Log, "", 0),
	}
}

func reply(w http.ResponseWriter, status int, text string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, text) // fails only if the client has left
}
