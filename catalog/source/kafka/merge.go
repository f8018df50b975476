package kafka

import (
	"cmp"
	"context"
	"maps"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"pimento/catalog/source/debezium"
)

const (
	// A partition is not fetched while queueBytes of it wait for the others.
	queueBytes = 4 << 20
	// truncateWait is the least that a truncate waits for the earlier events of other partitions.
	truncateWait = time.Second
)

// queue is the messages of a partition that have been fetched and not applied.
type queue struct {
	records []arrival
	bytes   int
	// head is the first of them once it is decoded, and order that of the last which had one.
	head     event
	order    int64
	isPaused bool
}

type arrival struct {
	*kgo.Record
	at time.Time
}

// merge puts the events of a topic's partitions back in the order in which Debezium made them.
type merge struct {
	source *events
	reader *reader
	queues map[int32]*queue
}

func (m *merge) fetch(ctx context.Context, wait time.Duration) error {
	for partition, q := range m.queues {
		which := map[string][]int32{m.source.name: {partition}}
		if isFull := q.bytes >= queueBytes; isFull && !q.isPaused {
			m.reader.client.PauseFetchPartitions(which)
		} else if !isFull && q.isPaused {
			m.reader.client.ResumeFetchPartitions(which)
		}
		q.isPaused = q.bytes >= queueBytes
	}
	records, err := m.reader.poll(ctx, wait, 0)
	now := time.Now()
	for _, record := range records {
		q := m.queues[record.Partition]
		if q == nil {
			q = &queue{}
			m.queues[record.Partition] = q
		}
		q.records, q.bytes = append(q.records, arrival{record, now}), q.bytes+len(record.Key)+len(record.Value)
	}
	return forTable(err)
}

// peek returns the next event. If that is zero, it may come after a while, or with more messages.
func (m *merge) peek(ctx context.Context) (_ event, wait time.Duration, err error) {
	var first *queue
	hasIdle := false
	for partition, end := range m.reader.ends {
		q := m.queues[partition]
		if q == nil || len(q.records) == 0 {
			if hasIdle = true; m.reader.next[partition] < end {
				return event{}, lookInterval, nil
			}
			continue
		} else if q.head.Event == nil {
			if q.head, err = m.source.decode(ctx, q.records[0].Record); err != nil {
				return event{}, 0, err
			}
			q.order = cmp.Or(q.head.Order, q.order) // a tombstone goes with its delete
		}
		if first == nil || q.precedes(first) {
			first = q
		}
	}
	if first == nil {
		return event{}, lookInterval, nil
	}
	// An earlier event may be on its way to a partition that seems idle.
	if e := first.head; hasIdle && e.Offset >= m.reader.backlog[e.Partition] {
		if wait = m.source.timeout; e.Op == debezium.Truncate {
			wait = max(wait, truncateWait)
		}
		if wait -= time.Since(first.records[0].at); wait > 0 {
			return event{}, wait, nil
		}
	}
	return first.head, 0, nil
}

func (q *queue) precedes(other *queue) bool {
	isCreate := func(q *queue) int { // which follows its delete if a key has changed
		if q.head.Op == debezium.Create {
			return 1
		}
		return 0
	}
	return cmp.Or(cmp.Compare(q.order, other.order), q.head.Timestamp.Compare(other.head.Timestamp),
		isCreate(q)-isCreate(other), cmp.Compare(q.head.Partition, other.head.Partition)) < 0
}

// pop takes the event that peek has returned.
func (m *merge) pop(e event) {
	q := m.queues[e.Partition]
	q.records[0] = arrival{}
	q.records, q.bytes, q.head = q.records[1:], q.bytes-len(e.Record.Key)-len(e.Value), event{}
}

// applied returns the offsets after the events that have been popped.
func (m *merge) applied() offsets {
	next := maps.Clone(m.reader.next)
	for partition, q := range m.queues {
		if len(q.records) > 0 {
			next[partition] = q.records[0].Offset
		}
	}
	return next
}

func (m *merge) isAtEnd() bool { return m.applied().before(m.reader.ends) == 0 }
