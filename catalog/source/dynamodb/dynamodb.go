package dynamodb

import (
	"context"
	"maps"
	"math"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"pimento/catalog/source"
	"pimento/catalog/source/document"
	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
	"pimento/sql/vector"
)

const (
	sampleKey = "schema_infer_max_records"
	// A scan has a segment for each segmentBytes of the table, up to maxSegments.
	segmentBytes, maxSegments = 64 << 20, 16
)

func init() { source.Register("dynamodb", open) }

type connector struct {
	link
	name, timeFormat string
	layout           *document.Layout
	sampleSize       int
	pollInterval     time.Duration
	restarts         bool
	streamOptions    source.StreamOptions
	last             atomic.Pointer[table]
}

func open(dataset *spicepod.Dataset, params *spicepod.ParamReader) (_ source.Source, err error) {
	c := &connector{link: link{settings: readSettings(params)}, timeFormat: params.Text("time_format", time.RFC3339),
		sampleSize: int(params.Int(sampleKey, 10, 1, math.MaxInt32)), pollInterval: params.Duration("scan_interval", 0),
		restarts:      params.OneOf("dynamodb_replication_invalid_checkpoint_behavior", "error", "restart") == "restart",
		streamOptions: source.ReadStreamOptions(params, "dynamodb_")}
	if some := time.Date(1999, 12, 31, 0, 0, 0, 0, time.UTC); some.Format(c.timeFormat) == c.timeFormat {
		params.Fail("time_format", "it must be a layout of Go's, which shows the moment 2006-01-02T15:04:05Z07:00")
	}
	if _, c.name = params.From(dataset); c.name == "" {
		return nil, pgerror.New(pgerror.InvalidName, "`from` must be dynamodb:table")
	}
	if c.layout, err = document.NewLayout(dataset, int(params.Int("unnest_depth", 0, 0, document.MaxDepth)), sampleKey); err != nil {
		return nil, err
	}
	return c, nil
}

// table is what DescribeTable says.
type table struct {
	// key has the partition key, and then any sort key.
	key         []string
	keyTypes    map[string]types.ScalarAttributeType
	rows, bytes int64
	// stream is an ARN, or empty if none is enabled.
	stream string
	view   types.StreamViewType
}

func (c *connector) describeTable(ctx context.Context) (*table, error) {
	got, err := call(ctx, &c.link, "DescribeTable", func(ctx context.Context, api *clients) (*dynamodb.DescribeTableOutput, error) {
		return api.tables.DescribeTable(ctx, &dynamodb.DescribeTableInput{TableName: &c.name})
	})
	if codeOf(err) == notFound || err == nil && (got.Table == nil || len(got.Table.KeySchema) == 0) {
		return nil, pgerror.New(pgerror.UndefinedTable, `DynamoDB has no table "%s" in %s`, c.name, c.settings.Region).WithHint("Its name is case-sensitive.")
	} else if err != nil {
		return nil, err
	}
	d := got.Table
	t := &table{keyTypes: map[string]types.ScalarAttributeType{}, rows: aws.ToInt64(d.ItemCount), bytes: aws.ToInt64(d.TableSizeBytes)}
	for _, part := range d.KeySchema {
		if t.key = append(t.key, aws.ToString(part.AttributeName)); part.KeyType == types.KeyTypeHash {
			t.key[0], t.key[len(t.key)-1] = t.key[len(t.key)-1], t.key[0]
		}
	}
	for _, a := range d.AttributeDefinitions {
		t.keyTypes[aws.ToString(a.AttributeName)] = a.AttributeType
	}
	if s := d.StreamSpecification; s != nil && aws.ToBool(s.StreamEnabled) {
		t.stream, t.view = aws.ToString(d.LatestStreamArn), s.StreamViewType
	}
	c.last.Store(t)
	return t, nil
}

func (t *table) keyColumns() (names []string) {
	for _, name := range t.key {
		names = append(names, document.ColumnName(name))
	}
	return names
}

