//go:build integration

package datasets

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"pimento/tests/peers"
)

type dynamoMoto struct {
	*peers.Moto
	t *testing.T
}

// call takes a request in DynamoDB's own JSON.
func (d dynamoMoto) call(action, format string, args ...any) {
	d.t.Helper()
	r := must(http.NewRequestWithContext(d.t.Context(), "POST", d.Endpoint(), strings.NewReader(fmt.Sprintf(format, args...))))
	r.Header.Set("X-Amz-Target", "DynamoDB_20120810."+action)
	r.Header.Set("Content-Type", "application/x-amz-json-1.0")
	r.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential="+d.Key+"/20240101/"+d.Region+"/dynamodb/aws4_request, SignedHeaders=host, Signature=0")
	answer := must(http.DefaultClient.Do(r))
	defer func() { _ = answer.Body.Close() }()
	if text := must(io.ReadAll(answer.Body)); answer.StatusCode != http.StatusOK {
		d.t.Fatalf("%s: %s", action, text)
	}
}

// create makes a table whose key is the string pk and the number sk. It has no stream if view is empty.
func (d dynamoMoto) create(table, view string) {
	d.t.Helper()
	if view != "" {
		view = `, "StreamSpecification": {"StreamEnabled": true, "StreamViewType": "` + view + `"}`
	}
	d.call("CreateTable", `{"TableName": %q, "BillingMode": "PAY_PER_REQUEST", "KeySchema": [{"AttributeName": "pk", "KeyType": "HASH"}, {"AttributeName": "sk", "KeyType": "RANGE"}],
		"AttributeDefinitions": [{"AttributeName": "pk", "AttributeType": "S"}, {"AttributeName": "sk", "AttributeType": "N"}]%s}`, table, view)
}

func (d dynamoMoto) put(table, pk string, sk int, more string) {
	d.t.Helper()
	d.call("PutItem", `{"TableName": %q, "Item": {%s "pk": {"S": %q}, "sk": {"N": "%d"}}}`, table, more, pk, sk)
}

func (d dynamoMoto) remove(table, pk string, sk int) {
	d.t.Helper()
	d.call("DeleteItem", `{"TableName": %q, "Key": {"pk": {"S": %q}, "sk": {"N": "%d"}}}`, table, pk, sk)
}

const (
	dynamoFollows  = "acceleration: {engine: cayenne, mode: file, refresh_mode: changes}"
	dynamoRestarts = "dynamodb_replication_invalid_checkpoint_behavior: restart"
)

func dynamoDataset(port int, name, table, params, more string) string {
	return fmt.Sprintf("  - {name: %s, from: 'dynamodb:%s', params: {endpoint_url: 'http://127.0.0.1:%d', dynamodb_aws_region: us-east-1, dynamodb_aws_auth: key, "+
		"dynamodb_aws_access_key_id: test-access-key, dynamodb_aws_secret_access_key: test-secret-key, %s}, %s}\n", name, table, port, params, more)
}

func dynamoSync(p *pod, name string) {
	p.t.Helper()
	p.eventually(fmt.Sprintf("SELECT pimento_wait_for('%s', '%s')", name, time.Now().Format(time.RFC3339Nano)), "t")
}

func TestDynamoDB(t *testing.T) {
	moto := peers.StartMoto(t)
	for name, test := range map[string]func(*testing.T, dynamoMoto){"reads": testDynamoReads, "changes": testDynamoChanges} {
		t.Run(name, func(t *testing.T) { test(t, dynamoMoto{moto, t}) })
	}
}

func testDynamoReads(t *testing.T, d dynamoMoto) {
	d.create("Items", "")
	d.put("Items", "a", 1, `"name": {"S": "x"}, "size": {"N": "1"}, "day": {"S": "31.01.2024"}, "o": {"M": {"k": {"N": "1"}}},`)
	d.put("Items", "a", 2, `"name": {"N": "5"}, "size": {"N": "2.5"},`)
	d.put("Items", "b", 1, `"name": {"S": "é"}, "size": {"NULL": true},`)
	d.create("wide", "")
	for sk := range 7 { // more than a page
		d.put("wide", "a", sk, `"text": {"S": "`+strings.Repeat("x", 300_000)+`"},`)
	}
	d.put("wide", "b", 0, `"flag": {"BOOL": true},`)
	params := "unnest_depth: 1, time_format: '02.01.2006'"
	p := startPod(t, "datasets:\n"+dynamoDataset(d.Port, "items", "Items", params, "")+dynamoDataset(d.Port, "copied", "Items", params, "acceleration: {refresh_mode: full}")+
		dynamoDataset(d.Port, "narrow", "Items", "", "columns: [{name: size, type: int}]")+dynamoDataset(d.Port, "wide", "wide", "", "")+
		dynamoDataset(d.Port, "missing", "items", "", "")+dynamoDataset(d.Port, "followed", "Items", "", dynamoFollows), nil)
	p.expect("SET timezone = 'UTC'; SELECT * FROM items ORDER BY 1, 2", "a|1|2024-01-31 00:00:00+00|x|1|1\na|2|NULL|5|NULL|2.5\nb|1|NULL|é|NULL|NULL")
	for condition, want := range map[string]string{
		"pk = 'a'": "a1,a2", "pk IN ('a', 'b') AND sk = 1": "a1,b1", "pk = 'a' AND sk > 1": "a2", "pk = 'a' AND sk IN (1, 2)": "a1,a2", "pk = 'a' AND sk BETWEEN 2 AND 1": "NULL",
		"pk = ''": "NULL", "pk > 'a'": "b1", "name = '5'": "a2", "name > 'x'": "b1", "size BETWEEN 2 AND 3": "a2", "size < 'NaN'": "a1,a2", "size < 1e200": "a1,a2",
		"size IS NULL": "b1", `"o.k" = 1`: "a1", "pk = 'a' AND name IN ('x', 'y')": "a1",
	} {
		for _, table := range []string{"items", "copied"} {
			p.expect("SELECT string_agg(pk || sk, ',' ORDER BY pk, sk) FROM "+table+" WHERE "+condition, want)
		}
	}
	if plan := p.query("EXPLAIN SELECT name FROM items WHERE pk = 'a' AND sk > 1"); !strings.Contains(plan, "Query Items KEY pk = :partition AND sk >= :v0 PROJECT") {
		t.Errorf("nothing is pushed down:\n%s", plan)
	}
	p.expect("SELECT count(*), sum(length(text)), count(flag), (SELECT count(text) FROM wide WHERE pk = 'a') FROM wide", "8|2100000|1|7")
	p.expect("SELECT size FROM narrow", `ERROR 22P02: dataset "narrow": column "size": 2.5 does not fit the type integer`)
	p.awaitError("missing", `no table "items"`)
	p.awaitError("followed", "StreamEnabled=true")
}

