package dynamodb

import (
	"context"
	"errors"
	"maps"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodbstreams"
	"github.com/aws/aws-sdk-go-v2/service/dynamodbstreams/types"
)

type shard struct {
	parent string
	// last is its last sequence number, or "" while it is open.
	last string
}

// lineage has a stream's shards by their IDs. The oldest have parents that have been trimmed away.
type lineage map[string]shard

var errDisabled = errors.New("the stream has been disabled")

func (st *stream) listShards(ctx context.Context, arn string) (lineage, error) {
	shards, input := lineage{}, &dynamodbstreams.DescribeStreamInput{StreamArn: &arn}
	for {
		page, err := call(ctx, &st.link, "DescribeStream", func(ctx context.Context, api *clients) (*dynamodbstreams.DescribeStreamOutput, error) {
			return api.streams.DescribeStream(ctx, input)
		})
		if err != nil {
			return nil, err
		}
		d := page.StreamDescription
		if d == nil || d.StreamStatus == types.StreamStatusDisabled || d.StreamStatus == types.StreamStatusDisabling {
			return nil, errDisabled
		}
		for _, listed := range d.Shards {
			s := shard{parent: aws.ToString(listed.ParentShardId)}
			if listed.SequenceNumberRange != nil {
				s.last = aws.ToString(listed.SequenceNumberRange.EndingSequenceNumber)
			}
			shards[aws.ToString(listed.ShardId)] = s
		}
		if last := aws.ToString(d.LastEvaluatedShardId); last == "" {
			return shards, nil
		} else if last == aws.ToString(input.ExclusiveStartShardId) {
			return nil, errors.New("the server cut the list of shards short and gave no way to continue it")
		}
		input.ExclusiveStartShardId = d.LastEvaluatedShardId
	}
}

// ancestorsOf includes the first of each line that is not listed.
func (l lineage) ancestorsOf(shards map[string]string) map[string]bool {
	ancestors := map[string]bool{}
	for id := range shards {
		for id = l[id].parent; id != "" && !ancestors[id]; id = l[id].parent {
			ancestors[id] = true
		}
	}
	return ancestors
}

// newest returns the shards of a position that is after all the closed ones.
func (l lineage) newest() map[string]string {
	isParent, start := map[string]bool{}, map[string]string{}
	for _, s := range l {
		isParent[s.parent] = true
	}
	for id, s := range l {
		if s.last == "" {
			start[id] = ""
		} else if !isParent[id] {
			start[id] = finished
		}
	}
	// A shard that closes between two pages of the list is shown open, and its children must wait for it.
	all := maps.Clone(start)
	for id := range all {
		for ancestor := range l.ancestorsOf(map[string]string{id: ""}) {
			if _, isOpen := all[ancestor]; isOpen {
				delete(start, id)
			}
		}
	}
	return start
}

// advance adds to a position's shards those whose parents are done, and removes the ones that are no longer needed.
// It changes nothing and reports false if the list lacks a shard that has yet to be read.
func (l lineage) advance(reading map[string]string) bool {
	done := l.ancestorsOf(reading)
	for id, sequence := range reading {
		if _, isListed := l[id]; !isListed && sequence != finished {
			return false
		}
	}
	var ready []string
	for id, s := range l {
		_, isRead := reading[id]
		_, hasParent := l[s.parent]
		switch {
		case isRead || done[id]:
		case s.parent == "" || done[s.parent] || reading[s.parent] == finished:
			ready = append(ready, id)
		case !hasParent:
			return false
		}
	}
	for _, id := range ready {
		reading[id] = ""
		delete(reading, l[id].parent)
	}
	maps.DeleteFunc(reading, func(id, _ string) bool {
		_, isListed := l[id]
		return !isListed
	})
	return true
}
