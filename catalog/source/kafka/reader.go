package kafka

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	// lookInterval is how often a reader asks for the topic's partitions and their ends. That also finds a broken link, which fetching would hide.
	lookInterval = time.Second
	// fetchWait bounds how long a partition that is added or resumed waits for a fetch of idle ones.
	fetchWait  = 500 * time.Millisecond
	fetchBytes = 8 << 20
)

// reader reads all of a topic's partitions, on one goroutine. Its client must be closed.
type reader struct {
	*topic
	client *kgo.Client
	id     kadm.TopicID
	// next has the offsets after those that poll has returned, ends the latest that are known, and backlog the ends at first.
	next, ends, backlog offsets
	lookedAt            time.Time
	// stalled has the partitions that were short of their ends at the last look, with their next offsets.
	stalled offsets
	// oldestGap is the earliest time of a message that has followed missing ones, or zero.
	oldestGap time.Time
}

// read starts at the offsets that from chooses, or at the earliest for nil.
func (t *topic) read(ctx context.Context, from func(*extent) (offsets, error)) (_ *reader, err error) {
	client, err := t.connect(kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords(), kgo.ConsumeResetOffset(kgo.NoResetOffset()),
		kgo.FetchMaxWait(fetchWait), kgo.FetchMaxBytes(fetchBytes))
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			client.Close()
		}
	}()
	e, err := t.measure(ctx, client)
	if err != nil {
		return nil, err
	}
	next, err := from(e)
	if err != nil {
		return nil, err
	} else if next == nil {
		next = e.starts
	}
	r := &reader{topic: t, client: client, id: e.id, next: maps.Clone(next), ends: offsets{}, backlog: e.ends}
	return r, r.adopt(e)
}

// adopt takes in a topic's extent, and starts on its new partitions.
func (r *reader) adopt(e *extent) error {
	if isAnother(r.id.String(), e.id) {
		return r.errRecreated()
	} else if err := r.checkHas(e, r.next); err != nil {
		return err
	}
	added := map[int32]kgo.Offset{}
	for partition, end := range e.ends {
		if _, isKnown := r.ends[partition]; !isKnown {
			from := r.next[partition] // which is 0 for one that no position has had
			r.next[partition], added[partition] = from, kgo.NoResetOffset().At(from)
		}
		r.ends[partition] = end
	}
	if r.lookedAt = time.Now(); len(added) > 0 {
		r.client.AddConsumePartitions(map[string]map[int32]kgo.Offset{r.name: added})
	}
	return nil
}

// look brings the ends up to date.
func (r *reader) look(ctx context.Context) error {
	e, err := r.measure(ctx, r.client)
	if err != nil {
		return err
	}
	for partition, next := range r.next { // the client may hold what has just been removed, and poll finds what it lacks
		e.starts[partition] = min(e.starts[partition], next)
	}
	return r.adopt(e)
}

func (r *reader) isAtEnd() bool { return r.next.before(r.ends) == 0 }

// poll waits a while for messages, and returns up to some number, or any for 0. Those of a partition are in order.
func (r *reader) poll(ctx context.Context, wait time.Duration, most int) (records []*kgo.Record, err error) {
	if time.Since(r.lookedAt) >= lookInterval {
		if err := r.look(ctx); err != nil {
			return nil, err
		} else if err := r.skipGaps(ctx); err != nil {
			return nil, err
		}
	}
	moment, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	for _, fetch := range r.client.PollRecords(moment, most) {
		for _, t := range fetch.Topics {
			if isAnother(r.id.String(), t.TopicID) {
				return nil, r.errRecreated()
			}
			for i := range t.Partitions {
				if records, err = r.take(ctx, records, &t.Partitions[i]); err != nil {
					return nil, err
				}
			}
		}
	}
	return records, context.Cause(ctx)
}

