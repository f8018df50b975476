// Package cdc is the connector to which Debezium's change events are pushed. The HTTP API calls Push, which hands
// a request to the goroutine that follows the stream. A position is the number of requests that have been applied.
package cdc

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"pimento/catalog/source"
	"pimento/catalog/source/debezium"
	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
)

func init() { source.Register("cdc", open) }

// pushed is a dataset's source.
type pushed struct {
	reader     *debezium.Reader
	avroSchema string
	requests   chan *request
	// isFollowed is set while requests are being taken.
	isFollowed atomic.Bool
	closed     chan struct{}
	closeOnce  sync.Once
}

func open(dataset *spicepod.Dataset, params *spicepod.ParamReader) (source.Source, error) {
	reader, err := debezium.NewReader(dataset, params, "cdc_")
	if err != nil {
		return nil, err
	}
	p := &pushed{reader: reader, avroSchema: params.Text("cdc_avro_schema", ""), requests: make(chan *request), closed: make(chan struct{})}
	if p.avroSchema != "" {
		if err := debezium.CheckAvroSchema(p.avroSchema); err != nil {
			params.Fail("cdc_avro_schema", "%s", pgerror.From(err).Message)
		}
	}
	if len(dataset.Columns) == 0 || len(reader.Declared()) < len(dataset.Columns) {
		return nil, pgerror.New(pgerror.ConfigFileError, "a dataset to which changes are pushed needs columns, each with a name and a type")
	} else if a := dataset.Acceleration; a != nil && a.PrimaryKey == nil && a.OnConflict == nil {
		return nil, pgerror.New(pgerror.ConfigFileError, "a dataset to which changes are pushed needs acceleration.primary_key")
	}
	return p, nil
}

func (*pushed) CannotBeScanned() {}

func (p *pushed) Describe(context.Context) (*source.Schema, error) {
	return &source.Schema{Columns: p.reader.Declared()}, nil
}

func (*pushed) Plan(context.Context, *source.Request) (*source.Plan, error) {
	return nil, pgerror.Unsupported("reading pushed changes in place")
}

func (p *pushed) Close() { p.closeOnce.Do(func() { close(p.closed) }) }

func (*pushed) StreamInfo(string) (source.StreamInfo, error) {
	return source.StreamInfo{Name: "cdc", Replays: true}, nil
}

func (p *pushed) OpenStream(string) source.Stream { return stream{p} }

type stream struct{ *pushed }

func (stream) Check(context.Context, source.Followed) (string, error) { return "", nil }

func (stream) Snapshot(context.Context, []source.Followed) (*source.Snapshot, error) {
	return &source.Snapshot{Position: positionOf(0)}, nil
}

func (stream) Close(bool) error { return nil }

func positionOf(requests uint64) source.Position {
	return source.Position(strconv.FormatUint(requests, 10))
}

func parsePosition(position source.Position) (uint64, error) {
	n, err := strconv.ParseUint(string(position), 10, 64)
	if err != nil {
		return 0, pgerror.New(pgerror.InvalidParameterValue, `"%s" is not a position among pushed changes`, position).WithHint("Give a number of requests.")
	}
	return n, nil
}

func (stream) Reached(have, wanted source.Position) (bool, error) {
	had, err := parsePosition(have)
	if err != nil {
		return false, err
	}
	want, err := parsePosition(wanted)
	return had >= want, err
}

func (s stream) Follow(ctx context.Context, tables []source.Followed, sink source.Sink) error {
	applied, err := parsePosition(tables[0].Position)
	if err != nil {
		return err
	}
	s.isFollowed.Store(true)
	defer s.isFollowed.Store(false)
	for {
		if err := sink.CaughtUp(positionOf(applied)); err != nil {
			return err
		}
		select {
		case r := <-s.requests:
			if isApplied, err := s.serve(r, tables[0], sink, positionOf(applied+1)); err != nil {
				return err
			} else if isApplied {
				applied++
			}
		case <-time.After(time.Second):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// serve answers a request. It fails only if the sink has.
func (s stream) serve(r *request, table source.Followed, sink source.Sink, position source.Position) (isApplied bool, err error) {
	answer := errors.New("the request could not be served") // if this panics
	defer func() { r.done <- answer }()
	changes, answer := s.changesOf(r.events, table)
	if answer != nil {
		return false, nil
	}
	// Each request is flushed alone, so that one which cannot be applied fails no other.
	answer = apply(changes, sink, position)
	return answer == nil, answer
}

func apply(changes []source.Change, sink source.Sink, position source.Position) error {
	for i := range changes {
		if err := sink.Change(&changes[i]); err != nil {
			return err
		}
	}
	if err := sink.Commit(position, time.Now()); err != nil {
		return err
	}
	return sink.Flush()
}
