//go:build integration

package datasets

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	sqstypes "github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"pimento/storage/objstore/s3client"
	"pimento/tests/peers"
)

// s3Bucket is a bucket, and a queue of the same name, which Pimento reaches through a link.
type s3Bucket struct {
	t           *testing.T
	moto        *peers.Moto
	link        *peers.Link
	name, queue string
	s3          *s3client.Client
	sqs         *sqs.Client
}

const s3Account = "123456789012"

var s3AllEvents = []s3types.Event{"s3:ObjectCreated:*", "s3:ObjectRemoved:*"}

// s3NewBucket returns one that sends no events yet.
func s3NewBucket(t *testing.T, moto *peers.Moto) *s3Bucket {
	b := &s3Bucket{t: t, moto: moto, link: peers.StartLink(t, moto.Port), name: fmt.Sprint("b", rand.Uint32())}
	b.s3 = must(s3client.New(t.Context(), s3client.Settings{Endpoint: moto.Endpoint(), AllowHTTP: true, PathStyle: true, Key: moto.Key, Secret: moto.Secret}))
	b.sqs = sqs.New(sqs.Options{Region: moto.Region, BaseEndpoint: aws.String(moto.Endpoint()), Credentials: b.s3.Options().Credentials})
	must(b.s3.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &b.name}))
	b.queue = *must(b.sqs.CreateQueue(t.Context(), &sqs.CreateQueueInput{QueueName: &b.name, Attributes: map[string]string{"VisibilityTimeout": "1"}})).QueueUrl
	return b
}

func (b *s3Bucket) arn(service string) string {
	return fmt.Sprintf("arn:aws:%s:%s:%s:%s", service, b.moto.Region, s3Account, b.name)
}

func (b *s3Bucket) notify(how s3types.NotificationConfiguration) {
	must(b.s3.PutBucketNotificationConfiguration(b.t.Context(), &s3.PutBucketNotificationConfigurationInput{Bucket: &b.name, NotificationConfiguration: &how}))
}

func (b *s3Bucket) notifyQueue() *s3Bucket {
	b.notify(s3types.NotificationConfiguration{QueueConfigurations: []s3types.QueueConfiguration{{QueueArn: aws.String(b.arn("sqs")), Events: s3AllEvents}}})
	return b
}

// call spares the module the SDKs of the services that only pass events on. target is empty for a form.
func (b *s3Bucket) call(service, target, body string) {
	b.t.Helper()
	r := must(http.NewRequestWithContext(b.t.Context(), "POST", b.moto.Endpoint(), strings.NewReader(body)))
	r.Header.Set("Authorization", fmt.Sprintf("AWS4-HMAC-SHA256 Credential=%s/20240101/%s/%s/aws4_request", b.moto.Key, b.moto.Region, service))
	if r.Header.Set("Content-Type", "application/x-www-form-urlencoded"); target != "" {
		r.Header.Set("Content-Type", "application/x-amz-json-1.1")
		r.Header.Set("X-Amz-Target", target)
	}
	answer := must(http.DefaultClient.Do(r))
	if text := must(io.ReadAll(answer.Body)); answer.Body.Close() != nil || answer.StatusCode != http.StatusOK {
		b.t.Fatalf("%s: %s", body, text)
	}
}

func (b *s3Bucket) put(key, contents string) {
	must(b.s3.PutObject(b.t.Context(), &s3.PutObjectInput{Bucket: &b.name, Key: &key, Body: strings.NewReader(contents)}))
}

func (b *s3Bucket) remove(key string) {
	must(b.s3.DeleteObject(b.t.Context(), &s3.DeleteObjectInput{Bucket: &b.name, Key: &key}))
}

func (b *s3Bucket) send(body string) {
	must(b.sqs.SendMessage(b.t.Context(), &sqs.SendMessageInput{QueueUrl: &b.queue, MessageBody: &body}))
}

func (b *s3Bucket) sendEvent(name, bucket, key string) {
	b.send(fmt.Sprintf(`{"Records": [{"eventName": %q, "s3": {"bucket": {"name": %q}, "object": {"key": %q}}}]}`, name, bucket, url.QueryEscape(key)))
}

// isDrained reports whether every message has been deleted.
func (b *s3Bucket) isDrained() bool {
	counts := must(b.sqs.GetQueueAttributes(b.t.Context(), &sqs.GetQueueAttributesInput{QueueUrl: &b.queue, AttributeNames: []sqstypes.QueueAttributeName{"All"}})).Attributes
	return counts["ApproximateNumberOfMessages"] == "0" && counts["ApproximateNumberOfMessagesNotVisible"] == "0"
}

// pod returns the text of one whose dataset t has the prefix p. Its params and other keys end with commas.
func (b *s3Bucket) pod(params, keys string) string {
	endpoint := fmt.Sprint("http://127.0.0.1:", b.link.Port)
	return fmt.Sprintf("datasets:\n- {from: 's3://%s/p/', name: t, %s %s, params: {%s s3_endpoint: '%s', allow_http: true, s3_key: %s, s3_secret: %s, s3_changes_queue_url: '%s/%s/%s'}}\n",
		b.name, keys, onCayenne, params, endpoint, b.moto.Key, b.moto.Secret, endpoint, s3Account, b.name)
}

// expect waits for the queue to drain, after which the rows must be there.
func (b *s3Bucket) expect(p *pod, sql, want string) {
	b.t.Helper()
	p.await("an empty queue", b.isDrained)
	p.expect(sql, want)
}
