//go:build integration

package datasets

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"pimento/tests/peers"
)

// mongoDatabase is one of a server's, with a client.
type mongoDatabase struct {
	*mongo.Database
	t    *testing.T
	port int
}

func mongoConnect(t *testing.T, port int, userAt, name string) *mongoDatabase {
	client := must(mongo.Connect(options.Client().ApplyURI(fmt.Sprintf("mongodb://%s127.0.0.1:%d/?directConnection=true", userAt, port))))
	t.Cleanup(func() { _ = client.Disconnect(t.Context()) })
	return &mongoDatabase{client.Database(name), t, port}
}

// run takes a command in Extended JSON.
func (m *mongoDatabase) run(format string, args ...any) bson.Raw {
	m.t.Helper()
	var command bson.D
	if err := bson.UnmarshalExtJSON(fmt.Appendf(nil, format, args...), false, &command); err != nil {
		m.t.Fatal(err)
	}
	db := m.Database
	if key := command[0].Key; key == "renameCollection" || key == "setParameter" || key == "replSetInitiate" {
		db = db.Client().Database("admin")
	}
	answer, err := db.RunCommand(m.t.Context(), command).Raw()
	if err != nil {
		m.t.Fatalf("%.200s: %v", format, err)
	}
	return answer
}

func (m *mongoDatabase) insert(collection, documents string) {
	m.t.Helper()
	m.run(`{"insert": %q, "documents": [%s]}`, collection, documents)
}

// mongoValues has a document of every type. mongoValuesRow is its row.
const (
	mongoValues = `{"_id": {"$oid": "65a000000000000000000001"}, "long": {"$numberLong": "9223372036854775807"}, "double": 0.1, "nan": {"$numberDouble": "NaN"},
		"decimal": {"$numberDecimal": "1234567890123456789012345.678900"}, "at": {"$date": "2024-02-29T12:00:00.123+05:30"}, "bin": {"$binary": {"base64": "AP8=", "subType": "00"}},
		"uuid": {"$uuid": "123e4567-e89b-12d3-a456-426614174000"}, "flag": true, "list": [1, "é", {"$oid": "65a000000000000000000002"}, {"$numberDouble": "-Infinity"}],
		"ts": {"$timestamp": {"t": 1, "i": 2}}, "nothing": null}`
	mongoValuesRow = `65a000000000000000000001|9223372036854775807|0.1|NaN|1234567890123456789012345.678900|2024-02-29 06:30:00.123+00|\x00ff|` +
		`123e4567-e89b-12d3-a456-426614174000|t|[1, "é", "65a000000000000000000002", "-Infinity"]|{"$timestamp": {"i": 2, "t": 1}}|NULL`
)

