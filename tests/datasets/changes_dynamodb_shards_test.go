//go:build integration

package datasets

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"pimento/tests/peers"
)

type dynamoObject = map[string]any

// dynamoShards serves one table as DynamoDB's API reference describes, with what moto lacks: shards that split and are
// trimmed, short and empty pages, iterators that expire, and throttling. An item is a number n, and some bytes, under the number id.
type dynamoShards struct {
	port int

	mu       sync.Mutex
	items    map[int]int
	shards   []*dynamoShard
	sequence int
	// trimmed counts the shards that are gone. Each request has its number in requests.
	trimmed, requests int
}

// dynamoShard has the ids from low to below high.
type dynamoShard struct {
	id, parent string
	low, high  int
	records    []dynamoObject
	isClosed   bool
}

const dynamoIDs = 32

func dynamoStartShards(t *testing.T) *dynamoShards {
	s := &dynamoShards{items: map[int]int{}}
	s.open("", 0, dynamoIDs)
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.port = server.Listener.Addr().(*net.TCPAddr).Port
	return s
}

func (s *dynamoShards) open(parent string, low, high int) {
	s.shards = append(s.shards, &dynamoShard{id: fmt.Sprintf("shardId-%020d-00000000", len(s.shards)), parent: parent, low: low, high: high})
}

func (s *dynamoShards) shardOf(id int) *dynamoShard {
	return s.shards[slices.IndexFunc(s.shards, func(shard *dynamoShard) bool { return !shard.isClosed && shard.low <= id && id < shard.high })]
}

// split closes the shard of an id. One that has few ids gets a single child.
func (s *dynamoShards) split(id int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	shard := s.shardOf(id)
	middle := shard.low
	if shard.isClosed = true; shard.high-shard.low > dynamoIDs/4 {
		middle = (shard.low + shard.high) / 2
		s.open(shard.id, shard.low, middle)
	}
	s.open(shard.id, middle, shard.high)
}

func dynamoItem(id, n int) dynamoObject {
	return dynamoObject{"id": dynamoObject{"N": strconv.Itoa(id)}, "n": dynamoObject{"N": strconv.Itoa(n)}, "raw": dynamoObject{"B": "AP8="}}
}

// write deletes the item if n is negative.
func (s *dynamoShards) write(id, n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sequence++
	name, change := "MODIFY", dynamoObject{"Keys": dynamoObject{"id": dynamoItem(id, n)["id"]}, "NewImage": dynamoItem(id, n),
		"SequenceNumber": fmt.Sprintf("%021d", s.sequence), "ApproximateCreationDateTime": time.Now().Unix()}
	if s.items[id] = n; n < 0 {
		name = "REMOVE"
		delete(s.items, id)
		delete(change, "NewImage")
	}
	shard := s.shardOf(id)
	shard.records = append(shard.records, dynamoObject{"eventName": name, "dynamodb": change})
}

func (s *dynamoShards) rows() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var lines []string
	for _, id := range slices.Sorted(maps.Keys(s.items)) {
		lines = append(lines, fmt.Sprint(id, "|", s.items[id], `|\x00ff`))
	}
	return strings.Join(lines, "\n")
}

type dynamoRequest struct{ ExclusiveStartShardId, ShardId, ShardIteratorType, SequenceNumber, ShardIterator string }

func (s *dynamoShards) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request dynamoRequest
	_ = json.NewDecoder(r.Body).Decode(&request) // it is cut short if the link is
	s.mu.Lock()
	defer s.mu.Unlock()
	_, action, _ := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
	answer, failure := s.answer(action, request)
	if w.Header().Set("Content-Type", "application/x-amz-json-1.0"); failure != "" {
		w.WriteHeader(http.StatusBadRequest)
		answer = dynamoObject{"__type": "com.amazonaws.dynamodb.v20120810#" + failure, "message": failure}
	}
	_ = json.NewEncoder(w).Encode(answer)
}

