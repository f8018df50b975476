package s3

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"pimento/catalog/source"
	"pimento/sql/pgerror"
)

// follower is one reading of the queue.
type follower struct {
	*stream
	table source.Followed
	sink  source.Sink
	queue *queue
	// known has the columns that the sink has been told of, or is nil.
	known []source.Column
	// listedAt is zero before the first listing.
	listedAt       time.Time
	hasSeenForeign bool
}

func (st *stream) Follow(ctx context.Context, tables []source.Followed, sink source.Sink) (err error) {
	f := &follower{stream: st, table: tables[0], sink: sink}
	if described := st.unreported; described != nil {
		st.unreported = nil
		if err := f.report(described, false); err != nil {
			return err
		}
	}
	if f.queue, err = st.prefix.queue.open(ctx); err != nil {
		return err
	}
	defer f.queue.close()
	if err := f.deleteApplied(ctx); err != nil {
		return err
	}
	for {
		messages, err := f.queue.receive(ctx)
		if err == nil {
			err = f.take(ctx, messages)
		}
		if _, stops := errors.AsType[*source.TableError](err); stops && len(messages) > 0 {
			f.queue.release(ctx, messages)
		} else if err == nil {
			st.applied = messages
			err = f.deleteApplied(ctx)
		}
		if err != nil {
			return err
		}
	}
}

// take makes the objects of some messages, or none, durable. They are decoded first, so that a dataset which one has stopped does not creep on with each retry.
func (f *follower) take(ctx context.Context, messages []types.Message) error {
	var events []event
	var sent time.Time
	for _, message := range messages {
		more, err := decodeEvents(aws.ToString(message.Body))
		if err != nil {
			return &source.TableError{Err: pgerror.New(pgerror.DataException, `cannot decode message %s of the SQS queue "%s": %s`, aws.ToString(message.MessageId), f.queue.name, err).
				WithHint("Delete the message, or purge the queue: a listing then finds the objects that are new.")}
		}
		events, sent = append(events, more...), sentAt(message)
	}
	if f.listedAt.IsZero() || time.Since(f.listedAt) >= f.prefix.backfill {
		if err := f.backfill(ctx); err != nil {
			return err
		}
	}
	if len(messages) == 0 {
		return f.sink.CaughtUp(f.ledger.position.text())
	}
	for _, e := range events {
		if err := f.lookAt(ctx, e); err != nil {
			return err
		}
	}
	if err := f.commit(sent); err != nil {
		return err
	}
	return f.sink.Flush()
}

// deleteApplied also starts each reading, so that a dataset which may not delete stays stopped.
func (f *follower) deleteApplied(ctx context.Context) error {
	if len(f.applied) == 0 {
		return nil
	}
	err := f.queue.delete(ctx, f.applied)
	if err == nil {
		f.applied = nil
	}
	return err
}

func (f *follower) commit(at time.Time) error { return f.sink.Commit(f.ledger.position.text(), at) }

func (f *follower) warn(format string, args ...any) {
	if sink, ok := f.sink.(source.WarningSink); ok {
		sink.Warn(0, fmt.Errorf(format, args...))
	}
}

// backfill brings the copy up to a listing, whatever messages have been lost or are hidden.
func (f *follower) backfill(ctx context.Context) error {
	start := time.Now()
	all, err := f.prefix.store.all(ctx)
	if err != nil {
		return err
	}
	chosen, err := f.choose(ctx, all)
	if err == nil && f.listedAt.IsZero() {
		err = f.restore(f.table.Position, chosen)
	}
	if err != nil {
		return err
	}
	there := make(map[string]*listed, len(all))
	for i := range all {
		there[all[i].Name] = &all[i]
	}
	for path, held := range f.ledger.entries {
		if err := f.compare(held, there[path]); err != nil {
			return err
		}
	}
	if f.known == nil && f.ledger.position.count > 0 {
		// A restart forgets the columns that are left out. Objects that have been read must not stop the dataset now.
		if described, err := f.describeWith(ctx); err != nil {
			f.warn("could not look for columns that the copy lacks: %v", err)
		} else if err := f.report(described, false); err != nil {
			return err
		}
	}
	for _, object := range chosen {
		if err := f.appendIfNew(ctx, object); err != nil {
			return err
		}
	}
	f.listedAt = time.Now()
	return f.commit(start)
}

// lookAt brings the copy up to what the bucket has now in an event's place.
func (f *follower) lookAt(ctx context.Context, e event) error {
	held, isHeld := f.ledger.entries[e.path]
	switch {
	case strings.HasPrefix(e.path, f.prefix.store.start):
	case !f.hasSeenForeign:
		f.hasSeenForeign = true
		f.warn(`the SQS queue "%s" has events from outside the dataset, such as one of s3://%s; they are deleted, so nothing else should read it`, f.queue.name, e.path)
		fallthrough
	default:
		return nil
	}
	if isHeld && !held.isRemoved && e.createdTag != "" && e.createdTag == strings.Trim(held.Version, `"`) {
		return nil
	}
	now, err := f.prefix.store.find(ctx, e.path)
	if err == nil && isHeld {
		return f.compare(held, now)
	} else if err != nil || now == nil {
		return err
	}
	chosen, err := f.choose(ctx, []listed{*now})
	if err != nil || len(chosen) == 0 {
		return err
	}
	return f.appendIfNew(ctx, *now)
}

// compare deals with what has become of an object whose rows the copy has. now is nil if it is gone.
func (f *follower) compare(held entry, now *listed) error {
	isGone := now == nil
	switch {
	case !isGone && now.Object != held.Object:
		return errReload("the object s3://%s has been overwritten", held.Name)
	case isGone == held.isRemoved:
		return nil
	case isGone && f.prefix.rebuilds:
		return errReload("the object s3://%s has been removed", held.Name)
	case isGone:
		f.warn("the object s3://%s has been removed, and its rows stay, since s3_on_object_removed is ignore", held.Name)
	}
	f.ledger.note(held.Object, isGone)
	return f.commit(time.Time{})
}
