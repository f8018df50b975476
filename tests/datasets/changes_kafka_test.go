//go:build integration

package datasets

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"pimento/tests/peers/kafka"
)

func TestKafka(t *testing.T) {
	b := kafka.Start(t)
	for name, test := range map[string]func(*testTopic, *kafka.Broker){"security": testKafkaSecurity, "transactions": testKafkaTransactions,
		"partitions": testKafkaPartitions, "retention": testKafkaRetention, "recreated": testKafkaRecreated} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := newTestTopic(t, b.NewClient(t), b.Plain, name, 1)
			k.send(0, "", `{"n":1}`)
			test(k, b)
		})
	}
}

func testKafkaSecurity(k *testTopic, b *kafka.Broker) {
	login, trust := "kafka_sasl_username: "+kafka.User+", kafka_sasl_password: "+kafka.Password, "kafka_ssl_ca_location: "+b.Certificate
	cases := [][3]string{
		{b.SASLSSL, login + ", " + trust, ""},
		{b.SASLSSL, login + ", kafka_sasl_mechanism: PLAIN, " + trust, ""},
		{b.SASLPlain, login + ", kafka_security_protocol: sasl_plaintext, kafka_sasl_mechanism: scram-sha-256", ""},
		{b.SSL, "kafka_security_protocol: SSL, kafka_ssl_certificate_location: " + b.Certificate + ", kafka_ssl_key_location: " + b.Key + ", " + trust, ""},
		{b.SASLSSL, login + "-not, " + trust, "has refused the login"},
		{b.SASLSSL, login, "kafka_ssl_ca_location"},
		{b.SASLSSL, trust, "needs kafka_sasl_username"},
		{b.SSL, "kafka_security_protocol: ssl, " + trust, "could not read from Kafka"},
		{b.SASLPlain, "kafka_security_protocol: plaintext", "kafka_security_protocol"},
	}
	text := "datasets:\n"
	for i, c := range cases {
		text += fmt.Sprintf("- {from: 'kafka:%s', name: d%d, params: {kafka_bootstrap_servers: '%s', %s}, %s}\n", k.name, i, c[0], c[1], topicAppends)
	}
	p := startPod(k.t, text, nil)
	for i, c := range cases {
		if c[2] == "" {
			p.expect(fmt.Sprint("TABLE d", i), "1")
		} else {
			p.awaitStreamError(fmt.Sprint("d", i), c[2])
		}
	}
	if strings.Contains(p.Output(), kafka.Password) {
		k.t.Error("the log has the password")
	}
}

// begin sends a message in a new transaction.
func (k *testTopic) begin(b *kafka.Broker, id, value string) (end func(kgo.TransactionEndTry)) {
	inside := *k
	inside.client = b.NewClient(k.t, kgo.TransactionalID(id))
	must(0, inside.client.BeginTransaction())
	inside.send(0, "", value)
	return func(how kgo.TransactionEndTry) { must(0, inside.client.EndTransaction(k.t.Context(), how)) }
}

func testKafkaTransactions(k *testTopic, b *kafka.Broker) {
	p := startPod(k.t, "datasets:\n"+k.dataset("kafka", "t", "", topicAppends), nil)
	k.begin(b, "a", `{"n":2}`)(kgo.TryCommit)
	endFirst, endSecond := k.begin(b, "b", `{"n":-1}`), k.begin(b, "c", `{"n":3}`)
	endFirst(kgo.TryAbort) // what can be read now ends in an aborted message, and no marker
	p.expect("SELECT pimento_wait_for('t', '0:4', '30s')", "t")
	p.expect("SELECT n FROM t ORDER BY 1", "1\n2")
	endSecond(kgo.TryCommit)
	p.eventually("SELECT position, lag_records FROM pimento_replication", "0:7|0")
	p.expect("SELECT n FROM t ORDER BY 1", "1\n2\n3")
}

