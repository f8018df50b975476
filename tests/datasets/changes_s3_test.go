//go:build integration

package datasets

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"pimento/tests/peers"
)

const s3IDs = "SELECT string_agg(id::text, ' ' ORDER BY id) FROM t"

func TestS3Changes(t *testing.T) {
	t.Parallel()
	moto := peers.StartMoto(t)
	for name, test := range map[string]func(*testing.T, *s3Bucket){
		"events": testS3Events, "formats": testS3Formats, "restart": testS3Restart, "backfill": testS3Backfill, "removals": testS3Removals,
		"undecodable": testS3Undecodable, "columns": testS3Columns, "refusals": testS3Refusals, "permissions": testS3Permissions, "engines": testS3Engines,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, s3NewBucket(t, moto))
		})
	}
}

func testS3Events(t *testing.T, b *s3Bucket) {
	b.notifyQueue().put("p/day=2024-01-01/a.csv", "id\n1\n2\n")
	p := startPod(t, b.pod("hive_partitioning_enabled: true,", ""), nil)
	const odd = "p/day=2024-01-02/a b+c%20é?.csv"
	b.put(odd, "id\n3\n4\n")
	p.expect("SELECT pimento_wait_for('t', 's3://"+b.name+"/"+odd+"')", "t")
	p.expect("SELECT day, sum(id) FROM t GROUP BY day ORDER BY day", "2024-01-01|3\n2024-01-02|7")
	p.expect("SELECT pimento_wait_for('t', 's3://"+b.name+"/p/absent.csv', '10 ms')", "f")
	p.expectPart("SELECT pimento_wait_for('t', 'p/absent.csv')", "ERROR 22023")

	for _, key := range []string{"q/a.csv", "p.csv", "p/notes.txt", "p/_temporary/a.csv", "p/.a.csv"} {
		b.put(key, "id\n99\n")
	}
	b.put("p/folder/", "")
	b.sendEvent("ObjectCreated:Put", b.name, odd)
	b.sendEvent("ObjectRemoved:Delete", b.name, odd) // of an earlier object of that name
	b.sendEvent("ObjectCreated:Put", b.name, "p/gone.csv")
	b.sendEvent("ObjectCreated:Put", "other", "p/a.csv")
	b.send(`{"Service": "Amazon S3", "Event": "s3:TestEvent"}`)
	b.expect(p, s3IDs, "1 2 3 4")

	b.call("sns", "", "Action=CreateTopic&Name="+b.name)
	b.call("sns", "", "Action=Subscribe&Protocol=sqs&TopicArn="+b.arn("sns")+"&Endpoint="+b.arn("sqs"))
	b.notify(s3types.NotificationConfiguration{TopicConfigurations: []s3types.TopicConfiguration{{TopicArn: aws.String(b.arn("sns")), Events: s3AllEvents}}})
	b.put("p/day=2024-01-03/through sns.csv", "id\n5\n")
	b.expect(p, s3IDs, "1 2 3 4 5")

	pattern := string(must(json.Marshal(`{"source": ["aws.s3"]}`)))
	b.call("events", "AWSEvents.PutRule", fmt.Sprintf(`{"Name": %q, "EventPattern": %s}`, b.name, pattern))
	b.call("events", "AWSEvents.PutTargets", fmt.Sprintf(`{"Rule": %q, "Targets": [{"Id": "q", "Arn": %q}]}`, b.name, b.arn("sqs")))
	b.notify(s3types.NotificationConfiguration{EventBridgeConfiguration: &s3types.EventBridgeConfiguration{}})
	b.put("p/day=2024-01-03/over+the bridge.csv", "id\n6\n")
	b.expect(p, s3IDs, "1 2 3 4 5 6")
	p.expect("SELECT transactions, inserts, stream FROM pimento_replication", "3|4|"+b.name)
	p.expectSnapshots("t", 1)
	if got := strings.Count(p.Output(), "has events from outside the dataset"); got != 1 {
		t.Errorf("%d warnings of other events:\n%s", got, p.Output())
	}
}

