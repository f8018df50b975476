package kafka

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"pimento/catalog/source"
	"pimento/sql/pgerror"
)

// cleanup is how Kafka removes a topic's old messages.
type cleanup struct {
	// policy is empty if the user may not see it.
	policy string
	// tombstoneMillis is delete.retention.ms.
	tombstoneMillis int64
}

func (t *topic) readCleanup(ctx context.Context, client *kgo.Client) (cleanup, error) {
	c := cleanup{tombstoneMillis: (24 * time.Hour).Milliseconds()}
	described, err := kadm.NewClient(client).DescribeTopicConfigs(ctx, t.name)
	if _, isDenied := errors.AsType[*kadm.AuthError](err); isDenied {
		return c, nil
	}
	for _, topic := range described {
		err = cmp.Or(err, topic.Err)
		for _, setting := range topic.Configs {
			if setting.Key == "cleanup.policy" {
				c.policy = setting.MaybeValue()
			} else if millis, err := strconv.ParseInt(setting.MaybeValue(), 10, 64); err == nil && setting.Key == "delete.retention.ms" {
				c.tombstoneMillis = millis
			}
		}
	}
	return c, t.explain(err)
}

// checkStart refuses a topic whose oldest events have expired, and with them perhaps the only ones of some rows.
func (s *events) checkStart(ctx context.Context, e *extent) error {
	if s.options.InitialSnapshot == "disabled" || (offsets{}).before(e.starts) == 0 {
		return nil
	}
	client, err := s.connect()
	if err != nil {
		return err
	}
	defer client.Close()
	c, err := s.readCleanup(ctx, client)
	if err != nil || c.policy == "compact" {
		return err
	}
	hint := "cleanup.policy=compact keeps every row."
	if c.policy == "" {
		hint = "If it has cleanup.policy=compact, which keeps every row, allow the user to DescribeConfigs of it."
	}
	return pgerror.New(pgerror.ObjectNotInPrerequisiteState, `Kafka has removed the first events of "%s", so a copy of it could lack rows`, s.name).
		WithHint("Have Debezium take a new snapshot, and set debezium_replication_initial_snapshot to disabled to start from what the topic has. %s", hint)
}

// tombstoneWatch warns a copy that is further behind than compaction keeps tombstones. It cannot stop the copy:
// a gap does not say what was in it, and one that resumes while it is first made meets old gaps too.
type tombstoneWatch struct {
	// isOff is set for a copy that has started empty, or has been warned.
	isOff bool
	// cleanup is nil until the first gap.
	cleanup *cleanup
}

func (w *tombstoneWatch) check(ctx context.Context, r *reader, sink source.Sink) {
	if w.isOff || r.oldestGap.IsZero() {
		return
	} else if w.cleanup == nil {
		c, _ := r.readCleanup(ctx, r.client) // Kafka's defaults will do for a warning
		w.cleanup = &c
	}
	mayCompact := w.cleanup.policy == "" || strings.Contains(w.cleanup.policy, "compact")
	if sink, ok := sink.(source.WarningSink); ok && mayCompact && time.Since(r.oldestGap).Milliseconds() >= w.cleanup.tombstoneMillis {
		w.isOff = true
		sink.Warn(0, errLost(`the copy is further behind than the delete.retention.ms of "%s", and may keep rows whose deletes compaction has removed`, r.name))
	}
}
