package datasets

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

const topicAppends = "acceleration: {engine: cayenne, mode: file, refresh_mode: append}"

// testTopic is one on a real broker or a fake one.
type testTopic struct {
	t             *testing.T
	name, address string
	client        *kgo.Client
	admin         *kadm.Client
	// fake is nil on a real broker.
	fake *kfake.Cluster
}

func newTestTopic(t *testing.T, client *kgo.Client, address, name string, partitions int32) *testTopic {
	t.Helper()
	k := &testTopic{t: t, name: name, address: address, client: client, admin: kadm.NewClient(client)}
	k.create(partitions)
	return k
}

func fakeTopic(t *testing.T, partitions int32) *testTopic {
	t.Parallel()
	cluster := must(kfake.NewCluster())
	t.Cleanup(cluster.Close)
	address := cluster.ListenAddrs()[0]
	client := must(kgo.NewClient(kgo.SeedBrokers(address), kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerLinger(0), kgo.MetadataMinAge(50*time.Millisecond)))
	t.Cleanup(client.Close)
	k := newTestTopic(t, client, address, "events", partitions)
	k.fake = cluster
	return k
}

func (k *testTopic) create(partitions int32) {
	must(k.admin.CreateTopic(k.t.Context(), partitions, 1, nil, k.name))
	// The controller answers before the broker knows of the topic.
	for end := time.Now().Add(time.Minute); time.Now().Before(end); time.Sleep(20 * time.Millisecond) {
		if ends, err := k.admin.ListEndOffsets(k.t.Context(), k.name); err == nil && ends.Error() == nil && len(ends[k.name]) == int(partitions) {
			return
		}
	}
	k.t.Fatalf("the topic %s has no leader", k.name)
}

func (k *testTopic) recreate() {
	must(k.admin.DeleteTopic(k.t.Context(), k.name))
	k.client.PurgeTopicsFromClient(k.name)
	k.create(1)
}

func (k *testTopic) removeUpTo(offset int64) {
	var before kadm.Offsets
	before.AddOffset(k.name, 0, offset, -1)
	must(0, must(k.admin.DeleteRecords(k.t.Context(), before)).Error())
}

// send takes "" for no key and no value.
func (k *testTopic) send(partition int32, key string, values ...string) {
	k.t.Helper()
	var records []*kgo.Record
	for _, value := range values {
		records = append(records, &kgo.Record{Topic: k.name, Partition: partition, Key: append([]byte(nil), key...), Value: append([]byte(nil), value...)})
	}
	if err := k.client.ProduceSync(k.t.Context(), records...).FirstErr(); err != nil {
		k.t.Fatal(err)
	}
}

// dataset takes more parameters, each after a comma, and the dataset's other keys.
func (k *testTopic) dataset(connector, name, params, rest string) string {
	return fmt.Sprintf("- {from: '%s:%s', name: %s, params: {kafka_bootstrap_servers: '%s', kafka_security_protocol: PLAINTEXT%s}, %s}\n", connector, k.name, name, k.address, params, rest)
}

// sync waits until a dataset has all of the topic.
func (k *testTopic) sync(p *pod, dataset string) {
	k.t.Helper()
	var ends []string
	must(k.admin.ListCommittedOffsets(k.t.Context(), k.name)).Each(func(o kadm.ListedOffset) { ends = append(ends, fmt.Sprint(o.Partition, ":", o.Offset)) })
	p.expect(fmt.Sprintf("SELECT pimento_wait_for('%s', '%s', '30s')", dataset, strings.Join(ends, ",")), "t")
}

func TestTopicOfMessages(t *testing.T) {
	k := fakeTopic(t, 2)
	p := startPod(t, "datasets:\n"+k.dataset("kafka", "flat", ", flatten_json: true", "on_schema_change: append_new_columns, "+topicAppends)+
		k.dataset("kafka", "declared", "", "columns: [{name: id, type: int}], acceleration: {refresh_mode: append, primary_key: id, refresh_sql: SELECT id FROM declared}")+
		k.dataset("kafka", "wrong", "", "acceleration: {refresh_mode: changes}"), nil)
	p.awaitStreamError("wrong", "Use refresh_mode: append")
	p.awaitStreamError("flat", "has no message")
	p.expect("SELECT count(*) FROM declared", "0")
	k.send(0, "", `{"id":1,"at":{"x":1.50}}`, "", `{"id":1}`)
	p.eventually(`SELECT id, "at.x" FROM flat ORDER BY 2`, "1|1.50\n1|NULL")
	k.send(1, "", `{"id":2,"new":true}`, `{"id":3}`, `{"id":`, `{"id":4}`)
	p.awaitStreamError("flat", `the message at offset 2 of partition 1 of "events": it is not JSON`)
	p.awaitStreamError("declared", "offset 2 of partition 1")
	p.expect("SELECT id FROM declared ORDER BY 1", "1\n2\n3")
	p.restartAndConnect()
	p.awaitStreamError("flat", "offset 2 of partition 1")
	p.expect("SELECT id, new FROM flat ORDER BY 1", "1|NULL\n1|NULL\n2|t\n3|NULL")
}