// mongoCertificate returns a file with a certificate for 127.0.0.1, which signs itself, and its key.
func mongoCertificate(t *testing.T) string {
	path, key := filepath.Join(t.TempDir(), "server.pem"), must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "test"}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	text := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))})...)
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestMongoDB(t *testing.T) {
	certificate := mongoCertificate(t)
	port := peers.StartMongoDB(t, "--auth", "--tlsMode", "preferTLS", "--tlsCertificateKeyFile", certificate, "--tlsCAFile", certificate, "--tlsAllowConnectionsWithoutCertificates").Port
	mongoConnect(t, port, "", "admin").run(`{"createUser": "root", "pwd": "root", "roles": ["root"]}`)
	m := mongoConnect(t, port, "root:root@", "shop")
	m.run(`{"createUser": "reader", "pwd": "p@ss/w0rd", "roles": ["read"]}`)
	m.insert("Values", mongoValues)
	m.run(`{"create": "mixed", "collation": {"locale": "en", "strength": 1}}`)
	m.insert("mixed", `{"_id": 1, "s": "a", "n": 1, "x": 0.1, "d": 0.1, "at": {"$date": "2024-01-01T00:00:00.001Z"}, "b": true, "o": {"k": 1, "deep": {"z": 1}}},
		{"_id": 2, "s": "A", "n": 2, "x": {"$numberDouble": "NaN"}, "d": {"$numberDecimal": "0.10"}, "at": {"$date": "2024-01-01T00:00:00.002Z"}, "b": false},
		{"_id": 3, "s": 5, "n": null, "x": 3, "d": {"$numberDecimal": "NaN"}}, {"_id": 4, "s": {"$oid": "65a000000000000000000001"}, "d": 7},
		{"_id": 5, "s": ["a"], "n": 2.0}`)
	m.run(`{"create": "first", "viewOn": "mixed", "pipeline": [{"$match": {"_id": 1}}, {"$project": {"_id": 0, "s": 1}}]}`)
	const user = "mongodb_user: reader, mongodb_pass: p@ss/w0rd, mongodb_auth_source: shop, "
	dataset := func(name, collection, params, more string) string {
		return fmt.Sprintf("  - {name: %s, from: 'mongodb:%s', params: {mongodb_host: 127.0.0.1, mongodb_port: %d, mongodb_db: shop, %s}, %s}\n", name, collection, port, params, more)
	}
	plain, sampled := user+"mongodb_sslmode: disabled", user+"mongodb_sslmode: preferred, mongodb_unnest_depth: 1, mongodb_schema_infer_max_records: 4"
	p := startPod(t, "datasets:\n"+dataset("vals", "Values", user+"mongodb_sslrootcert: "+certificate, "")+dataset("mixed", "mixed", sampled, "")+
		dataset("copied", "mixed", sampled, "acceleration: {refresh_mode: full}")+dataset("first", "first", plain, "")+
		dataset("appended", "mixed", plain, "time_column: at, acceleration: {refresh_mode: append, refresh_check_interval: 200ms}")+
		dataset("narrow", "mixed", plain+", mongodb_schema_infer_max_records: 1", "columns: [{name: n, type: smallint}, {name: o.deep.z, type: text}]")+
		dataset("missing", "values", plain, "")+dataset("followed", "mixed", plain, "acceleration: {refresh_mode: changes}")+
		dataset("anonymous", "mixed", "mongodb_sslmode: disabled", "")+
		fmt.Sprintf("  - {name: by_url, from: 'mongodb:mixed', params: {mongodb_connection_string: 'mongodb://reader:p%%40ss%%2Fw0rd@127.0.0.1:%d/shop'}}\n", port)+
		fmt.Sprintf("  - {name: wrong, from: 'mongodb:mixed', params: {mongodb_connection_string: 'mongodb://reader:n0t-this@127.0.0.1:%d/shop'}}\n", port)+
		fmt.Sprintf("  - {name: untrusted, from: 'mongodb:mixed', params: {mongodb_connection_string: 'mongodb://127.0.0.1:%d/shop?tls=true&serverSelectionTimeoutMS=1000'}}\n", port), nil)

	p.expect("SET timezone = 'UTC'; SELECT * FROM vals", mongoValuesRow)
	p.expect("SELECT string_agg(column_name || ' ' || udt_name, ', ' ORDER BY ordinal_position) FROM information_schema.columns WHERE table_name = 'mixed'",
		"_id int8, s text, n int8, x float8, d numeric, at timestamptz, b bool, o.k int8, o.deep jsonb")
	p.expect("SELECT *, (SELECT count(*) FROM by_url) FROM first", "a|5")
	for condition, want := range map[string]string{
		"s = 'a'": "1", "s = '5'": "3", "s = '65a000000000000000000001'": "4", `s = '["a"]'`: "5", "s < 'a'": "2,3,4,5", "s IN ('A', '$gt')": "2",
		"n = 2": "2,5", "n IS NULL": "3,4", "n > 1": "2,5", "x > 1": "2,3", "x = 'NaN'": "2", "x < 'NaN'": "1,3", "d = 0.1": "1,2", "d > 1": "3,4", "d <= 0.1": "1,2",
		"at > '2024-01-01 00:00:00.0015+00'": "2", "at < '2024-01-01 00:00:00.0015+00'": "1", "at < 'infinity'": "1,2", "b": "1", "b = false": "2", `"o.k" = 1`: "1",
	} {
		for _, table := range []string{"mixed", "copied"} {
			p.expect("SELECT string_agg(_id::text, ',' ORDER BY _id) FROM "+table+" WHERE "+condition, want)
		}
	}
	if plan := p.query("EXPLAIN SELECT s FROM mixed WHERE n = 2"); !strings.Contains(plan, `{"n":{"$in":[2]}}`) || !strings.Contains(plan, `"s":1`) {
		t.Errorf("nothing is pushed down:\n%s", plan)
	}
	p.expect(`SELECT n, pg_typeof(n), "o.deep.z" FROM narrow WHERE _id = 1`, "1|smallint|1")
	p.expect("SELECT d FROM narrow", `ERROR 22P02: dataset "narrow": column "d": 0.10 does not fit the type double precision`)
	m.insert("mixed", `{"_id": 6, "at": {"$date": "2024-01-02T00:00:00Z"}}`)
	p.eventually("SELECT count(*) FROM appended WHERE _id = 6", "1")
	for name, part := range map[string]string{"missing": `"shop.values" does not exist`, "followed": "--replSet", "anonymous": `the role "read"`,
		"wrong": "name or password", "untrusted": "certificate"} {
		p.awaitError(name, part)
	}
	if strings.Contains(p.Output(), "w0rd") || strings.Contains(p.Output(), "n0t-this") {
		t.Errorf("a password is in the log:\n%s", p.Output())
	}
}