func (c *connector) Describe(ctx context.Context) (*source.Schema, error) {
	t, err := c.describeTable(ctx)
	if err != nil {
		return nil, err
	}
	sample, key := c.layout.NewSample(), document.Value{Kind: document.Object}
	for _, name := range t.key { // which an empty table has too
		key.Set(name, document.Value{Kind: map[types.ScalarAttributeType]document.Kind{"S": document.String, "N": document.Decimal, "B": document.Binary}[t.keyTypes[name]]})
	}
	if err := sample.Add(key); err != nil {
		return nil, err
	}
	input := dynamodb.ScanInput{TableName: &c.name, ConsistentRead: new(true), Limit: new(int32(c.sampleSize))}
	if err := c.eachItem(ctx, t, c.scan(input), c.sampleSize, sample.Add); err != nil {
		return nil, err
	}
	return &source.Schema{Columns: sample.Columns(), PrimaryKey: t.keyColumns(), Rows: float64(t.rows)}, nil
}

// pager returns the items after a key, and the key to go on from if there may be more.
type pager func(ctx context.Context, after item) (items []item, last item, _ error)

func (c *connector) scan(input dynamodb.ScanInput) pager {
	return func(ctx context.Context, after item) ([]item, item, error) {
		input.ExclusiveStartKey = after
		page, err := call(ctx, &c.link, "Scan", func(ctx context.Context, api *clients) (*dynamodb.ScanOutput, error) {
			return api.tables.Scan(ctx, &input)
		})
		if err != nil {
			return nil, nil, err
		}
		return page.Items, page.LastEvaluatedKey, nil
	}
}

func (c *connector) query(input dynamodb.QueryInput) pager {
	return func(ctx context.Context, after item) ([]item, item, error) {
		input.ExclusiveStartKey = after
		page, err := call(ctx, &c.link, "Query", func(ctx context.Context, api *clients) (*dynamodb.QueryOutput, error) {
			return api.tables.Query(ctx, &input)
		})
		if err != nil {
			return nil, nil, err
		}
		return page.Items, page.LastEvaluatedKey, nil
	}
}

// eachItem goes on past empty pages, which a filter makes.
func (c *connector) eachItem(ctx context.Context, t *table, next pager, limit int, each func(document.Value) error) error {
	for after := item(nil); ; {
		items, last, err := next(ctx, after)
		if err != nil {
			return err
		}
		for _, attributes := range items[:min(len(items), limit)] {
			if v, err := c.documentOf(attributes, t.key); err != nil {
				return err
			} else if err := each(v); err != nil {
				return err
			}
		}
		if limit, after = limit-len(items), last; limit <= 0 || len(last) == 0 {
			return nil
		}
	}
}

func (c *connector) Plan(ctx context.Context, request *source.Request) (_ *source.Plan, err error) {
	t := c.last.Load()
	if t == nil {
		if t, err = c.describeTable(ctx); err != nil {
			return nil, err
		}
	}
	s := newSelection(t, request)
	splits := len(s.partitions)
	if splits == 0 {
		splits = int(min(1+t.bytes/segmentBytes, maxSegments))
	}
	read := func(ctx context.Context, split int, emit func(*vector.Batch) error) error {
		decoder := c.layout.NewDecoder(request.Columns)
		if err := c.eachItem(ctx, t, c.pagerOf(s, split, splits), math.MaxInt, func(v document.Value) error { return decoder.Add(v, emit) }); err != nil {
			return err
		}
		return decoder.Flush(emit)
	}
	return &source.Plan{Text: s.explain(c.name), Splits: splits, Read: read}, nil
}

func (c *connector) pagerOf(s *selection, split, splits int) pager {
	if s.partitions != nil {
		values := item{partitionValue: s.partitions[split]}
		maps.Copy(values, s.values)
		return c.query(dynamodb.QueryInput{TableName: &c.name, ConsistentRead: new(true), KeyConditionExpression: joined(s.keyConditions, " AND "),
			FilterExpression: joined(s.conditions, " AND "), ProjectionExpression: joined(s.projection, ", "), ExpressionAttributeNames: s.names, ExpressionAttributeValues: values})
	}
	input := dynamodb.ScanInput{TableName: &c.name, ConsistentRead: new(true),
		FilterExpression: joined(s.conditions, " AND "), ProjectionExpression: joined(s.projection, ", "), ExpressionAttributeNames: s.names, ExpressionAttributeValues: s.values}
	if splits > 1 {
		input.Segment, input.TotalSegments = new(int32(split)), new(int32(splits))
	}
	return c.scan(input)
}
