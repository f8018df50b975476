package kafka

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"testing"
)

// AvroConverter is for a connector's key.converter and value.converter. Its schemas are in the Registry.
const AvroConverter = "Peer$AvroConverter"

const connectSettings = `bootstrap.servers=%s
listeners=http://%s
plugin.discovery=service_load
key.converter=org.apache.kafka.connect.json.JsonConverter
value.converter=org.apache.kafka.connect.json.JsonConverter
offset.storage.file.filename=offsets
`

// Connect is a broker with Kafka Connect.
type Connect struct {
	*Broker
	// Registry is the URL of a stand-in for Confluent's schema registry.
	Registry string
}

// StartConnect is Start with Kafka Connect, which has no connector yet.
func StartConnect(t testing.TB) *Connect {
	t.Helper()
	c, routes := &Connect{Broker: start(t, true)}, http.NewServeMux()
	routes.HandleFunc("GET /schemas/ids/{id}", func(w http.ResponseWriter, r *http.Request) {
		if schema, err := os.ReadFile(filepath.Join(c.dir, "schema-"+r.PathValue("id"))); err != nil {
			http.Error(w, `{"error_code":40403,"message":"Schema not found"}`, http.StatusNotFound)
		} else {
			_ = json.NewEncoder(w).Encode(map[string]string{"schema": string(schema)}) // fails only if the client has left
		}
	})
	registry := httptest.NewServer(routes)
	t.Cleanup(registry.Close)
	c.Registry = registry.URL
	check(t, c.process.Await(func() bool {
		status, _ := c.call("GET", "/health", nil)
		return status == http.StatusOK
	}))
	return c
}

func (c *Connect) call(method, path string, body []byte) (status int, answer string) {
	request, err := http.NewRequest(method, "http://"+c.connect+path, bytes.NewReader(body))
	if err != nil {
		return 0, err.Error()
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(response.Body) // it is only shown
	return response.StatusCode, string(text)
}

// Capture has Debezium send a PostgreSQL database's changes to the topics NAME.schema.table. Settings are the connector's.
func (c *Connect) Capture(t testing.TB, name string, port int, database string, settings map[string]string) {
	t.Helper()
	config := map[string]string{"connector.class": "io.debezium.connector.postgresql.PostgresConnector", "plugin.name": "pgoutput",
		"database.hostname": "127.0.0.1", "database.port": strconv.Itoa(port), "database.user": "postgres", "database.dbname": database, "database.sslmode": "disable",
		"topic.prefix": name, "slot.name": name, "publication.name": name, "skipped.operations": "none", "poll.interval.ms": "20"}
	maps.Copy(config, settings)
	body, err := json.Marshal(config)
	check(t, err)
	if status, answer := c.call("PUT", "/connectors/"+name+"/config", body); status != http.StatusCreated {
		t.Fatalf("Kafka Connect answers %d: %s", status, answer)
	}
}
