package load

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"pimento/sql/vector"
	"pimento/storage/cayenne/codec"
	"pimento/storage/objstore"
)

// spill is a temporary object. It is never synced, and goes when its last extent has been read.
type spill struct {
	object  objstore.Object
	unread  atomic.Int32
	removed sync.Once
}

// extent is a batch in a spill.
type extent struct {
	spill        *spill
	offset, size int
	checksum     uint64
}

func (s *spill) remove() { s.removed.Do(func() { _ = s.object.Store.Remove(s.object.Name) }) }

// spill moves every pile out of memory.
func (l *Loader) spill() error {
	target := &spill{object: l.NewPlace().Spill()}
	l.spills = append(l.spills, target)
	out, err := target.object.Store.Create(target.object.Name)
	if err != nil {
		return err
	}
	var data []byte
	offset := 0
	for _, s := range l.streams {
		p := &s.pile
		if p.batchBytes == 0 {
			p.batch = nil
			continue
		}
		data = codec.AppendBatch(data[:0], p.batch)
		if _, err := out.Write(data); err != nil {
			return errors.Join(err, out.Close())
		}
		p.spilled = append(p.spilled, extent{target, offset, len(data), xxh3.Hash(data)})
		target.unread.Add(1)
		offset += len(data)
		// A partition is likely to get as many rows again, but should not keep room for far more.
		if p.batch.Reset(); p.batch.Size() > 3*p.batchBytes {
			p.batch = nil
		}
		p.batchBytes = 0
	}
	l.piled = 0
	return out.Close()
}

// gather returns all of a pile's rows in one batch.
func (l *Loader) gather(p *pile) (*vector.Batch, error) {
	if len(p.spilled) == 0 {
		return p.batch, nil
	}
	whole := l.spareBatch()
	for _, column := range whole.Columns {
		column.Reserve(p.rows)
	}
	var data []byte
	var part vector.Batch
	for _, e := range p.spilled {
		data = vector.Resize(data, e.size)
		if n, err := e.spill.object.ReadAt(data, int64(e.offset)); n < len(data) {
			return nil, codec.ReadError(e.spill.object, err)
		}
		r := codec.NewReader(data)
		r.Require(xxh3.Hash(data) == e.checksum)
		r.Batch(&part)
		if err := r.Finish(); err != nil {
			return nil, codec.ReadError(e.spill.object, err)
		}
		whole.Append(&part)
		if e.spill.unread.Add(-1) == 0 {
			e.spill.remove()
		}
	}
	if p.batch != nil {
		whole.Append(p.batch)
	}
	return whole, nil
}
