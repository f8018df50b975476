package dynamodb

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"pimento/storage/objstore/s3client"
)

// A position's time is what a wait goes by, and what shows that the stream has been trimmed past it.
func TestEmptyPagesOfAClosedShardLeaveTheTime(t *testing.T) {
	answers := map[string]string{
		"DescribeStream": `{"StreamDescription": {"StreamStatus": "ENABLED", "Shards": [
			{"ShardId": "closed", "SequenceNumberRange": {"EndingSequenceNumber": "9"}}, {"ShardId": "open", "ParentShardId": "closed"}]}}`,
		"GetShardIterator": `{"ShardIterator": "first"}`,
		"GetRecords":       `{"Records": [], "NextShardIterator": "next"}`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, action, _ := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
		_, _ = io.WriteString(w, answers[action]) // or else the request fails
	}))
	defer server.Close()
	st := &stream{link{settings: s3client.Settings{Endpoint: server.URL, AllowHTTP: true, Auth: s3client.Key, Key: "key", Secret: "secret"}}}
	defer st.link.Close()
	start := time.Now().Add(-23 * time.Hour)
	f := &follower{stream: st, table: &connector{}, readers: map[string]*reader{}, position: position{start, map[string]string{"closed": ""}}}
	for range 2 * emptyPages {
		if err := f.round(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	if !f.time.Equal(start) {
		t.Errorf("the position is %s, though a shard of 23 hours ago is still being read", f.text())
	}
}
