package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"pimento/tests/process"
	"pimento/tests/server"
)

const (
	requestClients = 4
	requestRound   = time.Second
)

// endpoint is a server and a request that checks its answer.
type endpoint struct {
	server  *process.Process
	request func() error
}

// compareRequests measures the server's CPU time for a hit, against that of a server whose handlers do nothing.
func compareRequests(ctx context.Context, o options, pimento *server.Server) (err error) {
	empty, err := startEmptyServer()
	if err != nil {
		return err
	}
	defer empty.Kill()
	var clients [2]*flightsql.Client
	for i, address := range []string{pimento.FlightAddr, empty.flightAddr} {
		if clients[i], err = flightsql.NewClient(address, nil, nil, grpc.WithTransportCredentials(insecure.NewCredentials())); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, clients[i].Close()) }()
	}
	fmt.Printf("\n## Server CPU for a hit\n\n%d clients. Medians of %d rounds of %v.\n", requestClients, 2*o.rounds, requestRound)
	printHeader("Front end", "Seven rows", "Empty handler", "Ratio", "200 columns")
	if err := compareCPU(ctx, o, "HTTP", endpoint{pimento.Process, post(pimento.HTTPAddr, cachedQuery, cachedRows)},
		endpoint{empty.Process, post(empty.httpAddr, cachedQuery, 0)}, endpoint{pimento.Process, post(pimento.HTTPAddr, wideQuery(), cachedRows)}); err != nil {
		return err
	}
	return compareCPU(ctx, o, "Flight SQL", endpoint{pimento.Process, fetch(ctx, clients[0], cachedQuery, cachedRows)},
		endpoint{empty.Process, fetch(ctx, clients[1], cachedQuery, 0)}, endpoint{pimento.Process, fetch(ctx, clients[0], wideQuery(), cachedRows)})
}

func compareCPU(ctx context.Context, o options, name string, hit, empty, wide endpoint) error {
	log.Printf("cache: %s", name)
	var samples [3][]time.Duration
	for range 2 * o.rounds {
		for i, e := range []endpoint{hit, empty, wide} {
			each, err := e.cpuPerRequest(ctx)
			if err != nil {
				return err
			}
			samples[i] = append(samples[i], each)
		}
	}
	ours, floor := median(samples[0]), median(samples[1])
	printRow(name, fineMicroseconds(ours), fineMicroseconds(floor), times(float64(ours)/float64(floor)), fineMicroseconds(median(samples[2])))
	return nil
}

func (e endpoint) cpuPerRequest(ctx context.Context) (time.Duration, error) {
	if err := e.request(); err != nil {
		return 0, err
	}
	before, err := e.server.CPUTime()
	if err != nil {
		return 0, err
	}
	var clients errgroup.Group
	var counts [requestClients]time.Duration
	end := time.Now().Add(requestRound)
	for i := range counts {
		clients.Go(func() (err error) {
			for ; err == nil && ctx.Err() == nil && time.Now().Before(end); counts[i]++ {
				err = e.request()
			}
			return errors.Join(err, ctx.Err())
		})
	}
	if err := clients.Wait(); err != nil {
		return 0, err
	}
	var total time.Duration
	for _, count := range counts {
		total += count
	}
	after, err := e.server.CPUTime()
	return (after - before) / total, err
}

var httpClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: requestClients}}

func post(address, sql string, rows int) func() error {
	return func() error {
		response, err := httpClient.Post("http://"+address+"/v1/sql", "text/plain", strings.NewReader(sql))
		if err != nil {
			return err
		}
		body, err := io.ReadAll(response.Body)
		if response.StatusCode != http.StatusOK || bytes.Count(body, []byte("{")) != rows {
			err = fmt.Errorf("%s: %s", response.Status, body)
		}
		return errors.Join(err, response.Body.Close())
	}
}

// fetch makes both of Flight SQL's calls.
func fetch(ctx context.Context, client *flightsql.Client, sql string, rows int64) func() error {
	return func() error {
		info, err := client.Execute(ctx, sql)
		if err != nil {
			return err
		}
		reader, err := client.DoGet(ctx, info.Endpoint[0].Ticket)
		if err != nil {
			return err
		}
		defer reader.Release()
		var got int64
		for reader.Next() {
			got += reader.RecordBatch().NumRows()
		}
		if reader.Err() == nil && got != rows {
			return fmt.Errorf("got %d rows over Flight SQL", got)
		}
		return reader.Err()
	}
}
