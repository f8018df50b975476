package mongodb

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"pimento/catalog/source"
	"pimento/catalog/source/document"
	"pimento/sql/pgerror"
)

const (
	// awaitTime is how long the server waits for events. Nothing but their absence shows that the last transaction is complete.
	awaitTime = 50 * time.Millisecond
	// idleInterval is how often a stream that has no events says so.
	idleInterval = 500 * time.Millisecond
	// pendingBytes bounds the events that are held.
	pendingBytes = 16 << 20
)

// table is a collection that is followed.
type table struct {
	*connector
	place int
	start clusterTime
	id    source.Column
	feed  *document.Feed
}

// follower is one reading of a stream.
type follower struct {
	db        *mongo.Database
	sink      source.Sink
	tables    []*table
	isSharded bool
	batchSize int
	// committed is the position that the sink has. Nothing is committed before heldUntil, as rows have been read that may be so new.
	committed, heldUntil clusterTime
	// pending has events that the sink has yet to get, and last is the latest that has been read. isOpen says that the sink has changes that are not committed.
	pending     []event
	pendingSize int
	last        event
	isOpen      bool
	idleAt      time.Time
}

type event struct {
	Token     bson.Raw       `bson:"_id"`
	Operation string         `bson:"operationType"`
	Time      bson.Timestamp `bson:"clusterTime"`
	Wall      time.Time      `bson:"wallTime"`
	Txn       *int64         `bson:"txnNumber"`
	From      namespace      `bson:"ns"`
	To        namespace      `bson:"to"`
	Key       bson.Raw       `bson:"documentKey"`
	Document  bson.Raw       `bson:"fullDocument"`
}

type namespace struct {
	Database   string `bson:"db"`
	Collection string `bson:"coll"`
}

func (e *event) at() clusterTime { return timeOf(e.Time) }

func (stream) Follow(ctx context.Context, followed []source.Followed, sink source.Sink) error {
	if len(followed) == 0 {
		<-ctx.Done()
		return ctx.Err()
	}
	f := &follower{sink: sink}
	for i, one := range followed {
		c, id := one.Source.(*connector), one.Columns[one.Key[0]]
		start, err := parsePosition(one.Position)
		if err != nil {
			return &source.TableError{Table: i, Err: source.Reload(err)}
		}
		f.batchSize = max(f.batchSize, c.batchSize)
		f.tables = append(f.tables, &table{connector: c, place: i, start: start, id: id, feed: c.layout.NewFeed(sink, i, one)})
	}
	earliest := slices.MinFunc(f.tables, func(a, b *table) int { return cmp.Compare(a.start, b.start) })
	f.committed = earliest.start
	err := f.tables[len(f.tables)-1].use(func(db *mongo.Database) error { return f.follow(ctx, db) })
	if !hasCode(err, historyLost, cappedPositionLost, changeStreamFatal) {
		return err
	}
	err = pgerror.New(pgerror.ObjectNotInPrerequisiteState, `cannot resume the change stream of "%s"`, earliest.namespace()).
		WithDetail("MongoDB's oplog no longer has the position %s.", f.committed.position()).
		WithHint("Set mongodb_resume_token_invalid_behavior to rebootstrap, which takes a new snapshot, and give the oplog more room.")
	if earliest.rebootstraps {
		err = source.Reload(err)
	}
	return &source.TableError{Table: earliest.place, Err: err}
}

func (f *follower) follow(ctx context.Context, db *mongo.Database) error {
	server, err := askServer(ctx, db)
	f.db, f.isSharded = db, server.isSharded()
	// It starts at the position, not after it: the server's first resume token is where it starts, and must not be taken for progress.
	from := options.ChangeStream().SetStartAtOperationTime(new(f.committed.timestamp()))
	for err == nil {
		err = f.watch(ctx, from)
		from = options.ChangeStream().SetStartAfter(f.last.Token)
	}
	return err
}

