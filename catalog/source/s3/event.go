package s3

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// event says that something has happened to an object.
type event struct {
	// path is bucket/key.
	path string
	// createdTag is the ETag, without quotes, if the object has been created.
	createdTag string
}

// subject is the part of a notification that names an object.
type subject struct {
	Bucket struct{ Name string }
	Object struct{ Key, ETag string }
}

// notification has the fields of all the forms of a message.
type notification struct {
	// S3's own.
	Event   string
	Records []struct {
		EventName string
		S3        subject
	}
	// SNS's envelope.
	Type, Message string
	// EventBridge's.
	Source     string
	DetailType string `json:"detail-type"`
	Detail     subject
}

// decodeEvents reads a message's body. Its errors quote none of that.
func decodeEvents(body string) (events []event, _ error) {
	var n notification
	err := json.Unmarshal([]byte(body), &n)
	if err == nil && n.Type == "Notification" {
		body, n = n.Message, notification{}
		err = json.Unmarshal([]byte(body), &n)
	}
	switch {
	case err != nil:
		return nil, errors.New("it is not the JSON of an event")
	case n.Event == "s3:TestEvent":
		return nil, nil
	case n.Type == "SubscriptionConfirmation":
		return nil, errors.New("it asks to confirm a subscription to an SNS topic")
	case n.Source == "aws.s3":
		// Senders differ on whether this key is encoded, and it does no harm to look for both.
		keys := []string{n.Detail.Object.Key}
		if decoded, err := url.QueryUnescape(keys[0]); err == nil && decoded != keys[0] {
			keys = append(keys, decoded)
		}
		return n.Detail.events(n.DetailType == "Object Created", keys...)
	case n.Records == nil:
		return nil, errors.New("it is no event of S3")
	}
	for i, record := range n.Records {
		key, err := url.QueryUnescape(record.S3.Object.Key)
		if err != nil {
			return nil, fmt.Errorf("the key of its record %d is not URL-encoded", i+1)
		}
		more, err := record.S3.events(strings.Contains(record.EventName, "ObjectCreated:"), key)
		if err != nil {
			return nil, err
		}
		events = append(events, more...)
	}
	return events, nil
}

func (s subject) events(isCreated bool, keys ...string) (events []event, _ error) {
	if s.Bucket.Name == "" || s.Object.Key == "" {
		return nil, errors.New("it names no object")
	}
	for _, key := range keys {
		e := event{path: s.Bucket.Name + "/" + key}
		if isCreated && len(keys) == 1 {
			e.createdTag = strings.Trim(s.Object.ETag, `"`)
		}
		events = append(events, e)
	}
	return events, nil
}
