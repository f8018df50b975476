// Package pgbench drives PostgreSQL's stock pgbench against a server, and checks what it leaves.
package pgbench

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"pimento/tests/peers"
)

// Clients is how many connections a run has.
const Clients = 8

// Database is one that pgbench has initialized.
type Database struct {
	client peers.Postgres
	url    string
	// transactions counts those of all runs.
	transactions int64
}

// Initialize creates pgbench's tables at url, with the pgbench of client.
func Initialize(ctx context.Context, client peers.Postgres, url string, scale int) (*Database, error) {
	_, err := client.Pgbench(ctx, "--initialize", "--quiet", "--scale", strconv.Itoa(scale), url)
	return &Database{client: client, url: url}, err
}

var summary = regexp.MustCompile(`(?s)actually processed: (\d+).*failed transactions: (\d+).*tps = ([\d.]+)`)

// Run runs the TPC-B-like script with prepared statements, and returns the transactions
// per second. It fails if one of them did, or if the balances disagree afterwards.
func (d *Database) Run(ctx context.Context, duration time.Duration, options ...string) (rate float64, err error) {
	// Vacuuming would also empty the history, which the check needs.
	output, err := d.client.Pgbench(ctx, append(options, "--protocol", "prepared", "--client", strconv.Itoa(Clients), "--no-vacuum",
		"--time", strconv.Itoa(int(duration.Seconds())), d.url)...)
	if err != nil {
		return 0, err
	}
	match := summary.FindStringSubmatch(output)
	if match == nil || match[2] != "0" {
		return 0, fmt.Errorf("transactions failed:\n%s", output)
	}
	processed, err := strconv.ParseInt(match[1], 10, 64)
	if err != nil {
		return 0, err
	}
	d.transactions += processed
	if err := d.checkBalances(ctx); err != nil {
		return 0, err
	}
	return strconv.ParseFloat(match[3], 64)
}

func (d *Database) checkBalances(ctx context.Context) (err error) {
	conn, err := pgx.Connect(ctx, d.url)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, conn.Close(ctx)) }()
	var accounts, tellers, branches, history, rows int64
	if err := conn.QueryRow(ctx, `SELECT (SELECT sum(abalance) FROM pgbench_accounts), (SELECT sum(tbalance) FROM pgbench_tellers),
		(SELECT sum(bbalance) FROM pgbench_branches), sum(delta), count(*) FROM pgbench_history`).
		Scan(&accounts, &tellers, &branches, &history, &rows); err != nil {
		return err
	}
	if accounts != history || tellers != history || branches != history || rows != d.transactions {
		return fmt.Errorf("after %d transactions, the history has %d that add up to %d, but accounts have %d, tellers %d and branches %d",
			d.transactions, rows, history, accounts, tellers, branches)
	}
	return nil
}