func (s *dynamoShards) answer(action string, r dynamoRequest) (_ dynamoObject, failure string) {
	place := func(id string) int {
		return slices.IndexFunc(s.shards, func(shard *dynamoShard) bool { return shard.id == id })
	}
	switch s.requests++; {
	case s.requests%200 < 4: // more than the SDK itself retries
		return nil, "LimitExceededException"
	case action == "DescribeTable":
		return dynamoObject{"Table": json.RawMessage(`{"KeySchema": [{"AttributeName": "id", "KeyType": "HASH"}], "AttributeDefinitions": [{"AttributeName": "id", "AttributeType": "N"}],
			"LatestStreamArn": "arn:aws:dynamodb:us-east-1:0:table/t/stream/0", "StreamSpecification": {"StreamEnabled": true, "StreamViewType": "NEW_IMAGE"}}`)}, ""
	case action == "Scan":
		var items []dynamoObject
		for id, n := range s.items {
			items = append(items, dynamoItem(id, n))
		}
		return dynamoObject{"Items": items}, ""
	case action == "DescribeStream":
		return s.list(max(s.trimmed, place(r.ExclusiveStartShardId)+1)), ""
	case action == "GetRecords":
		return s.records(r.ShardIterator)
	case place(r.ShardId) < s.trimmed:
		return nil, "TrimmedDataAccessException"
	}
	records := s.shards[place(r.ShardId)].records
	next := 1 + slices.IndexFunc(records, func(record dynamoObject) bool {
		return record["dynamodb"].(dynamoObject)["SequenceNumber"] == r.SequenceNumber
	})
	if r.ShardIteratorType == "LATEST" {
		next = len(records)
	}
	return dynamoObject{"ShardIterator": fmt.Sprint(place(r.ShardId), next, 0)}, ""
}

func (s *dynamoShards) list(from int) dynamoObject {
	page, description := s.shards[from:min(from+5, len(s.shards))], dynamoObject{"StreamStatus": "ENABLED"}
	var shards []dynamoObject
	for _, shard := range page {
		numbers := dynamoObject{"StartingSequenceNumber": fmt.Sprintf("%021d", 0)}
		if shard.isClosed {
			numbers["EndingSequenceNumber"] = strings.Repeat("9", 21)
		}
		shards = append(shards, dynamoObject{"ShardId": shard.id, "ParentShardId": shard.parent, "SequenceNumberRange": numbers})
	}
	if description["Shards"] = shards; from+len(page) < len(s.shards) {
		description["LastEvaluatedShardId"] = page[len(page)-1].id
	}
	return dynamoObject{"StreamDescription": description}
}

// records takes an iterator, which has a shard's place, a record's, and its own age in requests.
func (s *dynamoShards) records(iterator string) (_ dynamoObject, failure string) {
	var place, next, age int
	must(fmt.Sscan(iterator, &place, &next, &age))
	shard := s.shards[place]
	end := min(next+20, len(shard.records))
	switch {
	case place < s.trimmed:
		return nil, "TrimmedDataAccessException"
	case age == 12:
		return nil, "ExpiredIteratorException"
	case age < 2:
		end = next
	case shard.isClosed && end == len(shard.records):
		return dynamoObject{"Records": shard.records[next:end]}, ""
	}
	return dynamoObject{"Records": shard.records[next:end], "NextShardIterator": fmt.Sprint(place, end, age+1)}, ""
}

func TestDynamoDBShardsChaos(t *testing.T) {
	s := dynamoStartShards(t)
	link := peers.StartLink(t, s.port)
	s.write(0, 1)
	s.split(0)
	s.write(0, 2)
	p := startPod(t, "datasets:\n"+dynamoDataset(link.Port, "live", "t", "", dynamoFollows)+dynamoDataset(link.Port, "again", "t", dynamoRestarts, dynamoFollows), nil)
	p.chaos(link, func(random *rand.Rand) {
		if s.write(random.IntN(dynamoIDs), random.IntN(1000)-200); random.IntN(40) == 0 {
			s.split(random.IntN(dynamoIDs))
		}
		time.Sleep(5 * time.Millisecond)
	})
	for _, name := range []string{"live", "again"} {
		dynamoSync(p, name)
		p.expect("SELECT * FROM "+name+" ORDER BY 1", s.rows())
		p.expectSnapshots(name, 0)
	}
	p.expect("SELECT max(regexp_count(position, 'shardId')) <= 4 FROM pimento_replication", "t")

	p.Kill()
	s.write(0, 1000)
	for id := 0; id < dynamoIDs; id += dynamoIDs / 4 {
		s.split(id)
	}
	s.mu.Lock()
	s.trimmed = slices.IndexFunc(s.shards, func(shard *dynamoShard) bool { return !shard.isClosed })
	s.mu.Unlock()
	p.kill()
	p.awaitError("live", "no longer has the changes")
	p.eventually("SELECT * FROM again ORDER BY 1", s.rows())
	p.expect("SELECT count(*) FROM live WHERE n = 1000", "0")
}
