package http

import (
	"cmp"
	"context"
	"crypto/tls"
	_ "embed"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/pprof"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"pimento/api/gate"
	"pimento/api/jobs"
	"pimento/catalog/spicepod"
	"pimento/engine/observe"
	"pimento/engine/refresh"
	"pimento/sql/pgerror"
)

// Limits on what a client may hold.
const (
	maxHeaderBytes    = 64 << 10
	maxBodyBytes      = 16 << 20
	readHeaderTimeout = 10 * time.Second
	readTimeout       = 30 * time.Second
	writeTimeout      = time.Minute
	idleTimeout       = 2 * time.Minute
	// lastWordsTimeout is how long a client has to take what is left of a response that has been cancelled.
	lastWordsTimeout = time.Second
	// net/http skips up to maxSkippedBytes of a body that has been refused. A longer one is skipped for up to lingerTimeout.
	maxSkippedBytes = 256 << 10
	lingerTimeout   = 10 * time.Second
	drainPollPeriod = 10 * time.Millisecond
)

//go:embed openapi.json
var openAPI string

// Options configure the API.
type Options struct {
	// Gate returns nil while queries are not being served.
	Gate func() *gate.Gate
	// Datasets is called only once Gate has returned one. It may be nil.
	Datasets func() *refresh.Manager
	// Jobs too is called only once Gate has returned one.
	Jobs func() *jobs.Store
	// TLS, unless nil, is offered beside plain HTTP. RequireTLS then leaves plain HTTP only the open routes.
	TLS        *tls.Config
	RequireTLS bool
	// AllowedOrigins are those whose pages may send requests with credentials. "*" is any.
	AllowedOrigins []string
	// MaxSessions is how many requests may run at once, besides those that the cache answers.
	MaxSessions  int
	ResultsCache spicepod.ResultsCache
	Metrics      http.Handler // serves /metrics without credentials, unless nil
	Pprof        bool         // serve Go's profiles under /debug/pprof/
	Log          zerolog.Logger
}

// Server serves the API.
type Server struct {
	options Options
	http    *http.Server
	// cacheControl is that of responses which the cache has a part in, or nil.
	cacheControl []string
	decoded      decodedBodies
	lobby        gate.Lobby
	// sessions has an element for each session.
	sessions chan struct{}
	// running counts the requests that are being answered.
	running atomic.Int64
	// engineUse is read-locked by each request while it uses the engine, and locked for good by Drain.
	engineUse sync.RWMutex
	cancel    context.CancelCauseFunc
}

// NewServer returns a server that is not yet listening.
func NewServer(options Options) *Server {
	ctx, cancel := context.WithCancelCause(context.Background())
	s := &Server{options: options, sessions: make(chan struct{}, options.MaxSessions), cancel: cancel}
	if c := options.ResultsCache; c.StaleWindow > 0 {
		s.cacheControl = []string{fmt.Sprintf("private, max-age=%d, stale-while-revalidate=%d",
			cmp.Or(c.ItemTTL, spicepod.DefaultItemTTL)/time.Second, c.StaleWindow/time.Second)}
	}
	mux := http.NewServeMux()
	for pattern, handler := range s.routes() {
		mux.HandleFunc(pattern, handler)
	}
	s.http = &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			s.running.Add(1)
			defer s.running.Add(-1)
			mux.ServeHTTP(w, r)
		}),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		MaxHeaderBytes:    maxHeaderBytes,
		ReadHeaderTimeout: readHeaderTimeout,
		ReadTimeout:       readTimeout,
		IdleTimeout:       idleTimeout,
		ErrorLog:          log.New(observe.Rationed(options.Log), "", 0),
	}
	return s
}

func (s *Server) routes() map[string]http.HandlerFunc {
	routes := map[string]http.HandlerFunc{
		"GET /health": func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, "ok") },
		"GET /v1/ready": func(w http.ResponseWriter, _ *http.Request) {
			if s.options.Gate() != nil && (s.options.Datasets == nil || s.options.Datasets().Ready()) {
				reply(w, http.StatusOK, "ready")
			} else {
				reply(w, http.StatusServiceUnavailable, "not ready")
			}
		},
		"GET /openapi.json": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, openAPI) // fails only if the client has left
		},
		"POST /v1/sql":    s.serveSQL,
		"OPTIONS /v1/sql": s.preflight("POST"),

		"GET /v1/datasets": s.serveDatasets,
		"POST /v1/datasets/{name}/acceleration/refresh": s.serveRefresh,
		"POST /v1/datasets/{name}/cdc":                  s.servePush,
	}
	s.addQueryRoutes(routes)
	if s.options.Metrics != nil {
		routes["GET /metrics"] = func(w http.ResponseWriter, r *http.Request) {
			// Only a few scrapes run at once, so one that is not read must not keep its place.
			_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(writeTimeout)) // fails only if the connection is closed
			s.options.Metrics.ServeHTTP(w, r)
		}
	}
	if s.options.Pprof {
		routes["/debug/pprof/"] = s.protected(pprof.Index)
		routes["/debug/pprof/profile"] = s.protected(pprof.Profile)
		routes["/debug/pprof/symbol"] = s.protected(pprof.Symbol)
		routes["/debug/pprof/trace"] = s.protected(pprof.Trace)
	}
	return routes
}

// Serve returns http.ErrServerClosed after Close.
func (s *Server) Serve(listener net.Listener) error {
	if listener = s.lobby.Watch(listener); s.options.TLS != nil {
		listener = newMixedListener(listener, s.options.TLS)
	}
	return s.http.Serve(listener)
}

// Drain lets the requests under way go on until ctx ends, and then cancels them. It returns when none uses the engine or ever will.
// Gate must return nil by then. It may be called once.
func (s *Server) Drain(ctx context.Context) {
	for s.running.Load() > 0 && ctx.Err() == nil {
		time.Sleep(drainPollPeriod)
	}
	s.cancel(pgerror.New(pgerror.AdminShutdown, "terminating connection due to administrator command"))
	s.engineUse.Lock()
}

// Close stops listening, gives the last responses a moment, and ends all connections.
func (s *Server) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), lastWordsTimeout)
	defer cancel()
	if s.http.Shutdown(ctx) == nil {
		return nil
	}
	return s.http.Close()
}

func reply(w http.ResponseWriter, status int, text string) {
	text = strings.ToValidUTF8(text, "\uFFFD") // it may quote the request
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Content-Length", strconv.Itoa(len(text)))
	w.WriteHeader(status)
	_, _ = io.WriteString(w, text) // fails only if the client has left
}
