package s3

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"pimento/catalog/source"
	"pimento/catalog/source/files"
	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
)

var changesKeys = []string{"s3_changes_queue_url", "s3_changes_region", "s3_changes_key_prefix", "s3_changes_backfill_interval", "s3_on_object_removed"}

const defaultBackfill = time.Hour

// prefix is the source of a dataset with refresh_mode: changes.
type prefix struct {
	files.Folder
	store    prefixStore
	queue    queueAddress
	backfill time.Duration
	// rebuilds is set if the rows of a removed object go, and retypes if on_schema_change may let a column's type change.
	rebuilds, retypes bool
	// followed has the copy's columns, once there is one.
	followed atomic.Pointer[[]source.Column]
}

func openPrefix(store *Store, location string, dataset *spicepod.Dataset, params *spicepod.ParamReader) (_ source.Source, err error) {
	bucket, _, _ := strings.Cut(location, "/")
	folder := strings.TrimSuffix(location, "/") + "/"
	p := &prefix{store: prefixStore{store, folder}, queue: readQueueAddress(params, store.settings),
		backfill: params.Duration("s3_changes_backfill_interval", defaultBackfill),
		rebuilds: params.OneOf("s3_on_object_removed", "ignore", "rebuild") == "rebuild",
		retypes:  slices.Contains([]string{"sync_all_columns", "drop_and_recreate"}, dataset.OnSchemaChange) || dataset.Acceleration.Mode == "file_update"}
	if p.backfill <= 0 {
		params.Fail("s3_changes_backfill_interval", "expected a time above zero, such as 1h")
	}
	if given := params.Text("s3_changes_key_prefix", ""); given != "" && bucket+"/"+given+"/" != folder {
		if p.store.start = bucket + "/" + given; !strings.HasPrefix(p.store.start, folder) {
			params.Fail("s3_changes_key_prefix", "it must start with %q, the prefix in from", folder[len(bucket)+1:])
		}
	}
	p.Folder, err = files.NewFolder(p.store, location, dataset, params)
	return p, err
}

// Describe lets a copy be rebuilt after its last object has been removed.
func (p *prefix) Describe(ctx context.Context) (*source.Schema, error) {
	schema, err := p.Folder.Describe(ctx)
	if columns := p.followed.Load(); columns != nil && pgerror.Is(err, pgerror.UndefinedFile) {
		return &source.Schema{Columns: *columns}, nil
	}
	return schema, err
}

// StreamInfo implements source.Streaming.
func (p *prefix) StreamInfo(string) (source.StreamInfo, error) {
	return source.StreamInfo{Name: p.queue.name, Infers: true}, nil
}

// OpenStream implements source.Streaming.
func (p *prefix) OpenStream(string) source.Stream { return &stream{prefix: p} }

// prefixStore has only the objects whose paths begin with start.
type prefixStore struct {
	*Store
	start string
}

// List takes the dataset's location, and refuses one that is no folder.
func (s prefixStore) List(ctx context.Context, location string) ([]files.Object, error) {
	all, err := s.all(ctx)
	if err != nil || all != nil {
		return objectsOf(all), err
	}
	const needs = "refresh_mode: changes needs a prefix, and s3://%s is %s"
	if strings.ContainsAny(location, "*?[{") {
		return nil, pgerror.New(pgerror.WrongObjectType, needs, location, "a glob").
			WithHint("Give the folder, and choose its objects with file_extension or s3_changes_key_prefix.")
	} else if strings.HasSuffix(location, "/") || !strings.Contains(location, "/") {
		return nil, nil
	}
	object, err := s.find(ctx, location)
	if object != nil && object.Size > 0 {
		return nil, pgerror.New(pgerror.WrongObjectType, needs, location, "one object").WithHint("Give its folder, or use refresh_mode: full.")
	}
	return nil, err
}

// all returns the objects from the oldest to the newest.
func (s prefixStore) all(ctx context.Context) ([]listed, error) {
	all, err := s.starting(ctx, s.start, false)
	slices.SortFunc(all, func(a, b listed) int { return cmp.Or(a.modified.Compare(b.modified), strings.Compare(a.Name, b.Name)) })
	return all, err
}

// find returns nil if there is no such object. HeadObject would not tell that from a refusal, under a policy for one prefix.
func (s prefixStore) find(ctx context.Context, path string) (*listed, error) {
	found, err := s.starting(ctx, path, true)
	if err != nil || found == nil || found[0].Name != path {
		return nil, err
	}
	return &found[0], nil
}

func (s prefixStore) starting(ctx context.Context, start string, onlyFirst bool) ([]listed, error) {
	client, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	found, err := s.listPrefix(ctx, client, start, onlyFirst)
	return found, s.explainListing(err, start)
}
