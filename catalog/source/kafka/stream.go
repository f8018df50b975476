package kafka

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	"pimento/catalog/source"
	"pimento/sql/pgerror"
)

// follower is the part of a stream that depends on its messages.
type follower interface {
	follow(ctx context.Context, r *reader, table source.Followed, sink source.Sink) error
	// checkStart fails unless a copy can be made of what a topic still has.
	checkStart(ctx context.Context, e *extent) error
	// startsWhole reports whether a topic that has been created again can replace the copy.
	startsWhole(ctx context.Context) (bool, error)
}

type stream struct {
	*topic
	follower
	groupID string
}

func (t *topic) streamInfo() source.StreamInfo {
	return source.StreamInfo{Name: t.name, Replays: true, Infers: true, Linger: t.linger}
}

func (t *topic) openStream(instance string, f follower) source.Stream {
	return &stream{t, f, cmp.Or(t.group, "pimento-"+instance+"-"+t.dataset)}
}

// Check returns the topic's ID, and the group if the pod names one.
func (s *stream) Check(ctx context.Context, table source.Followed) (string, error) {
	e, err := s.measureOnce(ctx)
	if err != nil {
		return "", err
	}
	identity := e.id.String() + " " + s.group
	id, group, _ := strings.Cut(table.Identity, " ")
	next, err := parseOffsets(cmp.Or(table.Position, atStart))
	switch {
	case err != nil:
		return "", err
	case next == nil:
		return identity, s.checkStart(ctx, e)
	case group != "" && group != s.group:
		return "", pgerror.New(pgerror.ObjectNotInPrerequisiteState, `kafka_consumer_group_id was "%s" when the copy was made, and cannot be changed`, group).
			WithHint("Set it back. " + rebuildHint)
	case isAnother(id, e.id):
		if isWhole, err := s.startsWhole(ctx); err != nil {
			return "", err
		} else if isWhole {
			return "", source.Reload(s.errRecreated())
		}
		return "", s.errRecreated()
	}
	return identity, s.checkHas(e, next)
}

// isAnother compares topics' IDs. Brokers before 2.8 have none.
func isAnother(had string, now kadm.TopicID) bool {
	var none kadm.TopicID
	return had != none.String() && now != none && had != now.String()
}

func (*stream) Snapshot(context.Context, []source.Followed) (*source.Snapshot, error) {
	return &source.Snapshot{Position: atStart}, nil
}

func (*stream) Reached(have, wanted source.Position) (bool, error) {
	had, err := parseOffsets(have)
	if err != nil {
		return false, err
	}
	want, err := parseOffsets(wanted)
	return had.before(want) == 0, err
}

func (s *stream) Follow(ctx context.Context, tables []source.Followed, sink source.Sink) error {
	table := tables[0]
	next, err := parseOffsets(table.Position)
	if err != nil {
		return forTable(err)
	}
	id, _, _ := strings.Cut(table.Identity, " ")
	r, err := s.read(ctx, func(e *extent) (offsets, error) {
		if isAnother(id, e.id) {
			return nil, s.errRecreated()
		}
		return next, nil
	})
	if err != nil {
		return forTable(err)
	}
	defer r.client.Close()
	ctx, cancel := context.WithCancel(ctx)
	var telling sync.WaitGroup
	defer telling.Wait()
	defer cancel()
	telling.Go(func() { s.tellGroup(ctx, kadm.NewClient(r.client), sink) })
	return s.follow(ctx, r, table, sink)
}

// retellInterval keeps the offsets of an idle topic from expiring.
const retellInterval = time.Minute

// tellGroup commits durable offsets. Nothing depends on them, so a failure stops nothing.
func (s *stream) tellGroup(ctx context.Context, admin *kadm.Client, sink source.Sink) {
	var told source.Position
	var toldAt time.Time
	for ticks := time.Tick(lookInterval); ; {
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
		durable := sink.Durable()
		next, _ := parseOffsets(durable) // nothing is durable yet
		if next == nil || durable == told && time.Since(toldAt) < retellInterval {
			continue
		}
		var committed kadm.Offsets
		for partition, offset := range next {
			committed.AddOffset(s.name, partition, offset, -1)
		}
		if admin.CommitAllOffsets(ctx, s.groupID, committed) == nil {
			told, toldAt = durable, time.Now()
		}
	}
}

// Close drops the group, if it was made up.
func (s *stream) Close(drop bool) error {
	if !drop || s.group != "" {
		return nil
	}
	client, err := s.connect()
	if err != nil {
		return err
	}
	defer client.Close()
	ctx, cancel := context.WithTimeout(context.Background(), retryTime)
	defer cancel()
	if _, err = kadm.NewClient(client).DeleteGroup(ctx, s.groupID); errors.Is(err, kerr.GroupIDNotFound) {
		return nil
	}
	return s.explain(err)
}