func testDynamoChanges(t *testing.T, d dynamoMoto) {
	const values = `"at": {"S": "2024-02-29T12:00:00.123+05:30"}, "l": {"L": [{"NULL": true}, {"M": {"k": {"BOOL": false}}}]},
		"n": {"N": "12345678901234567890.123456789012345678"}, "ns": {"NS": ["10", "9"]}, "ss": {"SS": ["b", "a"]},`
	const row = `2024-02-29 06:30:00.123+00|[null, {"k": false}]|12345678901234567890.123456789012345678|[9, 10]|["a", "b"]`
	d.create("live", "NEW_AND_OLD_IMAGES")
	d.create("keys", "KEYS_ONLY")
	d.put("live", "a", 1, values)
	d.put("live", "a", 2, "")
	p := startPod(t, "datasets:\n"+dynamoDataset(d.Port, "live", "live", "", dynamoFollows)+dynamoDataset(d.Port, "keys", "keys", "", dynamoFollows)+
		dynamoDataset(d.Port, "again", "live", dynamoRestarts, dynamoFollows+", on_schema_change: append_new_columns")+
		dynamoDataset(d.Port, "later", "live", "dynamodb_replication_initial_snapshot: disabled", dynamoFollows)+
		dynamoDataset(d.Port, "rekeyed", "live", "", "acceleration: {refresh_mode: changes, primary_key: pk}"), nil)
	d.put("live", "b", 1, values)
	d.remove("live", "a", 2)
	dynamoSync(p, "live")
	p.expect("SET timezone = 'UTC'; SELECT * FROM live ORDER BY 1", "a|1|"+row+"\nb|1|"+row)
	p.eventually("SELECT pk FROM later", "b")
	p.awaitError("keys", "is KEYS_ONLY")
	p.awaitError("rekeyed", "must be the table's (pk, sk)")
	d.put("live", "b", 1, `"extra": {"BOOL": true},`)
	p.eventually("SELECT extra, n FROM again WHERE pk = 'b'", "t|NULL")
	dynamoSync(p, "live")

	p.Kill()
	d.call("DeleteTable", `{"TableName": "live"}`)
	d.create("live", "NEW_IMAGE")
	d.put("live", "c", 1, "")
	p.kill()
	p.awaitError("live", "dynamodb_replication_invalid_checkpoint_behavior")
	p.eventually("SELECT pk FROM again", "c")
	p.expect("SELECT count(*) FROM live", "2")
}

func TestDynamoDBChaos(t *testing.T) {
	d := dynamoMoto{peers.StartMoto(t), t}
	link := peers.StartLink(t, d.Port)
	d.create("live", "NEW_AND_OLD_IMAGES")
	d.put("live", "a", 99, `"n": {"N": "0"},`)
	p := startPod(t, "datasets:\n"+dynamoDataset(link.Port, "live", "live", "", dynamoFollows)+dynamoDataset(d.Port, "original", "live", "", ""), nil)
	p.chaos(link, func(random *rand.Rand) {
		switch pk, sk := fmt.Sprint(random.IntN(3)), random.IntN(10); random.IntN(3) {
		case 0:
			d.remove("live", pk, sk)
		case 1:
			d.put("live", pk, sk, fmt.Sprintf(`"n": {"N": "%d.5"},`, random.IntN(100)))
		default:
			d.call("UpdateItem", `{"TableName": "live", "Key": {"pk": {"S": %q}, "sk": {"N": "%d"}}, "UpdateExpression": "ADD n :one", "ExpressionAttributeValues": {":one": {"N": "1"}}}`, pk, sk)
		}
	})
	dynamoSync(p, "live")
	p.eventually("SELECT count(*) > 1 FROM original", "t")
	p.expect("SELECT * FROM live ORDER BY 1, 2", p.query("SELECT * FROM original ORDER BY 1, 2"))
	p.expectSnapshots("live", 0)
}
