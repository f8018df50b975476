package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"strconv"
	"time"

	"pimento/tests/peers"
	"pimento/tests/pgbench"
	"pimento/tests/server"
)

const pgbenchScale = 10

// transactionSettings keep PostgreSQL's data in memory and its commits durable.
var transactionSettings = []string{"shared_buffers=1GB", "max_wal_size=8GB"}

// benchTransactions measures pgbench's rate on Pimento and on PostgreSQL.
func benchTransactions(ctx context.Context, o options) (err error) {
	client, err := peers.FindPostgres(peers.Oracle)
	if err != nil {
		return err
	}
	dataDir, err := os.MkdirTemp("", "pimento-bench-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dataDir)) }()
	pimento, err := server.Launch(dataDir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, pimento.Terminate()) }()
	ours, err := pgbench.Initialize(ctx, client, pimento.Uncached().URL("postgres"), pgbenchScale)
	if err != nil {
		return err
	}
	fmt.Printf("\n## pgbench at scale %d\n\n%d clients with prepared statements. Commits are synced, no transaction fails, "+
		"and the balances agree after each run.\n", pgbenchScale, pgbench.Clients)
	if err := compareRates(ctx, o, client, ours); err != nil || o.minutes == 0 {
		return err
	}
	return soak(ctx, o, pimento, ours)
}

func compareRates(ctx context.Context, o options, client peers.Postgres, ours *pgbench.Database) (err error) {
	postgres, err := peers.FindPostgres(peers.SpeedPeer)
	if err != nil {
		return err
	}
	cluster, err := postgres.Start(transactionSettings...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Close()) }()
	theirs, err := pgbench.Initialize(ctx, client, cluster.URL("postgres"), pgbenchScale)
	if err != nil {
		return err
	}
	var rates [2][]float64
	for round := range o.rounds {
		log.Printf("pgbench %d of %d", round+1, o.rounds)
		for i, database := range []*pgbench.Database{ours, theirs} {
			rate, err := database.Run(ctx, time.Duration(o.seconds)*time.Second)
			if err != nil {
				return err
			}
			rates[i] = append(rates[i], rate)
		}
	}
	printHeader(fmt.Sprintf("%d rounds of %d s", o.rounds, o.seconds), "Median", "Slowest", "Fastest")
	for i, name := range []string{"Pimento", fmt.Sprint("PostgreSQL ", peers.SpeedPeer)} {
		printRow(name, perSecond(median(rates[i])), perSecond(slices.Min(rates[i])), perSecond(slices.Max(rates[i])))
	}
	printRow("Ratio", times(median(rates[0])/median(rates[1])), "", "")
	o.scores.atLeast("pgbench, 8 clients, syncing", "PostgreSQL's rate", median(rates[0])/median(rates[1]), 0.8)
	return nil
}

// soak shows whether the rate and the server's size stay level.
func soak(ctx context.Context, o options, pimento *server.Server, database *pgbench.Database) error {
	printHeader("Minute", "Rate", "Memory", "On disk")
	for minute := range o.minutes {
		rate, err := database.Run(ctx, time.Minute)
		if err != nil {
			return err
		}
		memory, err := pimento.RSS()
		if err != nil {
			return err
		}
		disk, err := directorySize(pimento.DataDir)
		if err != nil {
			return err
		}
		printRow(strconv.Itoa(minute+1), perSecond(rate), megabytes(memory), megabytes(disk))
	}
	return nil
}

func perSecond(rate float64) string { return fmt.Sprintf("%.0f tps", rate) }
