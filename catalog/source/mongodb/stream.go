package mongodb

import (
	"cmp"
	"context"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"

	"pimento/catalog/source"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

// StreamInfo implements source.Streaming. The collections of a database share a stream, as a transaction may span them.
func (c *connector) StreamInfo(string) (source.StreamInfo, error) {
	return source.StreamInfo{Key: fmt.Sprintf("mongodb %q %q %q", c.hosts, c.database, c.user), Name: c.database, Infers: true, Linger: c.linger}, nil
}

// OpenStream implements source.Streaming.
func (*connector) OpenStream(string) source.Stream { return stream{} }

// stream has no state, here or at the source. It reads with its tables' clients.
type stream struct{}

func (stream) Close(bool) error { return nil }

// Check returns the collection's UUID.
func (stream) Check(ctx context.Context, table source.Followed) (identity string, _ error) {
	c := table.Source.(*connector)
	c.isFollowed.Store(true)
	c.layout.Keep(table.Columns)
	err := c.use(func(db *mongo.Database) error {
		server, err := askServer(ctx, db)
		if err != nil {
			return err
		} else if server.SetName == "" && !server.isSharded() {
			return pgerror.New(pgerror.ObjectNotInPrerequisiteState, "MongoDB at %s is not a replica set, and so has no change streams", c.hosts).
				WithHint("Start it with --replSet rs0 and run rs.initiate(); one member is enough. Or use refresh_mode: full.")
		}
		state, err := c.lookUp(ctx, db)
		switch identity = cmp.Or(state.uuid, state.kind, "none"); {
		case err != nil:
			return err
		case !state.hasEvents():
			return pgerror.Unsupported("refresh_mode: changes on a %s of MongoDB, which has no change stream,", state.kind).WithHint("Use refresh_mode: full.")
		case len(table.Key) != 1 || !isID(table.Columns[table.Key[0]]):
			return pgerror.New(pgerror.InvalidColumnReference, "the primary key of a collection's copy must be _id, which is all that a delete's event has").
				WithHint("Leave out primary_key, and keep _id in refresh_sql.")
		case table.Position != "" && identity != table.Identity:
			return source.Reload(c.errReplaced())
		}
		return nil
	})
	return identity, err
}

func (c *connector) errReplaced() error {
	return pgerror.New(pgerror.ObjectNotInPrerequisiteState, `collection "%s" has been dropped, renamed or replaced`, c.namespace())
}

func (stream) Snapshot(ctx context.Context, tables []source.Followed) (*source.Snapshot, error) {
	snapshot := &source.Snapshot{}
	return snapshot, tables[0].Source.(*connector).use(func(db *mongo.Database) error {
		server, err := askServer(ctx, db)
		at := timeOf(server.OperationTime)
		snapshot.Position = at.position()
		for _, table := range tables {
			snapshot.Tables = append(snapshot.Tables, &pastCollection{table.Source.(*connector), at, table.Columns[table.Key[0]]})
		}
		return err
	})
}

// pastCollection is one as it was at a time, or later.
type pastCollection struct {
	*connector
	at clusterTime
	id source.Column
}

func (*pastCollection) Close() {}

func (p *pastCollection) Plan(_ context.Context, request *source.Request) (*source.Plan, error) {
	read := func(ctx context.Context, _ int, emit func(*vector.Batch) error) error {
		return p.use(func(db *mongo.Database) error {
			decoder := p.layout.NewDecoder(request.Columns)
			_, err := p.readAt(ctx, db, p.at, func(ctx context.Context, collection *mongo.Collection) error {
				twins := p.newTwins(p.id)
				err := find(ctx, collection, bson.D{}, options.Find().SetProjection(projectionOf(request.Columns)), func(raw bson.Raw) error {
					if id := raw.Lookup(idField); id.Type == bson.TypeString { // of each pair, one is a string
						twins.note(id)
					}
					if len(twins.wanted) >= maxListed {
						if err := twins.check(ctx, collection); err != nil {
							return err
						}
					}
					return add(decoder, raw, emit)
				})
				if err != nil {
					return err
				}
				return twins.check(ctx, collection)
			})
			if err != nil {
				return err
			}
			return decoder.Flush(emit)
		})
	}
	return &source.Plan{Splits: 1, Read: read}, nil
}

// readAt has read see the collection as it was at a time. If the server cannot show that, read is
// repeated on some later state, and the copy comes right as the changes in between are applied.
// wasTooOld says that the server only keeps later states, five minutes' worth by default.
func (c *connector) readAt(ctx context.Context, db *mongo.Database, at clusterTime, read func(context.Context, *mongo.Collection) error) (wasTooOld bool, _ error) {
	past, err := db.Client().StartSession(options.Session().SetSnapshot(true).SetSnapshotTime(at.timestamp()))
	if err != nil {
		return false, err
	}
	defer past.EndSession(ctx)
	err = read(mongo.NewSessionContext(ctx, past), db.Collection(c.collection))
	// mongos also forgets which shard had a document.
	if wasTooOld = hasCode(err, snapshotTooOld, staleChunkHistory); !wasTooOld && !hasCode(err, snapshotUnavailable, invalidOptions) {
		return false, err
	}
	later, err := db.Client().StartSession(options.Session().SetCausalConsistency(true))
	if err != nil {
		return false, err
	}
	defer later.EndSession(ctx)
	if err := later.AdvanceOperationTime(new(at.timestamp())); err != nil {
		return false, err
	}
	return wasTooOld, read(mongo.NewSessionContext(ctx, later), db.Collection(c.collection, options.Collection().SetReadConcern(readconcern.Majority())))
}
