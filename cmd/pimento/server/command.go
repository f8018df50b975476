package server

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/mattn/go-isatty"
	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"pimento/engine"
)

// Welcome runs once the databases are open. PostgreSQL clients wait for it.
type Welcome func(ctx context.Context, db *engine.Engine, pg *net.TCPAddr, http net.Addr)

// Command returns `pimento serve`.
func Command(welcome Welcome) *cobra.Command {
	options := serveOptions{welcome: welcome}
	var level string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the server until SIGTERM or Ctrl-C",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("serve takes only flags, such as --spicepod and --data-dir, and got %q", args[0])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			log, err := newLogger(level)
			if err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGTERM, os.Interrupt)
			defer stop()
			context.AfterFunc(ctx, stop) // so that a second signal ends the process at once
			outliveHangups(log)
			options.hasFlightFlag, options.hasLevelFlag = cmd.Flags().Changed("flight"), cmd.Flags().Changed("log-level")
			if err := options.cluster.check(cmd.Flags()); err != nil {
				return err
			} else if options.hasHTTPFlag = cmd.Flags().Changed("http"); options.cluster.role == executorRole {
				return serveExecutor(ctx, options, log)
			}
			return serve(ctx, options, log)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&options.dataDir, "data-dir", "pimento-data", "`directory` of the databases, created if missing")
	flags.StringVar(&options.pgAddress, "pg", "127.0.0.1:5432", "`address` for PostgreSQL clients; beyond loopback it needs a password; port 0 picks a free one")
	flags.StringVar(&options.httpAddress, "http", "127.0.0.1:8090", "`address` of the HTTP API; port 0 picks a free one")
	flags.StringVar(&options.flightAddress, "flight", "127.0.0.1:50051", "`address` of Arrow Flight SQL; port 0 picks a free one")
	flags.StringVar(&options.metrics, "metrics", "", "`address` that serves /metrics, in place of the HTTP API's")
	flags.StringVar(&options.spicepod, "spicepod", "", "spicepod `file`, or its directory, that declares datasets, views and catalogs (default ./spicepod.yaml or .yml, if there is one)")
	flags.StringVar(&options.memoryLimit, "memory-limit", "", "`size` of the memory for statements and caches, such as 4GB (default 60% of the machine's or the cgroup's)")
	options.access.declare(flags)
	options.cluster.declare(flags)
	options.async.declare(flags)
	options.shutdown.declare(flags)
	flags.StringVar(&level, "log-level", "info", "least `level` to log: debug, info, warn or error")
	flags.DurationVar(&options.logMinDuration, "log-min-duration", -time.Millisecond, "log each statement that takes this `time` or longer, such as 250ms; negative for none")
	flags.BoolVar(&options.pprof, "pprof", false, "serve Go's profiles at /debug/pprof/ on the HTTP address")
	return cmd
}

// newLogger writes for people on a terminal, and JSON anywhere else.
func newLogger(levelName string) (zerolog.Logger, error) {
	level, err := zerolog.ParseLevel(levelName)
	if err != nil || level < zerolog.DebugLevel || level > zerolog.ErrorLevel {
		return zerolog.Nop(), fmt.Errorf("--log-level: %q is not debug, info, warn or error", levelName)
	}
	log := zerolog.New(os.Stderr)
	if isatty.IsTerminal(os.Stderr.Fd()) {
		log = zerolog.New(zerolog.ConsoleWriter{Out: os.Stderr, TimeFormat: time.TimeOnly})
	}
	return log.Level(level).With().Timestamp().Logger(), nil
}

// outliveHangups keeps the server up when a script that was written for PostgreSQL asks it to reload.
func outliveHangups(log zerolog.Logger) {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	go func() {
		for range hangups {
			log.Warn().Msg("SIGHUP changes nothing: an edit of the spicepod takes effect by itself, and flags and certificates need a restart")
		}
	}()
}
