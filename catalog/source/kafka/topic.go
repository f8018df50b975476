package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"pimento/catalog/source"
	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
)

// topic is what the two connectors' sources share.
type topic struct {
	*cluster
	name, dataset string
	// group is empty unless the pod names one.
	group                 string
	sampleSize, batchSize int
	linger                time.Duration
}

var topicForm = regexp.MustCompile(`^[a-zA-Z0-9._-]{1,249}$`)

func readTopic(dataset *spicepod.Dataset, params *spicepod.ParamReader) (*topic, error) {
	params.Ambient("kafka_consumer_group_id")
	t := &topic{cluster: readCluster(params), dataset: dataset.FullName(), group: params.Text("kafka_consumer_group_id", ""),
		sampleSize: int(params.Int("schema_infer_max_records", 1000, 1, 1<<30)), batchSize: int(params.Int("batch_max_size", 10000, 1, 1<<30)),
		linger: params.Duration("batch_max_duration", 0)}
	if _, t.name = params.From(dataset); !topicForm.MatchString(t.name) {
		return nil, pgerror.New(pgerror.ConfigFileError, `"%s" is not a topic's name`, t.name).WithHint("Write %s:topic.", dataset.Connector)
	}
	return t, nil
}

func (*topic) CannotBeScanned() {}

func (*topic) Plan(context.Context, *source.Request) (*source.Plan, error) {
	return nil, pgerror.Unsupported("reading a topic in place")
}

func (*topic) Close() {}

// extent is what a topic has at one moment. Its ends are before any transaction that is still open.
type extent struct {
	id           kadm.TopicID
	starts, ends offsets
}

func (t *topic) measure(ctx context.Context, client *kgo.Client) (*extent, error) {
	admin := kadm.NewClient(client)
	metadata, err := admin.Metadata(ctx, t.name)
	if err = cmp.Or(err, metadata.Topics[t.name].Err); err != nil {
		return nil, t.explain(err)
	}
	list := func(listed kadm.ListedOffsets, failure error) offsets {
		found := offsets{}
		listed.Each(func(o kadm.ListedOffset) { found[o.Partition] = o.Offset })
		if shards, ok := errors.AsType[*kadm.ShardErrors](failure); ok {
			failure = shards.Errs[0].Err
		}
		err = cmp.Or(err, failure, listed.Error())
		return found
	}
	e := &extent{id: metadata.Topics[t.name].ID, starts: list(admin.ListStartOffsets(ctx, t.name))}
	if err == nil {
		e.ends = list(admin.ListCommittedOffsets(ctx, t.name))
	}
	if err == nil && len(e.starts) == 0 {
		err = kerr.LeaderNotAvailable
	}
	return e, t.explain(err)
}

// measureOnce is measure with a client of its own.
func (t *topic) measureOnce(ctx context.Context) (*extent, error) {
	client, err := t.connect()
	if err != nil {
		return nil, err
	}
	defer client.Close()
	return t.measure(ctx, client)
}

const rebuildHint = "To start anew from what the topic has, remove the dataset from the pod and add it again. That drops its rows."

func errLost(format string, args ...any) *pgerror.Error {
	return pgerror.New(pgerror.ObjectNotInPrerequisiteState, format, args...).WithHint(rebuildHint)
}

func (t *topic) errRecreated() error {
	return errLost(`the topic "%s" is not the one that the copy has read: it has been created again, or is another cluster's`, t.name)
}

func (t *topic) errRemoved(partition int32, from, to int64) error {
	return errLost(`Kafka has removed the offsets %d to %d of partition %d of "%s" before they were read`, from, to-1, partition, t.name).
		WithDetail("The topic's retention may be shorter than the time for which the copy was behind.")
}

func (t *topic) errTruncated(partition int32, offset int64) error {
	return errLost(`partition %d of "%s" no longer has the messages that the copy has read, up to offset %d`, partition, t.name, offset)
}

// checkHas fails unless reading can go on from some offsets.
func (t *topic) checkHas(e *extent, next offsets) error {
	for partition, start := range e.starts {
		if next[partition] < start {
			return t.errRemoved(partition, next[partition], start)
		}
	}
	for partition, offset := range next {
		if offset > e.ends[partition] {
			return t.errTruncated(partition, offset)
		}
	}
	return nil
}

// errAt names the message that cannot be decoded, and stops its table unless the fault may pass.
func (t *topic) errAt(record *kgo.Record, err error) error {
	if _, isSinks := errors.AsType[*source.TableError](err); isSinks || err == nil {
		return err
	}
	e := *pgerror.From(err)
	e.Message = fmt.Sprintf(`cannot decode the message at offset %d of partition %d of "%s": %s`, record.Offset, record.Partition, t.name, e.Message)
	return forTable(&e)
}

// forTable marks an error as the table's, unless it is the link's.
func forTable(err error) error {
	if e, ok := errors.AsType[*pgerror.Error](err); ok && !strings.HasPrefix(string(e.Code), "08") && !strings.HasPrefix(string(e.Code), "28") {
		return &source.TableError{Err: err}
	}
	return err
}

func (t *topic) errEmpty(hint string) error {
	return pgerror.New(pgerror.ObjectNotInPrerequisiteState, `the topic "%s" has no message from which to learn its columns`, t.name).
		WithHint("The dataset is loaded once it has one. To have it at once, %s.", hint)
}
