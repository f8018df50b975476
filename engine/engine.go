package engine

import (
	"cmp"
	"errors"
	"math"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/rs/zerolog"

	"pimento/catalog/spicepod"
	"pimento/engine/activity"
	"pimento/engine/cache"
	"pimento/engine/cluster"
	"pimento/engine/notify"
	"pimento/engine/observe"
	"pimento/engine/txn"
	_ "pimento/sql/function/builtin" // stored expressions and statements name these functions
	"pimento/sql/memory"
)

// Config is what a server needs to open its databases.
type Config struct {
	// Cluster is set if the engine is to be a scheduler.
	Cluster *spicepod.Scheduler
	DataDir string
	// SpillDir holds the temporary files of statements. If it is empty, DataDir does.
	SpillDir string
	// MemoryLimit is in bytes, or 0 for none. Statements get half of it, caches
	// a quarter unless they are given sizes, and rows on their way to files a quarter.
	MemoryLimit int64
	// Catalogs are the databases that a spicepod declares.
	Catalogs     []spicepod.Catalog
	Tuning       spicepod.Tuning
	ResultsCache spicepod.ResultsCache
	TaskHistory  spicepod.TaskHistory
	// Password, unless empty, becomes that of the bootstrap role, which then cannot be left without one.
	Password string
	// Visitors is set in an executor, and finds the only users that can log in.
	Visitors func(user string) *cluster.Visitor
	Log      zerolog.Logger
}

// Engine is a server's databases and the connections to them.
type Engine struct {
	dataDir       string
	spillDir      string
	memory        *memory.Budget
	stores        *txn.Manager
	log           zerolog.Logger
	lastProcessID atomic.Uint32
	sessions      *activity.Registry
	notifications notify.Hub
	// facts holds the settings that describe the server, by name.
	facts         sync.Map
	attendance    attendance
	keepsPassword bool
	results       *cache.Cache
	datasets      Datasets
	renewals      renewals
	observer      *observe.Observer
	// scheduler is nil outside a cluster.
	scheduler *cluster.Scheduler
	visitors  func(user string) *cluster.Visitor
	// parses and plans count the texts parsed and the plans optimized.
	parses, plans atomic.Uint64
}

// Open opens or creates the data directory and recovers what it holds.
func Open(config Config) (*Engine, error) {
	var budget *memory.Budget
	if config.MemoryLimit > 0 {
		budget = memory.NewBudget(config.MemoryLimit / 2)
	}
	stores, err := txn.Open(txn.Config{DataDir: config.DataDir, Catalogs: config.Catalogs, Tuning: config.Tuning, Cluster: config.Cluster,
		CacheBytes: config.MemoryLimit / 4, WriteBytes: config.MemoryLimit / 4, Statements: budget, Log: config.Log})
	if err != nil {
		return nil, err
	}
	e := &Engine{dataDir: config.DataDir, spillDir: cmp.Or(config.SpillDir, config.DataDir), stores: stores, memory: budget, log: config.Log, sessions: activity.NewRegistry()}
	if path, err := filepath.Abs(config.DataDir); err == nil {
		e.Describe("data_directory", path)
	}
	e.keepsPassword, e.visitors = config.Password != "", config.Visitors
	if err := e.prepareLogins(config.Password); err != nil {
		return nil, errors.Join(err, stores.Close())
	}
	e.results = cache.New(config.ResultsCache, stores)
	e.observer = observe.New(config.TaskHistory, config.Log)
	e.renewals.open()
	return e, nil
}

// Close releases the data directory. Every session must be closed first.
func (e *Engine) Close() error {
	e.renewals.close()
	e.results.Close()
	e.observer.Close()
	return e.stores.Close()
}

// Counters is what the engine has done since it opened.
type Counters struct {
	Parses, Plans uint64
	Cache         cache.Stats
	// Renewals are the background queries of stale entries. SparedRenewals found one running.
	Renewals, SparedRenewals uint64
	// Statements is by front end.
	Statements [observe.FrontEnds]observe.Counts
}

// Counters also sweeps the results cache.
func (e *Engine) Counters() Counters {
	return Counters{Parses: e.parses.Load(), Plans: e.plans.Load(), Cache: e.results.Stats(), Statements: e.observer.Counts(),
		Renewals: e.renewals.started.Load(), SparedRenewals: e.renewals.spared.Load()}
}

// newProcessID returns a positive number that no recent session has had.
func (e *Engine) newProcessID() int32 { return int32(e.lastProcessID.Add(1)%math.MaxInt32) + 1 }

// Describe gives new sessions the value of a setting that describes the server, such as port.
func (e *Engine) Describe(name, value string) { e.facts.Store(name, value) }