// typedEvent has an embedded schema, whose fields are such as "id int32".
func typedEvent(after string, fields ...string) string {
	for i, field := range fields {
		name, kind, _ := strings.Cut(field, " ")
		fields[i] = fmt.Sprintf(`{"type":%q,"field":%q}`, kind, name)
	}
	return `{"schema":{"type":"struct","fields":[{"type":"struct","field":"after","fields":[` + strings.Join(fields, ",") + `]}]},"payload":{"op":"c","after":` + after + `}}`
}

func TestTopicOfEventsChangesItsColumns(t *testing.T) {
	k := fakeTopic(t, 1)
	k.send(0, `{"id":1}`, typedEvent(`{"id":1,"n":1,"dropped":"x"}`, "id int32", "n int16", "dropped string"))
	k.send(0, `{"id":2}`, typedEvent(`{"id":2,"n":2,"a":"a"}`, "id int32", "n int32", "a string"))
	p := startPod(t, "datasets:\n"+k.dataset("debezium", "evolves", ", schema_evolution: true", "acceleration: {engine: cayenne, mode: file}")+
		k.dataset("debezium", "blocks", "", "acceleration: {engine: arrow}"), nil)
	p.expect("SELECT * FROM evolves ORDER BY 1", "1|1|NULL\n2|2|a")
	k.send(0, `{"id":3}`, typedEvent(`{"id":3,"n":3,"b":true}`, "id int32", "n int32", "a string", "b boolean"))
	p.awaitStreamError("blocks", `new columns, which are not copied: "b"`)
	p.eventually("SELECT * FROM blocks WHERE id = 3", "3|3|NULL")
	k.send(0, `{"id":4}`, typedEvent(`{"id":4,"n":5000000000}`, "id int32", "n int64", "a string", "b boolean"))
	p.awaitStreamError("blocks", `column "n" has changed from integer to bigint`)
	p.eventually("SELECT * FROM evolves WHERE id > 2 ORDER BY 1", "3|3|NULL|t\n4|5000000000|NULL|NULL")
	k.send(0, `{"id":5}`, typedEvent(`{"id":5}`, "id int32", "n int64", "b boolean"))
	p.awaitStreamError("evolves", `column "a" is gone`)
	p.restartAndConnect()
	p.awaitStreamError("evolves", `column "a" is gone`)
	p.expect("SELECT count(*) FROM evolves", "4")
}

func TestTopicOfEventsKeepsTransactionsWhole(t *testing.T) {
	k := fakeTopic(t, 2)
	event := func(op string, id, transaction, order int) string {
		return fmt.Sprintf(`{"op":%q,"after":{"id":%d,"n":%d},"source":{"txId":%[3]d},"ts_us":%d}`, op, id, transaction, order)
	}
	k.send(0, `{"id":1}`, event("c", 1, 1, 1))
	k.send(0, "", event("t", 0, 2, 3))
	k.send(1, `{"id":2}`, event("c", 2, 1, 2))
	k.send(1, `{"id":3}`, event("c", 3, 3, 4))
	k.send(0, `{"id":4}`, event("c", 4, 4, 5), "")
	k.send(0, `{"id":5}`, event("c", 5, 4, 6))
	p := startPod(t, "datasets:\n"+k.dataset("debezium", "t", ", debezium_transaction_timeout: 2s", "acceleration: {engine: cayenne, mode: file}"), nil)
	const rows = "SELECT string_agg(id || ':' || n, ' ' ORDER BY id) FROM t"
	p.expect(rows, "3:3 5:4")
	k.send(1, `{"id":3}`, event("u", 3, 5, 8))
	time.Sleep(300 * time.Millisecond)
	k.send(0, `{"id":5}`, event("u", 5, 5, 7))
	p.await("the transaction", func() bool { return p.query(rows) != "3:3 5:4" })
	p.expect(rows, "3:5 5:5")
	k.send(0, "", event("t", 0, 6, 7))
	p.awaitStreamError("t", "out of order")
	p.restartAndConnect()
	p.awaitStreamError("t", "out of order")
	p.expect(rows, "3:5 5:5")
}

