package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/tests/peers"
	"pimento/tests/server"
	"pimento/tests/tpc"
)

// benchQueries times TPC-H's queries on Pimento and on DuckDB.
func benchQueries(ctx context.Context, o options) (err error) {
	data, err := tpc.H.Open(o.scale)
	if err != nil {
		return err
	}
	if o.dataDir == "" {
		parent, err := os.MkdirTemp("", "pimento-bench-")
		if err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(parent) }()
		o.dataDir = filepath.Join(parent, "data")
	}
	if _, err := os.Stat(o.dataDir); errors.Is(err, fs.ErrNotExist) {
		log.Print("loading Pimento")
		if _, err := loadPimento(ctx, data, o.dataDir, o.primaryKeys); err != nil {
			return errors.Join(err, os.RemoveAll(o.dataDir))
		}
	}
	pimento, err := server.Launch(o.dataDir, "--pprof")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, pimento.Terminate()) }()
	log.Printf("Pimento's profiles are at http://%s/debug/pprof/", pimento.HTTPAddr)

	duck, err := peers.OpenDuckDB(data.DuckDBPath(), peers.ReadOnly)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, duck.Close()) }()
	version, err := duck.Query(fmt.Sprintf("SET threads = %d; SELECT version()", runtime.GOMAXPROCS(0)))
	if err != nil {
		return err
	}

	races, err := newRaces(data, o.queries)
	if err != nil {
		return err
	}
	if err := withConnection(ctx, pimento.Uncached().URL("postgres"), func(conn *pgconn.PgConn) error {
		return runRaces(ctx, races, o.rounds, conn, duck)
	}); err != nil {
		return err
	}
	fmt.Printf("\n## TPC-H at scale factor %g\n\nMedians of %d warm rounds, every answer checked. "+
		"Pimento is timed over the wire; DuckDB in its own process, on its own storage.\n", o.scale, o.rounds)
	return printRaces(races, "DuckDB "+version.Rows[0][0])
}

// race is one query's times on both systems.
type race struct {
	name, sql       string
	pimento, duckDB []time.Duration
	err             error // Pimento failed or gave a wrong answer
}

func newRaces(data tpc.Dataset, queries []int) (races []race, err error) {
	races = make([]race, len(queries))
	for i, number := range queries {
		races[i].name = fmt.Sprintf("Q%d", number)
		if races[i].sql, err = data.Query(number); err != nil {
			return nil, err
		}
	}
	return races, nil
}

func runRaces(ctx context.Context, races []race, rounds int, conn *pgconn.PgConn, duck *peers.DuckDB) error {
	for round := range 1 + rounds { // round 0 warms up
		log.Printf("round %d of %d", round, rounds)
		for i := range races {
			r := &races[i]
			if r.err != nil {
				continue
			}
			want, err := duck.Query(r.sql)
			if err != nil {
				return err
			}
			got, err := tpc.Ask(ctx, conn, r.sql)
			if conn.IsClosed() {
				return fmt.Errorf("%s: %w", r.name, err)
			}
			if r.err = err; err == nil {
				r.err = tpc.Compare(got, want, sameValue)
			}
			if round > 0 {
				r.pimento, r.duckDB = append(r.pimento, got.Elapsed), append(r.duckDB, want.Elapsed)
			}
		}
	}
	return nil
}

// sameValue allows for DuckDB's division and averages, which are floats.
func sameValue(got, want string) bool {
	const tolerance = 1e-13
	x, errX := strconv.ParseFloat(got, 64)
	y, errY := strconv.ParseFloat(want, 64)
	return got == want || errX == nil && errY == nil && math.Abs(x-y) <= tolerance*math.Abs(y)
}

// printRaces gives no summary unless every query was answered rightly.
func printRaces(races []race, peer string) error {
	printHeader("Query", "Pimento", peer, "Ratio")
	var ratios []float64
	var failures []error
	for _, r := range races {
		if r.err != nil {
			printRow(r.name, "failed", "", "")
			failures = append(failures, fmt.Errorf("%s: %w", r.name, r.err))
			continue
		}
		ours, theirs := median(r.pimento), median(r.duckDB)
		ratio := ours.Seconds() / theirs.Seconds()
		ratios = append(ratios, ratio)
		printRow(r.name, milliseconds(ours), milliseconds(theirs), times(ratio))
	}
	if failures != nil {
		return errors.Join(failures...)
	}
	worst := slices.Index(ratios, slices.Max(ratios))
	printRow("Geometric mean", "", "", times(geometricMean(ratios)))
	printRow("Worst ("+races[worst].name+")", "", "", times(ratios[worst]))
	return nil
}

func withConnection(ctx context.Context, url string, use func(*pgconn.PgConn) error) error {
	conn, err := pgconn.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	return use(conn)
}
