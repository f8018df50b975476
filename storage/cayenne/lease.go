package cayenne

import (
	"path"
	"strconv"
	"strings"
	"sync"

	"pimento/sql/pgerror"
	"pimento/storage/cayenne/datafile"
	"pimento/storage/cayenne/guest"
	"pimento/storage/cayenne/load"
	"pimento/storage/cayenne/table"
)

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
func (w *Writer) Lease(sharer *guest.Sharer, files int) (_ guest.Lease, ok bool, err error) {
	s, definition := w.txn.store, w.view.Schema
	location, ok := sharer.Locate(s.objectsOf(definition))
	if !ok || !fitsFiles(w.view) || s.lastSegment.Load()+int64(files) > maxLeased {
		return guest.Lease{}, false, nil
	}
	end := s.lastSegment.Add(int64(files)) + 1
	s.leases.mu.Lock()
	defer s.leases.mu.Unlock()
	if end > s.leases.ceiling {
		if err := s.writeRecords(Record{Key: leasedKey, Value: strconv.AppendInt(nil, end+leasedAhead, 10)}); err != nil {
			return guest.Lease{}, false, err
		}
		s.leases.ceiling = end + leasedAhead
	}
	return guest.Lease{Location: location, Table: uint32(w.id), First: end - int64(files), End: end,
		TargetFileBytes: s.targetFileBytes(definition), Compression: s.options.Compression}, true, nil
}

// Revoke removes what has been written under a lease that will not be adopted. What it misses goes at the next start.
func (w *Writer) Revoke(lease guest.Lease) {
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
func (w *Writer) Adopt(lease guest.Lease, files []guest.StagedFile) error {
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