// postgresEvent is as Debezium writes it with provide.transaction.metadata. Transactions commit in the order of their numbers.
func postgresEvent(op, after string, transaction, lsn int) string {
	return fmt.Sprintf(`{"op":%q,"after":%s,"source":{"connector":"postgresql","name":"shop","schema":"public","table":"t","txId":%d,"ts_ms":%[3]d,"lsn":%d,`+
		`"sequence":"[\"%[3]d\",\"%d\"]"},"transaction":{"id":"%[3]d:%d"},"ts_ms":%d}`, op, after, transaction, lsn, time.Now().UnixMilli())
}

func TestTopicOfEventsWaitsForATransactionsEnd(t *testing.T) {
	k := fakeTopic(t, 1)
	ends := newTestTopic(t, k.client, k.address, "shop.transaction", 1)
	k.send(0, `{"id":0}`, `{"op":"r","after":{"id":0}}`)
	p := startPod(t, "datasets:\n"+k.dataset("debezium", "t", ", debezium_transaction_timeout: 1ms", "acceleration: {engine: arrow}"), nil)
	for _, send := range []func(){
		func() { k.send(0, `{"id":1}`, postgresEvent("c", `{"id":1}`, 7, 10)) },
		func() {
			ends.send(0, "", `{"status":"END","id":"7:30","data_collections":[{"data_collection":"public.u","event_count":1},{"data_collection":"public.t","event_count":2}]}`)
		},
	} {
		send()
		time.Sleep(300 * time.Millisecond)
		p.expect("SELECT count(*) FROM t", "1")
	}
	k.send(0, `{"id":2}`, postgresEvent("c", `{"id":2}`, 7, 20))
	p.expect("SELECT pimento_wait_for('t', '0:3', '10s')", "t")
	p.expect("SELECT count(*) FROM t", "3")
}

func TestTopicOfEventsThatComeAgain(t *testing.T) {
	k := fakeTopic(t, 1)
	history := func() []string {
		return []string{postgresEvent("c", `{"id":1,"n":1}`, 1, 50), postgresEvent("c", `{"id":1,"n":2}`, 2, 20),
			postgresEvent("c", `{"id":1,"n":3}`, 2, 60), postgresEvent("c", `{"id":1,"n":3}`, 2, 60)}
	}
	k.send(0, "", history()...)
	p := startPod(t, "datasets:\n"+k.dataset("debezium", "bag", "", "acceleration: {engine: cayenne, mode: file}")+
		k.dataset("debezium", "keyed", "", "acceleration: {engine: cayenne, mode: file, primary_key: id}"), nil)
	k.sync(p, "bag")
	k.sync(p, "keyed")
	p.restartAndConnect()
	k.send(0, "", history()[:2]...)
	time.Sleep(400 * time.Millisecond)
	p.expect("SELECT n FROM keyed", "3")
	last := func() string { return postgresEvent("c", `{"id":1,"n":4}`, 3, 10) }
	k.send(0, "", append(history()[2:], last())...)
	time.Sleep(1100 * time.Millisecond)
	k.send(0, "", last())
	k.sync(p, "bag")
	k.sync(p, "keyed")
	p.expect("SELECT array_agg(n ORDER BY n), (SELECT n FROM keyed) FROM bag", "{1,2,3,3,4}|4")
}

func TestTopicOfEventsThatIsCreatedAgain(t *testing.T) {
	k := fakeTopic(t, 1)
	k.send(0, `{"id":1}`, `{"op":"r","after":{"id":1}}`)
	p := startPod(t, "datasets:\n"+k.dataset("debezium", "t", "", "acceleration: {engine: sqlite, mode: file}"), nil)
	k.recreate()
	k.send(0, `{"id":2}`, `{"op":"c","after":{"id":2}}`)
	p.awaitStreamError("t", "has been created again")
	p.expect("TABLE t", "1")
	k.recreate()
	k.send(0, `{"id":3}`, `{"op":"r","after":{"id":3}}`)
	p.eventually("TABLE t", "3")
}

