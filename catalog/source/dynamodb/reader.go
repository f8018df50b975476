package dynamodb

import (
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodbstreams"
	"github.com/aws/aws-sdk-go-v2/service/dynamodbstreams/types"

	"pimento/sql/pgerror"
)

// emptyPages is how many in a row show that a new iterator is at a shard's end. It may pass empty stretches on its way.
const emptyPages = 5

// reader reads one shard.
type reader struct {
	*stream
	arn, shard string
	// sequence is that of the last record read. Until there is one, start says where to begin.
	sequence string
	start    types.ShardIteratorType
	iterator *string
	// empties counts the pages that have had no records. hasArrived is set once it has been at the end.
	empties    int
	hasArrived bool
	// isClosed is set once a list has shown that the shard takes no more records.
	isClosed, isFinished bool
	// page is the latest, which was asked for at askedAt. All changes before freshAt have been read.
	page                    []types.Record
	askedAt, freshAt, dueAt time.Time
}

// isDrained reports whether the shard had nothing more when it was last asked. A closed one says where it ends,
// and may give any number of empty pages before that.
func (r *reader) isDrained() bool {
	return r.isFinished || !r.isClosed && r.hasArrived && r.empties > 0
}

// read gets the next page.
func (r *reader) read(ctx context.Context) error {
	r.askedAt = time.Now()
	got, err := r.getRecords(ctx)
	if codeOf(err) == expiredIterator { // they last 15 minutes
		r.iterator, r.empties, r.hasArrived = nil, 0, false
		got, err = r.getRecords(ctx)
	}
	if err != nil {
		return err
	}
	r.page, r.iterator, r.isFinished = got.Records, got.NextShardIterator, aws.ToString(got.NextShardIterator) == ""
	r.empties++
	for _, record := range r.page {
		if record.Dynamodb == nil || aws.ToString(record.Dynamodb.SequenceNumber) == "" {
			return pgerror.New(pgerror.DataException, "the record of %s after %q has no sequence number", r.shard, r.sequence)
		}
		r.sequence, r.empties = *record.Dynamodb.SequenceNumber, 0
		if at := aws.ToTime(record.Dynamodb.ApproximateCreationDateTime); at.After(r.freshAt) && at.Before(time.Now()) {
			r.freshAt = at
		}
	}
	if r.hasArrived = r.hasArrived || r.empties >= emptyPages; r.isDrained() && !r.isFinished {
		r.freshAt = r.askedAt
	}
	return nil
}

func (r *reader) getRecords(ctx context.Context) (*dynamodbstreams.GetRecordsOutput, error) {
	if r.iterator == nil {
		input := &dynamodbstreams.GetShardIteratorInput{StreamArn: &r.arn, ShardId: &r.shard, ShardIteratorType: r.start}
		if r.sequence != "" {
			input.ShardIteratorType, input.SequenceNumber = types.ShardIteratorTypeAfterSequenceNumber, &r.sequence
		}
		got, err := call(ctx, &r.link, "GetShardIterator", func(ctx context.Context, api *clients) (*dynamodbstreams.GetShardIteratorOutput, error) {
			return api.streams.GetShardIterator(ctx, input)
		})
		if err != nil {
			return nil, err
		} else if r.iterator = got.ShardIterator; r.iterator == nil { // it is closed, and has nothing there
			return &dynamodbstreams.GetRecordsOutput{}, nil
		}
	}
	return call(ctx, &r.link, "GetRecords", func(ctx context.Context, api *clients) (*dynamodbstreams.GetRecordsOutput, error) {
		return api.streams.GetRecords(ctx, &dynamodbstreams.GetRecordsInput{ShardIterator: r.iterator})
	})
}

// findEnd returns the sequence number of a recent record of a shard, as an iterator cannot be stored.
// A busy shard soon has a new one, and a quiet one is soon read from its start.
func (st *stream) findEnd(ctx context.Context, arn, shard string) (string, error) {
	latest := &reader{stream: st, arn: arn, shard: shard, start: types.ShardIteratorTypeLatest}
	oldest := &reader{stream: st, arn: arn, shard: shard, start: types.ShardIteratorTypeTrimHorizon}
	for {
		if err := oldest.read(ctx); err != nil || oldest.isDrained() {
			return oldest.sequence, err
		} else if len(oldest.page) == 0 {
			continue
		} else if err := latest.read(ctx); err != nil || latest.sequence != "" {
			return latest.sequence, err
		}
	}
}
