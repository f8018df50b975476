package cluster

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"maps"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"pimento/catalog/spicepod"
	"pimento/sql/memory"
	"pimento/storage/cayenne"
	"pimento/storage/cayenne/guest"
)

// SchedulerConfig says what a scheduler may use.
type SchedulerConfig struct {
	spicepod.Scheduler
	// TLS demands and presents a certificate, or is nil.
	TLS *tls.Config
	// StateFile keeps the assignments, so that the executors' caches are of use after a restart.
	StateFile string
	// Discover lists the partitions that exist.
	Discover func(ctx context.Context) ([]Partition, error)
	// Memory and SpillDir are for the tasks that no executor takes.
	Memory   *memory.Budget
	SpillDir string
	Log      zerolog.Logger
}

// Scheduler knows a cluster's executors, and implements exec.Cluster. It is safe for concurrent use.
type Scheduler struct {
	SchedulerConfig
	link   *link
	sharer guest.Sharer
	own    runner
	run    string
	// joined is signalled when an executor has come up.
	joined chan struct{}
	counts struct{ tasks, retries, ownTasks, rowsSent, rowsReceived, trinoQueries, trinoFallbacks atomic.Int64 }
	// shuffler is nil without Trino.
	shuffler *shuffler

	mu        sync.Mutex
	members   map[string]*member
	placement *placement
}

// member is an executor, by its address. The scheduler's mu guards it.
type member struct {
	MemberStatus
	// up ends when it is given up on, and is nil from then until it is back.
	up     context.Context
	giveUp context.CancelCauseFunc
	// barredUntil keeps out one that can reach the scheduler, but has not been reachable itself.
	barredUntil time.Time
}

// ownCacheBytes is for the scheduler's own tasks, which are rare.
const ownCacheBytes = 32 << 20

// NewScheduler expects the executors that it had before a restart.
func NewScheduler(config SchedulerConfig) *Scheduler {
	s := &Scheduler{SchedulerConfig: config, link: newLink(config.TLS), run: rand.Text(), joined: make(chan struct{}, 1),
		members: map[string]*member{}, placement: newPlacement(config.MaxPartitionsPerExecutor),
		own: runner{guest: guest.New(cayenne.NewCaches(cayenne.DefaultCacheSizes(ownCacheBytes)), 0, config.SpillDir), memory: config.Memory, spillDir: config.SpillDir}}
	s.restore()
	return s
}

// Serve takes heartbeats, and keeps the partitions assigned, until ctx ends.
func (s *Scheduler) Serve(ctx context.Context, listener net.Listener) error {
	routes := http.NewServeMux()
	routes.HandleFunc("POST "+heartbeatPath, s.serveHeartbeat)
	ctx, stop := context.WithCancel(ctx)
	var tending sync.WaitGroup
	defer tending.Wait()
	defer stop()
	tending.Go(func() { s.tend(ctx) })
	if s.shuffler != nil {
		tending.Go(func() { s.shuffler.watch(ctx) })
	}
	return s.link.serve(ctx, listener, routes)
}

func (s *Scheduler) serveHeartbeat(w http.ResponseWriter, r *http.Request) {
	var beat heartbeat
	if !receive(w, r, &beat) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	m := s.member(beat.Address)
	switch m.Cores, m.LastSeen = beat.Cores, time.Now(); {
	case beat.IsLeaving:
		s.lose(m, errors.New("it has shut down"))
	case m.up != nil:
	case time.Now().Before(m.barredUntil):
		http.Error(w, "the scheduler could not reach this executor at "+m.Address+": "+m.Error, http.StatusServiceUnavailable)
	default:
		s.admit(m)
		s.placement.balance(s.MaxAssignmentsPerInterval)
		s.Log.Info().Str("executor", m.Address).Msg("an executor has joined")
		select {
		case s.joined <- struct{}{}:
		default:
		}
	}
}

// These need mu.

func (s *Scheduler) member(address string) *member {
	if s.members[address] == nil {
		s.members[address] = &member{MemberStatus: MemberStatus{Address: address, LastSeen: time.Now()}}
	}
	return s.members[address]
}

func (s *Scheduler) admit(m *member) {
	m.up, m.giveUp = context.WithCancelCause(context.Background())
	m.Error = ""
	s.placement.add(m.Address)
}

func (s *Scheduler) lose(m *member, reason error) {
	if m.up == nil {
		return
	}
	m.giveUp(reason)
	m.up, m.Error = nil, reason.Error()
	s.placement.remove(m.Address)
	s.Log.Warn().Str("executor", m.Address).Err(reason).Msg("an executor is lost, and its partitions have moved")
}

// forgetTime is how long an executor that is down stays listed.
const forgetTime = time.Hour

func (s *Scheduler) tend(ctx context.Context) {
	for ticks, rounds := time.Tick(heartbeatInterval/2), time.Tick(s.AssignmentInterval); ; s.save() {
		select {
		case <-ticks:
			s.expire()
		case <-s.joined:
			s.assign(ctx, 0)
		case <-rounds:
			s.assign(ctx, s.MaxAssignmentsPerInterval)
		case <-ctx.Done():
			return
		}
	}
}

func (s *Scheduler) expire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for address, m := range s.members {
		if silence := time.Since(m.LastSeen); silence > forgetTime && m.up == nil {
			delete(s.members, address)
		} else if silence > silenceTime {
			s.lose(m, errors.New("its heartbeats have stopped"))
		}
	}
}

func (s *Scheduler) assign(ctx context.Context, moves int) {
	ctx, cancel := context.WithTimeout(ctx, s.DiscoveryTimeout)
	defer cancel()
	partitions, err := s.Discover(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil {
		s.placement.keep(partitions)
	} else if !errors.Is(err, context.Canceled) {
		s.Log.Warn().Err(err).Msg("could not list the partitions")
	}
	s.placement.balance(moves)
}

// OwnerOf returns the address of a partition's executor, or "" if none has room for it.
func (s *Scheduler) OwnerOf(partition Partition) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.placement.ownerOf(partition)
}

// Status is a cluster's, with counts since the scheduler started.
type Status struct {
	Members []MemberStatus
	// Retries counts the tasks that have failed and been run again, and OwnTasks those that the scheduler has run.
	Tasks, Retries, OwnTasks int64
	// RowsSent counts the rows of write buffers that have gone to executors, and RowsReceived those that have come from them or from Trino.
	RowsSent, RowsReceived int64
	// TrinoQueries counts the shuffles that Trino has finished, and TrinoFallbacks those that the scheduler has, as Trino failed or was down.
	TrinoQueries, TrinoFallbacks int64
}

// MemberStatus is an executor's.
type MemberStatus struct {
	Address           string
	IsUp              bool
	Cores, Partitions int
	LastSeen          time.Time
	// Error says why it is down, or has last refused a task.
	Error                         string
	Tasks, RowsSent, RowsReceived int64
}

// Status lists the members by their addresses.
func (s *Scheduler) Status() Status {
	c := &s.counts
	status := Status{Tasks: c.tasks.Load(), Retries: c.retries.Load(), OwnTasks: c.ownTasks.Load(), RowsSent: c.rowsSent.Load(), RowsReceived: c.rowsReceived.Load(),
		TrinoQueries: c.trinoQueries.Load(), TrinoFallbacks: c.trinoFallbacks.Load()}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, address := range slices.Sorted(maps.Keys(s.members)) {
		m := s.members[address]
		m.IsUp, m.Partitions = m.up != nil, s.placement.totals[address]
		status.Members = append(status.Members, m.MemberStatus)
	}
	return status
}
