package datasets

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/twmb/avro"
)

const pushColumns = "{name: id, type: int}, {name: body, type: text}, {name: price, type: 'numeric(8,2)'}"

func pushPod(columns, acceleration string) string {
	return "datasets:\n- {from: 'cdc:orders', name: orders, columns: [" + columns + "], acceleration: {primary_key: id, " + acceleration + "}}\n"
}

func (p *pod) expectPush(body string, wantStatus int, want string, headers ...string) {
	p.t.Helper()
	if status, got := p.request("POST", "/v1/datasets/orders/cdc", body, headers...); status != wantStatus || !strings.Contains(got, want) {
		p.t.Errorf("%.200s\ngot %d %s\nwant %d %s", body, status, got, wantStatus, want)
	}
}

func (p *pod) awaitStreamError(dataset, part string) {
	p.t.Helper()
	p.eventually("SELECT CASE WHEN strpos(error, $$"+part+"$$) = 0 THEN error END, state FROM pimento_datasets WHERE tablename = '"+dataset+"'", "NULL|Error")
}

func (p *pod) restartAndConnect() {
	p.t.Helper()
	if err := p.Restart(); err != nil {
		p.t.Fatal(err)
	}
	p.connect()
}

func TestPushedChanges(t *testing.T) {
	const rows, same = "SELECT * FROM orders ORDER BY id", `"__debezium_unavailable_value"`
	for _, engine := range []string{"cayenne", "sqlite", "duckdb"} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			p := startPod(t, pushPod(pushColumns, "mode: file, engine: "+engine), nil)
			p.expectPush(`{"op":"c","after":{"id":1,"body":"long","price":"+x4="}}`, 200, `{"applied":1,"dataset":"orders"}`)
			p.expect(rows, "1|long|-12.50")
			p.expectPush(`[{"op":"d","before":{"id":1}}, null, {"op":"c","after":{"id":2,"body":`+same+`,"price":1}}, {"op":"m"}]`, 200, `"applied":2`)
			for range 3 { // more than the failures after which a table leaves its stream
				p.expectPush(`{"op":"t"}`+"\n"+`{"op":"c","after":{"id":"x"}}`, 400, `event 2: column \"id\"`)
				p.expectPush(`{"op":"c","after":{"id":5}} {"op":"u","after":{"id":9,"body":`+same+`}}`, 400, "a row that the copy does not have")
			}
			p.expect(rows, "2|long|1.00")
			var senders sync.WaitGroup
			for id := range 8 {
				senders.Go(func() { p.expectPush(fmt.Sprintf(`{"op":"r","after":{"id":%d}}`, 10+id), 200, `"applied":1`) })
			}
			senders.Wait()
			p.restartAndConnect()
			p.expect("SELECT count(*), max(body), pimento_wait_for('orders', '10', '1s') FROM orders", "9|long|t")
			p.expectPush(`{"op":"t"} {"op":"c","after":{"id":3}}`, 200, `"applied":2`)
			p.expect(rows, "3|NULL|NULL")
		})
	}
}

func TestPushedNoticesChangeNothing(t *testing.T) {
	t.Parallel()
	p := startPod(t, pushPod(pushColumns, "engine: arrow"), nil)
	for _, notice := range []string{
		`{"schema":{"type":"struct","name":"io.debezium.connector.common.Heartbeat","fields":[{"type":"int64","field":"ts_ms"}]},"payload":{"ts_ms":1767225600000}}`,
		`{"status":"BEGIN","id":"571:53195829","event_count":null,"data_collections":null,"ts_ms":1767225600000}`,
		`{"source":{"connector":"mysql"},"ts_ms":1767225600000,"databaseName":"shop","schemaName":null,"ddl":"USE shop","tableChanges":[]}`,
	} {
		p.expectPush(notice, 200, `"applied":0`)
	}
	for _, flattened := range []string{`{"id":1,"ts_ms":1767225600000}`, `{"id":1,"status":"END"}`} {
		p.expectPush(flattened, 400, "not a change event")
	}
	p.expect("SELECT count(*) FROM orders", "0")
}