func TestTopicOfEventsThatHasLostItsStart(t *testing.T) {
	k := fakeTopic(t, 1)
	k.send(0, `{"id":1}`, `{"op":"r","after":{"id":1}}`)
	k.send(0, `{"id":2}`, `{"op":"r","after":{"id":2}}`)
	k.removeUpTo(1)
	p := startPod(t, "datasets:\n"+k.dataset("debezium", "t", "", "acceleration: {engine: arrow}")+
		k.dataset("debezium", "rest", ", debezium_replication_initial_snapshot: disabled", "acceleration: {engine: arrow}"), nil)
	p.awaitStreamError("t", "could lack rows")
	p.expect("TABLE rest", "2")
	must(k.admin.AlterTopicConfigs(t.Context(), []kadm.AlterConfig{{Name: "cleanup.policy", Value: new("compact")}}, k.name))
	p.eventually("TABLE t", "2")
}

func TestTopicOfEventsThatHasLostItsTombstones(t *testing.T) {
	const warning = "may keep rows whose deletes compaction has removed"
	k := fakeTopic(t, 1)
	k.send(0, `{"id":0}`, `{"op":"r","after":{"id":0}}`) // which keeps the topic's start in place
	k.send(0, `{"id":1}`, `{"op":"r","after":{"id":1}}`)
	p := startPod(t, "datasets:\n"+k.dataset("debezium", "t", "", "acceleration: {engine: cayenne, mode: file}"), nil)
	p.eventually("SELECT durable_position FROM pimento_replication", "0:2")
	replaceUnseen := func(id int, tombstoneMillis string) {
		p.Kill()
		key := fmt.Sprintf(`{"id":%d}`, id)
		k.send(0, key, `{"op":"d","before":`+key+`}`)
		k.send(0, key, "")
		key = fmt.Sprintf(`{"id":%d}`, id+1)
		k.send(0, key, `{"op":"c","after":`+key+`}`)
		must(k.admin.AlterTopicConfigs(t.Context(), []kadm.AlterConfig{{Name: "cleanup.policy", Value: new("compact")}, {Name: "delete.retention.ms", Value: &tombstoneMillis}}, k.name))
		k.fake.Compact()
		p.kill()
	}
	replaceUnseen(1, "86400000")
	p.eventually("SELECT id, durable_position FROM t, pimento_replication WHERE id > 0", "2|0:5")
	if strings.Contains(p.Output(), warning) {
		t.Errorf("a copy that has had the tombstone is warned:\n%s", p.Output())
	}
	replaceUnseen(2, "0")
	p.await("the warning", func() bool { return strings.Contains(p.Output(), warning) })
}

// The first partition must wait, with more than is queued for one, until the second has been read.
func TestTopicOfEventsMergesALongBacklog(t *testing.T) {
	k := fakeTopic(t, 2)
	const count = 1500
	for partition, first := range []int{count + 1, 1} {
		values := make([]string, count)
		for i := range values {
			values[i] = fmt.Sprintf(`{"op":"c","after":{"id":%d,"n":%d,"pad":%q},"ts_us":%[2]d}`, i, first+i, strings.Repeat("x", 10000))
		}
		k.send(int32(partition), "", values...)
	}
	p := startPod(t, "datasets:\n"+k.dataset("debezium", "t", ", schema_infer_max_records: 1", "acceleration: {engine: arrow, primary_key: id}"), nil)
	p.expect("SELECT count(*), min(n) FROM t", fmt.Sprint(count, "|", count+1))
}

func TestTopicOfMessagesWithRetention(t *testing.T) {
	k := fakeTopic(t, 1)
	k.send(0, "", `{"id":1,"at":1}`, fmt.Sprintf(`{"id":2,"at":%d}`, time.Now().Unix()))
	p := startPod(t, "datasets:\n"+k.dataset("kafka", "t", "", "time_column: at, time_format: unix_seconds, acceleration: {engine: cayenne, mode: file, refresh_mode: append, "+
		"retention_check_enabled: true, retention_check_interval: 100ms, retention_period: 1h}"), nil)
	p.eventually("SELECT id FROM t", "2")
	k.send(0, "", `{"id":3,"at":1}`, fmt.Sprintf(`{"id":4,"at":%d}`, time.Now().Unix()))
	p.eventually("SELECT id FROM t ORDER BY 1", "2\n4")
}
