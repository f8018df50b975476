package cayenne

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"
	"sync/atomic"

	"github.com/rs/zerolog"
	"golang.org/x/sync/semaphore"

	"pimento/storage/cayenne/aggregate"
	"pimento/storage/cayenne/datafile"
	"pimento/storage/cayenne/load"
	"pimento/storage/cayenne/schema"
	"pimento/storage/metastore"
	"pimento/storage/objstore"
	"pimento/storage/vortex"
)

// DefaultTargetFileBytes is the size at which a file is closed, unless Options say otherwise.
const DefaultTargetFileBytes = 128 << 20

// TableID names a table in a Store. The caller chooses it.
type TableID uint32

// Record is an entry of the catalog, which storage keeps but does not read.
// In a list of changes, a nil Value deletes the key.
type Record = metastore.Record

// Options configure Open.
type Options struct {
	// MetadataDir holds the metastore and DataDir the tables' files. They may
	// be the same, and are created if missing.
	MetadataDir, DataDir string
	// Metastore names the engine of the metastore, or is "" for SQLite.
	Metastore string
	// Objects, if set, holds the tables' files in place of DataDir.
	Objects objstore.Store
	// SharesPartitions puts there the files of partitioned tables that are InMemory too, for other processes to read.
	SharesPartitions bool
	// Cold, if set, is the cold tier of the tables, to which their files move as Tier says.
	Cold objstore.Store
	Tier schema.Tier
	// TargetFileBytes is the size at which a file is closed, or 0 for the default.
	TargetFileBytes int64
	Compression     vortex.Compression
	// Caches is nil for a set of the default sizes.
	Caches *datafile.Caches
	// WriteBytes is about the most memory that write buffers and loads take, or 0 for the default.
	WriteBytes int64
	// Fold returns the catalog value that results from changes, in order,
	// without modifying the given one. Open calls it once with nil and every
	// record in key order. A transaction calls it for its own view, and again
	// on the latest value when it commits, where an error fails that commit.
	Fold func(catalog any, changes []Record) (any, error)
	// IsTransient, if set, picks the records that change the catalog value but are not kept.
	IsTransient func(key string) bool
	// Schema gives Open the definition of each table that exists.
	Schema func(catalog any, id TableID) (*schema.Table, error)
	// Aggregates, if set, returns what a catalog value has each table maintain.
	Aggregates func(catalog any) map[TableID][]*aggregate.Definition
	// AggregateBytes is the most memory for one aggregate of one table, or 0 for the default.
	AggregateBytes int64
	// Log takes the failures of background work. The zero value discards them.
	Log zerolog.Logger

	// limits, if set, replaces those that follow from WriteBytes, so that tests reach every path with few rows.
	limits *limits
}

// durableLog is the part of the metastore that a running store uses.
type durableLog interface {
	Commit(changes []*metastore.Change) error
	Records() ([]Record, error)
	Close() error
}

// Store is one metastore and its data location. It is safe for concurrent use.
type Store struct {
	options Options
	// isReadOnly is set in a store that only holds an Image.
	isReadOnly bool
	locks      []*os.File
	meta       durableLog
	latest     atomic.Pointer[Snapshot]
	notes      []Record
	// bookmarks has the text of each by its key.
	bookmarks sync.Map
	sites     sites
	// memory holds the files of the tables that are InMemory.
	memory objstore.Memory
	// lastSegment is the highest segment ID in use.
	lastSegment atomic.Int64
	leases      leases

	commits commitQueue
	work    workCounters
	// stopped holds the reason why writes are refused, if they are.
	stopped atomic.Pointer[error]

	gates    gates
	inFlight *semaphore.Weighted
	// flusher tends the tables' buffers, compactor their files, and promoter their cold tiers.
	flusher, compactor, promoter *worker
	// aggregator builds their aggregates.
	aggregator *worker
	// running ends when the store closes.
	running        context.Context
	background     sync.WaitGroup
	stopBackground context.CancelFunc
	closeOnce      sync.Once
}

// Open recovers a store, or creates an empty one.
func Open(options Options) (*Store, error) {
	options.TargetFileBytes = cmp.Or(options.TargetFileBytes, DefaultTargetFileBytes)
	options.limits = cmp.Or(options.limits, limitsFor(options.WriteBytes))
	if options.Caches == nil {
		options.Caches = NewCaches(DefaultCacheSizes(0))
	}
	s := &Store{options: options, inFlight: load.NewInFlight(options.limits.pileBytes)}
	s.flusher, s.compactor = newWorker("flush a write buffer", s.tendBuffers), newWorker("compact a table", s.compact)
	s.promoter = newWorker("move files to the cold tier", s.promote)
	s.aggregator = newWorker("build a maintained aggregate", s.tendAggregates)
	s.gates.passing, s.gates.holds = map[*passage]struct{}{}, map[TableID]int{}
	if err := s.start(); err != nil {
		return nil, errors.Join(err, s.release())
	}
	ctx, cancel := context.WithCancel(context.Background())
	s.running, s.stopBackground = ctx, cancel
	for _, state := range s.Latest().tables {
		s.review(state.id)
		s.reviewAggregates(state.id)
	}
	for _, w := range []*worker{s.flusher, s.compactor, s.promoter, s.aggregator} {
		s.background.Go(func() { w.run(ctx, options.Log) })
	}
	return s, nil
}

// Close stops background work, waits for the commits under way, refuses later
// ones, and releases the directories.
func (s *Store) Close() (err error) {
	s.closeOnce.Do(func() {
		s.stopBackground()
		s.background.Wait()
		s.stop(errClosed())
		// This passes through the queue behind every commit that was not refused.
		_ = s.commit(func(*draft) error { return nil })
		err = s.release()
	})
	return err
}

func (s *Store) release() (err error) {
	if s.meta != nil {
		err = errors.Join(s.meta.Close(), s.sites.close())
	}
	for _, lock := range s.locks {
		err = errors.Join(err, lock.Close())
	}
	return err
}

// Identity is a random name that the store has had since it was created.
func (s *Store) Identity() string { return s.sites.identity }

// Latest returns the newest snapshot. To read its rows, use a transaction.
func (s *Store) Latest() *Snapshot { return s.latest.Load() }

func (s *Store) newSegmentID() int64 { return s.lastSegment.Add(1) }

func (s *Store) place(id TableID, objects objstore.Store, segment int64) datafile.Place {
	return datafile.Place{Store: objects, Caches: s.options.Caches, Table: uint32(id), Segment: segment}
}

func (s *Store) loadConfig(id TableID, definition *schema.Table) load.Config {
	return load.Config{Table: definition, TargetFileBytes: s.targetFileBytes(definition), PileBytes: s.options.limits.pileBytes,
		InFlight: s.inFlight, Compression: s.options.Compression, NewPlace: func() datafile.Place { return s.place(id, s.objectsOf(definition), s.newSegmentID()) }}
}

func (s *Store) targetFileBytes(definition *schema.Table) int64 {
	return cmp.Or(definition.TargetFileBytes, s.options.TargetFileBytes)
}

// discard deletes files that nothing refers to. A store that has stopped leaves
// them to the next start, since a commit in doubt may name them after all.
func discard[T datafile.Removable](s *Store, files []T) {
	for i := 0; i < len(files) && s.stopped.Load() == nil; i++ {
		if err := files[i].Remove(); err != nil {
			s.options.Log.Warn().Err(err).Msg("could not remove a data file")
		}
	}
}
