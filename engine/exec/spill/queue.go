package spill

import (
	"pimento/sql/memory"
	"pimento/sql/vector"
)

// Queue keeps batches in order: in memory while the budget allows, and then in a file.
type Queue struct {
	Space   *Space
	Held    memory.Reservation
	batches []*vector.Batch
	bytes   int
	rest    *File
}

// Push adds a copy of a batch.
func (q *Queue) Push(batch *vector.Batch) error {
	batch = batch.Clone()
	if q.rest != nil {
		return q.rest.Write(batch)
	}
	q.batches, q.bytes = append(q.batches, batch), q.bytes+batch.Size()
	if q.Held.ShouldSpill(q.bytes) {
		q.rest = q.Space.NewFile()
	}
	return nil
}

// Replay visits every batch. Once pushing has ended, calls may be concurrent.
func (q *Queue) Replay(visit func(*vector.Batch) error) error {
	for i := range q.Len() {
		batch, err := q.Read(i)
		if err == nil {
			err = visit(batch)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Len returns the number of batches.
func (q *Queue) Len() int {
	if q.rest == nil {
		return len(q.batches)
	}
	return len(q.batches) + q.rest.Len()
}

// Read returns batch i, which must not be changed.
func (q *Queue) Read(i int) (*vector.Batch, error) {
	if i < len(q.batches) {
		return q.batches[i], nil
	}
	return q.rest.Read(i - len(q.batches))
}

// Close empties the queue, and frees its memory and its file.
func (q *Queue) Close() {
	if q.Held.Release(); q.rest != nil {
		q.rest.Close()
	}
	q.batches, q.bytes, q.rest = nil, 0, nil
}
