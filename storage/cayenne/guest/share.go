package guest

import (
	"sync"

	"pimento/storage/cayenne/datafile"
	"pimento/storage/cayenne/schema"
	"pimento/storage/cayenne/table"
	"pimento/storage/objstore"
)

// Share describes some partitions of a table's version to another process, which reads their files itself.
// The transaction that has the version must outlast that.
type Share struct {
	Table     uint32
	Locations []Location
	Segments  []SharedSegment
	// BufferRows counts the rows that it carries, because they are in no file yet.
	BufferRows int
}

// Location is where files are. Its owner tells it from another directory of the same name.
type Location struct {
	objstore.Address
	Owner string
}

// SharedSegment has a File, which is in one of the share's locations, or else the blocks of a buffer.
type SharedSegment struct {
	ID            int64
	Partition     string
	Location      int
	File, Deleted []byte
	Blocks        [][]byte
}

// Sharer makes shares. The zero value is ready, and it is safe for concurrent use.
type Sharer struct {
	// owners maps an objstore.Store to its owner's identity.
	owners sync.Map
}

// Locate reports false if no other process can reach some objects.
func (s *Sharer) Locate(objects objstore.Store) (Location, bool) {
	address, ok := objstore.AddressOf(objects)
	owner, isKnown := s.owners.Load(objects)
	if ok && !isKnown {
		read, err := datafile.ReadOwner(objects)
		if ok, owner = err == nil && read != "", read; ok {
			s.owners.Store(objects, owner)
		}
	}
	if !ok {
		return Location{}, false
	}
	return Location{address, owner.(string)}, true
}

// CanShare reports whether another process could reach all of a version's files.
func (s *Sharer) CanShare(v *table.Version) bool {
	var last objstore.Store
	for segment := range v.Segments {
		if f := segment.File; f != nil && f.Store != last {
			if _, ok := s.Locate(f.Store); !ok {
				return false
			}
			last = f.Store
		}
	}
	return true
}

// Share takes a version that CanShare allows, and the keys of partitions. Of buffers it sends only the columns that read has.
func (s *Sharer) Share(v *table.Version, partitions []string, read *schema.Table) Share {
	var share Share
	locations := map[objstore.Store]int{}
	for _, key := range partitions {
		p := v.Partition(key)
		for i := 0; p != nil && i < len(p.Segments); i++ {
			segment := &p.Segments[i]
			shared := SharedSegment{ID: segment.ID, Partition: key, Deleted: segment.Deleted.Encode()}
			if f := segment.File; f == nil {
				shared.Blocks, share.BufferRows = segment.EncodeBlocks(read), share.BufferRows+segment.Rows()
			} else {
				if _, isListed := locations[f.Store]; !isListed {
					location, _ := s.Locate(f.Store) // CanShare has
					locations[f.Store], share.Locations = len(share.Locations), append(share.Locations, location)
				}
				share.Table, shared.Location, shared.File = f.Table, locations[f.Store], withoutSketches(f.Meta).Encode()
			}
			share.Segments = append(share.Segments, shared)
		}
	}
	return share
}

// withoutSketches leaves out what only a planner reads, which is most of a Meta.
func withoutSketches(meta datafile.Meta) *datafile.Meta {
	meta.Columns = append([]datafile.ColumnMeta(nil), meta.Columns...)
	for i := range meta.Columns {
		meta.Columns[i].Sketch = nil
	}
	return &meta
}