func testS3Formats(t *testing.T, first *s3Bucket) {
	p := startPod(t, "", nil)
	columnar := func(format string) func(int) string {
		return func(id int) string {
			var file strings.Builder
			must(p.conn.CopyTo(t.Context(), &file, fmt.Sprintf("COPY (SELECT %d AS id, 'x' AS v) TO STDOUT (FORMAT %s)", id, format)))
			return file.String()
		}
	}
	text := func(form string) func(int) string { return func(id int) string { return fmt.Sprintf(form, id) } }
	writers := map[string]func(int) string{"parquet": columnar("parquet"), "vortex": columnar("vortex"), "tsv": text("id\tv\n%d\tx\n"),
		"json": text(`[{"id": %d, "v": "x"}]`), "jsonl": text(`{"id": %d, "v": "x"}`), "csv.gz": func(id int) string {
			var file bytes.Buffer
			w := gzip.NewWriter(&file)
			must(fmt.Fprintf(w, "id,v\n%d,x\n", id))
			must(0, w.Close())
			return file.String()
		}}
	pod, buckets := "datasets:\n", map[string]*s3Bucket{}
	for extension, write := range writers {
		b := s3NewBucket(t, first.moto).notifyQueue()
		b.put("p/1."+extension, write(1))
		pod, buckets[extension] = pod+strings.NewReplacer("datasets:\n", "", "name: t,", "name: "+b.name+",").Replace(b.pod("", "")), b
	}
	p.edit(pod)
	p.eventually("SELECT count(*) FROM pimento_datasets WHERE state = 'Ready'", fmt.Sprint(len(writers)))
	for extension, b := range buckets {
		b.put("p/2."+extension, writers[extension](2))
		b.expect(p, "SELECT * FROM "+b.name+" ORDER BY id", "1|x\n2|x")
	}
}

func testS3Engines(t *testing.T, first *s3Bucket) {
	pod, buckets := "datasets:\n", []*s3Bucket{}
	for _, engine := range []string{"cayenne, mode: file", "arrow", "sqlite", "duckdb"} {
		b := s3NewBucket(t, first.moto).notifyQueue()
		b.put("p/1.csv", "id,v\n1,old\n2,old\n")
		b.put("p/2.csv", "id,v\n2,kept\n")
		pod += strings.NewReplacer("datasets:\n", "", "name: t,", "name: "+b.name+",", "cayenne, mode: file", engine+", primary_key: id").Replace(b.pod("", ""))
		buckets = append(buckets, b)
	}
	p := startPod(t, pod, nil)
	for _, b := range buckets {
		b.put("p/3.csv", "id,v\n1,new\n3,new\n")
		b.expect(p, "SELECT * FROM "+b.name+" ORDER BY id", "1|new\n2|kept\n3|new")
	}
}

func testS3Restart(t *testing.T, b *s3Bucket) {
	b.put("p/1.csv", "id,day\n1,31/01/2024\n")
	p := startPod(t, b.pod("", ""), nil)
	b.put("p/2.csv", "id\n2\n") // its event is late
	b.put("p/3.csv", "id\n3\n")
	b.sendEvent("ObjectCreated:Put", b.name, "p/3.csv")
	b.expect(p, s3IDs, "1 3")
	p.Kill()
	b.put("p/4.csv", "id,day\n4,01/02/2024\n") // only the first object tells the order
	b.sendEvent("ObjectCreated:Put", b.name, "p/2.csv")
	p.kill()
	b.expect(p, s3IDs, "1 2 3 4")
	p.expect("SELECT day FROM t WHERE id = 4", "2024-02-01")
	p.expectSnapshots("t", 0)

	p.Kill()
	b.put("p/2.csv", "id\n20\n")
	p.kill()
	p.eventually(s3IDs, "1 3 4 20")
	p.expectSnapshots("t", 1)
}

func testS3Backfill(t *testing.T, b *s3Bucket) {
	b.put("p/in-1.csv", "id\n1\n")
	b.put("p/out-1.csv", "id\n98\n")
	p := startPod(t, b.pod("s3_changes_backfill_interval: 100ms, s3_changes_key_prefix: p/in-,", ""), nil)
	b.put("p/out-2.csv", "id\n99\n")
	b.put("p/in-2.csv", "id\n2\n")
	p.eventually(s3IDs, "1 2")
	p.expectSnapshots("t", 1)
	b.put("p/in-1.csv", "id\n3\n")
	p.eventually(s3IDs, "2 3")
}

