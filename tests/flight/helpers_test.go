// Package flight tests Flight SQL on the server's process, with arrow-go's client and with Python's ADBC driver.
package flight

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"pimento/tests/server"
)

type client struct {
	*flightsql.Client
	t   *testing.T
	ctx context.Context
}

func connect(t *testing.T, s *server.Server, options ...grpc.DialOption) client {
	options = append([]grpc.DialOption{grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy()}, options...)
	c, err := flightsql.NewClient(s.FlightAddr, nil, nil, options...)
	check(t, err)
	t.Cleanup(func() { _ = c.Close() }) // the test may have closed it
	return client{c, t, t.Context()}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (c client) with(headers ...string) client {
	c.ctx = metadata.AppendToOutgoingContext(c.ctx, headers...)
	return c
}

func (c client) exec(sql string) int64 {
	c.t.Helper()
	count, err := c.ExecuteUpdate(c.ctx, sql)
	check(c.t, err)
	return count
}

// read returns a result with commas between its values and semicolons between its rows.
func (c client) read(info *flight.FlightInfo, err error, options ...grpc.CallOption) (string, error) {
	if err != nil {
		return "", err
	}
	reader, err := c.DoGet(c.ctx, info.Endpoint[0].Ticket, options...)
	if err != nil {
		return "", err
	}
	defer reader.Release()
	var rows []string
	for reader.Next() {
		for row := range int(reader.RecordBatch().NumRows()) {
			var values []string
			for _, column := range reader.RecordBatch().Columns() {
				values = append(values, column.ValueStr(row))
			}
			rows = append(rows, strings.Join(values, ","))
		}
	}
	return strings.Join(rows, ";"), reader.Err()
}

func (c client) text(info *flight.FlightInfo, err error) string {
	c.t.Helper()
	text, err := c.read(info, err)
	check(c.t, err)
	return text
}

func (c client) try(sql string) error {
	_, err := c.read(c.Execute(c.ctx, sql))
	return err
}

func (c client) expect(sql, want string) {
	c.t.Helper()
	equal(c.t, c.text(c.Execute(c.ctx, sql)), want)
}

// await polls until a query gives an answer.
func (c client) await(sql, want string) {
	c.t.Helper()
	for deadline := time.Now().Add(time.Minute); c.text(c.Execute(c.ctx, sql)) != want; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.t.Fatalf("%s never gave %s", sql, want)
		}
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func fails(t *testing.T, err error, code codes.Code, text string) {
	t.Helper()
	if status.Code(err) != code || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want %v with %q", err, code, text)
	}
}

var idAndName = arrow.NewSchema([]arrow.Field{
	{Name: "id", Type: arrow.PrimitiveTypes.Int64}, {Name: `the "name"`, Type: arrow.BinaryTypes.String, Nullable: true}}, nil)

func record(t *testing.T, schema *arrow.Schema, json string) arrow.RecordBatch {
	r, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(json))
	check(t, err)
	return r
}

func writeFile(t *testing.T, name string, content []byte) string {
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, content, 0o600))
	return path
}

// startGuarded runs a server with the keys "reader" and "writer" that takes only TLS. It returns its certificate in PEM.
func startGuarded(t *testing.T) (*server.Server, []byte) {
	certificate, flags := tlsFlags(t)
	pod := "version: v1\nkind: Spicepod\nname: test\nruntime:\n  auth:\n    api-key:\n      enabled: true\n      keys: [reader, 'writer:rw', pimento.key]\n"
	return server.Start(t, append(flags, "--tls-required", "--spicepod", writeFile(t, "spicepod.yaml", []byte(pod)))...), certificate
}

func tlsFlags(t *testing.T) (certificate []byte, flags []string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	der, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	check(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	check(t, err)
	certificate = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
	return certificate, []string{"--tls-cert", writeFile(t, "cert.pem", certificate),
		"--tls-key", writeFile(t, "key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}))}
}
