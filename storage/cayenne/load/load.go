// Package load streams rows into new data files, in bounded memory.
//
// The caller's goroutine only copies rows into a pile for each partition. A
// pile that is large enough becomes a piece, which a background goroutine
// sorts, encodes and then, in its turn, appends to the partition's file. While
// too many pieces are in flight, the caller waits.
//
// A clustered table's piece is as much as can be sorted in memory, and makes
// files of its own, so that each is in order. When the piles of many partitions
// outgrow memory they are spilled to a temporary object and read back piece by
// piece, which keeps the files large whatever the order of the input.
package load

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"pimento/sql/cores"
	"pimento/sql/vector"
	"pimento/storage/cayenne/codec"
	"pimento/storage/cayenne/datafile"
	"pimento/storage/cayenne/schema"
	"pimento/storage/vortex"
)

const (
	// maxSortRows is the most rows in a clustered table's piece.
	maxSortRows = 32 * datafile.ChunkRows
	// maxFileRows closes a file whose rows compress too well to reach the target size.
	maxFileRows = 128 * datafile.ChunkRows
)

// Config says where and how to write.
type Config struct {
	Table *schema.Table
	// NewPlace names a new segment. It is called from several goroutines.
	NewPlace        func() datafile.Place
	TargetFileBytes int64
	// PileBytes bounds the rows that wait in memory, and so the largest piece.
	// Twice as much may be in flight, and files end early once their keys take as much again.
	PileBytes int
	// InFlight is from NewInFlight. Loaders that share it share that bound.
	InFlight    *semaphore.Weighted
	Compression vortex.Compression
	// Placed, if set, makes each batch carry one more column, of int64 tags. It
	// is called, from any goroutine, with the tags of rows that went to
	// consecutive positions of a segment.
	Placed func(tags []int64, segment int64, first int)
}

// The memory for writes is of use from minWriteBytes to maxWriteBytes.
const minWriteBytes, maxWriteBytes = 16 << 20, 512 << 20

// PileBytes returns Config.PileBytes for a process that has writeBytes for all its writes: an eighth. 0 stands for the most.
func PileBytes(writeBytes int64) int {
	if writeBytes == 0 {
		writeBytes = maxWriteBytes
	}
	return int(min(max(writeBytes, minWriteBytes), maxWriteBytes) / 8)
}

// NewInFlight returns the room for the pieces that are being sorted, encoded and written.
func NewInFlight(pileBytes int) *semaphore.Weighted {
	return semaphore.NewWeighted(2 * int64(pileBytes))
}

// Output is a finished file.
type Output struct {
	Partition string
	File      *datafile.File
}

// Loader writes one stream of rows. Its methods belong to one goroutine at a
// time, and it must end with Finish or Abort.
type Loader struct {
	Config
	ctx       context.Context
	fail      context.CancelCauseFunc
	kinds     []vector.Kind
	pieceRows int

	streams []*stream
	byKey   map[string]*stream
	// piled is the bytes of the piles that are in memory.
	piled  int
	spills []*spill

	tasks    sync.WaitGroup
	spare    chan *vector.Batch
	keyBytes atomic.Int64
}

// stream is the rows of one partition.
type stream struct {
	key  string
	pile pile
	// last is closed when the latest piece has been written. Each piece waits
	// for the one before, and has the fields below to itself until it is done.
	last   chan struct{}
	writer *datafile.Writer
	files  []*datafile.File
}

// pile is rows in order: some spilled, then some in memory.
type pile struct {
	spilled     []extent
	batch       *vector.Batch
	rows, bytes int
	batchBytes  int
}

// New returns a loader. ctx cancels its work.
func New(ctx context.Context, config Config) *Loader {
	l := &Loader{Config: config, kinds: config.Table.Kinds(), pieceRows: datafile.ChunkRows, byKey: map[string]*stream{},
		spare: make(chan *vector.Batch, cores.Count()+2)}
	l.ctx, l.fail = context.WithCancelCause(ctx)
	if config.Placed != nil {
		l.kinds = append(l.kinds, vector.Int64)
	}
	if l.clustered() {
		l.pieceRows = maxSortRows
	}
	return l
}

func (l *Loader) clustered() bool { return len(l.Table.ClusterBy) > 0 }

// RowBytes returns the average size of a batch's rows, for Add.
func RowBytes(batch *vector.Batch) int { return codec.BatchBytes(batch)/max(batch.Rows, 1) + 1 }

// Add copies some rows of a batch, in ascending order, to a partition.
func (l *Loader) Add(partition string, batch *vector.Batch, rows []uint32, rowBytes int) error {
	s := l.byKey[partition]
	if s == nil {
		s = &stream{key: partition}
		l.byKey[partition], l.streams = s, append(l.streams, s)
	}
	for len(rows) > 0 {
		p := &s.pile
		if p.batch == nil {
			p.batch = l.newBatch()
		}
		n := min(len(rows), l.pieceRows-p.rows)
		if n == batch.Rows {
			p.batch.Append(batch)
		} else {
			p.batch.AppendRows(batch, rows[:n])
		}
		rows = rows[n:]
		p.rows, p.bytes, p.batchBytes, l.piled = p.rows+n, p.bytes+n*rowBytes, p.batchBytes+n*rowBytes, l.piled+n*rowBytes
		if p.rows == l.pieceRows || p.bytes >= l.PileBytes {
			if err := l.submit(s, false); err != nil {
				return err
			}
		}
	}
	if l.piled > l.PileBytes {
		return l.spill()
	}
	return nil
}

// newBatch returns a pile's batch. A spare one has room for a whole piece,
// which is too much for each of many partitions.
func (l *Loader) newBatch() *vector.Batch {
	if len(l.streams) == 1 {
		return l.spareBatch()
	}
	return vector.NewBatch(l.kinds)
}

func (l *Loader) spareBatch() *vector.Batch {
	select {
	case batch := <-l.spare:
		return batch
	default:
		return vector.NewBatch(l.kinds)
	}
}

func (l *Loader) recycle(batch *vector.Batch) {
	batch.Reset()
	select {
	case l.spare <- batch:
	default:
	}
}

// Finish returns the files, which are durable, in order within each partition.
// If it fails, it leaves none.
func (l *Loader) Finish() ([]Output, error) {
	var err error
	for i := 0; i < len(l.streams) && err == nil; i++ {
		err = l.submit(l.streams[i], true)
	}
	l.tasks.Wait()
	var outputs []Output
	for _, s := range l.streams {
		for _, file := range s.files {
			outputs = append(outputs, Output{s.key, file})
		}
	}
	if err = context.Cause(l.ctx); err == nil && len(outputs) > 0 {
		err = outputs[0].File.Store.SyncNames(outputs[0].File.Dir())
	}
	if err != nil {
		l.Abort()
		return nil, err
	}
	l.streams = nil
	l.Abort()
	return outputs, nil
}

var errAborted = errors.New("the load was abandoned")

// Abort stops the work and removes what was written. What it cannot remove is
// swept at the next start. After Finish it does nothing.
func (l *Loader) Abort() {
	l.fail(errAborted)
	l.tasks.Wait()
	for _, s := range l.streams {
		if s.writer != nil {
			_ = s.writer.Abort()
		}
		for _, file := range s.files {
			_ = file.Remove()
		}
	}
	for _, s := range l.spills {
		s.remove()
	}
	l.streams, l.byKey, l.spills = nil, nil, nil
}