func testKafkaPartitions(k *testTopic, _ *kafka.Broker) {
	p := startPod(k.t, "datasets:\n"+k.dataset("kafka", "t", ", kafka_consumer_group_id: mine", topicAppends), nil)
	must(0, must(k.admin.CreatePartitions(k.t.Context(), 2, k.name)).Error())
	p.await("the partition", func() bool {
		k.client.ForceMetadataRefresh()
		leader, _, _ := k.client.PartitionLeader(k.name, 2)
		return leader >= 0
	})
	k.send(2, "", `{"n":2}`, `{"n":3}`)
	p.eventually("SELECT sum(n) FROM t", "6")
	p.await("the group's offsets", func() bool {
		committed, _ := k.admin.FetchOffsets(k.t.Context(), "mine")
		return committed[k.name][0].At == 1 && committed[k.name][2].At == 2
	})
	if _, metrics := p.request("GET", "/metrics", ""); !strings.Contains(metrics, `dataset_kafka_records_lag{dataset="t"} 0`) {
		k.t.Errorf("the lag is not among the metrics:\n%s", metrics)
	}
	p.edit("datasets:\n" + k.dataset("kafka", "t", ", kafka_consumer_group_id: other", topicAppends))
	p.awaitStreamError("t", "cannot be changed")
	p.expect("SELECT sum(n) FROM t", "6")
}

func testKafkaRetention(k *testTopic, b *kafka.Broker) {
	k.send(0, "", `{"n":2}`)
	k.removeUpTo(1)
	p := startPod(k.t, "datasets:\n"+k.dataset("kafka", "t", "", topicAppends), nil)
	k.removeUpTo(2)
	k.address = b.Linked // the history outlives a move of the brokers
	p.edit("datasets:\n" + k.dataset("kafka", "t", "", topicAppends))
	p.await("the edit", func() bool { return strings.Count(p.Output(), "loaded a dataset") >= 2 })
	k.send(0, "", `{"n":3}`)
	p.eventually("SELECT durable_position FROM pimento_replication", "0:3")
	b.Link.Cut()
	p.awaitStreamError("t", "could not read from Kafka")
	k.send(0, "", `{"n":4}`, `{"n":5}`, `{"n":6}`)
	k.removeUpTo(5)
	b.Link.Mend()
	p.awaitStreamError("t", "has removed the offsets 3 to 4 of partition 0")
	p.expect("SELECT n FROM t ORDER BY 1", "2\n3")
}

func testKafkaRecreated(k *testTopic, _ *kafka.Broker) {
	p := startPod(k.t, "datasets:\n"+k.dataset("kafka", "t", "", topicAppends), nil)
	k.recreate()
	k.send(0, "", `{"n":2}`, `{"n":3}`)
	p.awaitStreamError("t", "has been created again")
	p.expect("TABLE t", "1")
	p.edit("datasets: []\n")
	p.eventually("SELECT count(*) FROM pg_tables WHERE tablename = 't'", "0")
	p.edit("datasets:\n" + k.dataset("kafka", "t", "", topicAppends))
	p.eventually("TABLE t", "2\n3")
}

func TestKafkaChaos(t *testing.T) {
	b := kafka.Start(t)
	k, sent := newTestTopic(t, b.Client, b.Linked, "numbers", 3), 1
	k.send(0, "", `{"n":1}`)
	text, engines := "datasets:\n", []string{"cayenne", "sqlite", "duckdb"}
	for _, engine := range engines {
		text += k.dataset("kafka", engine, "", "acceleration: {mode: file, refresh_mode: append, engine: "+engine+"}")
	}
	p := startPod(t, text, nil)
	p.chaos(b.Link, func(random *rand.Rand) {
		values := make([]string, 1+random.IntN(20))
		for i := range values {
			sent++
			values[i] = fmt.Sprintf(`{"n":%d}`, sent)
		}
		k.send(random.Int32N(3), "", values...)
	})
	for _, engine := range engines {
		k.sync(p, engine)
		p.expect("SELECT count(*), count(DISTINCT n), max(n) FROM "+engine, fmt.Sprintf("%d|%[1]d|%[1]d", sent))
	}
}
