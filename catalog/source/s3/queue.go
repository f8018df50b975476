package s3

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"pimento/catalog/source"
	"pimento/catalog/spicepod"
	"pimento/sql/pgerror"
	"pimento/storage/objstore/s3client"
)

const (
	// pollTime is short, since only an empty answer shows that the copy is up to date.
	pollTime = time.Second
	// batchMessages is the most that SQS takes or gives at once.
	batchMessages = 10
)

// queueAddress says how to reach an SQS queue. Its settings have the queue's endpoint and region, and S3's credentials.
type queueAddress struct {
	url, name string
	settings  s3client.Settings
}

// regionInHost matches the hosts of AWS: today's, those of VPC endpoints, and the legacy ones.
var regionInHost = regexp.MustCompile(`(?:^|\.)([a-z]+(?:-[a-z]+)+-\d+)\.(?:vpce\.|queue\.)?(?:amazonaws\.|api\.aws$)`)

func readQueueAddress(params *spicepod.ParamReader, settings s3client.Settings) queueAddress {
	const key, form = "s3_changes_queue_url", "https://sqs.REGION.amazonaws.com/ACCOUNT/QUEUE"
	given, region := params.Text(key, ""), params.Text("s3_changes_region", "")
	u, err := url.Parse(given)
	switch {
	case given == "":
		params.Fail(key, "refresh_mode: changes needs the URL of the SQS queue that gets the bucket's event notifications, %s", form)
	case strings.HasPrefix(given, "arn:"):
		params.Fail(key, "this is an ARN; give the queue's URL, %s", form)
	case err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" || u.User != nil || u.RawQuery != "" || strings.Trim(u.Path, "/") == "":
		params.Fail(key, "expected a queue's URL, %s", form)
	case u.Scheme == "http" && !settings.AllowHTTP:
		params.Fail(key, "it has no TLS: use https, or set allow_http: true")
	default:
		if found := regionInHost.FindStringSubmatch(u.Hostname()); found != nil {
			settings.Region = found[1]
		}
		settings.Endpoint, settings.Region, settings.Timeout = u.Scheme+"://"+u.Host, cmp.Or(region, settings.Region), settings.Timeout+pollTime
		return queueAddress{given, path.Base(u.Path), settings}
	}
	return queueAddress{}
}

type queue struct {
	queueAddress
	client *sqs.Client
	close  func()
}

func (a queueAddress) open(ctx context.Context) (*queue, error) {
	model, err := s3client.New(ctx, a.settings) // for its credentials and its transport
	if err != nil {
		return nil, err
	}
	o := model.Options()
	return &queue{a, sqs.New(sqs.Options{Region: o.Region, BaseEndpoint: o.BaseEndpoint, Credentials: o.Credentials, HTTPClient: o.HTTPClient}), model.Close}, nil
}

// receive returns no message only after it has waited for one.
func (q *queue) receive(ctx context.Context) ([]types.Message, error) {
	ctx, cancel := context.WithTimeout(ctx, q.settings.Timeout)
	defer cancel()
	got, err := q.client.ReceiveMessage(ctx, &sqs.ReceiveMessageInput{QueueUrl: &q.url, MaxNumberOfMessages: batchMessages, WaitTimeSeconds: int32(pollTime.Seconds()),
		MessageSystemAttributeNames: []types.MessageSystemAttributeName{types.MessageSystemAttributeNameSentTimestamp}})
	if err != nil {
		return nil, q.explain(err, "read", "sqs:ReceiveMessage")
	}
	return got.Messages, nil
}

// sentAt returns zero if the server does not tell.
func sentAt(message types.Message) time.Time {
	if milliseconds, err := strconv.ParseInt(message.Attributes[string(types.MessageSystemAttributeNameSentTimestamp)], 10, 64); err == nil {
		return time.UnixMilli(milliseconds)
	}
	return time.Time{}
}

// delete may leave a message whose visibility timeout has passed. That comes again, and finds nothing to do.
func (q *queue) delete(ctx context.Context, messages []types.Message) error {
	ctx, cancel := context.WithTimeout(ctx, q.settings.Timeout)
	defer cancel()
	input := &sqs.DeleteMessageBatchInput{QueueUrl: &q.url}
	for i, message := range messages {
		input.Entries = append(input.Entries, types.DeleteMessageBatchRequestEntry{Id: aws.String(strconv.Itoa(i)), ReceiptHandle: message.ReceiptHandle})
	}
	_, err := q.client.DeleteMessageBatch(ctx, input)
	if _, isStale := errors.AsType[*types.ReceiptHandleIsInvalid](err); err != nil && !isStale {
		return q.explain(err, "delete from", "sqs:DeleteMessage")
	}
	return nil
}

// release shows messages again at once, so that the next attempt stops where this one has.
func (q *queue) release(ctx context.Context, messages []types.Message) {
	ctx, cancel := context.WithTimeout(ctx, q.settings.Timeout)
	defer cancel()
	input := &sqs.ChangeMessageVisibilityBatchInput{QueueUrl: &q.url}
	for i, message := range messages {
		input.Entries = append(input.Entries, types.ChangeMessageVisibilityBatchRequestEntry{Id: aws.String(strconv.Itoa(i)), ReceiptHandle: message.ReceiptHandle})
	}
	_, _ = q.client.ChangeMessageVisibilityBatch(ctx, input) // their timeout does the same
}

func (q *queue) explain(err error, action, permission string) error {
	failure := pgerror.New(pgerror.ConnectionFailure, `could not %s the SQS queue "%s": %s`, action, q.name, explain(err, permission))
	_, isThrottled := errors.AsType[*types.RequestThrottled](err)
	_, isOverLimit := errors.AsType[*types.OverLimit](err)
	if _, isMissing := errors.AsType[*types.QueueDoesNotExist](err); isMissing {
		failure.Code, failure.Hint = pgerror.UndefinedObject, fmt.Sprintf("Check s3_changes_queue_url, and that the queue is in %s; if not, set s3_changes_region.", q.settings.Region)
	} else if s3client.Status(err) == http.StatusForbidden && !isThrottled && !isOverLimit { // those pass, whatever their status
		failure.Code, failure.Hint = pgerror.InsufficientPrivilege, "The queue is reached with the same credentials as the bucket."
	} else {
		return failure
	}
	return &source.TableError{Err: failure}
}
