package kafka

import (
	"cmp"
	"context"
	"maps"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"pimento/catalog/source"
	"pimento/catalog/source/document"
	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
)

func init() { source.Register("kafka", openMessages) }

// messages is a topic each of whose messages is a row, in JSON.
type messages struct {
	*topic
	layout *document.Layout
}

func openMessages(dataset *spicepod.Dataset, params *spicepod.ParamReader) (source.Source, error) {
	depth := 0
	if params.Bool("flatten_json", false) {
		depth = document.MaxDepth
	}
	t, topicErr := readTopic(dataset, params)
	layout, err := document.NewLayout(dataset, depth, "schema_infer_max_records")
	return &messages{t, layout}, cmp.Or(topicErr, err)
}

func (m *messages) StreamInfo(string) (source.StreamInfo, error) {
	info := m.streamInfo()
	info.Appends = true
	return info, nil
}

func (m *messages) OpenStream(instance string) source.Stream { return m.openStream(instance, m) }

// Describe samples the first messages. It passes over one that is bad, at which the stream will stop.
func (m *messages) Describe(ctx context.Context) (*source.Schema, error) {
	sample, count := m.layout.NewSample(), 0
	var fault error
	if err := m.scan(ctx, fromStart, func(record *kgo.Record) bool {
		if record.Value != nil {
			v, err := parseMessage(record)
			if count++; err == nil {
				err = sample.Add(v)
			}
			fault = cmp.Or(fault, m.errAt(record, err))
		}
		return count < m.sampleSize
	}); err != nil {
		return nil, err
	}
	if columns := sample.Columns(); len(columns) > 0 {
		return &source.Schema{Columns: columns}, nil
	}
	return nil, cmp.Or(fault, m.errEmpty("declare its columns with their types"))
}

func parseMessage(record *kgo.Record) (document.Value, error) {
	v, err := document.ParseJSON(record.Value)
	if err != nil {
		return v, pgerror.New(pgerror.InvalidTextRepresentation, "it is not JSON: %s", pgerror.From(err).Message).WithDetail("%s", pgerror.From(err).Detail)
	}
	return v, nil
}

func (*messages) checkStart(context.Context, *extent) error { return nil }

func (*messages) startsWhole(context.Context) (bool, error) { return false, nil }

func (m *messages) follow(ctx context.Context, r *reader, table source.Followed, sink source.Sink) error {
	decoder := m.layout.NewDecoder(table.Columns)
	report := func(columns []source.Column) error { return sink.Columns(0, columns) }
	add := func(record *kgo.Record) error {
		if record.Value == nil { // a tombstone, which has no row
			return nil
		}
		v, err := parseMessage(record)
		if err != nil {
			return m.errAt(record, err)
		}
		row, err := decoder.Changed(v, report)
		for _, at := range table.Key {
			if err == nil && row[at].IsNull() {
				err = pgerror.New(pgerror.NotNullViolation, `it has no value for the key column "%s"`, table.Columns[at].Name)
			}
		}
		if err != nil {
			return m.errAt(record, err)
		}
		return sink.Change(&source.Change{Operation: source.Insert, New: row})
	}
	for {
		if sink.Behind(-1, r.next.before(r.ends)); r.isAtEnd() {
			if err := sink.CaughtUp(r.next.position()); err != nil {
				return err
			}
		}
		records, err := r.poll(ctx, lookInterval, m.batchSize)
		if err != nil {
			return forTable(err)
		}
		for i, record := range records {
			if err := add(record); err != nil {
				return cmp.Or(sink.Commit(offsetsBefore(records[i:], r.next).position(), time.Time{}), err)
			}
		}
		if len(records) > 0 {
			if err := sink.Commit(r.next.position(), r.timeOf(records[len(records)-1], r.next)); err != nil {
				return err
			}
		}
	}
}

// offsetsBefore takes the offsets that follow some records back to the first of those.
func offsetsBefore(records []*kgo.Record, next offsets) offsets {
	next = maps.Clone(next)
	for _, record := range records {
		next[record.Partition] = min(next[record.Partition], record.Offset)
	}
	return next
}
