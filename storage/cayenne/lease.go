package cayenne

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"pimento/sql/pgerror"
	"pimento/sql/vector"
	"pimento/storage/cayenne/datafile"
	"pimento/storage/cayenne/load"
	"pimento/storage/cayenne/partition"
	"pimento/storage/cayenne/schema"
	"pimento/storage/cayenne/table"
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

// leasedKey is that of the record below whose value all leased IDs are. It is raised leasedAhead at a time.
const leasedKey, leasedAhead = "leased", 1 << 16

// maxLeased leaves half of the IDs to the store's own writes, since a lease wastes most of those that it takes.
const maxLeased = table.FirstPrivateID / 2

type leases struct {
	mu      sync.Mutex
	ceiling int64
}

// keepLeased reports whether a record is that one.
func (s *Store) keepLeased(r Record) bool {
	if r.Key == leasedKey {
		s.leases.ceiling, _ = strconv.ParseInt(string(r.Value), 10, 64) // its checksum has been verified
		s.lastSegment.Store(s.leases.ceiling)
	}
	return r.Key == leasedKey
}

// Lease reports false if no other process can reach the table's files, or leases have used up their part of the IDs.
func (w *Writer) Lease(sharer *Sharer, files int) (_ Lease, ok bool, err error) {
	s, definition := w.txn.store, w.view.Schema
	location, ok := sharer.locate(s.objectsOf(definition))
	if !ok || !fitsFiles(w.view) || s.lastSegment.Load()+int64(files) > maxLeased {
		return Lease{}, false, nil
	}
	end := s.lastSegment.Add(int64(files)) + 1
	s.leases.mu.Lock()
	defer s.leases.mu.Unlock()
	if end > s.leases.ceiling {
		if err := s.writeRecords(Record{Key: leasedKey, Value: strconv.AppendInt(nil, end+leasedAhead, 10)}); err != nil {
			return Lease{}, false, err
		}
		s.leases.ceiling = end + leasedAhead
	}
	return Lease{location, uint32(w.id), end - int64(files), end, s.targetFileBytes(definition), s.options.Compression}, true, nil
}

// Revoke removes what has been written under a lease that will not be adopted. What it misses goes at the next start.
func (w *Writer) Revoke(lease Lease) {
	objects := w.txn.store.objectsOf(w.view.Schema)
	names, _ := objects.List(datafile.Place{Table: lease.Table}.Dir())
	for _, name := range names {
		number, _, _ := strings.Cut(path.Base(name), ".")
		if id, err := strconv.ParseInt(number, 10, 64); err == nil && lease.First <= id && id < lease.End {
			_ = objects.Remove(name)
		}
	}
}

// Adopt inserts the rows of the files that were written under a lease.
func (w *Writer) Adopt(lease Lease, files []StagedFile) error {
	t, objects := w.txn, w.txn.store.objectsOf(w.view.Schema)
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, staged := range files {
		meta, err := datafile.DecodeMeta(staged.Description)
		if err != nil || staged.Segment < lease.First || staged.Segment >= lease.End {
			return pgerror.Internal("segment %d has not been written as it was leased", staged.Segment)
		}
		file := datafile.New(t.store.place(w.id, objects, staged.Segment), meta)
		t.staged, w.adopted = append(t.staged, file), append(w.adopted, load.Output{Partition: staged.Partition, File: file})
	}
	return nil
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
