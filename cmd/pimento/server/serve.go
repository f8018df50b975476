package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"net/http"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"pimento/api/flightsql"
	"pimento/api/gate"
	httpapi "pimento/api/http"
	"pimento/api/jobs"
	"pimento/api/metrics"
	"pimento/catalog/spicepod"
	"pimento/engine"
	"pimento/engine/refresh"
	"pimento/pgwire"
	"pimento/sql/cores"
)

type serveOptions struct {
	welcome Welcome

	dataDir     string
	pgAddress   string
	httpAddress string
	spicepod    string
	memoryLimit string
	metrics     string
	pprof       bool
	access      accessOptions
	async       asyncOptions
	shutdown    shutdownOptions
	// logMinDuration is negative if no statement is logged.
	logMinDuration time.Duration
	hasLevelFlag   bool

	flightAddress string
	hasFlightFlag bool
	hasHTTPFlag   bool
	cluster       clusterOptions
}

// serve runs the server until ctx ends. The data is opened last, so that a
// mistake in a flag or the spicepod leaves nothing behind.
func serve(ctx context.Context, options serveOptions, log zerolog.Logger) error {
	KeepFilesPrivate()
	warnOfOpenSecrets(log, options.access.passwordFile, options.access.keyFile, options.cluster.key)
	pod, err := LoadPod(options.spicepod, log)
	if err != nil {
		return err
	} else if pod.Runtime.Verbose && !options.hasLevelFlag {
		log = log.Level(zerolog.DebugLevel)
	}
	cores.AddSpareThread()
	limit, err := memoryLimit(options.memoryLimit, pod.Runtime.MemoryLimit)
	if err != nil {
		return err
	}
	async, err := options.async.config()
	if err != nil {
		return err
	}
	password, err := options.access.password()
	if err != nil {
		return err
	}
	wire, err := options.access.serverConfig(pod.Certificate)
	if err != nil {
		return err
	}
	if wire.DrainTime, err = options.shutdown.drainTime(pod.Runtime.ShutdownTimeout); err != nil {
		return err
	}
	ctx, shutDown := context.WithCancel(ctx)
	defer shutDown()
	// As in Spice, runtime.tls leaves HTTP and Flight SQL no way in but TLS.
	tlsConfig, requiresTLS := apiTLS(wire.Certificate), wire.RequireTLS || pod.Certificate != nil
	pgListener, err := listenIf("--pg", options.pgAddress, func(address *net.TCPAddr) error { return checkReach(address, password != "") })
	if err != nil {
		return err
	}
	defer func() { _ = pgListener.Close() }()
	address, listeners := pgListener.Addr().(*net.TCPAddr), []net.Listener{pgListener}
	if options.access.socketDir != "" {
		socket, err := listenUnix(options.access.socketDir, address.Port)
		if err != nil {
			return err
		}
		defer func() { _ = socket.Close() }()
		listeners = append(listeners, socket)
	}
	var own node
	var scheduling *spicepod.Scheduler
	if options.cluster.role == schedulerRole {
		if own, err = options.cluster.listen(); err != nil {
			return err
		}
		defer func() { _ = own.listener.Close() }()
		scheduling = cmp.Or(pod.Runtime.Scheduler, &spicepod.DefaultScheduler)
	} else if pod.Runtime.Scheduler != nil {
		log.Warn().Msg("runtime.scheduler has no effect without --role scheduler")
	}
	exporter := metrics.New(log)
	metricsOnAPI, stopMetrics, err := serveMetrics(options.metrics, exporter, tlsConfig, requiresTLS, log)
	if err != nil {
		return err
	}
	defer stopMetrics()
	flightListener, err := listenFlight(options, log)
	if err != nil {
		return err
	} else if flightListener != nil {
		defer func() { _ = flightListener.Close() }()
	}
	httpListener, err := listen("--http", options.httpAddress)
	if err != nil {
		return err
	}

	var opened atomic.Pointer[gate.Gate]
	var datasets *refresh.Manager // set before opened
	var queries *jobs.Store       // likewise
	httpServer := httpapi.NewServer(httpapi.Options{
		Gate: func() *gate.Gate {
			if ctx.Err() != nil {
				return nil
			}
			return opened.Load()
		},
		Datasets:       func() *refresh.Manager { return datasets },
		Jobs:           func() *jobs.Store { return queries },
		AllowedOrigins: pod.AllowedOrigins,
		MaxSessions:    wire.MaxConnections,
		ResultsCache:   pod.ResultsCache,
		TLS:            tlsConfig,
		RequireTLS:     requiresTLS,
		Metrics:        metricsOnAPI,
		Pprof:          options.pprof,
		Log:            log,
	})
	defer func() { _ = httpServer.Close() }()
	go func() {
		if err := httpServer.Serve(httpListener); !errors.Is(err, http.ErrServerClosed) {
			log.Error().Err(err).Msg("the HTTP API has stopped")
		}
	}()

	db, err := openEngine(engine.Config{DataDir: options.dataDir, SpillDir: pod.Runtime.TempDirectory, MemoryLimit: limit, Catalogs: pod.Catalogs, Tuning: pod.Tuning,
		ResultsCache: pod.ResultsCache, TaskHistory: pod.TaskHistory, Password: password, Cluster: scheduling, Log: log})
	if err != nil {
		return err
	}
	async.Dir, async.Log = filepath.Join(options.dataDir, "queries"), log
	if queries, err = jobs.Open(async); err != nil { // under the engine's lock on the data directory
		return errors.Join(fmt.Errorf("cannot open the async queries: %w", err), db.Close())
	}
	stopScheduling := func() {}
	if scheduling != nil {
		stopScheduling = own.schedule(db, *scheduling, log)
	}
	if pod.Runtime.QueryTimeout > 0 {
		db.Describe("statement_timeout", inMilliseconds(pod.Runtime.QueryTimeout))
	}
	datasets, stopDatasets := startDatasets(ctx, db, pod, log)
	exporter.Watch(db)
	exporter.WatchDatasets(datasets)
	entrance := gate.New(db, pod.APIKeys)
	opened.Store(entrance)
	if options.logMinDuration >= 0 {
		db.Describe("log_min_duration_statement", inMilliseconds(options.logMinDuration))
	}
	go releaseWhenIdle(ctx)
	ready, stopFlight := log.Info().Stringer("pg", pgListener.Addr()).Stringer("http", httpListener.Addr()), func() {}
	if flightListener != nil {
		ready.Stringer("flight", flightListener.Addr())
		stopFlight = serveFlight(ctx, flightListener,
			flightsql.Options{Gate: entrance, TLS: tlsConfig, RequireTLS: requiresTLS, MaxSessions: wire.MaxConnections, DrainTime: wire.DrainTime, Log: log})
	}
	if scheduling != nil {
		ready.Stringer("node", own.listener.Addr())
	}
	ready.Str("data_dir", options.dataDir).Msg("ready")
	options.welcome(ctx, db, address, httpListener.Addr())

	wire.Log = log
	awaitDrain := drainAfter(ctx, wire.DrainTime, httpServer.Drain, queries.Drain,
		func(context.Context) { log.Info().Stringer("timeout", wire.DrainTime).Msg("shutting down") })
	err = pgwire.NewServer(db, wire).Serve(ctx, listeners...)
	shutDown()
	awaitDrain()
	stopFlight()
	stopDatasets()
	stopScheduling()
	return errors.Join(err, db.Close())
}

// inMilliseconds writes a duration as the value of a setting.
func inMilliseconds(d time.Duration) string {
	return strconv.FormatInt(min(d.Milliseconds(), math.MaxInt32), 10)
}
