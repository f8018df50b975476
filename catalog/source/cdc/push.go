package cdc

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"time"

	"pimento/catalog/source"
	"pimento/catalog/source/debezium"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// absenceTime is how long a request waits for a dataset that is starting, or coming back from a failure.
const absenceTime = 3 * time.Second

type request struct {
	events []*debezium.Event
	done   chan error
}

var errStopped = pgerror.New(pgerror.CannotConnectNow, "the dataset is not taking changes").WithHint("Its status says why.")

// Push applies a body's events as one transaction, and returns their number once they are visible and durable.
// avroSchema may be empty. If ctx ends first, they may still be applied.
func (p *pushed) Push(ctx context.Context, body []byte, isAvro bool, avroSchema string) (applied int, err error) {
	r := &request{done: make(chan error, 1)}
	if r.events, err = p.parse(ctx, body, isAvro, avroSchema); err != nil {
		return 0, err
	} else if err := p.handOver(ctx, r); err != nil {
		return 0, err
	}
	select {
	case err = <-r.done:
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	for _, e := range r.events {
		if e.Op != debezium.Note && e.Op != debezium.Tombstone {
			applied++
		}
	}
	return applied, err
}

func (p *pushed) parse(ctx context.Context, body []byte, isAvro bool, avroSchema string) (events []*debezium.Event, err error) {
	var messages []debezium.Message
	switch avroSchema = cmp.Or(avroSchema, p.avroSchema); {
	case len(body) == 0 || !isAvro && len(bytes.TrimSpace(body)) == 0:
		err = pgerror.New(pgerror.DataException, "the request has no body")
	case !isAvro:
		messages, err = p.reader.JSONMessages(body)
	case avroSchema == "" && !p.reader.HasRegistry():
		err = pgerror.New(pgerror.DataException, "there is no schema by which to read Avro").
			WithHint("Send the header X-Avro-Schema, or give the dataset cdc_schema_registry_url or cdc_avro_schema.")
	default:
		messages, err = p.reader.AvroMessages(ctx, body, avroSchema)
	}
	for i, m := range messages {
		if m.IsNotice() {
			events = append(events, &debezium.Event{Op: debezium.Note})
			continue
		}
		e, err := m.Event()
		if events = append(events, e); err != nil {
			return nil, debezium.Within(err, "event %d", i+1)
		}
	}
	return events, err
}

func (p *pushed) handOver(ctx context.Context, r *request) error {
	for {
		select {
		case p.requests <- r:
			return nil
		case <-time.After(absenceTime):
			if !p.isFollowed.Load() {
				return errStopped
			}
		case <-p.closed:
			return errStopped
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// changesOf decodes all of a request, so that a fault in it leaves the stream as it was.
func (p *pushed) changesOf(events []*debezium.Event, table source.Followed) (list []source.Change, _ error) {
	changes := p.reader.NewChanges(table, func(c *source.Change) error {
		list = append(list, source.Change{Operation: c.Operation, Old: cloned(c.Old), New: cloned(c.New), Unchanged: slices.Clone(c.Unchanged)})
		return nil
	}, nil)
	for i, e := range events {
		if err := changes.Add(e); err != nil {
			return nil, debezium.Within(err, "event %d", i+1)
		}
	}
	err := changes.End()
	return list, err
}

func cloned(row []vector.Value) []vector.Value {
	row = slices.Clone(row)
	for i := range row {
		row[i] = row[i].Clone()
	}
	return row
}
