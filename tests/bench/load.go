package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/tests/peers"
	"pimento/tests/server"
	"pimento/tests/tpc"
)

// bulkLoadSettings tune PostgreSQL for COPY and keep its commits durable.
var bulkLoadSettings = []string{
	"shared_buffers=2GB", "maintenance_work_mem=1GB", "autovacuum=off", "wal_level=minimal", "max_wal_senders=0",
	"wal_buffers=64MB", "max_wal_size=16GB", "checkpoint_timeout=1h",
}

// settleTime lets a server finish its start-up work before it counts as idle.
const settleTime = time.Second

// load is what one load of the dataset cost. Sizes are in bytes.
type load struct {
	elapsed          time.Duration
	rows             []string // of each table, counted afterwards
	disk             int64
	peakRSS, idleRSS int64
	version          string
}

// benchLoad times COPY of TPC-H's CSV files into Pimento and into PostgreSQL.
func benchLoad(ctx context.Context, o options) error {
	data, err := tpc.H.Open(o.scale)
	if err != nil {
		return err
	}
	postgres, err := peers.FindPostgres(peers.SpeedPeer)
	if err != nil {
		return err
	}
	var columns [2][]string
	var version string
	for i, keys := range []bool{false, true} {
		var ours, theirs load
		var ourTimes, theirTimes []time.Duration
		var peak int64
		for round := range o.loadRounds {
			log.Printf("load %d of %d, primary keys: %v", round+1, o.loadRounds, keys)
			if ours, err = measurePimento(ctx, data, keys); err != nil {
				return err
			}
			if theirs, err = measurePostgres(ctx, data, postgres, keys); err != nil {
				return err
			}
			if !slices.Equal(ours.rows, theirs.rows) {
				return fmt.Errorf("the tables hold %v rows, and %v in PostgreSQL", ours.rows, theirs.rows)
			}
			ourTimes, theirTimes = append(ourTimes, ours.elapsed), append(theirTimes, theirs.elapsed)
			peak = max(peak, ours.peakRSS)
		}
		ourTime, theirTime := median(ourTimes), median(theirTimes)
		version = theirs.version
		o.scores.atLeast("COPY from CSV: "+[]string{"no keys", "primary keys"}[i], "PostgreSQL's rate", theirTime.Seconds()/ourTime.Seconds(), 2)
		columns[i] = []string{
			seconds(ourTime), seconds(theirTime), times(ourTime.Seconds() / theirTime.Seconds()),
			megabytes(peak), megabytes(ours.idleRSS), megabytes(ours.disk), megabytes(theirs.disk),
		}
	}
	fmt.Printf("\n## COPY of TPC-H at scale factor %g\n\nMedians of %d rounds. Both servers get the same statements "+
		"and CSV files on one connection, and sync their commits.\n", o.scale, o.loadRounds)
	printHeader("", "No keys", "Primary keys")
	for row, label := range []string{
		"Pimento", "PostgreSQL " + version, "Ratio",
		"Pimento's peak memory", "Pimento's idle memory after a restart", "Pimento on disk", "PostgreSQL on disk",
	} {
		printRow(label, columns[0][row], columns[1][row])
	}
	return nil
}

// timeLoad loads the dataset and counts the rows that arrived.
func timeLoad(ctx context.Context, data tpc.Dataset, conn *pgconn.PgConn, keys bool) (load, error) {
	start := time.Now()
	if err := data.Load(ctx, conn, keys); err != nil {
		return load{}, err
	}
	l := load{elapsed: time.Since(start), version: conn.ParameterStatus("server_version")}
	for _, table := range data.Tables {
		count, err := tpc.Ask(ctx, conn, "SELECT count(*) FROM "+table.Name)
		if err != nil {
			return load{}, err
		}
		l.rows = append(l.rows, count.Rows[0][0])
	}
	return l, nil
}

// loadPimento fills dataDir with a server that lives for just that.
func loadPimento(ctx context.Context, data tpc.Dataset, dataDir string, keys bool) (l load, err error) {
	pimento, err := server.Launch(dataDir)
	if err != nil {
		return l, err
	}
	err = withConnection(ctx, pimento.Uncached().URL("postgres"), func(conn *pgconn.PgConn) error {
		if l, err = timeLoad(ctx, data, conn, keys); err != nil {
			return err
		}
		return conn.Exec(ctx, "CHECKPOINT").Close()
	})
	err = errors.Join(err, pimento.Terminate())
	l.peakRSS = pimento.PeakRSS()
	return l, err
}

func measurePimento(ctx context.Context, data tpc.Dataset, keys bool) (l load, err error) {
	dataDir, err := os.MkdirTemp("", "pimento-bench-")
	if err != nil {
		return l, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dataDir)) }()
	if l, err = loadPimento(ctx, data, dataDir, keys); err != nil {
		return l, err
	}
	if l.disk, err = directorySize(dataDir); err != nil {
		return l, err
	}
	idle, err := server.Launch(dataDir)
	if err != nil {
		return l, err
	}
	time.Sleep(settleTime)
	l.idleRSS, err = idle.RSS()
	return l, errors.Join(err, idle.Terminate())
}

func measurePostgres(ctx context.Context, data tpc.Dataset, postgres peers.Postgres, keys bool) (l load, err error) {
	cluster, err := postgres.Start(bulkLoadSettings...)
	if err != nil {
		return l, err
	}
	err = withConnection(ctx, cluster.URL("postgres"), func(conn *pgconn.PgConn) error {
		if l, err = timeLoad(ctx, data, conn, keys); err != nil {
			return err
		}
		size, err := tpc.Ask(ctx, conn, "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables")
		if err != nil {
			return err
		}
		l.disk, err = strconv.ParseInt(size.Rows[0][0], 10, 64)
		return err
	})
	return l, errors.Join(err, cluster.Close())
}

func directorySize(dir string) (size int64, err error) {
	err = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			size += info.Size()
		} else if errors.Is(err, fs.ErrNotExist) { // a running server has removed it
			return nil
		}
		return err
	})
	return size, err
}
