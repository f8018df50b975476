//go:build integration

package datasets

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"pimento/tests/peers/kafka"
)

var debeziumAvro = map[string]string{"key.converter": kafka.AvroConverter, "value.converter": kafka.AvroConverter}

// debeziumTopic makes one for a table of a connector.
func debeziumTopic(t *testing.T, c *kafka.Connect, connector, table string, partitions int32) *testTopic {
	return newTestTopic(t, c.Client, c.Linked, connector+".public."+table, partitions)
}

// capture starts some connectors, and waits until they have taken their snapshots.
func (s *followedSource) capture(c *kafka.Connect, connectors map[string]map[string]string) {
	s.t.Helper()
	for name, settings := range connectors {
		c.Capture(s.t, name, s.cluster.Port, s.database, settings)
	}
	s.eventually("SELECT count(*) FROM pg_stat_activity a JOIN pg_stat_replication r USING (pid) WHERE datname = current_database() AND r.state = 'streaming'", fmt.Sprint(len(connectors)))
}

const debeziumValues = `CREATE TABLE customer_orders (id int PRIMARY KEY, small smallint, big bigint, f real, x float8, ok bool, s varchar(9), raw bytea, u uuid, j jsonb, bits bit(10),
		n numeric(10, 2), free numeric, d date, t time, t3 time(3), tz timetz, ts timestamp, ts3 timestamp(3), at timestamptz, span interval,
		ns numeric(5, 1)[], ds date[], ss text[], us uuid[], raws bytea[], ints int[]);
	INSERT INTO customer_orders VALUES (1, -1, 9007199254740993, 0.1, 1e-300, true, 'é"\', '\x00ff', gen_random_uuid(), '{"a": [1.50, null]}', '1000000011',
		-12.5, 1.23, '2024-02-29', '23:59:59.999999', '01:02:03.004', '01:02:03.5+00', '1960-01-01 01:02:03.000004', '2024-01-01 00:00:00.123', '2024-01-01 00:00:00.5+05:30',
		'-04:05:06.7', '{1.5,NULL}', '{1969-12-31}', '{"a,b",NULL,""}', ARRAY[gen_random_uuid()], '{\\x01}', '{}');
	INSERT INTO customer_orders (id, f, x, j, ts, ts3, at, d) VALUES (2, 'NaN', '-inf', 'null', 'infinity', '-infinity', 'infinity', 'infinity'),
		(3, NULL, NULL, '"s"', '-infinity', 'infinity', '0044-03-15 01:00+00 BC', '-infinity')`

