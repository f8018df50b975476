package load

import (
	"context"

	"pimento/sql/cores"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
	"pimento/storage/cayenne/curve"
	"pimento/storage/cayenne/datafile"
)

// submit hands a stream's pile to a new goroutine, once there is room for it.
// The last piece of a stream closes its file.
func (l *Loader) submit(s *stream, last bool) error {
	// Even small pieces weigh enough that only a few more run than there are cores.
	capacity := 2 * l.PileBytes
	weight := int64(min(max(s.pile.bytes, capacity/(cores.Count()+1)), capacity))
	if l.InFlight.Acquire(l.ctx, weight) != nil {
		return context.Cause(l.ctx)
	}
	piece, previous, done := s.pile, s.last, make(chan struct{})
	s.pile, s.last = pile{}, done
	l.piled -= piece.batchBytes
	l.tasks.Go(func() {
		defer close(done)
		defer l.InFlight.Release(weight)
		defer func() {
			if cause := recover(); cause != nil {
				l.fail(pgerror.Internal("could not write a data file: %v", cause))
			}
		}()
		if err := l.writePiece(s, &piece, previous, last); err != nil {
			l.fail(err)
		}
	})
	return nil
}

// taggedChunk is a chunk and, if Config.Placed wants them, the tags of its rows.
type taggedChunk struct {
	*datafile.Chunk
	tags []int64
}

func (l *Loader) writePiece(s *stream, piece *pile, previous <-chan struct{}, last bool) error {
	chunks, err := l.encode(piece)
	if err != nil {
		return err
	}
	if previous != nil {
		<-previous
	}
	if l.ctx.Err() != nil {
		return context.Cause(l.ctx)
	}
	for _, chunk := range chunks {
		if err := l.writeChunk(s, chunk); err != nil {
			return err
		}
	}
	if last || l.clustered() {
		return l.closeFile(s, !last)
	}
	return nil
}

func (l *Loader) encode(piece *pile) ([]taggedChunk, error) {
	if piece.rows == 0 {
		return nil, nil
	}
	batch, err := l.gather(piece)
	if err != nil {
		return nil, err
	}
	defer l.recycle(batch)
	if !l.clustered() {
		chunk, err := l.encodeChunk(batch)
		return []taggedChunk{chunk}, err
	}
	var chunks []taggedChunk
	sorted := vector.NewBatch(l.kinds)
	for order := l.order(batch); len(order) > 0 && l.ctx.Err() == nil; order = order[sorted.Rows:] {
		// A deep copy lays the strings out in order for the passes that follow.
		sorted.Reset()
		sorted.AppendRows(batch, order[:min(len(order), datafile.ChunkRows)])
		chunk, err := l.encodeChunk(sorted)
		if err != nil {
			return nil, err
		}
		chunks = append(chunks, chunk)
	}
	return chunks, nil
}

func (l *Loader) order(batch *vector.Batch) []uint32 {
	var columnTypes []*types.Type
	var columns []*vector.Vector
	for _, id := range l.Table.ClusterBy {
		at := l.Table.Position(id)
		columnTypes, columns = append(columnTypes, l.Table.Columns[at].Type), append(columns, batch.Columns[at])
	}
	return curve.Order(columnTypes, columns)
}

func (l *Loader) encodeChunk(batch *vector.Batch) (chunk taggedChunk, err error) {
	if l.Placed != nil {
		chunk.tags = append(chunk.tags, vector.Values[int64](batch.Columns[len(l.Table.Columns)])...)
	}
	chunk.Chunk, err = datafile.Encode(l.Table, batch, l.Compression)
	return chunk, err
}

func (l *Loader) writeChunk(s *stream, chunk taggedChunk) (err error) {
	if s.writer != nil && !s.writer.Accepts(chunk.Chunk) {
		if err := l.closeFile(s, true); err != nil {
			return err
		}
	}
	if s.writer == nil {
		if s.writer, err = datafile.Create(l.NewPlace(), l.Table, chunk.Chunk); err != nil {
			return err
		}
	}
	w := s.writer
	if l.Placed != nil {
		l.Placed(chunk.tags, w.Segment, w.Rows())
	}
	before := w.KeyBytes()
	if err := w.Add(chunk.Chunk); err != nil {
		return err
	}
	keyBytes := l.keyBytes.Add(int64(w.KeyBytes() - before))
	if w.Size() >= l.TargetFileBytes || w.Rows() >= maxFileRows || keyBytes > 2*int64(l.PileBytes) {
		return l.closeFile(s, true)
	}
	return nil
}

func (l *Loader) closeFile(s *stream, full bool) error {
	if s.writer == nil {
		return nil
	}
	l.keyBytes.Add(-int64(s.writer.KeyBytes()))
	file, err := s.writer.Finish(full)
	if err != nil {
		return err
	}
	s.writer, s.files = nil, append(s.files, file)
	return nil
}
