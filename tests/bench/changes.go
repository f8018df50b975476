package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sync/errgroup"

	"pimento/tests/peers"
	"pimento/tests/pgbench"
	"pimento/tests/tpc"
)

const (
	// accountsQuery reads every row of two columns.
	accountsQuery = "SELECT bid, count(*), sum(abalance), min(abalance), max(abalance) FROM %s GROUP BY bid ORDER BY bid"
	// probesPerSecond is how often the time to visibility is sampled.
	probesPerSecond = 40
)

var streamSettings = append([]string{"wal_level=logical"}, transactionSettings...)

// withSource runs PostgreSQL as a source, and gives a directory that is removed afterwards.
func withSource(ctx context.Context, settings []string, use func(cluster *peers.Cluster, source *pgconn.PgConn, dir string) error) (err error) {
	postgres, err := peers.FindPostgres(peers.SpeedPeer)
	if err != nil {
		return err
	}
	cluster, err := postgres.Start(settings...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Close()) }()
	dir, err := os.MkdirTemp("", "pimento-bench-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	return withConnection(ctx, cluster.URL("postgres"), func(source *pgconn.PgConn) error { return use(cluster, source, dir) })
}

func followedTables(cluster *peers.Cluster, tables ...string) (datasets string) {
	for _, table := range tables {
		datasets += fmt.Sprintf("  - {from: 'postgres:%s', name: %[1]s, params: {pg_connection_string: %q}, acceleration: {engine: cayenne, mode: file, refresh_mode: changes}}\n",
			table, cluster.URL("postgres"))
	}
	return datasets
}

// benchFreshness measures the time from a commit to its being visible, and then what many updates do to a scan.
func benchFreshness(ctx context.Context, o options) error {
	return withSource(ctx, streamSettings, func(cluster *peers.Cluster, source *pgconn.PgConn, dir string) error {
		database, err := pgbench.Initialize(ctx, cluster.Postgres, cluster.URL("postgres"), pgbenchScale)
		if err != nil {
			return err
		} else if err := source.Exec(ctx, `ALTER TABLE pgbench_history REPLICA IDENTITY FULL;
			CREATE TABLE probe (id int PRIMARY KEY, n int); INSERT INTO probe VALUES (1, 0)`).Close(); err != nil {
			return err
		}
		top, err := database.Run(ctx, time.Duration(o.seconds)*time.Second)
		if err != nil {
			return err
		}
		return withPodAt(ctx, dir, followedTables(cluster, "pgbench_accounts", "pgbench_tellers", "pgbench_branches", "pgbench_history", "probe"), func(url string, conn *pgconn.PgConn) error {
			fmt.Printf("\n## Following PostgreSQL %s\n\npgbench at scale %d reaches %s alone.\n", source.ParameterStatus("server_version"), pgbenchScale, perSecond(top))
			if err := withConnection(ctx, url, func(analyst *pgconn.PgConn) error {
				return measureFreshness(ctx, time.Duration(o.rounds*o.seconds)*time.Second, database, top/2, source, conn, analyst)
			}); err != nil {
				return err
			}
			return measureWear(ctx, o, database, source, conn)
		})
	})
}

func measureFreshness(ctx context.Context, duration time.Duration, database *pgbench.Database, rate float64, source, conn, analyst *pgconn.PgConn) error {
	var delays []time.Duration
	var reached float64
	queries, end := 0, time.Now().Add(duration)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		reached, err = database.Run(ctx, duration, "--rate", strconv.Itoa(int(rate)))
		return err
	})
	group.Go(func() error {
		for ; time.Now().Before(end); queries++ {
			sums, err := tpc.Ask(ctx, analyst, "SELECT (SELECT sum(sum) FROM ("+fmt.Sprintf(accountsQuery, "pgbench_accounts")+") a), sum(bbalance) FROM pgbench_branches")
			if err != nil {
				return err
			} else if row := sums.Rows[0]; row[0] != row[1] {
				return fmt.Errorf("the accounts have %s, and the branches %s", row[0], row[1])
			}
		}
		return nil
	})
	group.Go(func() error {
		for n := 1; time.Now().Before(end); n++ {
			time.Sleep(rand.N(2 * time.Second / probesPerSecond))
			if err := source.Exec(ctx, fmt.Sprint("UPDATE probe SET n = ", n)).Close(); err != nil {
				return err
			}
			committed := time.Now()
			if err := pollFor(ctx, conn, "SELECT n FROM probe", strconv.Itoa(n), time.Millisecond); err != nil {
				return err
			}
			delays = append(delays, time.Since(committed))
		}
		return nil
	})
	if err := group.Wait(); err != nil {
		return err
	}
	slices.Sort(delays)
	printHeader("Commit to visible", "Median", "99th percentile", "Worst")
	printRow(fmt.Sprintf("%d commits, beside %s and %d queries", len(delays), perSecond(reached), queries),
		milliseconds(median(delays)), milliseconds(delays[len(delays)*99/100]), milliseconds(slices.Max(delays)))
	return nil
}

// pollFor repeats a query until its first value is the one that is wanted.
func pollFor(ctx context.Context, conn *pgconn.PgConn, sql, wanted string, interval time.Duration) error {
	for ; ; time.Sleep(interval) {
		if answer, err := tpc.Ask(ctx, conn, sql); err != nil || answer.Rows[0][0] == wanted {
			return err
		}
	}
}

func measureWear(ctx context.Context, o options, database *pgbench.Database, source, conn *pgconn.PgConn) error {
	minutes := cmp.Or(o.minutes, 10)
	log.Printf("updating for %d minutes", minutes)
	rate, err := database.Run(ctx, time.Duration(minutes)*time.Minute)
	if err != nil {
		return err
	} else if err := errors.Join(source.Exec(ctx, "UPDATE probe SET n = -1").Close(), pollFor(ctx, conn, "SELECT n FROM probe", "-1", time.Millisecond),
		conn.Exec(ctx, "CREATE TABLE fresh AS SELECT * FROM pgbench_accounts ORDER BY aid").Close(), conn.Exec(ctx, "VACUUM FULL fresh").Close()); err != nil {
		return err
	}
	printHeader(fmt.Sprintf("After %d minutes at %s", minutes, perSecond(rate)), "The copy", "Freshly compacted", "Ratio")
	for _, scan := range [][2]string{{"Ten groups", accountsQuery}, {"One sum", "SELECT sum(abalance) FROM %s"}, {"A filter", "SELECT count(*) FROM %s WHERE abalance > 4000"}} {
		want, err := tpc.Ask(ctx, source, fmt.Sprintf(scan[1], "pgbench_accounts"))
		if err != nil {
			return err
		}
		var taken [2][]time.Duration
		for range 10 * o.rounds {
			for i, table := range []string{"pgbench_accounts", "fresh"} {
				got, err := tpc.Ask(ctx, conn, fmt.Sprintf(scan[1], table))
				if err := cmp.Or(err, tpc.Compare(got, want, sameText)); err != nil {
					return err
				}
				taken[i] = append(taken[i], got.Elapsed)
			}
		}
		printRow(scan[0], milliseconds(median(taken[0])), milliseconds(median(taken[1])), times(median(taken[0]).Seconds()/median(taken[1]).Seconds()))
	}
	return nil
}

func sameText(got, want string) bool { return got == want }
