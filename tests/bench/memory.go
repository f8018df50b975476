package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/tests/peers"
	"pimento/tests/server"
	"pimento/tests/tpc"
)

const (
	memoryLimit = "512MB"
	// The suite's sizes, for each unit of -scale.
	memoryScale = 3
	stagedRows  = 10_000_000
)

// benchMemory does work that is several times the memory limit, and reports the server's peak.
func benchMemory(ctx context.Context, o options) error {
	data, err := tpc.H.Open(memoryScale * o.scale)
	if err != nil {
		return err
	}
	rows := int64(stagedRows * o.scale)
	works := []struct {
		name string
		run  func(*pgconn.PgConn) error
	}{
		{fmt.Sprintf("Load and query TPC-H at scale factor %g", memoryScale*o.scale), func(conn *pgconn.PgConn) error { return loadAndQuery(ctx, conn, data, o) }},
		{fmt.Sprintf("Stage and MERGE %d rows", rows), func(conn *pgconn.PgConn) error { return mergeStaged(ctx, conn, rows, "") }},
		{"The same, in 16 partitions", func(conn *pgconn.PgConn) error { return mergeStaged(ctx, conn, rows, "PARTITION BY (bucket(16, id))") }},
	}
	var lines [][]string
	for _, work := range works {
		log.Print(work.name)
		start := time.Now()
		peak, err := underMemoryLimit(ctx, work.run)
		if err != nil {
			return fmt.Errorf("%s: %w", work.name, err)
		}
		lines = append(lines, []string{work.name, seconds(time.Since(start)), megabytes(peak)})
	}
	fmt.Printf("\n## With --memory-limit %s\n\nOne run of each on a new server, every answer checked.\n", memoryLimit)
	printHeader("Work", "Time, with the checks", "Peak memory")
	for _, line := range lines {
		printRow(line...)
	}
	return nil
}

func underMemoryLimit(ctx context.Context, work func(*pgconn.PgConn) error) (peakRSS int64, err error) {
	dataDir, err := os.MkdirTemp("", "pimento-bench-")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dataDir)) }()
	pimento, err := server.Launch(dataDir, "--memory-limit", memoryLimit)
	if err != nil {
		return 0, err
	}
	err = errors.Join(withConnection(ctx, pimento.Uncached().URL("postgres"), work), pimento.Terminate())
	return pimento.PeakRSS(), err
}

func loadAndQuery(ctx context.Context, conn *pgconn.PgConn, data tpc.Dataset, o options) (err error) {
	if err := data.Load(ctx, conn, true); err != nil {
		return err
	}
	duck, err := peers.OpenDuckDB(data.DuckDBPath(), peers.ReadOnly)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, duck.Close()) }()
	races, err := newRaces(data, o.queries)
	if err != nil {
		return err
	}
	return runRaces(ctx, races, 0, overWire(ctx, "Pimento", conn), system{"DuckDB", duck.Query})
}

// mergeStaged merges n rows, in scattered order, into a table of n. Half of them match, and a tenth of those delete.
func mergeStaged(ctx context.Context, conn *pgconn.PgConn, n int64, layout string) error {
	const scatter = 7919 // a prime that does not divide n
	got, err := tpc.Ask(ctx, conn, fmt.Sprintf(`
		CREATE TABLE target (id bigint PRIMARY KEY, amount bigint, note text) %[2]s;
		CREATE TABLE staged LIKE target;
		INSERT INTO target SELECT i, 1, md5(i::text) FROM generate_series(0, %[1]d - 1) i;
		INSERT INTO staged SELECT id, id, md5((-id)::text)
			FROM (SELECT %[1]d / 2 + i::bigint * %[3]d %% %[1]d AS id FROM generate_series(0, %[1]d - 1) i) scattered;
		MERGE INTO target t USING staged s ON t.id = s.id
			WHEN MATCHED AND s.id %% 10 = 0 THEN DELETE
			WHEN MATCHED THEN UPDATE SET amount = t.amount + s.amount, note = s.note
			WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.amount, s.note);
		SELECT count(*), count(DISTINCT id), sum(amount), count(*) FILTER (WHERE note = md5(id::text)) FROM target`, n, layout, scatter))
	if err != nil {
		return err
	}
	count, sum := n/2, n/2
	for id := n / 2; id < n/2+n; id++ {
		switch {
		case id >= n:
			count, sum = count+1, sum+id
		case id%10 != 0:
			count, sum = count+1, sum+id+1
		}
	}
	if want := []string{fmt.Sprint(count), fmt.Sprint(count), fmt.Sprint(sum), fmt.Sprint(n / 2)}; !slices.Equal(got.Rows[0], want) {
		return fmt.Errorf("the table sums up to %v, want %v", got.Rows[0], want)
	}
	return nil
}
