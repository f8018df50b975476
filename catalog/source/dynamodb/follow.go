package dynamodb

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	"github.com/aws/aws-sdk-go-v2/service/dynamodbstreams/types"
	"golang.org/x/sync/errgroup"

	"pimento/catalog/source"
	"pimento/catalog/source/document"
	"pimento/sql/pgerror"
)

const (
	// idleInterval is the least time between two requests to a shard that had nothing. Each is charged for.
	idleInterval = 250 * time.Millisecond
	// The shards are listed each listInterval, or each idleInterval for childTime after one has ended: its children may show late.
	listInterval, childTime = 10 * time.Second, 5 * time.Second
	// listAttempts is how often a list may lack a shard before that counts as trimmed.
	listAttempts = 4
)

var errTrimmed = errors.New("the stream lacks a shard")

// follower is one reading of a stream.
type follower struct {
	*stream
	table *connector
	key   []string
	arn   string
	sink  source.Sink
	feed  *document.Feed
	// position is what the sink has been given, and readers has those of its shards that are not finished.
	position
	readers map[string]*reader
	listed  lineage
	// endedAt is when a shard has last been finished.
	listedAt, endedAt time.Time
}

func (st *stream) Follow(ctx context.Context, tables []source.Followed, sink source.Sink) (err error) {
	followed := tables[0]
	c := followed.Source.(*connector)
	f := &follower{stream: st, table: c, key: c.last.Load().key, arn: followed.Identity, sink: sink,
		feed: c.layout.NewFeed(sink, 0, followed), readers: map[string]*reader{}, endedAt: time.Now()}
	if f.position, err = parsePosition(followed.Position); err != nil {
		return &source.TableError{Err: source.Reload(err)}
	}
	for err == nil {
		err = f.round(ctx)
	}
	switch code := codeOf(err); {
	case errors.Is(err, errDisabled):
		return &source.TableError{Err: c.errLost("The stream has been disabled.")}
	case errors.Is(err, errTrimmed) || code == trimmed || code == notFound:
		return &source.TableError{Err: c.errLost("The stream, which keeps 24 hours, no longer has the changes after " + f.time.UTC().Format(timeLayout) + ".")}
	}
	return err
}

// round reads a page of each shard that is due, commits them, and waits until the next is.
func (f *follower) round(ctx context.Context) error {
	if time.Since(f.time) > retention {
		return errTrimmed
	} else if err := f.findShards(ctx); err != nil {
		return err
	}
	due := slices.DeleteFunc(slices.Collect(maps.Values(f.readers)), func(r *reader) bool { return time.Now().Before(r.dueAt) })
	hasChanges := false
	for some := range slices.Chunk(due, parallelShards) {
		group, reading := errgroup.WithContext(ctx)
		for _, r := range some {
			group.Go(func() error { return r.read(reading) })
		}
		if err := group.Wait(); err != nil {
			return err
		}
		for _, r := range some {
			hasChanges = hasChanges || len(r.page) > 0
			if err := f.take(r); err != nil {
				return err
			}
		}
	}
	if len(due) > 0 {
		if err := f.commit(hasChanges); err != nil {
			return err
		}
	}
	wait := idleInterval
	for _, r := range f.readers {
		wait = min(wait, time.Until(r.dueAt))
	}
	if f.listedAt.IsZero() {
		wait = 0
	}
	return sleep(ctx, wait)
}

// findShards starts on those whose parents are done.
func (f *follower) findShards(ctx context.Context) (err error) {
	interval := listInterval
	if time.Since(f.endedAt) < childTime {
		interval = idleInterval
	}
	if time.Since(f.listedAt) < interval {
		return nil
	}
	for attempt := 1; ; attempt++ {
		if f.listed, err = f.listShards(ctx, f.arn); err != nil {
			return err
		} else if f.listed.advance(f.shards) {
			break
		} else if attempt == listAttempts {
			return errTrimmed
		} else if err := sleep(ctx, time.Duration(attempt)*idleInterval); err != nil {
			return err
		}
	}
	f.listedAt = time.Now()
	for id, sequence := range f.shards {
		if f.readers[id] == nil && sequence != finished {
			f.readers[id] = &reader{stream: f.stream, arn: f.arn, shard: id, sequence: sequence, start: types.ShardIteratorTypeTrimHorizon, freshAt: f.time}
		}
	}
	for id, r := range f.readers {
		r.isClosed = f.listed[id].last != ""
	}
	return nil
}

// take passes on a reader's page.
func (f *follower) take(r *reader) error {
	for _, record := range r.page {
		if err := f.apply(record, source.Position(r.shard+"="+*record.Dynamodb.SequenceNumber)); err != nil {
			return err
		}
	}
	r.page, r.dueAt, f.shards[r.shard] = nil, time.Time{}, r.sequence
	if r.isFinished || r.sequence != "" && r.sequence == f.listed[r.shard].last {
		f.shards[r.shard], f.endedAt, f.listedAt = finished, time.Now(), time.Time{}
		delete(f.readers, r.shard)
	} else if r.isDrained() {
		r.dueAt = r.askedAt.Add(max(idleInterval, f.table.pollInterval))
	} else if r.empties > 100*emptyPages { // a closed shard that never ends
		r.dueAt = r.askedAt.Add(idleInterval)
	}
	return nil
}

func (f *follower) apply(record types.Record, at source.Position) error {
	image, operation := record.Dynamodb.NewImage, source.Insert
	switch record.EventName {
	case types.OperationTypeInsert:
	case types.OperationTypeModify:
		operation = source.Update
	case types.OperationTypeRemove:
		image, operation = record.Dynamodb.Keys, source.Delete
	default:
		return f.feed.Stop(pgerror.Unsupported(`the event "%s"`, record.EventName), at)
	}
	attributes, err := attributevalue.FromDynamoDBStreamsMap(image)
	if err != nil {
		return f.feed.Stop(err, at)
	} else if slices.ContainsFunc(f.key, func(name string) bool { return attributes[name] == nil }) {
		return f.feed.Stop(errors.New("the record lacks the item's key"), at)
	}
	v, err := f.table.documentOf(attributes, f.key)
	if err != nil {
		return f.feed.Stop(err, at)
	} else if operation == source.Delete {
		return f.feed.Delete(v, at)
	}
	return f.feed.Put(operation, v, at)
}

// commit ends a round. A copy is only as fresh as its slowest shard.
func (f *follower) commit(hasChanges bool) error {
	awaitsChildren := time.Since(f.endedAt) < childTime && slices.Contains(slices.Collect(maps.Values(f.shards)), finished)
	isCaughtUp, fresh := !awaitsChildren && len(f.readers) > 0, time.Now()
	for _, r := range f.readers {
		if isCaughtUp = isCaughtUp && r.isDrained(); r.freshAt.Before(fresh) {
			fresh = r.freshAt
		}
	}
	if !awaitsChildren && len(f.readers) > 0 && fresh.After(f.time) {
		f.time = fresh
	}
	if hasChanges {
		return f.sink.Commit(f.text(), f.time)
	} else if isCaughtUp {
		return f.sink.CaughtUp(f.text())
	}
	return nil
}
