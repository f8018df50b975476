package s3

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	sqstypes "github.com/aws/aws-sdk-go-v2/service/sqs/types"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"pimento/catalog/source"
	"pimento/catalog/source/files"
)

const directEvent = `{"Records": [{"eventName": "ObjectCreated:Put", "s3": {"bucket": {"name": "b"}, "object": {"key": "p/y%3D1/a+b%2B%C3%A9.csv", "eTag": "e"}}},
	{"eventName": "ObjectRemoved:Delete", "s3": {"bucket": {"name": "c"}, "object": {"key": "k", "eTag": "e"}}}]}`

func throughSNS(body string) string {
	text, _ := json.Marshal(map[string]string{"Type": "Notification", "Message": body})
	return string(text)
}

func bridged(kind, key string) string {
	return fmt.Sprintf(`{"source": "aws.s3", "detail-type": %q, "detail": {"bucket": {"name": "b"}, "object": {"key": %q, "etag": "e"}}}`, kind, key)
}

var eventCases = map[string]string{
	directEvent:                                    "[{b/p/y=1/a b+é.csv e} {c/k }]",
	throughSNS(directEvent):                        "[{b/p/y=1/a b+é.csv e} {c/k }]",
	bridged("Object Created", "100%.csv"):          "[{b/100%.csv e}]",
	bridged("Object Created", "a+b"):               "[{b/a+b } {b/a b }]",
	throughSNS(bridged("Object Deleted", "k")):     "[{b/k }]",
	`{"Event": "s3:TestEvent", "Bucket": "b"}`:     "[]",
	throughSNS(`{"Event": "s3:TestEvent"}`):        "[]",
	bridged("Object Created", ""):                  "it names no object",
	`{"Records": [{"dynamodb": {}}]}`:              "it names no object",
	strings.Replace(directEvent, "%3D", "%zz", 1):  "the key of its record 1 is not URL-encoded",
	`{"Type": "SubscriptionConfirmation"}`:         "it asks to confirm a subscription to an SNS topic",
	`{"source": "aws.ec2", "detail": {"id": "i"}}`: "it is no event of S3",
	"null":              "it is no event of S3",
	throughSNS("hello"): "it is not the JSON of an event",
	directEvent[:40]:    "it is not the JSON of an event",
}

func TestDecodeEvents(t *testing.T) {
	for body, want := range eventCases {
		events, err := decodeEvents(body)
		got := fmt.Sprint(events)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s\ngives %s, want %s", body, got, want)
		}
	}
}

func FuzzDecodeEvents(f *testing.F) {
	for body := range eventCases {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		events, _ := decodeEvents(body)
		for _, e := range events {
			if len(e.path) < len("b/k") {
				t.Errorf("an event has the path %q", e.path)
			}
		}
	})
}

// storedPosition pins the form, and the hash, of what earlier releases have stored.
const storedPosition = "7:1:xlW0NiJC-Bo6HLfmzAoNiO-slepSG7rXrt1OC6ApVyo"

func TestStoredPosition(t *testing.T) {
	var l ledger
	if l.reset([]files.Object{{Name: "b/k", Size: 3, Version: `"e"`}}, 7); l.position.text() != storedPosition {
		t.Errorf("the position is %s", l.position.text())
	}
}

func FuzzParsePosition(f *testing.F) {
	f.Add(storedPosition)
	f.Add("1:-1:")
	f.Fuzz(func(t *testing.T, text string) {
		if p, ok := parsePosition(source.Position(text)); ok {
			if held, found := p.among([]files.Object{{Name: "b/k", Size: 3, Version: `"e"`}}); found && len(held) != p.count {
				t.Errorf("%s has %v", text, held)
			}
		}
	})
}

func TestPositionIsFoundInAListing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		all := make([]files.Object, 1+random.IntN(600))
		var held []files.Object
		settled := random.IntN(len(all))
		for i := range all {
			all[i] = files.Object{Name: fmt.Sprint("b/", i), Size: 1, Version: "v"}
			if i <= settled || i <= settled+doubtful && random.IntN(2) == 0 {
				held = append(held, all[i])
			}
		}
		var l ledger
		l.reset(held, 1)
		p, _ := parsePosition(l.position.text())
		if got, ok := p.among(all); !ok || !slices.Equal(got, held) {
			t.Fatalf("found %d of %d objects among %d", len(got), len(held), len(all))
		}
		at := random.IntN(settled + 1)
		without := slices.Delete(slices.Clone(all), at, at+1)
		if _, ok := p.among(without); ok {
			t.Fatal("a removal goes unnoticed")
		}
		l.note(all[at], true)
		if _, ok := l.position.among(without); !ok {
			t.Fatal("a removal that the ledger has is not accounted for")
		}
		all[at].Version = "w"
		if _, ok := p.among(all); ok {
			t.Fatal("an overwrite goes unnoticed")
		}
	}
}

func TestRegionInHost(t *testing.T) {
	for host, want := range map[string]string{"sqs.eu-west-1.amazonaws.com": "eu-west-1", "sqs.cn-north-1.amazonaws.com.cn": "cn-north-1",
		"us-gov-west-1.queue.amazonaws.com": "us-gov-west-1", "vpce-1a-2b.sqs.us-east-2.vpce.amazonaws.com": "us-east-2", "sqs.ap-south-1.api.aws": "ap-south-1",
		"queue.amazonaws.com": "", "my-queue-1.example": ""} {
		if got := append(regionInHost.FindStringSubmatch(host), "", "")[1]; got != want {
			t.Errorf("%s is in %q, want %q", host, got, want)
		}
	}
}

func TestOnlyARefusalOfTheQueueStopsTheTable(t *testing.T) {
	for cause, stops := range map[error]bool{&sqstypes.RequestThrottled{}: false, &sqstypes.OverLimit{}: false, &sqstypes.KmsAccessDenied{}: true} {
		forbidden := &smithyhttp.ResponseError{Response: &smithyhttp.Response{Response: &http.Response{StatusCode: http.StatusForbidden}}, Err: cause}
		err := new(queue).explain(&awshttp.ResponseError{ResponseError: forbidden}, "read", "sqs:ReceiveMessage")
		if _, isStop := errors.AsType[*source.TableError](err); isStop != stops {
			t.Errorf("%T gives %#v", cause, err)
		}
	}
}
