// Playground runs a whole cluster on loopback, for a person to try, until it is interrupted.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"pimento/tests/peers/seaweedfs"
	"pimento/tests/peers/trino"
	"pimento/tests/server"
)

const executors = 2

const pod = `runtime:
  scheduler:
    state_location: s3://state/pimento
    params: {s3_endpoint: '%s', allow_http: true, s3_key: %s, s3_secret: %s}
    trino: {url: '%s', request_timeout: 1m}
`

const welcome = `
A scheduler, %d executors, SeaweedFS and Trino (%s/ui) are running. Connect with:

  psql -h %s -p %s -U postgres

Then try:

  CREATE TABLE customers (id int, region int) PARTITION BY (bucket(8, id));
  CREATE TABLE orders (id int, customer int, total numeric(9, 2)) PARTITION BY (bucket(8, id));
  INSERT INTO customers SELECT g, g %% 5 FROM generate_series(1, 200000) g;
  INSERT INTO orders SELECT g, 1 + g %% 200000, g %% 1000 / 4.0 FROM generate_series(1, 1000000) g;
  TABLE pimento_executors;
  EXPLAIN ANALYZE SELECT sum(total) FROM orders;
  EXPLAIN ANALYZE SELECT region, avg(total) FROM orders JOIN customers c ON c.id = customer GROUP BY 1;

Ctrl-C stops them all, and deletes their data.
`

func main() {
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx)
	isInterrupted := ctx.Err() != nil
	if stop(); err != nil && !isInterrupted {
		log.Fatal(err)
	}
}

func run(ctx context.Context) (err error) {
	dir, err := os.MkdirTemp("", "pimento-cluster-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	log.Print("Starting. The first time, this installs Trino and SeaweedFS from conda-forge.")
	shuffler, err := trino.Launch(filepath.Join(dir, "trino"), trino.QuickStart...)
	if err != nil {
		return err
	}
	defer shuffler.Kill()
	store, err := seaweedfs.Launch(ctx, filepath.Join(dir, "s3"), "state")
	if err != nil {
		return err
	}
	defer store.Close()
	c, err := server.LaunchCluster(dir, fmt.Sprintf(pod, store.Settings.Endpoint, store.Settings.Key, store.Settings.Secret, shuffler.URL), server.Insecure)
	if err != nil {
		return err
	}
	defer c.Kill()
	for range executors {
		if _, err := c.AddExecutor(); err != nil {
			return err
		}
	}
	if err := errors.Join(c.AwaitExecutors(ctx, executors), shuffler.AwaitStart()); err != nil {
		return err
	}
	host, port, _ := net.SplitHostPort(c.Scheduler.PGAddr) // a listener has given it
	fmt.Printf(welcome, executors, shuffler.URL, host, port)
	<-ctx.Done()
	return nil
}