func TestDebezium(t *testing.T) {
	c := kafka.StartConnect(t)
	s := followedDatabase(t, startLogicalCluster(t), debeziumValues)
	connectors := map[string]map[string]string{"cdc": nil, "avro": debeziumAvro,
		"bare":       {"key.converter.schemas.enable": "false", "value.converter.schemas.enable": "false"},
		"iso":        {"time.precision.mode": "isostring", "decimal.handling.mode": "string", "interval.handling.mode": "string", "column.propagate.source.type": ".*"},
		"structured": {"time.precision.mode": "structured", "decimal.handling.mode": "double"},
		"nano":       {"time.precision.mode": "nanoseconds", "value.converter.decimal.format": "NUMERIC"}}
	for _, name := range []string{"bare", "nano"} {
		connectors[name]["key.converter"], connectors[name]["value.converter"] = "JsonConverter", "JsonConverter"
	}
	const fileCopy = "acceleration: {engine: cayenne, mode: file}"
	declared := s.query(`SELECT string_agg(format('{name: %s, type: "%s"}', attname, format_type(atttypid, atttypmod)), ', ' ORDER BY attnum)
		FROM pg_attribute WHERE attrelid = 'customer_orders'::regclass AND attnum > 0`)
	topic := func(connector string) *testTopic { return debeziumTopic(t, c, connector, "customer_orders", 1) }
	topic("cdc")
	text := `datasets:
  - from: debezium:cdc.public.customer_orders
    name: customer_orders
    acceleration:
      enabled: true
      refresh_mode: changes
      engine: duckdb
      mode: file
  ` + strings.Join([]string{topic("avro").dataset("debezium", "avro", ", debezium_message_format: avro, debezium_schema_registry_url: '"+c.Registry+"'", fileCopy),
		topic("bare").dataset("debezium", "bare", "", "columns: ["+declared+"], "+fileCopy), topic("iso").dataset("debezium", "iso", "", fileCopy),
		topic("structured").dataset("debezium", "structured", "", "columns: [{name: n, type: 'numeric(10,2)'}], "+fileCopy), topic("nano").dataset("debezium", "nano", "", fileCopy)}, "  ")
	s.capture(c, connectors)
	t.Setenv("KAFKA_BOOTSTRAP_SERVERS", c.SASLSSL)
	t.Setenv("SPICE_KAFKA_SASL_USERNAME", kafka.User)
	p := startPod(t, text, map[string]string{".env": "KAFKA_SASL_PASSWORD=" + kafka.Password + "\nKAFKA_SSL_CA_LOCATION=" + c.Certificate})
	expectEqual := func() {
		t.Helper()
		for _, dataset := range []string{"customer_orders", "avro", "bare", "iso", "structured", "nano"} {
			p.eventually(rowsOf(dataset), s.query(rowsOf("customer_orders")))
		}
	}
	expectEqual()
	p.expect("SELECT string_agg(format_type(atttypid, atttypmod), ', ' ORDER BY attnum) FROM pg_attribute WHERE attrelid = 'avro'::regclass AND attnum > 0",
		"integer, smallint, bigint, real, double precision, boolean, text, bytea, uuid, jsonb, bit varying, numeric(10,2), numeric, date, time without time zone, "+
			"time without time zone, time with time zone, timestamp without time zone, timestamp without time zone, timestamp with time zone, interval, "+
			"numeric(5,1)[], date[], text[], uuid[], bytea[], integer[]")
	s.expect(`UPDATE customer_orders SET id = id + 10; INSERT INTO customer_orders (id, raw, j, ss, us, raws, ints) SELECT 4, string_agg(m, '')::bytea, jsonb_agg(m), array_agg(m),
			array_agg(m::uuid), array_agg(m::bytea), array_agg(hashtext(m)) FROM generate_series(1, 1000) g, md5(g::text) m;
		UPDATE customer_orders SET small = 4 WHERE id = 4`, "")
	expectEqual()
	s.expect("UPDATE customer_orders SET id = 5 WHERE id = 4; DELETE FROM customer_orders WHERE id = 12", "")
	expectEqual()
	s.expect("TRUNCATE customer_orders; INSERT INTO customer_orders (id) VALUES (6)", "")
	expectEqual()
}

