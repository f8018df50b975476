package server

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/spf13/pflag"
)

// shutdownOptions say how long the work under way may take once the server is told to stop.
type shutdownOptions struct {
	timeout time.Duration
	flag    *pflag.Flag
}

func (o *shutdownOptions) declare(flags *pflag.FlagSet) {
	const name = "shutdown-timeout"
	flags.DurationVar(&o.timeout, name, 10*time.Second, "`time` that running statements and open transactions get to end at shutdown; 0 cancels them at once")
	o.flag = flags.Lookup(name)
}

// drainTime takes the spicepod's, which may be nil, unless the flag is given.
func (o *shutdownOptions) drainTime(declared *time.Duration) (time.Duration, error) {
	switch {
	case o.timeout < 0:
		return 0, errors.New("--shutdown-timeout: the time cannot be negative")
	case declared != nil && (o.flag == nil || !o.flag.Changed):
		return *declared, nil
	}
	return o.timeout, nil
}

// drainAfter runs some drains side by side once ctx ends, with a context that ends after limit. wait returns when they all have.
func drainAfter(ctx context.Context, limit time.Duration, drains ...func(context.Context)) (wait func()) {
	var running sync.WaitGroup
	for _, drain := range drains {
		running.Go(func() {
			<-ctx.Done()
			grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), limit)
			defer cancel()
			drain(grace)
		})
	}
	return running.Wait
}
