package guest

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"pimento/sql/vector"
	"pimento/storage/cayenne/datafile"
	"pimento/storage/cayenne/load"
	"pimento/storage/cayenne/partition"
	"pimento/storage/cayenne/schema"
	"pimento/storage/objstore"
	"pimento/storage/vortex"
)

// Lease lets a Guest write files of a table, under the segment IDs from First up to End. No ID is leased twice, even
// across a restart, so a guest that is given up on and carries on can only leave files that no commit names.
type Lease struct {
	Location
	Table           uint32
	First, End      int64
	TargetFileBytes int64
	Compression     vortex.Compression
}

// StagedFile is one that a guest has written and synced.
type StagedFile struct {
	Segment     int64
	Partition   string
	Description []byte
}

// Staging writes rows under a lease, on one goroutine at a time. It must end with Finish or Abort.
type Staging struct {
	loader *load.Loader
	router *partition.Router
	// last is the last ID that has been taken, which may be past the lease's.
	last atomic.Int64
	end  int64
	stop context.CancelCauseFunc
}

// Stage takes the definition of a partitioned table.
func (g *Guest) Stage(ctx context.Context, run string, lease Lease, definition *schema.Table) (*Staging, error) {
	objects, err := g.reach(run, lease.Location)
	if err != nil {
		return nil, err
	}
	s := &Staging{router: partition.NewRouter(ctx, definition), end: lease.End}
	s.last.Store(lease.First - 1)
	ctx, stop := context.WithCancelCause(ctx)
	s.loader = load.New(ctx, load.Config{Table: definition, TargetFileBytes: lease.TargetFileBytes, PileBytes: g.pileBytes, InFlight: g.inFlight,
		Compression: lease.Compression, NewPlace: func() datafile.Place {
			place := datafile.Place{Store: objects, Caches: g.caches, Table: lease.Table, Segment: s.last.Add(1)}
			if place.Segment >= lease.End {
				stop(ErrLeaseIsUsedUp)
				place.Store = &objstore.Memory{}
			}
			return place
		}})
	s.stop = stop
	return s, nil
}

// ErrLeaseIsUsedUp is the error of a Staging that needs more files than it may write.
var ErrLeaseIsUsedUp = errors.New("the write needs more files than were leased")

// Insert copies up to vector.BatchRows whole rows.
func (s *Staging) Insert(rows *vector.Batch) error {
	groups, err := s.router.Route(rows)
	rowBytes := load.RowBytes(rows)
	for i := 0; i < len(groups) && err == nil; i++ {
		err = s.loader.Add(groups[i].Key, rows, groups[i].Rows, rowBytes)
	}
	return err
}

// Finish returns the files, which are durable.
func (s *Staging) Finish() (files []StagedFile, _ error) {
	defer s.stop(nil)
	outputs, err := s.loader.Finish()
	if s.last.Load() >= s.end {
		return nil, ErrLeaseIsUsedUp
	} else if err != nil {
		return nil, fmt.Errorf("could not stage files: %w", err)
	}
	for _, output := range outputs {
		files = append(files, StagedFile{output.File.Segment, output.Partition, output.File.Encode()})
	}
	return files, nil
}

// Abort removes the files, unless Finish has returned them.
func (s *Staging) Abort() {
	s.loader.Abort()
	s.stop(nil)
}
