package flightsql

import (
	"context"
	"encoding/base64"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"github.com/klauspost/compress/zstd"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"

	"pimento/api/gate"
	"pimento/catalog/spicepod"
	"pimento/engine"
	"pimento/tests/pipes"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type pipeClient struct {
	*flightsql.Client
	t        *testing.T
	ctx      context.Context
	conn     *grpc.ClientConn
	listener *pipes.Listener
}

// withPipes runs a server for two calls in memory, on a clock that moves only when all wait.
func withPipes(t *testing.T, test func(*testing.T, pipeClient)) {
	synctest.Test(t, func(t *testing.T) {
		db, err := engine.Open(engine.Config{DataDir: t.TempDir()})
		must(t, err)
		listener, ended := pipes.Listen(), make(chan error)
		options := Options{Gate: gate.New(db, []spicepod.APIKey{{Secret: "key", ReadWrite: true}}), MaxSessions: 2}
		go func() { ended <- Serve(t.Context(), listener, options) }()
		conn, err := grpc.NewClient("passthrough:///localhost", grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithStaticStreamWindowSize(64<<10),
			grpc.WithContextDialer(func(context.Context, string) (net.Conn, error) { return listener.Dial(), nil }))
		must(t, err)
		t.Cleanup(func() { must(t, errors.Join(conn.Close(), <-ended, db.Close())) })
		test(t, pipeClient{&flightsql.Client{Client: flight.NewClientFromConn(conn, nil)}, t,
			metadata.AppendToOutgoingContext(t.Context(), authorizationHeader, "Bearer key"), conn, listener})
	})
}

// want expects an error with some words, or none if they are empty.
func (c pipeClient) want(err error, words string) {
	c.t.Helper()
	if (err == nil) != (words == "") || err != nil && !strings.Contains(err.Error(), words) {
		c.t.Errorf("got %v, want %q", err, words)
	}
}

func (c pipeClient) open(sql string) flight.FlightService_DoGetClient {
	stream, err := c.Client.Client.DoGet(c.ctx, &flight.Ticket{Ticket: []byte(sql)})
	must(c.t, err)
	return stream
}

// bodySizes reads a result to its end.
func bodySizes(stream flight.FlightService_DoGetClient) (sizes []int, _ error) {
	for {
		message, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return sizes, nil
		} else if err != nil {
			return nil, err
		} else if len(message.DataBody) > 0 {
			sizes = append(sizes, len(message.DataBody))
		}
	}
}

func TestCallsWaitForTheirTurn(t *testing.T) {
	withPipes(t, func(t *testing.T, c pipeClient) {
		for _, step := range []struct {
			sleep, refusal string
			took           time.Duration
		}{{"29", "", 29 * time.Second}, {"31", "at most 2", 30 * time.Second}} {
			start := time.Now()
			busy := []flight.FlightService_DoGetClient{c.open("SELECT pg_sleep(" + step.sleep + ")"), c.open("SELECT pg_sleep(" + step.sleep + ")")}
			synctest.Wait()
			_, err := bodySizes(c.open("SELECT random()"))
			if c.want(err, step.refusal); time.Since(start) != step.took {
				t.Errorf("behind calls of %s seconds, it took %v", step.sleep, time.Since(start))
			}
			for _, stream := range busy {
				_, err := bodySizes(stream)
				must(t, err)
			}
		}
	})
}

