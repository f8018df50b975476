package kafka

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"pimento/catalog/source/debezium"
)

// clockSlack is how much older than its events the end of a transaction may seem.
const clockSlack = time.Minute

// ends reads the topic in which Debezium says where transactions end, whenever a table's own topic leaves that open.
type ends struct {
	source *events
	// reader is nil until the first question.
	reader *reader
	// read has the ends that have been read and not passed, of the transactions that have changed the table.
	read []end
	// latest has the boundaries that none with a later time has followed. Those that Debezium sends again have earlier ones.
	latest []debezium.Boundary
}

type end struct {
	id     string
	events int
	at     time.Time
}

func (n *ends) close() {
	if n.reader != nil {
		n.reader.client.Close()
	}
}

// await waits a while for the end of a transaction, of which an event has some time. It returns how many events that has given the table, or -1.
func (n *ends) await(ctx context.Context, of debezium.Bounded, at time.Time, wait time.Duration) (int, error) {
	earliest := at.Add(-clockSlack)
	if n.reader == nil {
		if err := n.open(ctx, cmp.Or(n.source.transactionTopic, of.Topic), earliest); err != nil {
			return -1, err
		}
	}
	n.read = slices.DeleteFunc(n.read, func(e end) bool { return e.at.Before(earliest) })
	if events := n.find(of); events >= 0 {
		return events, nil
	}
	records, err := n.reader.poll(ctx, wait, 0)
	for _, record := range records {
		m, err := n.source.reader.Message(ctx, record.Value)
		if err != nil {
			return -1, n.reader.errAt(record, err)
		} else if b := m.Boundary(of.Table); b.ID != "" {
			n.note(b, record.Timestamp)
		}
	}
	return n.find(of), err
}

func (n *ends) note(b debezium.Boundary, sent time.Time) {
	if b.Events >= 0 {
		n.read = append(n.read, end{b.ID, b.Events, sent})
	}
	b.Time = cmp.Or(b.Time, sent.UnixMilli())
	for len(n.latest) > 0 && n.latest[len(n.latest)-1].Time < b.Time {
		n.latest = n.latest[:len(n.latest)-1]
	}
	n.latest = append(n.latest, b)
}

// expects reports whether the end of a transaction is still to be read. It is not if that has expired, or has been lost, or does not name the table.
func (n *ends) expects(of debezium.Bounded) bool {
	if !n.reader.isAtEnd() {
		return true
	}
	for _, b := range slices.Backward(n.latest) {
		if of.Is(b.ID) {
			return !b.IsEnd
		}
	}
	return false
}

func (n *ends) find(of debezium.Bounded) int {
	i := slices.IndexFunc(n.read, func(e end) bool { return of.Is(e.id) })
	if i < 0 {
		return -1
	} else if len(n.reader.ends) == 1 {
		n.read = n.read[i:]
		i = 0
	}
	return n.read[i].events
}

// open starts at a time, or at the last message if all are older: the end that is wanted must not be missed.
func (n *ends) open(ctx context.Context, name string, from time.Time) error {
	t := *n.source.topic
	t.name = name
	client, err := t.connect()
	if err != nil {
		return err
	}
	defer client.Close()
	r, err := t.read(ctx, func(e *extent) (offsets, error) {
		listed, err := kadm.NewClient(client).ListOffsetsAfterMilli(ctx, max(from.UnixMilli(), 0), name)
		next := offsets{}
		listed.Each(func(o kadm.ListedOffset) {
			next[o.Partition] = max(min(o.Offset, e.ends[o.Partition]-1), e.starts[o.Partition])
		})
		return next, t.explain(cmp.Or(err, listed.Error()))
	})
	if err == nil {
		n.reader = r
	}
	return err
}
