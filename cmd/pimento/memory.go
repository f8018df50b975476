package main

import (
	"fmt"
	"os"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/docker/go-units"
)

const (
	minMemoryLimit = 8 << 20
	// defaultMemoryShare leaves room for the collector's slack, and for the page cache.
	defaultMemoryShare = 0.6
	// runtimeBytes is what the server needs before it holds any rows.
	runtimeBytes = 96 << 20
)

// memoryLimit reads --memory-limit, and asks the collector to stay near it.
func memoryLimit(flag string) (limit int64, err error) {
	if flag == "" {
		limit, err = defaultMemoryLimit()
	} else if limit, err = units.RAMInBytes(flag); err != nil || limit < minMemoryLimit {
		err = fmt.Errorf("--memory-limit: %q is not a size of at least %s, such as 512MB or 8GB", flag, units.BytesSize(minMemoryLimit))
	}
	if err == nil && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(limit + limit/4 + runtimeBytes)
	}
	return limit, err
}

func defaultMemoryLimit() (int64, error) {
	available, err := memlimit.FromSystem()
	if err != nil {
		return 0, fmt.Errorf("cannot tell how much memory there is; give --memory-limit: %w", err)
	}
	if allowed, err := memlimit.FromCgroup(); err == nil {
		available = min(available, allowed)
	}
	return int64(defaultMemoryShare * float64(available)), nil
}