func TestSilentClients(t *testing.T) {
	withPipes(t, func(t *testing.T, c pipeClient) {
		packed, err := anypb.New(&pb.CommandStatementUpdate{Query: "SELECT 1"})
		must(t, err)
		command, err := proto.Marshal(packed)
		must(t, err)
		for pause, refusals := range map[time.Duration][3]string{
			10*time.Minute - time.Second: {}, 10*time.Minute + time.Second: {"sent no data", "read none of its result", "has ended"},
		} {
			txn, err := c.BeginTransaction(c.ctx)
			must(t, err)
			_, err = txn.ExecuteUpdate(c.ctx, "SELECT 1")
			must(t, err)
			upload, err := c.Client.Client.DoPut(c.ctx)
			must(t, err)
			result := c.open("SELECT repeat('x', 100), random() FROM generate_series(1, 50000)")
			time.Sleep(pause)

			_ = upload.Send(&flight.FlightData{FlightDescriptor: &flight.FlightDescriptor{Type: flight.DescriptorCMD, Cmd: command}}) // the answer tells
			_, err = upload.Recv()
			c.want(err, refusals[0])
			_, err = bodySizes(result)
			c.want(err, refusals[1])
			c.want(txn.Commit(c.ctx), refusals[2])
		}
	})
}

func TestBatchSize(t *testing.T) {
	withPipes(t, func(t *testing.T, c pipeClient) {
		for sql, batches := range map[string]int{
			"SELECT repeat('x', (1 << 20) - 100) FROM generate_series(1, 3)": 1,
			"SELECT repeat('x', (1 << 20) + 100) FROM generate_series(1, 3)": 2,
			"SELECT repeat('x', (3 << 20) + 100)":                            1,
		} {
			if sizes, err := bodySizes(c.open(sql)); err != nil || len(sizes) != batches {
				t.Errorf("%s: got %v, %v", sql, sizes, err)
			}
		}
	})
}

// TestStrangersAreRefusedUnheard would hang if the server waited for a message.
func TestStrangersAreRefusedUnheard(t *testing.T) {
	withPipes(t, func(t *testing.T, c pipeClient) {
		for _, method := range []string{"GetFlightInfo", "PollFlightInfo", "GetSchema", "DoGet", "DoPut", "DoAction", "ListFlights", "Handshake"} {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			stream, err := c.conn.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, "/arrow.flight.protocol.FlightService/"+method)
			must(t, err)
			c.want(stream.RecvMsg(&flight.Empty{}), "28000")
			cancel()
		}
	})
}

func TestStrangersGiveWay(t *testing.T) {
	withPipes(t, func(t *testing.T, c pipeClient) {
		held := c.open("SELECT pg_sleep(1)")
		synctest.Wait()
		oldest := c.listener.Dial()
		for range 4096 - 1 {
			must(t, c.listener.Dial().Close())
		}
		synctest.Wait()
		_, err := oldest.Read(make([]byte, 1)) // of the server's settings
		must(t, err)
		must(t, c.listener.Dial().Close())
		synctest.Wait()
		if _, err := oldest.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
			t.Errorf("the oldest stranger reads %v", err)
		}
		_, err = bodySizes(held)
		must(t, err)
	})
}

func TestHandleLimits(t *testing.T) {
	noise := make([]byte, 4<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // never fails
	spaces := strings.Repeat(" ", 60<<20+1)
	params := func(size int) *statement {
		return &statement{oids: []uint32{0}, rows: [][][]byte{{[]byte(spaces[:size])}}}
	}
	for name, c := range map[string]struct {
		*statement
		fits bool
	}{
		"noise": {&statement{sql: base64.StdEncoding.EncodeToString(noise), flags: isPrepared}, true}, "SQL": {&statement{sql: spaces[1:]}, true},
		"more SQL": {&statement{sql: spaces}, false}, "parameters": {params(3<<20 - 100), true}, "more parameters": {params(3 << 20), false},
	} {
		handle, err := c.encode()
		if (err == nil) != c.fits {
			t.Errorf("%s: got %v", name, err)
		} else if got, err := decodeStatement(handle); c.fits && (err != nil || got.sql != c.sql || got.flags != c.flags || len(got.rows) != len(c.rows)) {
			t.Errorf("%s has not come back: %v", name, err)
		}
	}
	compressor, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
	must(t, err)
	forged := append(appendBytes([]byte{handleMark, isCompressed}, compressor.EncodeAll([]byte(spaces), nil)), 0, 0, 0)
	if _, err := decodeStatement(forged); err == nil {
		t.Error("a handle unpacks to more than the limit")
	}
}