// watch returns nil if a drop or a rename has invalidated the cursor.
func (f *follower) watch(ctx context.Context, from *options.ChangeStreamOptionsBuilder) error {
	var names []string
	for _, t := range f.tables {
		names = append(names, t.collection)
	}
	watch := f.db.Watch
	pipeline := mongo.Pipeline{
		field("$match", field("$or", bson.A{field("ns.coll", field("$in", names)), field("to.coll", field("$in", names)), field("operationType", "invalidate")})),
		field("$project", field("updateDescription", 0))}
	if len(slices.Compact(slices.Clone(names))) == 1 { // which needs no privilege on the others
		watch = f.db.Collection(names[0]).Watch
	}
	cursor, err := watch(ctx, pipeline, from.SetBatchSize(int32(f.batchSize)).SetMaxAwaitTime(awaitTime))
	if err != nil {
		return err
	}
	defer closeSoon(ctx, cursor.Close)
	// A cursor's first batch may be empty though there are events. The driver opens another by itself after some errors.
	for previous := int64(0); err == nil; previous = cursor.ID() {
		switch {
		case cursor.TryNext(ctx):
			if err = f.receive(ctx, cursor); err == nil && f.last.Operation == "invalidate" {
				return nil
			}
		case cursor.Err() != nil:
			return cursor.Err()
		case cursor.ID() == 0:
			return errors.New("MongoDB has closed the change stream")
		case cursor.ID() == previous:
			err = f.idle(ctx, cursor.ResumeToken())
		}
	}
	return err
}

// receive takes the cursor's event. At the end of a batch, it passes on the transactions that are known to be complete.
func (f *follower) receive(ctx context.Context, cursor *mongo.ChangeStream) error {
	var e event
	if err := cursor.Decode(&e); err != nil {
		return pgerror.New(pgerror.DataException, "cannot read the event after position %s: %v", f.committed.position(), err)
	}
	if f.isOpen && len(f.pending) == 0 && e.at() > f.last.at() {
		if err := f.commit(f.last.at(), &f.last); err != nil {
			return err
		}
	}
	f.pending, f.pendingSize, f.last = append(f.pending, e), f.pendingSize+len(cursor.Current), e
	if cursor.RemainingBatchLength() > 0 {
		return nil
	}
	if complete := slices.IndexFunc(f.pending, func(other event) bool { return other.at() == e.at() }); complete > 0 {
		end := f.pending[complete-1]
		if err := f.pass(ctx, complete); err != nil {
			return err
		} else if err := f.commit(end.at(), &end); err != nil {
			return err
		}
	}
	if len(f.pending) < f.batchSize && f.pendingSize < pendingBytes {
		return nil
	}
	return f.pass(ctx, len(f.pending))
}

func (f *follower) commit(at clusterTime, end *event) error {
	if at < f.heldUntil {
		return nil
	}
	wall := end.Wall
	if wall.IsZero() { // before MongoDB 6
		wall = time.Unix(int64(end.Time.T), 0)
	}
	f.committed, f.isOpen = max(f.committed, at), false
	return f.sink.Commit(f.committed.position(), wall)
}

// idle takes the resume token of an empty batch, which says how far the server has read.
func (f *follower) idle(ctx context.Context, token bson.Raw) error {
	data, _ := token.Lookup("_data").StringValueOK()
	read, _ := timeOfToken(data)
	if read = max(read, f.last.at()); f.isSharded && read > 0 {
		read-- // another shard may have more at that time
	}
	if read < f.last.at() && f.last.Txn != nil {
		return nil
	} else if err := f.pass(ctx, len(f.pending)); err != nil || read < f.heldUntil {
		return err
	} else if f.isOpen {
		if err := f.commit(read, &f.last); err != nil {
			return err
		}
	} else if read <= f.committed && time.Since(f.idleAt) < idleInterval {
		return nil
	}
	f.committed, f.idleAt = max(f.committed, read), time.Now()
	return f.sink.CaughtUp(f.committed.position())
}
