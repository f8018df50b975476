package spill

import "pimento/sql/vector"

const (
	fanOutBits = 5
	// FanOut is the number of partitions that one pass makes.
	FanOut = 1 << fanOutBits
	// MaxDepth is how often rows can be partitioned before their hash has no unused bits.
	MaxDepth = 4
	// bufferedBytes is how much a worker gathers for a partition before it writes.
	bufferedBytes = 128 << 10
)

// Partition returns where a hash belongs at the given depth of partitioning, from 0.
// Hash tables index by the top bits, so it takes others.
func Partition(hash uint64, depth int) int { return int(hash >> (8 + fanOutBits*depth) & (FanOut - 1)) }

// Partitions is rows divided among files by hash.
type Partitions struct {
	Files [FanOut]*File
	depth int
}

// NewPartitions returns empty partitions.
func (s *Space) NewPartitions(depth int) *Partitions {
	p := &Partitions{depth: depth}
	for i := range p.Files {
		p.Files[i] = s.NewFile()
	}
	return p
}

// Writer adds one worker's rows to partitions.
type Writer struct {
	partitions *Partitions
	buffers    [FanOut]vector.Batch
	rows       [FanOut][]uint32
	// bytes estimates each buffer's contents; its Size also counts spare memory.
	bytes [FanOut]int
}

// NewWriter returns a writer for one worker.
func (p *Partitions) NewWriter() *Writer { return &Writer{partitions: p} }

// Write adds the given rows of a batch, for which hashes has an entry per row.
func (w *Writer) Write(batch *vector.Batch, rows []uint32, hashes []uint64) error {
	for i := range w.rows {
		w.rows[i] = w.rows[i][:0]
	}
	for _, row := range rows {
		i := Partition(hashes[row], w.partitions.depth)
		w.rows[i] = append(w.rows[i], row)
	}
	for i, rows := range w.rows {
		if len(rows) == 0 {
			continue
		}
		if w.bytes[i] > bufferedBytes || w.buffers[i].Rows+len(rows) > vector.BatchRows {
			if err := w.flush(i); err != nil {
				return err
			}
		}
		w.buffers[i].AppendRows(batch, rows)
		w.bytes[i] += payload(batch, rows)
	}
	return nil
}

func payload(batch *vector.Batch, rows []uint32) (bytes int) {
	for _, column := range batch.Columns {
		if bytes += len(rows) * column.Kind.Width(); column.Kind.HasViews() {
			for _, row := range rows {
				bytes += len(column.Bytes(int(row)))
			}
		}
	}
	return bytes
}

// Flush writes what is still buffered.
func (w *Writer) Flush() error {
	for i := range w.buffers {
		if err := w.flush(i); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) flush(i int) error {
	if w.buffers[i].Rows == 0 {
		return nil
	}
	defer w.buffers[i].Reset()
	w.bytes[i] = 0
	return w.partitions.Files[i].Write(&w.buffers[i])
}
