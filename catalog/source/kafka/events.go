package kafka

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"pimento/catalog/source"
	"pimento/catalog/source/debezium"
	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
)

func init() { source.Register("debezium", openEvents) }

// events is a topic to which Debezium writes a table's changes.
type events struct {
	*topic
	reader *debezium.Reader
	// declaresKey is set if the pod gives the primary key.
	declaresKey bool
	// timeout is how long the rest of a transaction is waited for.
	timeout time.Duration
	// transactionTopic is empty unless the pod names it.
	transactionTopic string
	options          source.StreamOptions
}

func openEvents(dataset *spicepod.Dataset, params *spicepod.ParamReader) (source.Source, error) {
	t, topicErr := readTopic(dataset, params)
	reader, err := debezium.NewReader(dataset, params, "debezium_")
	if err = cmp.Or(topicErr, err); err != nil {
		return nil, err
	}
	params.OneOf("debezium_transport", "kafka")
	if params.OneOf("debezium_message_format", "json", "avro") == "avro" && !reader.HasRegistry() {
		params.Fail("debezium_message_format", "avro needs debezium_schema_registry_url")
	}
	if params.Bool("schema_evolution", false) && dataset.OnSchemaChange == "block" { // it is an older name for this
		dataset.OnSchemaChange = "sync_all_columns"
	}
	a := dataset.Acceleration
	return &events{topic: t, reader: reader, declaresKey: a != nil && (a.PrimaryKey != nil || a.OnConflict != nil),
		timeout: params.Duration("debezium_transaction_timeout", 100*time.Millisecond), transactionTopic: params.Text("debezium_transaction_topic", ""),
		options: source.ReadStreamOptions(params, "debezium_")}, nil
}

func (s *events) StreamInfo(string) (source.StreamInfo, error) {
	info := s.streamInfo()
	info.StreamOptions = s.options
	return info, nil
}

func (s *events) OpenStream(instance string) source.Stream { return s.openStream(instance, s) }

// event is one with its message.
type event struct {
	*debezium.Event
	*kgo.Record
}

func (s *events) decode(ctx context.Context, record *kgo.Record) (event, error) {
	e := event{Record: record}
	m, err := s.reader.Message(ctx, record.Value)
	if err == nil {
		e.Event, err = m.Event()
	}
	if err != nil {
		return event{}, s.errAt(record, err)
	} else if e.Op == debezium.Delete || e.Op == debezium.Tombstone {
		e.Event.Key, err = s.keyOf(ctx, record)
	}
	if e.Order == 0 && e.Op != debezium.Tombstone {
		e.Order = record.Timestamp.UnixNano()
	}
	return e, err
}

// keyOf does without a key that is neither JSON nor Avro, if the pod names its columns.
func (s *events) keyOf(ctx context.Context, record *kgo.Record) (debezium.Message, error) {
	key, err := s.reader.Message(ctx, record.Key)
	if err != nil && (!s.declaresKey || !pgerror.Is(err, pgerror.DataException)) {
		return key, s.errAt(record, debezium.Within(err, "its key"))
	}
	return key, nil
}

// isAfter takes an event that may be zero.
func (e event) isAfter(other event) bool {
	if other.Event == nil {
		return true
	} else if e.Partition == other.Partition {
		return e.Offset > other.Offset
	}
	return e.Order > other.Order
}

// scanLatest visits some number of each partition's last events, or more until visit has returned true. It returns the first fault among them too.
func (s *events) scanLatest(ctx context.Context, count int64, visit func(event) bool) (fault, err error) {
	for isEnough := false; !isEnough && err == nil; count *= 16 {
		var linkErr error
		err = s.scan(ctx, func(e *extent) (offsets, error) {
			from := offsets{}
			for partition, end := range e.ends {
				from[partition] = max(end-count, e.starts[partition])
			}
			isEnough = e.starts.before(from) == 0
			return from, nil
		}, func(record *kgo.Record) bool {
			e, err := s.decode(ctx, record)
			if pgerror.Is(err, pgerror.ConnectionFailure) {
				linkErr = err
			} else if fault = cmp.Or(fault, err); err == nil && visit(e) {
				isEnough = true
			}
			return linkErr == nil
		})
		err = cmp.Or(err, linkErr)
	}
	return fault, err
}

// Describe goes by the latest schema, or else by the latest rows. It passes over a message that is bad, at which the stream will stop.
func (s *events) Describe(ctx context.Context) (*source.Schema, error) {
	var typed, keyed event
	var sampleErr error
	sample := s.reader.NewSample()
	fault, err := s.scanLatest(ctx, int64(s.sampleSize), func(e event) bool {
		if e.HasSchema() && e.isAfter(typed) {
			typed = e
		} else if e.HasRow() && !e.HasSchema() {
			sampleErr = cmp.Or(sampleErr, sample.Add(e.Event))
		}
		if (e.HasRow() || e.Op == debezium.Delete) && e.isAfter(keyed) {
			keyed = e
		}
		return e.HasRow()
	})
	if err = cmp.Or(err, sampleErr); err != nil {
		return nil, err
	}
	schema := &source.Schema{Columns: sample.Columns()}
	if typed.Event != nil {
		if schema.Columns, err = s.reader.Columns(typed.Event); err != nil {
			return nil, err
		}
	}
	if len(schema.Columns) == 0 || keyed.Event == nil && !s.declaresKey {
		return nil, cmp.Or(fault, s.errEmpty("declare its columns with their types, and its primary_key"))
	} else if s.declaresKey {
		return schema, nil
	}
	key, err := s.keyOf(ctx, keyed.Record)
	if err != nil {
		return nil, err
	}
	schema.PrimaryKey = key.Names()
	for _, name := range schema.PrimaryKey {
		if !slices.ContainsFunc(schema.Columns, func(c source.Column) bool { return c.Name == name }) {
			return nil, pgerror.New(pgerror.UndefinedColumn, `the messages' key has "%s", which their rows lack`, name).WithHint("Give the dataset a primary_key.")
		}
	}
	if keyed.Record.Key != nil && schema.PrimaryKey == nil {
		return nil, pgerror.New(pgerror.DataException, "the messages' key names no column").WithHint("Give the dataset a primary_key.")
	}
	return schema, nil
}

// latestSample is how many of a partition's last messages are read for its schema.
const latestSample = 16

// latestColumns returns those that the table has now, which an event's may be older than.
func (s *events) latestColumns(ctx context.Context, latest event) ([]source.Column, error) {
	if _, err := s.scanLatest(ctx, latestSample, func(e event) bool {
		if e.HasSchema() && e.isAfter(latest) {
			latest = e
		}
		return e.HasSchema()
	}); err != nil {
		return nil, err
	}
	return s.reader.Columns(latest.Event)
}

// startsWhole looks for Debezium's snapshot. Without one, the topic has only the rows that have changed since.
func (s *events) startsWhole(ctx context.Context) (isWhole bool, _ error) {
	err := s.scan(ctx, fromStart, func(record *kgo.Record) bool {
		e, err := s.decode(ctx, record)
		isWhole = err == nil && e.Op == debezium.Read && record.Offset == 0
		return false
	})
	return isWhole, err
}
