package mongodb

import (
	"context"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"pimento/catalog/source"
	"pimento/catalog/source/document"
	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
	"pimento/sql/types"
	"pimento/sql/vector"
)

const (
	idField   = "_id"
	sampleKey = "mongodb_schema_infer_max_records"
)

func init() { source.Register("mongodb", open) }

type connector struct {
	settings
	database, collection string
	layout               *document.Layout
	sampleSize           int64
	batchSize            int
	linger               time.Duration
	rebootstraps         bool
	// isFollowed is set once the collection has had a copy. From then on, it is empty if it is missing.
	isFollowed atomic.Bool
	leave      func()
}

func open(dataset *spicepod.Dataset, params *spicepod.ParamReader) (_ source.Source, err error) {
	c := &connector{sampleSize: params.Int(sampleKey, 400, 1, math.MaxInt32),
		batchSize: int(params.Int("change_stream_batch_max_size", 1000, 1, 100_000)), linger: params.Duration("change_stream_batch_max_duration", 0),
		rebootstraps: params.OneOf("mongodb_resume_token_invalid_behavior", "error", "rebootstrap") == "rebootstrap"}
	if c.settings, c.database = readSettings(params); c.database == "" {
		params.Fail("mongodb_db", "it is required unless mongodb_connection_string names the database")
	}
	if _, c.collection = params.From(dataset); c.collection == "" {
		return nil, pgerror.New(pgerror.InvalidName, "`from` must be mongodb:collection")
	}
	if c.layout, err = document.NewLayout(dataset, int(params.Int("mongodb_unnest_depth", 0, 0, document.MaxDepth)), sampleKey); err != nil {
		return nil, err
	}
	c.leave = sync.OnceFunc(share(c.settings).leave)
	return c, nil
}

func (c *connector) Close() { c.leave() }

func (c *connector) namespace() string { return c.database + "." + c.collection }

// collectionState is zero if there is none.
type collectionState struct{ kind, uuid string }

// hasEvents tells a collection from a view or a time series.
func (s collectionState) hasEvents() bool { return s.kind == "" || s.kind == "collection" }

func (c *connector) lookUp(ctx context.Context, db *mongo.Database) (s collectionState, _ error) {
	found, err := db.ListCollectionSpecifications(ctx, field("name", c.collection))
	if hasCode(err, unauthorized) { // a user who may read only some collections is told only their names and types
		found, err = db.ListCollectionSpecifications(ctx, field("name", c.collection), options.ListCollections().SetNameOnly(true).SetAuthorizedCollections(true))
	}
	if err != nil || len(found) == 0 {
		return s, err
	} else if s.kind = found[0].Type; found[0].UUID != nil {
		s.uuid = hex.EncodeToString(found[0].UUID.Data)
	}
	return s, nil
}

func (c *connector) Describe(ctx context.Context) (*source.Schema, error) {
	schema, sample := &source.Schema{}, c.layout.NewSample()
	err := c.use(func(db *mongo.Database) error {
		state, err := c.lookUp(ctx, db)
		if err != nil {
			return err
		} else if state.kind == "" && !c.isFollowed.Load() {
			return pgerror.New(pgerror.UndefinedTable, `collection "%s" does not exist`, c.namespace()).WithHint("Its name is case-sensitive, and mongodb_db names its database.")
		} else if state.hasEvents() {
			rows, _ := db.Collection(c.collection).EstimatedDocumentCount(ctx) // only an estimate is lost
			schema.PrimaryKey, schema.Rows = []string{idField}, float64(rows)
		}
		return find(ctx, db.Collection(c.collection), bson.D{}, options.Find().SetLimit(c.sampleSize), func(raw bson.Raw) error {
			v, err := documentOf(raw)
			if err != nil {
				return err
			}
			return sample.Add(v)
		})
	})
	if err != nil {
		return nil, err
	}
	schema.Columns = sample.Columns()
	if schema.PrimaryKey != nil && !slices.ContainsFunc(schema.Columns, isID) || len(schema.Columns) == 0 { // it is unnested, or there are no documents
		id := source.Column{Name: idField, Type: types.Text, Mod: types.NoMod}
		if slices.ContainsFunc(schema.Columns, isPartOfID) {
			id.Type = types.JSONB
		}
		schema.Columns = slices.Insert(schema.Columns, 0, id)
	}
	return schema, nil
}

func isID(c source.Column) bool       { return c.Name == idField }
func isPartOfID(c source.Column) bool { return strings.HasPrefix(c.Name, idField+".") }

func (c *connector) Plan(_ context.Context, request *source.Request) (*source.Plan, error) {
	filter, projection := c.filterOf(request.Filters), projectionOf(request.Columns)
	read := func(ctx context.Context, _ int, emit func(*vector.Batch) error) error {
		return c.use(func(db *mongo.Database) error {
			decoder := c.layout.NewDecoder(request.Columns)
			err := find(ctx, db.Collection(c.collection), filter, options.Find().SetProjection(projection), func(raw bson.Raw) error { return add(decoder, raw, emit) })
			if err != nil {
				return err
			}
			return decoder.Flush(emit)
		})
	}
	return &source.Plan{Text: fmt.Sprintf("%s.find(%s, %s)", c.namespace(), shown(filter), shown(projection)), Splits: 1, Read: read}, nil
}

func shown(d bson.D) []byte {
	text, _ := bson.MarshalExtJSON(d, false, false) // it has only BSON's own types
	return text
}

func add(decoder *document.Decoder, raw bson.Raw, emit func(*vector.Batch) error) error {
	v, err := documentOf(raw)
	if err == nil {
		err = decoder.Add(v, emit)
	}
	return err
}

// find calls each with documents that it must copy to keep.
func find(ctx context.Context, collection *mongo.Collection, filter bson.D, o *options.FindOptionsBuilder, each func(bson.Raw) error) error {
	cursor, err := collection.Find(ctx, filter, o)
	if err != nil {
		return err
	}
	defer closeSoon(ctx, cursor.Close)
	for cursor.Next(ctx) {
		if err := each(cursor.Current); err != nil {
			return err
		}
	}
	return cursor.Err()
}

// closeSoon frees a cursor even if ctx has ended. If that fails, the server does so in time.
func closeSoon(ctx context.Context, closeCursor func(context.Context) error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = closeCursor(ctx)
}
