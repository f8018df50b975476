package mongodb

import (
	"context"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"pimento/catalog/source"
	"pimento/catalog/source/document"
	"pimento/sql/pgerror"
)

// pass gives the sink the first of the pending events.
func (f *follower) pass(ctx context.Context, count int) error {
	if count == 0 {
		return nil
	}
	events, at := f.pending[:count], f.pending[count-1].at()
	for _, t := range f.tables {
		if err := f.passTo(ctx, t, events, at); err != nil {
			return err
		}
	}
	f.pending, f.pendingSize = slices.Delete(f.pending, 0, count), 0
	for _, e := range f.pending {
		f.pendingSize += len(e.Document)
	}
	return nil
}

// passTo leaves a table as it was at a time. Updates come last, since they are read at that time.
func (f *follower) passTo(ctx context.Context, t *table, events []event, at clusterTime) error {
	own, twins := namespace{t.database, t.collection}, t.newTwins(t.id)
	var updated bson.A
	// inserted has the _ids that are still there at the end.
	inserted := map[string]bson.RawValue{}
	for i := range events {
		e := &events[i]
		if e.at() <= t.start || e.From != own && e.To != own {
			continue
		}
		var err error
		id := e.Key.Lookup(idField)
		switch f.isOpen = true; e.Operation {
		case "insert":
			inserted[string(id.Value)] = id
			err = t.put(source.Insert, e.Document, e.at())
		case "replace":
			err = t.put(source.Update, e.Document, e.at())
		case "update":
			updated = append(updated, id)
		case "delete":
			delete(inserted, string(id.Value))
			twin := t.newTwins(t.id) // whose row goes too, and is read again
			twin.note(id)
			updated, err = append(updated, twin.wanted...), t.remove(id, e.at())
		case "drop", "rename":
			if e.To == own { // its documents come with no events
				return &source.TableError{Table: t.place, Err: source.Reload(t.errReplaced())}
			}
			clear(inserted)
			updated, err = nil, f.sink.Change(&source.Change{Table: t.place, Operation: source.Truncate})
		default:
			err = t.stop(pgerror.Unsupported(`the event "%s"`, e.Operation), e.at())
		}
		if err != nil {
			return err
		}
	}
	if updated == nil && (len(inserted) == 0 || !twins.isPossible) {
		return nil
	}
	wasTooOld, err := t.readAt(ctx, f.db, at, func(ctx context.Context, collection *mongo.Collection) error {
		for _, id := range inserted {
			twins.note(id)
		}
		if err := twins.check(ctx, collection); pgerror.Is(err, pgerror.UniqueViolation) {
			return &source.TableError{Table: t.place, Err: source.Reload(err)} // only a snapshot gets past it, once it is mended
		} else if err != nil {
			return err
		}
		return t.putUpdated(ctx, collection, updated, at)
	})
	if err != nil || !wasTooOld || updated == nil {
		return err
	}
	server, err := askServer(ctx, f.db)
	f.heldUntil = timeOf(server.OperationTime)
	return err
}

// putUpdated passes over a document that is gone: the event that says so has come, or will.
func (t *table) putUpdated(ctx context.Context, collection *mongo.Collection, ids bson.A, at clusterTime) error {
	for some := range slices.Chunk(ids, maxListed) {
		err := find(ctx, collection, field(idField, field("$in", some)), options.Find().SetBatchSize(maxListed+1), func(raw bson.Raw) error {
			return t.put(source.Update, raw, at)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *table) put(operation source.Operation, raw bson.Raw, at clusterTime) error {
	v, err := documentOf(raw)
	if err != nil {
		return t.stop(err, at)
	}
	return t.feed.Put(operation, v, at.position())
}

func (t *table) remove(id bson.RawValue, at clusterTime) error {
	v, err := valueOf(id)
	if err != nil {
		return t.stop(err, at)
	}
	return t.feed.Delete(document.Value{Kind: document.Object, Keys: []string{idField}, Items: []document.Value{v}}, at.position())
}

func (t *table) stop(err error, at clusterTime) error { return t.feed.Stop(err, at.position()) }