func TestPushedRowsOutliveEdits(t *testing.T) {
	for _, engine := range []string{"engine: arrow", "engine: cayenne, mode: file", "engine: duckdb, mode: file", "engine: sqlite"} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			p := startPod(t, pushPod(pushColumns, engine), nil)
			p.expectPush(`{"op":"c","after":{"id":1,"body":"kept"}}`, 200, "")
			p.edit(pushPod(pushColumns+", {name: n, type: nonesuch}", engine))
			p.awaitStreamError("orders", "nonesuch")
			p.expectPush(`{"op":"t"}`, 503, "not taking changes")
			p.edit(pushPod("{name: id, type: int}", engine))
			p.awaitStreamError("orders", "cannot be kept through this edit")
			p.edit(pushPod(pushColumns, "engine: cayenne, mode: file, partition_by: [id]"))
			p.await("the edit", func() bool { return strings.Count(p.Output(), "cannot be kept through this edit") >= 2 })
			wider := "{name: n, type: int}, " + strings.Replace(pushColumns, "type: int", "type: bigint", 1) + ", {name: unused, type: int}"
			p.edit(strings.Replace(pushPod(wider, engine+", indexes: {body: enabled}, refresh_sql: 'SELECT id, body, price, n FROM orders'"), "cdc:orders", "cdc:renamed", 1))
			p.eventually("SELECT *, pg_typeof(id) FROM orders", "1|kept|NULL|NULL|bigint")
			p.expectPush(`{"op":"c","after":{"id":5000000000,"n":7,"unused":1}}`, 200, "")
			p.expect("SELECT id, body, n FROM orders ORDER BY 1", "1|kept|NULL\n5000000000|NULL|7")
		})
	}
}

func TestPushRoute(t *testing.T) {
	t.Parallel()
	const schema = `{"type":"record","name":"E","fields":[{"name":"after","type":{"type":"record","name":"V","fields":[{"name":"id","type":"int"}]}},{"name":"op","type":"string"}]}`
	const event = `{"op":"c","after":{"id":1}}`
	p := startPod(t, "runtime: {auth: {api-key: {keys: [looks, 'writes:rw']}}}\n"+pushPod(pushColumns, "engine: arrow")+
		"- {from: 'file://a.csv', name: plain}\n- {from: 'cdc:x', name: untyped, acceleration: {primary_key: id}}\n"+
		"- {from: 'cdc:x', name: keyless, columns: [{name: id, type: int}], acceleration: {}}\n", map[string]string{"a.csv": "a\n1\n"})
	p.awaitStreamError("untyped", "needs columns")
	p.awaitStreamError("keyless", "needs acceleration.primary_key")
	with := func(headers ...string) []string { return append(headers, "X-API-Key", "writes") }
	p.expectPush(event, 401, "")
	p.expectPush(event, 403, "read-only", "X-API-Key", "looks")
	p.expectPush(event, 415, "Content-Type", with("Content-Type", "text/csv")...)
	p.expectPush(event, 415, "Content-Encoding", with("Content-Encoding", "gzip")...)
	p.expectPush(event+strings.Repeat(" ", 16<<20), 413, "limit", with()...)
	p.expectPush("", 400, "no body", with()...)
	p.expectPush("[]", 200, `"applied":0`, with()...)
	p.expectPush("x", 400, "X-Avro-Schema", with("Content-Type", "application/avro")...)
	body := string(must(avro.MustParse(schema).Encode(map[string]any{"op": "c", "after": map[string]any{"id": 7}})))
	p.expectPush(body, 200, `"applied":1`, with("Content-Type", "application/vnd.debezium+avro", "X-Avro-Schema", schema)...)
	for _, name := range []string{"plain", "nonesuch"} {
		if status, _ := p.request("POST", "/v1/datasets/"+name+"/cdc", event, with()...); status != http.StatusNotFound {
			t.Errorf("%s answers %d", name, status)
		}
	}
	const asRole = "Basic YXBwOnB3" // app:pw
	p.expect("CREATE ROLE app LOGIN PASSWORD 'pw'", "")
	p.expectPush(event, 404, "not found", "Authorization", asRole)
	p.expect("GRANT SELECT, INSERT ON orders TO app", "")
	p.expectPush(event, 403, "permission denied", "Authorization", asRole)
	p.expect("SELECT id FROM orders; GRANT UPDATE, DELETE, TRUNCATE ON orders TO app", "7")
	p.expectPush(event, 200, `"applied":1`, "Authorization", asRole)
}
