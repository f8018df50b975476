package server

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/docker/go-units"

	"pimento/catalog/spicepod"
)

const (
	minMemoryLimit = spicepod.MinMemoryLimit
	// defaultMemoryShare leaves room for the collector's slack, and for the page cache.
	defaultMemoryShare = 0.6
	// runtimeBytes is what the server needs before it holds any rows.
	runtimeBytes = 96 << 20
)

// A server is idle if it allocates under idleBytes in an idlePeriod. Less than burstBytes is not worth a collection.
const (
	idlePeriod = 10 * time.Second
	idleBytes  = 1 << 20
	burstBytes = 32 << 20
)

// ballast keeps a small heap from being collected many times a second. It is never touched, so it takes no memory.
var ballast []byte

const maxBallast = 64 << 20

// memoryLimit reads --memory-limit, which wins over the pod's, and asks the collector to stay near it.
func memoryLimit(flag string, ofPod int64) (limit int64, err error) {
	if flag == "" && ofPod > 0 {
		limit = ofPod
	} else if flag == "" {
		limit, err = defaultMemoryLimit()
	} else if limit, err = units.RAMInBytes(flag); err != nil || limit < minMemoryLimit {
		err = fmt.Errorf("--memory-limit: %q is not a size of at least %s, such as 512MB or 8GB", flag, units.BytesSize(minMemoryLimit))
	}
	if err == nil && os.Getenv("GOMEMLIMIT") == "" {
		ballast = make([]byte, min(limit/64, maxBallast))
		steerCollector(limit)
	}
	return limit, err
}

// steerCollector keeps the heap under the limit, less a margin for what Go does not count. If what is in use nearly fills it,
// the collector gets up to a quarter more, or it would never pause. It runs again after each collection.
func steerCollector(limit int64) {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := min(int64(sample[0].Value.Uint64())-int64(len(ballast)), limit)
	debug.SetMemoryLimit(max(limit-limit/16, live+limit/4+runtimeBytes) + int64(len(ballast)))
	runtime.AddCleanup(new(*byte), steerCollector, limit)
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

// releaseWhenIdle gives free memory back to the system after each burst of
// work. Left alone, a runtime that no longer allocates keeps it for minutes.
func releaseWhenIdle(ctx context.Context) {
	debug.FreeOSMemory() // the libraries' initializers leave megabytes of garbage
	ticker := time.NewTicker(idlePeriod)
	defer ticker.Stop()
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	var atLastTick, atLastRelease uint64
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		metrics.Read(sample)
		allocated := sample[0].Value.Uint64()
		if allocated-atLastTick < idleBytes && allocated-atLastRelease > burstBytes {
			runtime.GC() // pools keep their contents through one collection
			debug.FreeOSMemory()
			atLastRelease = allocated
		}
		atLastTick = allocated
	}
}
