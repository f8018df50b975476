package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/tests/peers"
	"pimento/tests/server"
	"pimento/tests/tpc"
)

const (
	refreshedTable = `CREATE UNLOGGED TABLE orders AS SELECT i::bigint AS id, hashint4(i) & 1048575 AS customer,
		(ARRAY['open', 'paid', 'shipped', 'returned'])[1 + (hashint4(i + 1) & 3)] AS status,
		((hashint4(i + 2) & 16777215) / 100.0)::numeric(12,2) AS total,
		timestamptz '2024-01-01 00:00+00' + i * interval '1.234567 s' AS placed, md5(i::text) AS note
		FROM generate_series(1, %d) i`
	// refreshChecksum has an expression in each aggregate, so that statistics cannot answer it.
	refreshChecksum = `SELECT count(*), sum(id % 1009), sum(customer % 1009), sum(length(status)), sum(abs(total)),
		sum(extract(microseconds FROM placed)), sum(ascii(note)) FROM orders`
	refreshedPod = podHeader + `  - from: postgres:orders
    name: orders
    params: {pg_connection_string: %q}
    acceleration: {engine: cayenne, mode: file}
`
)

// benchRefresh times a full refresh from PostgreSQL against the time that PostgreSQL takes to send the rows.
func benchRefresh(ctx context.Context, o options) (err error) {
	postgres, err := peers.FindPostgres(peers.SpeedPeer)
	if err != nil {
		return err
	}
	cluster, err := postgres.Start(bulkLoadSettings...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Close()) }()
	rows := int(o.scale * 10e6)
	return withConnection(ctx, cluster.URL("postgres"), func(source *pgconn.PgConn) error {
		var columns [2][]string
		for i, prepare := range []string{fmt.Sprintf(refreshedTable, rows), "ALTER TABLE orders ADD PRIMARY KEY (id)"} {
			log.Printf("preparing %d rows, primary key: %v", rows, i == 1)
			if err := errors.Join(source.Exec(ctx, prepare).Close(), source.Exec(ctx, "VACUUM (FREEZE, ANALYZE) orders").Close()); err != nil {
				return err
			} else if columns[i], err = measureRefresh(ctx, source, cluster.URL("postgres"), o.loadRounds); err != nil {
				return err
			}
		}
		fmt.Printf("\n## Full refresh of %d rows from PostgreSQL %s\n\nMedians of %d rounds, in turns. "+
			"The table has six columns, and its copy is in Cayenne's files.\n", rows, source.ParameterStatus("server_version"), o.loadRounds)
		printHeader("", "No key", "Primary key")
		for row, label := range []string{"Refresh", "Binary COPY into nothing", "Ratio", "Pimento's peak memory"} {
			printRow(label, columns[0][row], columns[1][row])
		}
		return nil
	})
}

// measureRefresh returns a column of the report.
func measureRefresh(ctx context.Context, source *pgconn.PgConn, sourceURL string, rounds int) (_ []string, err error) {
	dir, err := os.MkdirTemp("", "pimento-bench-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	pod := filepath.Join(dir, "spicepod.yaml")
	if err := os.WriteFile(pod, fmt.Appendf(nil, refreshedPod, sourceURL), 0o600); err != nil {
		return nil, err
	}
	pimento, err := server.Launch(filepath.Join(dir, "data"), "--spicepod", pod)
	if err != nil {
		return nil, err
	}
	var refreshes, copies []time.Duration
	err = withConnection(ctx, pimento.Uncached().URL("postgres"), func(conn *pgconn.PgConn) error {
		if err := awaitFirstLoad(ctx, conn); err != nil {
			return err
		}
		for range rounds {
			start := time.Now()
			if _, err := source.CopyTo(ctx, io.Discard, "COPY orders TO STDOUT (FORMAT binary)"); err != nil {
				return err
			}
			copies, start = append(copies, time.Since(start)), time.Now()
			if err := conn.Exec(ctx, "REFRESH MATERIALIZED VIEW orders").Close(); err != nil {
				return err
			}
			refreshes = append(refreshes, time.Since(start))
		}
		ours, ourErr := tpc.Ask(ctx, conn, refreshChecksum)
		theirs, theirErr := tpc.Ask(ctx, source, refreshChecksum)
		if err := errors.Join(ourErr, theirErr); err != nil {
			return err
		} else if !slices.Equal(ours.Rows[0], theirs.Rows[0]) {
			return fmt.Errorf("the copy sums to %v, and its source to %v", ours.Rows[0], theirs.Rows[0])
		}
		return nil
	})
	if err := errors.Join(err, pimento.Terminate()); err != nil {
		return nil, err
	}
	refresh, copying := median(refreshes), median(copies)
	return []string{seconds(refresh), seconds(copying), times(refresh.Seconds() / copying.Seconds()), megabytes(pimento.PeakRSS())}, nil
}

func awaitFirstLoad(ctx context.Context, conn *pgconn.PgConn) (err error) {
	for deadline := time.Now().Add(10 * time.Minute); ; time.Sleep(100 * time.Millisecond) {
		if err = conn.Exec(ctx, "SELECT FROM orders LIMIT 1").Close(); err == nil || conn.IsClosed() || ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
	}
}