func TestDebeziumChaos(t *testing.T) {
	c, cluster := kafka.StartConnect(t), startLogicalCluster(t)
	const tables = `CREATE TABLE t (a int, b text, n numeric(8, 2), body text, PRIMARY KEY (a, b)); CREATE TABLE bag (a int, b text); ALTER TABLE bag REPLICA IDENTITY FULL;
		INSERT INTO t VALUES (0, 'a'); INSERT INTO bag VALUES (0); CREATE TABLE accounts (id int PRIMARY KEY, balance int); INSERT INTO accounts SELECT g, 100 FROM generate_series(0, 99) g;`
	step := func(s *followedSource, random *rand.Rand) {
		s.expect(fmt.Sprintf("UPDATE accounts SET balance = balance - 9 WHERE id = %d; %s; %s; UPDATE accounts SET balance = balance + 9 WHERE id = %d; SELECT FROM pg_sleep(0.005)",
			random.IntN(100), randomChange(random), randomChange(random), random.IntN(100)), "")
	}
	t.Run("from Kafka", func(t *testing.T) {
		s, text := followedDatabase(t, cluster, tables), "datasets:\n"
		datasets := map[string]string{}
		for dataset, partitions := range map[string]int32{"json.t": 1, "json.bag": 1, "json.accounts": 1, "avro.t": 3, "avro.bag": 1, "avro.accounts": 3} {
			connector, table, _ := strings.Cut(dataset, ".")
			datasets[dataset] = table
			timeout := map[string]string{"json": "1ms", "avro": "1s"}[connector] // the first has transactions' ends
			text += debeziumTopic(t, c, connector, table, partitions).dataset("debezium", dataset,
				", debezium_transaction_timeout: "+timeout+", debezium_schema_registry_url: '"+c.Registry+"'", "acceleration: {engine: cayenne, mode: file}")
		}
		newTestTopic(t, c.Client, c.Linked, "json.transaction", 1)
		s.capture(c, map[string]map[string]string{"json": {"provide.transaction.metadata": "true"}, "avro": debeziumAvro})
		p := startPod(t, text, nil)
		for dataset, table := range datasets {
			p.eventually(rowsOf(dataset), s.query(rowsOf(table)))
		}
		p.chaos(c.Link, func(random *rand.Rand) {
			if step(s, random); !p.Exited() {
				p.expect("SELECT (SELECT sum(balance) FROM json.accounts), (SELECT sum(balance) FROM avro.accounts)", "10000|10000")
			}
		})
		for dataset, table := range datasets {
			p.eventually(rowsOf(dataset), s.query(rowsOf(table)))
		}
		if strings.Contains(p.Output(), "debezium_transaction_topic") {
			t.Error("the topic of transactions has not been read")
		}

		// Debezium has crashed, and sends the second half of its events again.
		var again []*kgo.Record
		client, end := c.NewClient(t, kgo.ConsumeTopics("json.public.bag")), must(c.Admin.ListEndOffsets(t.Context(), "json.public.bag"))["json.public.bag"][0].Offset
		for int64(len(again)) < end {
			again = append(again, client.PollFetches(t.Context()).Records()...)
		}
		bag := &testTopic{t: t, name: "json.public.bag", address: c.Linked, client: c.Client, admin: c.Admin}
		for _, record := range again[end/2:] {
			bag.send(0, "", string(record.Value))
		}
		s.expect("INSERT INTO bag VALUES (-1)", "")
		p.eventually("SELECT count(*) FROM json.bag WHERE a = -1", "1")
		p.expect(rowsOf("json.bag"), s.query(rowsOf("bag")))
	})
	t.Run("pushed", func(t *testing.T) {
		s := followedDatabase(t, cluster, tables+"ALTER TABLE t REPLICA IDENTITY FULL")
		relay := &debeziumRelay{t: t, client: c.NewClient(t, kgo.ConsumeTopics(debeziumTopic(t, c, "pushed", "t", 1).name))}
		s.capture(c, map[string]map[string]string{"pushed": {"table.include.list": "public.t"}})
		p := startPod(t, `datasets: [{from: 'cdc:t', name: t, acceleration: {engine: cayenne, mode: file, primary_key: '(a, b)'},
  columns: [{name: a, type: int}, {name: b, type: text}, {name: n, type: 'numeric(8,2)'}, {name: body, type: text}]}]`, nil)
		relay.address.Store(p.HTTPAddr)
		ctx, stop := context.WithCancel(t.Context())
		var relaying sync.WaitGroup
		relaying.Go(func() { relay.run(ctx) })
		defer relaying.Wait()
		defer stop()
		p.chaos(s.link, func(random *rand.Rand) { // the relay cuts its own connections
			relay.address.Store(p.HTTPAddr)
			step(s, random)
		})
		p.eventually(rowsOf("t"), s.query(rowsOf("t")))
	})
}

// debeziumRelay pushes a topic's events to the dataset t, and repeats each request until it has succeeded.
type debeziumRelay struct {
	t       *testing.T
	client  *kgo.Client
	address atomic.Value
}

func (r *debeziumRelay) run(ctx context.Context) {
	random := rand.New(rand.NewPCG(*chaosSeed, 1))
	for ctx.Err() == nil {
		var body []byte
		r.client.PollRecords(ctx, 50).EachRecord(func(record *kgo.Record) { body = append(append(body, record.Value...), '\n') })
		for len(bytes.TrimSpace(body)) > 0 && ctx.Err() == nil && !r.push(ctx, body, random.IntN(10) == 0) {
			time.Sleep(20 * time.Millisecond)
		}
	}
}

// push does not wait for the answer if it cuts the connection.
func (r *debeziumRelay) push(ctx context.Context, body []byte, cuts bool) bool {
	client := http.Client{}
	if cuts {
		client.Timeout = time.Millisecond
	}
	response, err := client.Do(must(http.NewRequestWithContext(ctx, "POST", fmt.Sprint("http://", r.address.Load(), "/v1/datasets/t/cdc"), bytes.NewReader(body))))
	if err != nil {
		return false
	} else if _ = response.Body.Close(); response.StatusCode != http.StatusOK && response.StatusCode != http.StatusServiceUnavailable {
		r.t.Errorf("a push is answered %s", response.Status)
		return true
	}
	return response.StatusCode == http.StatusOK
}
