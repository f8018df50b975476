package window

import (
	"pimento/sql/function"
	"pimento/sql/vector"
)

// Stream answers the calls of a Spec that Streams, for batches that arrive in order.
type Stream struct {
	spec    *Spec
	changes Changes
	calls   []streamedCall
	rows    function.WindowRows
	out     vector.Batch
}

// streamedCall is a call, with the place that it has reached.
type streamedCall struct {
	function.Call
	partition, peers span
	peerGroups       int
}

// NewStream returns a Stream that is before the first row.
func (s *Spec) NewStream() *Stream {
	stream := &Stream{spec: s, changes: Changes{Keys: s.Keys}}
	for i := range s.Calls {
		call := s.newCall(&s.Calls[i])
		stream.calls, stream.out.Columns = append(stream.calls, streamedCall{Call: call}), append(stream.out.Columns, call.Out)
	}
	return stream
}

// Evaluate returns the results for the next batch. They are valid until the next call.
func (s *Stream) Evaluate(batch *vector.Batch) (*vector.Batch, error) {
	shared, rows := s.changes.Shared(batch), &s.rows
	resize(rows, batch.Rows)
	for i := range s.calls {
		spec, c := &s.spec.Calls[i], &s.calls[i]
		for i, keys := range shared {
			switch row := rows.First + i; {
			case int(keys) < spec.PartitionKeys || row == 0:
				c.partition.From, c.peers.From, c.peerGroups = row, row, 0
			case int(keys) < spec.PeerKeys:
				c.peers.From = row
				c.peerGroups++
			}
			rows.Partitions[i], rows.Peers[i], rows.PeerGroups[i] = c.partition, c.peers, c.peerGroups
		}
		if err := runKernel(spec, &c.Call, rows); err != nil {
			return nil, err
		}
	}
	rows.First, s.out.Rows = rows.First+batch.Rows, batch.Rows
	return &s.out, nil
}

func resize(rows *function.WindowRows, n int) {
	rows.Partitions, rows.Peers, rows.PeerGroups = vector.Resize(rows.Partitions, n), vector.Resize(rows.Peers, n), vector.Resize(rows.PeerGroups, n)
}