func testS3Removals(t *testing.T, b *s3Bucket) {
	for id := range 4 {
		b.put(fmt.Sprintf("p/%d.csv", id), fmt.Sprintf("id\n%d\n", id))
	}
	p := startPod(t, b.notifyQueue().pod("", ""), nil)
	expectLogged := func(text string) {
		p.await(text, func() bool { return strings.Contains(p.Output(), text) })
	}
	b.put("p/0.csv", "id\n0\n") // the same again
	b.remove("p/1.csv")
	b.remove("p/2.csv")
	expectLogged("p/2.csv has been removed, and its rows stay")
	b.put("p/2.csv", "id\n2\n")
	b.expect(p, s3IDs, "0 1 2 3")
	p.expectSnapshots("t", 1)
	p.kill()
	b.put("p/4.csv", "id\n4\n")
	b.expect(p, s3IDs, "0 1 2 3 4")
	b.put("p/3.csv", "id\n30\n")
	p.eventually(s3IDs, "0 2 4 30")
	expectLogged("p/3.csv has been overwritten")

	p.edit(b.pod("s3_on_object_removed: rebuild,", ""))
	b.remove("p/0.csv")
	p.eventually(s3IDs, "2 4 30")
	for _, key := range []string{"p/2.csv", "p/3.csv", "p/4.csv"} {
		b.remove(key)
	}
	p.eventually(s3IDs, "NULL")
	b.put("p/5.csv", "id\n5\n")
	p.eventually(s3IDs, "5")
}

func testS3Undecodable(t *testing.T, b *s3Bucket) {
	b.notifyQueue().put("p/n=1/1.csv", "id\n1\n")
	p := startPod(t, b.pod("hive_partitioning_enabled: true,", ""), nil)
	b.put("p/n=1/2.csv", "id\n"+strings.Repeat("2\n", 5000)+"two\n")
	p.awaitError("t", "p/n=1/2.csv")
	p.expect(s3IDs, "1")
	if b.isDrained() {
		t.Error("the object's message has been deleted")
	}
	b.put("p/n=1/2.csv", "id\n2\n")
	b.expect(p, s3IDs, "1 2")

	b.put("p/n=007/3.csv", "id\n3\n")
	p.awaitError("t", `"007" is not written as a bigint is`)
	b.remove("p/n=007/3.csv")
	b.expect(p, s3IDs, "1 2")

	b.send("hello")
	p.awaitError("t", "Delete the message, or purge the queue")
	b.put("p/n=1/4.csv", "id\n4\n")
	p.expect("SELECT pimento_wait_for('t', 's3://"+b.name+"/p/n=1/4.csv', '1 s')", "f")
	must(b.sqs.PurgeQueue(t.Context(), &sqs.PurgeQueueInput{QueueUrl: &b.queue}))
	p.eventually(s3IDs, "1 2 4")
	p.expectSnapshots("t", 1)
}

func testS3Columns(t *testing.T, b *s3Bucket) {
	b.notifyQueue().put("p/1.jsonl", `{"id": 1}`)
	p := startPod(t, b.pod("", ""), nil)
	b.put("p/2.jsonl", `{"id": 2, "v": "x"}`)
	p.awaitError("t", `new columns, which are not copied: "v"`)
	b.expect(p, "SELECT * FROM t ORDER BY id", "1\n2")
	p.kill()
	p.awaitError("t", `new columns, which are not copied: "v"`)
	p.edit(b.pod("", "on_schema_change: sync_all_columns,"))
	b.put("p/3.jsonl", `{"w": true, "id": 3}`)
	p.eventually("SELECT id, v, w FROM t ORDER BY id", "1|NULL|NULL\n2|x|NULL\n3|NULL|t")
	b.put("p/4.jsonl", `{"id": 4.5}`)
	p.eventually(s3IDs, "1 2 3 4.5")
}

