package guest

import (
	"fmt"
	"sync"

	"github.com/maypok86/otter/v2"
	"github.com/zeebo/xxh3"
	"golang.org/x/sync/semaphore"

	"pimento/sql/vector"
	"pimento/storage/cayenne/buffer"
	"pimento/storage/cayenne/datafile"
	"pimento/storage/cayenne/load"
	"pimento/storage/cayenne/rowset"
	"pimento/storage/cayenne/schema"
	"pimento/storage/cayenne/table"
	"pimento/storage/objstore"
)

// maxFiles bounds the files whose descriptions a guest keeps, and with them its right to their cached contents.
const maxFiles = 1 << 17

// Guest reads the shares of other processes' stores, and writes files under their leases. It has no
// metastore, and never removes a file that a commit may name. It is safe for concurrent use.
type Guest struct {
	caches     *datafile.Caches
	scratchDir string
	pileBytes  int
	inFlight   *semaphore.Weighted
	files      *otter.Cache[fileKey, *datafile.File]

	mu sync.Mutex
	// locations is by their text, secrets included, so that new credentials are used. It has the run too, as a store may use a file's name again after a restart.
	locations map[string]objstore.Store
}

// fileKey names a file for good.
type fileKey struct {
	objects     objstore.Store
	segment     int64
	description uint64
}

// New takes writeBytes as load.PileBytes does.
func New(caches *datafile.Caches, writeBytes int64, scratchDir string) *Guest {
	pileBytes := load.PileBytes(writeBytes)
	return &Guest{caches: caches, scratchDir: scratchDir, pileBytes: pileBytes, inFlight: load.NewInFlight(pileBytes), locations: map[string]objstore.Store{},
		files: otter.Must(&otter.Options[fileKey, *datafile.File]{MaximumSize: maxFiles})}
}

func (g *Guest) reach(run string, l Location) (objstore.Store, error) {
	key := fmt.Sprintf("%s %#v", run, l)
	g.mu.Lock()
	objects := g.locations[key]
	if g.mu.Unlock(); objects != nil {
		return objects, nil
	}
	objects, err := l.Open(g.scratchDir)
	if err != nil {
		return nil, err
	} else if owner, err := datafile.ReadOwner(objects); err != nil {
		return nil, err
	} else if owner != l.Owner {
		return nil, fmt.Errorf("%s is not shared with the scheduler", l.Address)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.locations[key] == nil {
		g.locations[key] = objects
	}
	return g.locations[key], nil
}

// Version returns the rows of a share. run must differ after each start of the process that has made it, and read is as it was given there.
func (g *Guest) Version(run string, share *Share, definition, read *schema.Table) (*table.Version, error) {
	locations := make([]objstore.Store, len(share.Locations))
	for i, l := range share.Locations {
		var err error
		if locations[i], err = g.reach(run, l); err != nil {
			return nil, err
		}
	}
	segments := make([]*table.Segment, len(share.Segments))
	for i, shared := range share.Segments {
		s := &table.Segment{Identity: &table.Identity{ID: shared.ID, Partition: shared.Partition}}
		var deleted rowset.Builder
		var err error
		if shared.File == nil {
			s.Buffer, err = decodeBlocks(shared.Blocks, read)
		} else {
			s.File, err = g.file(datafile.Place{Store: locations[shared.Location], Caches: g.caches, Table: share.Table, Segment: shared.ID}, shared.File)
		}
		if err == nil {
			err = deleted.Decode(shared.Deleted, s.Rows())
		}
		if err != nil {
			return nil, fmt.Errorf("segment %d: %w", shared.ID, err)
		}
		s.Deleted, segments[i] = deleted.Set(), s
	}
	return table.Restore(definition, segments), nil
}

func (g *Guest) file(place datafile.Place, description []byte) (*datafile.File, error) {
	key := fileKey{place.Store, place.Segment, xxh3.Hash(description)}
	if f, isKept := g.files.GetIfPresent(key); isKept {
		return f, nil
	}
	meta, err := datafile.DecodeMeta(description)
	if err != nil {
		return nil, err
	}
	f, _ := g.files.SetIfAbsent(key, datafile.New(place, meta))
	return f, nil
}

func decodeBlocks(blocks [][]byte, read *schema.Table) (*buffer.Buffer, error) {
	b, rows := buffer.New(read), vector.NewBatch(read.Kinds())
	for _, block := range blocks {
		rows.Reset()
		if err := buffer.DecodeRows(read, block, rows); err != nil {
			return nil, err
		}
		b = b.Append(rows, rowset.Set{})
	}
	return b, nil
}
