package dynamodb

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"golang.org/x/sync/errgroup"

	"pimento/catalog/source"
	"pimento/sql/pgerror"
)

const (
	// retention is how long a stream keeps a record. An iterator at a shard's start passes over older ones in silence.
	retention = 24 * time.Hour
	// parallelShards is how many are read at once, a megabyte of each.
	parallelShards = 16
)

// StreamInfo implements source.Streaming.
func (c *connector) StreamInfo(string) (source.StreamInfo, error) {
	return source.StreamInfo{Name: c.name, Infers: true, StreamOptions: c.streamOptions}, nil
}

// OpenStream implements source.Streaming.
func (c *connector) OpenStream(string) source.Stream { return &stream{link{settings: c.settings}} }

// stream serves one table, and makes nothing at the source.
type stream struct{ link link }

func (st *stream) Close(bool) error {
	st.link.Close()
	return nil
}

// Check returns the stream's ARN.
func (st *stream) Check(ctx context.Context, followed source.Followed) (string, error) {
	c := followed.Source.(*connector)
	c.layout.Keep(followed.Columns)
	t, err := c.describeTable(ctx)
	if err != nil {
		return "", err
	}
	var key []string
	for _, at := range followed.Key {
		key = append(key, followed.Columns[at].Name)
	}
	const enable = "run: aws dynamodb update-table --table-name %s --stream-specification StreamEnabled=true,StreamViewType=NEW_AND_OLD_IMAGES"
	switch {
	case t.stream == "":
		return "", pgerror.New(pgerror.ObjectNotInPrerequisiteState, `table "%s" has no stream`, c.name).WithHint("To enable one, "+enable, c.name)
	case t.view != types.StreamViewTypeNewAndOldImages && t.view != types.StreamViewTypeNewImage:
		return "", pgerror.New(pgerror.ObjectNotInPrerequisiteState, `the stream of table "%s" is %s, and so lacks the items`, c.name, t.view).
			WithHint("Disable it, and "+enable, c.name)
	case followed.Position != "" && followed.Identity != t.stream:
		return "", c.errLost("The table or its stream has been created again.")
	case !slices.Equal(slices.Sorted(slices.Values(key)), slices.Sorted(slices.Values(t.keyColumns()))):
		return "", pgerror.New(pgerror.InvalidColumnReference, "the primary key of the copy must be the table's (%s)", strings.Join(t.keyColumns(), ", ")).
			WithHint("Leave out primary_key, and keep those columns in refresh_sql.")
	}
	return t.stream, nil
}

func (c *connector) errLost(reason string) error {
	err := pgerror.New(pgerror.ObjectNotInPrerequisiteState, `cannot resume the stream of table "%s"`, c.name).WithDetail("%s", reason)
	if c.restarts {
		return source.Reload(err)
	}
	return err.WithHint("Set dynamodb_replication_invalid_checkpoint_behavior to restart, which takes a new snapshot.")
}

// Snapshot finds the stream's end before the table is scanned. A consistent scan then has every change up to there.
func (st *stream) Snapshot(ctx context.Context, tables []source.Followed) (*source.Snapshot, error) {
	c, start := tables[0].Source.(*connector), position{time: time.Now()}
	arn := c.last.Load().stream // Check has come first
	shards, err := st.listShards(ctx, arn)
	if err != nil {
		return nil, err
	} else if start.shards = shards.newest(); len(start.shards) == 0 {
		return nil, errors.New("the table's stream has no shards yet")
	}
	ids := slices.DeleteFunc(slices.Collect(maps.Keys(start.shards)), func(id string) bool { return start.shards[id] == finished })
	ends := make([]string, len(ids))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelShards)
	for i, id := range ids {
		group.Go(func() (err error) {
			ends[i], err = st.findEnd(ctx, arn, id)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for i, id := range ids {
		start.shards[id] = ends[i]
	}
	return &source.Snapshot{Position: start.text(), Tables: []source.Source{c}}, nil
}
