package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"google.golang.org/grpc"

	"pimento/tests/process"
)

// emptyServerArgument makes this program the server whose handlers do nothing. A process of its own has a CPU time of its own.
const emptyServerArgument = "empty-server"

type emptyServer struct {
	*process.Process
	httpAddr, flightAddr string
}

func startEmptyServer() (*emptyServer, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	s := &emptyServer{}
	if s.Process, err = process.Start(exec.Command(self, emptyServerArgument)); err != nil {
		return nil, err
	}
	return s, s.Await(func() bool {
		_, err := fmt.Sscanf(s.Output(), "%s %s ready", &s.httpAddr, &s.flightAddr)
		return err == nil
	})
}

func serveEmpty() error {
	var listeners [2]net.Listener
	for i := range listeners {
		var err error
		if listeners[i], err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
			return err
		}
	}
	fmt.Println(listeners[0].Addr(), listeners[1].Addr(), "ready")
	ended, rpc := make(chan error), grpc.NewServer()
	flight.RegisterFlightServiceServer(rpc, &emptyFlight{})
	go func() { ended <- rpc.Serve(listeners[1]) }()
	go func() {
		// It has timeouts as Pimento's has, since their timers are the server's cost and not a handler's.
		server := http.Server{ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute,
			Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body) // the client sees any failure
				_, _ = io.WriteString(w, "[]")
			})}
		ended <- server.Serve(listeners[0])
	}()
	return <-ended
}

// emptyFlight answers every query with the same ticket, and that with a schema and no rows. Both are made once.
type emptyFlight struct{ flight.BaseFlightServer }

var (
	emptyTicket, _ = flightsql.CreateStatementQueryTicket([]byte("0"))
	emptyInfo      = &flight.FlightInfo{Endpoint: []*flight.FlightEndpoint{{Ticket: &flight.Ticket{Ticket: emptyTicket}}}}
	emptyStream    = func() (stream keptMessages) {
		_ = flight.NewRecordWriter(&stream, ipc.WithSchema(arrow.NewSchema([]arrow.Field{{Name: "n", Type: arrow.PrimitiveTypes.Int32}}, nil))).Close() // memory takes all
		return stream
	}()
)

type keptMessages []*flight.FlightData

func (k *keptMessages) Send(data *flight.FlightData) error {
	*k = append(*k, &flight.FlightData{DataHeader: bytes.Clone(data.DataHeader)})
	return nil
}

func (*emptyFlight) GetFlightInfo(context.Context, *flight.FlightDescriptor) (*flight.FlightInfo, error) {
	return emptyInfo, nil
}

func (*emptyFlight) DoGet(_ *flight.Ticket, stream flight.FlightService_DoGetServer) error {
	return stream.Send(emptyStream[0])
}
