package cayenne

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"
	"sync/atomic"

	"github.com/rs/zerolog"

	"pimento/storage/cayenne/datafile"
	"pimento/storage/cayenne/load"
	"pimento/storage/cayenne/schema"
	"pimento/storage/metastore"
	"pimento/storage/objstore"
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
	// Objects, if set, holds the tables' files in place of DataDir.
	Objects objstore.Store
	// TargetFileBytes is the size at which a file is closed, or 0 for the default.
	TargetFileBytes int64
	// Fold returns the catalog value that results from changes, in order,
	// without modifying the given one. Open calls it once with nil and every
	// record in key order. A transaction calls it for its own view, and again
	// on the latest value when it commits, where an error fails that commit.
	Fold func(catalog any, changes []Record) (any, error)
	// Schema gives Open the definition of each table that exists.
	Schema func(catalog any, id TableID) (*schema.Table, error)
	// Log takes the failures of background work. The zero value discards them.
	Log zerolog.Logger

	// limits, if set, replaces defaultLimits, so that tests reach every path with few rows.
	limits *limits
}

// limits are the sizes at which rows change hands.
type limits struct {
	// A statement that inserts more than smallRows or smallBytes writes files.
	smallRows, smallBytes int
	// A table whose buffers have flushRows or flushBytes is flushed.
	flushRows, flushBytes int
	pileBytes             int
}

var defaultLimits = limits{
	smallRows: datafile.ChunkRows / 2, smallBytes: 8 << 20,
	flushRows: 4 * datafile.ChunkRows, flushBytes: 32 << 20,
	pileBytes: load.DefaultPileBytes,
}

// durableLog is the part of the metastore that a running store uses.
type durableLog interface {
	Commit(changes []*metastore.Change) error
	Close() error
}

// Store is one metastore and its data location. It is safe for concurrent use.
type Store struct {
	options Options
	locks   []*os.File
	meta    durableLog
	latest  atomic.Pointer[Snapshot]
	notes   []Record
	// lastSegment is the highest segment ID in use.
	lastSegment atomic.Int64

	commits commitQueue
	// stopped holds the reason why writes are refused, if they are.
	stopped atomic.Pointer[error]

	gates gates
	// flushWanted wakes the background flush.
	flushWanted    chan struct{}
	background     sync.WaitGroup
	stopBackground context.CancelFunc
	closeOnce      sync.Once
}

// Open recovers a store, or creates an empty one.
func Open(options Options) (*Store, error) {
	options.TargetFileBytes = cmp.Or(options.TargetFileBytes, DefaultTargetFileBytes)
	options.limits = cmp.Or(options.limits, &defaultLimits)
	s := &Store{options: options, flushWanted: make(chan struct{}, 1)}
	s.gates.passing, s.gates.holds = map[*passage]struct{}{}, map[TableID]int{}
	if err := s.start(); err != nil {
		return nil, errors.Join(err, s.release())
	}
	ctx, cancel := context.WithCancel(context.Background())
	s.stopBackground = cancel
	s.wantFlush()
	s.background.Go(func() { s.flushInBackground(ctx) })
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
		err = s.meta.Close()
	}
	for _, lock := range s.locks {
		err = errors.Join(err, lock.Close())
	}
	return err
}

// Latest returns the newest snapshot. To read its rows, use a transaction.
func (s *Store) Latest() *Snapshot { return s.latest.Load() }

func (s *Store) newSegmentID() int64 { return s.lastSegment.Add(1) }

func (s *Store) place(id TableID, segment int64) datafile.Place {
	return datafile.Place{Store: s.options.Objects, Table: uint32(id), Segment: segment}
}

func (s *Store) loadConfig(id TableID, definition *schema.Table) load.Config {
	return load.Config{Table: definition, TargetFileBytes: s.options.TargetFileBytes, PileBytes: s.options.limits.pileBytes,
		NewPlace: func() datafile.Place { return s.place(id, s.newSegmentID()) }}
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
