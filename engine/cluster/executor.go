package cluster

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"pimento/sql/cores"
	"pimento/sql/memory"
	"pimento/storage/cayenne"
	"pimento/storage/cayenne/guest"
	"pimento/storage/vortex"
)

// ExecutorConfig says who an executor is, and what it may use.
type ExecutorConfig struct {
	// Address is where the scheduler reaches it, and Scheduler the reverse. Both are host:port.
	Address, Scheduler string
	// TLS demands and presents a certificate, or is nil.
	TLS *tls.Config
	// MemoryLimit is divided as a server's is. SpillDir takes what does not fit.
	MemoryLimit int64
	SpillDir    string
	// OpenForTrino is called when Trino first needs a PostgreSQL server for the executor's visitors.
	OpenForTrino func(*Executor, net.Listener) (serve func(context.Context) error, _ error)
	Log          zerolog.Logger
}

// Executor runs a scheduler's tasks.
type Executor struct {
	ExecutorConfig
	runner
	link     *link
	isJoined atomic.Bool
	door     *door
	// visitors maps the user of each publication to its *Visitor.
	visitors sync.Map
}

// NewExecutor does no I/O.
func NewExecutor(config ExecutorConfig) *Executor {
	sizes, budget := cayenne.DefaultCacheSizes(config.MemoryLimit/4), memory.NewBudget(config.MemoryLimit/2)
	caches := cayenne.NewCaches(sizes)
	budget.Lend(func(loan int64) { caches.Segments.(*vortex.BoundedCache).Resize(sizes.Segments + loan) })
	return &Executor{ExecutorConfig: config, link: newLink(config.TLS),
		runner: runner{guest: guest.New(caches, config.MemoryLimit/4, config.SpillDir), memory: budget, spillDir: config.SpillDir}}
}

// IsJoined reports whether the scheduler has taken its last heartbeat.
func (e *Executor) IsJoined() bool { return e.isJoined.Load() }

// Serve takes tasks until ctx ends. It outlasts its scheduler, and joins it again.
func (e *Executor) Serve(ctx context.Context, listener net.Listener) error {
	routes := http.NewServeMux()
	routes.HandleFunc("POST "+taskPath, e.serveTask)
	routes.HandleFunc("POST "+withdrawPath, e.serveWithdrawal)
	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	e.door = newDoor(listener.Addr(), func(visitors net.Listener) error {
		serve, err := e.OpenForTrino(e, visitors)
		if err == nil {
			running.Go(func() {
				if err := serve(ctx); err != nil {
					e.Log.Error().Err(err).Msg("the server that Trino reads from has ended badly")
				}
			})
		}
		return err
	})
	defer func() { _ = listener.Close() }()
	running.Go(func() { e.door.admit(listener) })
	running.Go(func() { e.beat(ctx) })
	return e.link.serve(ctx, e.door.nodes, routes)
}

func (e *Executor) beat(ctx context.Context) {
	const firstRetry = 100 * time.Millisecond
	for fault, wait := "", firstRetry; ; {
		err := e.tell(ctx, false)
		if wasJoined := e.isJoined.Swap(err == nil); err == nil && !wasJoined {
			e.Log.Info().Str("scheduler", e.Scheduler).Msg("joined the cluster")
		} else if err != nil && ctx.Err() == nil && (wasJoined || err.Error() != fault) {
			fault, wait = err.Error(), firstRetry
			e.Log.Warn().Str("scheduler", e.Scheduler).Err(err).Msg("could not reach the scheduler; trying again")
		}
		if wait = min(2*wait, heartbeatInterval); err == nil {
			wait = heartbeatInterval
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			_ = e.tell(context.Background(), true) // or else it is missed soon
			return
		}
	}
}

func (e *Executor) tell(ctx context.Context, isLeaving bool) error {
	ctx, cancel := context.WithTimeout(ctx, silenceTime/2)
	defer cancel()
	body, err := e.link.post(ctx, e.Scheduler, heartbeatPath, heartbeat{e.Address, cores.Count(), isLeaving})
	if err != nil {
		return err
	}
	return body.Close()
}

func (e *Executor) serveTask(w http.ResponseWriter, r *http.Request) {
	var t task
	if !receive(w, r, &t) {
		return
	}
	ctx, stop := context.WithCancel(r.Context())
	frames := &frameWriter{to: w}
	var pulsing sync.WaitGroup
	defer pulsing.Wait()
	defer stop()
	pulsing.Go(func() {
		for ticks := time.Tick(heartbeatInterval); ctx.Err() == nil; {
			select {
			case <-ticks:
				_ = frames.write(pulseFrame, nil) // the task meets the same error
			case <-ctx.Done():
			}
		}
	})
	var o outcome
	var err error
	if t.Publication != nil {
		o, err = e.publish(ctx, t.Publication, frames)
	} else {
		o, err = e.run(ctx, &t, frames.push)
	}
	if err == nil {
		if o.Refusal != "" {
			e.Log.Warn().Str("error", o.Refusal).Msg("could not run a task")
		}
		_ = frames.end(o) // the scheduler has left
	}
}