func testS3Refusals(t *testing.T, b *s3Bucket) {
	b.put("p/1.csv", "id\n1\n")
	const key = "s3_changes_queue_url: "
	good := strings.TrimPrefix(b.pod("", ""), "datasets:\n")
	before, _, _ := strings.Cut(good, key)
	cases := map[string]string{
		"needs the URL of the SQS queue":       before + "}}\n",
		"this is an ARN; give the queue's URL": before + key + "'" + b.arn("sqs") + "'}}\n",
		"Check s3_changes_queue_url":           before + key + "'" + b.queue + "-absent'}}\n",
		"is one object; Give its folder":       strings.Replace(good, "/p/", "/p/1.csv", 1),
		"is a glob; Give the folder":           strings.Replace(good, "/p/", "/p/*.csv", 1),
		"there is no file to read":             strings.Replace(good, "/p/", "/empty/", 1),
		`it must start with "p/"`:              strings.Replace(good, "params: {", "params: {s3_changes_key_prefix: q/, ", 1),
	}
	text, names := "datasets:\n", map[string]string{}
	for want, dataset := range cases {
		names[want] = fmt.Sprint("t", len(names))
		text += strings.Replace(dataset, "name: t,", "name: "+names[want]+",", 1)
	}
	p := startPod(t, text, nil)
	for want, name := range names {
		p.awaitError(name, want)
	}
}

// testS3Permissions has a proxy refuse requests as AWS does.
func testS3Permissions(t *testing.T, b *s3Bucket) {
	var denied atomic.Value
	denied.Store("s3:ListBucket")
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(b.moto.Endpoint())))
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) {} // of polls that the server gives up
	guard := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		action, refusal := "s3:GetObject", "<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>"
		if name, isSQS := strings.CutPrefix(r.Header.Get("X-Amz-Target"), "AmazonSQS."); isSQS {
			action, refusal = "sqs:"+strings.TrimSuffix(name, "Batch"), `{"__type": "com.amazon.coral.service#AccessDeniedException", "Message": "not authorized"}`
		} else if r.URL.Query().Has("list-type") {
			action = "s3:ListBucket"
		}
		if action == denied.Load() {
			http.Error(w, refusal, http.StatusForbidden)
		} else {
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(guard.Close)
	b.notifyQueue().put("p/0.csv", "id\n0\n")
	p := startPod(t, strings.ReplaceAll(b.pod("", ""), fmt.Sprint("http://127.0.0.1:", b.link.Port), guard.URL), nil)
	p.awaitError("t", "allow the credentials s3:ListBucket")
	for id, action := range []string{"sqs:ReceiveMessage", "s3:GetObject", "sqs:DeleteMessage"} {
		denied.Store(action)
		b.put(fmt.Sprintf("p/%d.csv", id+1), fmt.Sprintf("id\n%d\n", id+1))
		p.awaitError("t", "allow the credentials "+action)
		denied.Store("")
		p.eventually("SELECT state FROM pimento_datasets", "Ready")
	}
	b.expect(p, s3IDs, "0 1 2 3")
}

func TestS3ChangesChaos(t *testing.T) {
	t.Parallel()
	b := s3NewBucket(t, peers.StartMoto(t))
	objects, rows := 0, 0
	key := func(object int) string { return fmt.Sprintf("p/%d.csv", object) }
	add := func(count int) {
		text := "id,object,siblings\n"
		for range count {
			rows++
			text += fmt.Sprintf("%d,%d,%d\n", rows, objects, count)
		}
		b.put(key(objects), text)
		objects++
	}
	add(1)
	p := startPod(t, b.pod("", ""), nil)
	var late []int
	const torn = "SELECT object FROM t GROUP BY object HAVING count(*) <> min(siblings)"
	p.chaos(b.link, func(random *rand.Rand) {
		time.Sleep(20 * time.Millisecond) // or a hidden message might fall so far behind that a restart takes a snapshot
		late = append(late, objects)
		add(1 + random.IntN(50))
		for len(late) > random.IntN(5) {
			at := random.IntN(len(late))
			if b.sendEvent("ObjectCreated:Put", b.name, key(late[at])); random.IntN(5) > 0 { // or else it comes again
				late = append(late[:at], late[at+1:]...)
			}
		}
		if !p.Exited() {
			p.expect(torn, "")
		}
	})
	for _, object := range late {
		b.sendEvent("ObjectCreated:Put", b.name, key(object))
	}
	b.expect(p, "SELECT count(*), count(DISTINCT id), max(id), count(DISTINCT object) FROM t", fmt.Sprintf("%d|%d|%d|%d", rows, rows, rows, objects))
	p.expect(torn, "")
	p.expectSnapshots("t", 0)
}
