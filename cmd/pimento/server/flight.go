package server

import (
	"context"
	"errors"
	"net"
	"syscall"

	"github.com/rs/zerolog"

	"pimento/api/flightsql"
)

// listenFlight returns nil if the default address is taken, so that a second server needs only --pg and --http.
func listenFlight(options serveOptions, log zerolog.Logger) (net.Listener, error) {
	listener, err := listen("--flight", options.flightAddress)
	if errors.Is(err, syscall.EADDRINUSE) && !options.hasFlightFlag {
		log.Warn().Err(err).Msg("running without Flight SQL")
		return nil, nil
	}
	return listener, err
}

// serveFlight returns a function that drains all calls and waits for them.
func serveFlight(ctx context.Context, listener net.Listener, options flightsql.Options) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := flightsql.Serve(ctx, listener, options); err != nil {
			options.Log.Error().Err(err).Msg("Flight SQL has stopped")
		}
	}()
	return func() {
		cancel()
		<-done
	}
}
