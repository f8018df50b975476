package server

import (
	"errors"
	"fmt"
	"time"

	"github.com/docker/go-units"
	"github.com/spf13/pflag"

	"pimento/api/jobs"
)

// asyncOptions bound the queries of /v1/queries.
type asyncOptions struct {
	retention  time.Duration
	maxRunning int
	maxDisk    string
}

func (o *asyncOptions) declare(flags *pflag.FlagSet) {
	flags.DurationVar(&o.retention, "async-retention", 12*time.Hour, "`time` for which an async query's result is kept")
	flags.IntVar(&o.maxRunning, "async-max-running", 32, "`number` of async queries that may run at once")
	flags.StringVar(&o.maxDisk, "async-max-disk", "64GB", "`size` of the results of all async queries; one may take a quarter")
}

func (o *asyncOptions) config() (jobs.Config, error) {
	maxBytes, err := units.RAMInBytes(o.maxDisk)
	switch {
	case o.retention < time.Second:
		err = errors.New("--async-retention: the time must be at least 1s")
	case o.maxRunning < 1:
		err = errors.New("--async-max-running: the number must be positive")
	case err != nil || maxBytes < units.MiB:
		err = fmt.Errorf("--async-max-disk: %q is not a size of at least 1MB, such as 500MB or 2TB", o.maxDisk)
	}
	return jobs.Config{Retention: o.retention, MaxRunning: o.maxRunning, MaxBytes: maxBytes}, err
}