func (r *reader) take(ctx context.Context, records []*kgo.Record, p *kgo.FetchPartition) ([]*kgo.Record, error) {
	if _, isLoss := errors.AsType[*kgo.ErrDataLoss](p.Err); isLoss {
		return nil, r.errTruncated(p.Partition, r.next[p.Partition])
	} else if errors.Is(p.Err, kerr.OffsetOutOfRange) {
		e, err := r.measure(ctx, r.client)
		if err == nil {
			err = r.adopt(e)
		}
		return nil, cmp.Or(err, r.explain(p.Err))
	} else if p.Partition < 0 && errors.Is(p.Err, context.DeadlineExceeded) {
		return records, nil
	} else if p.Err != nil {
		return nil, r.explain(p.Err)
	}
	next := r.next[p.Partition]
	if p.LogStartOffset > next && len(p.Records) > 0 && p.Records[0].Offset > next { // the client has moved up to the start
		return nil, r.errRemoved(p.Partition, next, p.LogStartOffset)
	}
	for _, record := range p.Records {
		if record.Offset > next && (r.oldestGap.IsZero() || record.Timestamp.Before(r.oldestGap)) {
			r.oldestGap = record.Timestamp
		}
		if next = max(next, record.Offset+1); !record.Attrs.IsControl() {
			records = append(records, record)
		}
	}
	r.next[p.Partition], r.ends[p.Partition] = next, max(r.ends[p.Partition], p.LastStableOffset, next)
	return records, nil
}

// skipGaps moves past the last offsets of partitions if they have no message: they were aborted, or have been compacted away.
// The client does so itself, but does not tell.
func (r *reader) skipGaps(ctx context.Context) error {
	stalled := offsets{}
	for partition, next := range r.next {
		if before, wasShort := r.stalled[partition]; wasShort && before == next {
			var err error
			if next, err = r.firstMessage(ctx, partition, next); err != nil {
				return r.explain(err)
			}
		}
		if r.next[partition] = next; next < r.ends[partition] {
			stalled[partition] = next
		}
	}
	r.stalled = stalled
	return nil
}

// firstMessage returns an offset before which, from another, a partition has no message.
func (r *reader) firstMessage(ctx context.Context, partition int32, from int64) (int64, error) {
	leader, _, err := r.client.PartitionLeader(r.name, partition)
	if err != nil || leader < 0 {
		return from, err
	}
	wanted := kmsg.NewFetchRequestTopicPartition()
	wanted.Partition, wanted.FetchOffset, wanted.PartitionMaxBytes = partition, from, fetchBytes/8
	request := kmsg.NewPtrFetchRequest()
	request.IsolationLevel = 1 // read committed
	request.Topics = []kmsg.FetchRequestTopic{{Topic: r.name, TopicID: r.id, Partitions: []kmsg.FetchRequestTopicPartition{wanted}}}
	response, err := request.RequestWith(ctx, r.client.Broker(int(leader)))
	if err != nil || len(response.Topics) != 1 || len(response.Topics[0].Partitions) != 1 {
		return from, err
	}
	fetched, next := kgo.ProcessFetchPartition(kgo.ProcessFetchPartitionOpts{Offset: from, IsolationLevel: kgo.ReadCommitted(), Topic: r.name, Partition: partition},
		&response.Topics[0].Partitions[0], kgo.DefaultDecompressor(), nil)
	if fetched.Err != nil || len(fetched.Records) > 0 { // poll will have either
		return from, nil
	}
	return next, nil
}

// timeOf returns the time that a commit reports. A backlog has no recent one, so that a copy is not ready before it has read that.
func (r *reader) timeOf(last *kgo.Record, applied offsets) time.Time {
	if age := time.Since(last.Timestamp); age < time.Minute && applied.before(r.backlog) > 0 || last.Timestamp.UnixMilli() <= 0 {
		return time.Time{}
	} else if age < 0 {
		return time.Now()
	}
	return last.Timestamp
}

// scan visits the messages that a topic has now, from where read would, until visit returns false.
func (t *topic) scan(ctx context.Context, from func(*extent) (offsets, error), visit func(*kgo.Record) bool) error {
	r, err := t.read(ctx, from)
	if err != nil {
		return err
	}
	defer r.client.Close()
	for r.next.before(r.backlog) > 0 {
		records, err := r.poll(ctx, lookInterval, 0)
		if err != nil {
			return err
		}
		for _, record := range records {
			if !visit(record) {
				return nil
			}
		}
	}
	return nil
}

func fromStart(*extent) (offsets, error) { return nil, nil }
