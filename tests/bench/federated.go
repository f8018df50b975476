package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/tests/peers"
	"pimento/tests/server"
	"pimento/tests/tpc"
)

const podHeader = "version: v1\nkind: Spicepod\nname: bench\ndatasets:\n"

// withPod runs a server in a directory, and connects to it without the results cache once its datasets are loaded.
func withPod(ctx context.Context, dir, datasets string, use func(*pgconn.PgConn) error) error {
	return withPodAt(ctx, dir, datasets, func(_ string, conn *pgconn.PgConn) error { return use(conn) })
}

// withPodAt also gives the connection's URL.
func withPodAt(ctx context.Context, dir, datasets string, use func(url string, conn *pgconn.PgConn) error) error {
	pod := filepath.Join(dir, "spicepod.yaml")
	if err := os.WriteFile(pod, []byte(podHeader+datasets), 0o600); err != nil {
		return err
	}
	pimento, err := server.Launch(filepath.Join(dir, "data"), "--spicepod", pod, "--pprof")
	if err != nil {
		return err
	}
	log.Printf("Pimento's profiles are at http://%s/debug/pprof/", pimento.HTTPAddr)
	return errors.Join(withConnection(ctx, pimento.Uncached().URL("postgres"), func(conn *pgconn.PgConn) error {
		if err := awaitDatasets(ctx, conn); err != nil {
			return err
		}
		return use(pimento.URL("postgres"), conn)
	}), pimento.Terminate())
}

func awaitDatasets(ctx context.Context, conn *pgconn.PgConn) error {
	for ; ; time.Sleep(100 * time.Millisecond) {
		waiting, err := tpc.Ask(ctx, conn, "SELECT state, error FROM pimento_datasets WHERE state <> 'Ready' ORDER BY state")
		if err != nil || len(waiting.Rows) == 0 {
			return err
		} else if waiting.Rows[0][0] == "Error" {
			return errors.New(waiting.Rows[0][1])
		}
	}
}

// benchParquet times TPC-H's queries on Parquet files that DuckDB has written, and that both read in place.
func benchParquet(s *setup, o options) error {
	data, err := tpc.H.Open(o.scale)
	if err != nil {
		return err
	}
	duck := s.duckDB(data)
	dir, datasets := s.parquet(data, duck), ""
	for _, table := range data.Tables {
		path := filepath.Join(dir, table.Name+".parquet")
		if datasets += fmt.Sprintf("  - {from: %q, name: %s}\n", "file:"+path, table.Name); s.err == nil {
			_, s.err = duck.ask(fmt.Sprintf("CREATE TEMP VIEW %s AS FROM '%s'", table.Name, path)) // which hides the table of its name
		}
	}
	races, err := newRaces(data, o.queries)
	if err := cmp.Or(s.err, err); err != nil {
		return err
	}
	return withPod(s.ctx, dir, datasets, func(conn *pgconn.PgConn) error {
		ours := overWire(s.ctx, "Pimento", conn)
		if err := runRaces(s.ctx, races, o.rounds, ours, duck); err != nil {
			return err
		}
		fmt.Printf("\n## TPC-H on Parquet files at scale factor %g\n\nMedians of %d warm rounds, every answer checked.\n", o.scale, o.rounds)
		printRaces(races, ours, duck)
		return nil
	})
}

var pushedAggregates = [][2]string{
	{"Whole table", "SELECT count(*), sum(total), max(placed) FROM orders"},
	{"Four groups", "SELECT status, count(*), avg(total) FROM orders GROUP BY status ORDER BY status"},
	{"Filtered, 100 groups", "SELECT customer % 100, sum(total) FROM orders WHERE placed >= '2024-01-10 00:00+00' AND status <> 'open' GROUP BY 1 ORDER BY 1"},
}

// benchPushdown times aggregates on a federated table against the same at its source.
func benchPushdown(ctx context.Context, o options) error {
	rows := int(o.scale * 5e6)
	return withSource(ctx, append(bulkLoadSettings, "TimeZone=UTC"), func(cluster *peers.Cluster, source *pgconn.PgConn, dir string) error {
		dataset := fmt.Sprintf("  - {from: 'postgres:orders', name: orders, params: {pg_connection_string: %q}}\n", cluster.URL("postgres"))
		if err := errors.Join(source.Exec(ctx, fmt.Sprintf(refreshedTable, rows)).Close(), source.Exec(ctx, "VACUUM (FREEZE, ANALYZE) orders").Close()); err != nil {
			return err
		}
		fmt.Printf("\n## Aggregates pushed to PostgreSQL %s\n\nMedians of %d warm rounds on %d rows, every answer checked.\n", source.ParameterStatus("server_version"), o.rounds, rows)
		printHeader("Query", "Through Pimento", "At the source", "Ratio")
		return withPod(ctx, dir, dataset, func(conn *pgconn.PgConn) error {
			for _, query := range pushedAggregates {
				if err := racePushed(ctx, conn, source, query[0], query[1], o.rounds); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

func racePushed(ctx context.Context, conn, source *pgconn.PgConn, name, sql string, rounds int) error {
	var ours, theirs []time.Duration
	for range 1 + rounds { // the first warms up
		want, theirErr := tpc.Ask(ctx, source, sql)
		got, ourErr := tpc.Ask(ctx, conn, sql)
		if err := errors.Join(theirErr, ourErr, tpc.Compare(got, want, sameText)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		ours, theirs = append(ours, got.Elapsed), append(theirs, want.Elapsed)
	}
	our, their := median(ours[1:]), median(theirs[1:])
	printRow(name, milliseconds(our), milliseconds(their), times(our.Seconds()/their.Seconds()))
	return nil
}
