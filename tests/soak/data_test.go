//go:build integration

package soak

import (
	"bytes"
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

const (
	writers  = 3
	accounts = 100_000
	wallets  = 20_000
	// ledgerRows is how many of its last transfers each writer keeps.
	ledgerRows = 500
	// The table event has this many slots, each with the rows of one batch.
	slots, batchRows = 20, 2_000
)

// Every account and every wallet starts with 100.
var schema = fmt.Sprintf(`
	CREATE TABLE account (id int PRIMARY KEY, branch int, balance bigint, note text) PARTITION BY (bucket(4, id));
	INSERT INTO account SELECT i, i %% 50, 100, md5(i::text) FROM generate_series(0, %d - 1) i;
	CREATE MATERIALIZED VIEW branch AS SELECT branch, sum(balance) AS balance FROM account GROUP BY branch;
	CREATE TABLE writer (id int PRIMARY KEY, commits bigint);
	INSERT INTO writer SELECT generate_series(0, %d - 1), 0;
	CREATE TABLE ledger (writer int REFERENCES writer, n bigint, detail jsonb, PRIMARY KEY (writer, n));
	CREATE TABLE event (slot int, n int, tag text) CLUSTER BY (slot);
	CREATE INDEX ON event (tag);
	INSERT INTO event SELECT slot, n, 'first' FROM generate_series(0, %d - 1) slot, generate_series(1, %d) n;
	CREATE TABLE never_committed (n bigint, filler text)`, accounts, writers, slots, batchRows)

var sourceSchema = fmt.Sprintf(`
	CREATE TABLE wallet (id int PRIMARY KEY, balance bigint);
	INSERT INTO wallet SELECT generate_series(0, %d - 1), 100`, wallets)

var datasets = []string{"followed", "refreshed", "in_memory", "in_sqlite", "in_duckdb", "federated"}

const pod = `
runtime: {caching: {sql_results: {max_size: 4MiB}}}
datasets:
  - {from: 'postgres:wallet', name: followed, params: {pg_connection_string: %[1]q}, acceleration: {engine: cayenne, mode: file, refresh_mode: changes}}
  - {from: 'postgres:wallet', name: refreshed, params: {pg_connection_string: %[1]q}, acceleration: {engine: cayenne, mode: file, primary_key: id, refresh_check_interval: 3s}}
  - {from: 'postgres:wallet', name: in_memory, params: {pg_connection_string: %[1]q}, acceleration: {engine: arrow, refresh_check_interval: 3s}}
  - {from: 'postgres:wallet', name: in_sqlite, params: {pg_connection_string: %[1]q}, acceleration: {engine: sqlite, mode: file, refresh_check_interval: 5s}}
  - {from: 'postgres:wallet', name: in_duckdb, params: {pg_connection_string: %[1]q}, acceleration: {engine: duckdb, mode: file, refresh_check_interval: 5s}}
  - {from: 'postgres:wallet', name: federated, params: {pg_connection_string: %[1]q}}
`

// total is a query whose answer no committed transaction changes.
type total struct{ query, answer string }

var totals = func() []total {
	allAccounts := fmt.Sprint(accounts, " ", 100*accounts)
	list := []total{
		{"SELECT count(*), sum(balance) FROM account", allAccounts},
		{"SELECT count(*), sum(b.balance) FROM account a JOIN account b USING (note)", allAccounts},
		{"SELECT max(n), max(running) FILTER (WHERE n = 1 + last) FROM (SELECT row_number() OVER w AS n, sum(balance) OVER w AS running, max(id) OVER () AS last FROM account WINDOW w AS (ORDER BY note)) s", allAccounts},
		{"SELECT count(*), sum(balance) FROM branch", fmt.Sprint(50, " ", 100*accounts)},
		{"SELECT count(*), min(total), max(total) FROM (SELECT sum(n) AS total FROM event GROUP BY slot, tag) s", fmt.Sprintf("%d %d %[2]d", slots, batchRows*(batchRows+1)/2)},
		{fmt.Sprintf("SELECT count(*) FROM writer w WHERE (least(commits, %d), commits) = (SELECT count(*), coalesce(max(n), 0) FROM ledger WHERE writer = w.id)", ledgerRows), fmt.Sprint(writers)},
		{"SELECT count(*) FROM never_committed", "0"},
	}
	for _, dataset := range datasets {
		list = append(list, total{"SELECT count(DISTINCT id), sum(balance) FROM " + dataset, fmt.Sprint(wallets, " ", 100*wallets)})
	}
	return list
}()

func checkTotals(ctx context.Context, conn *pgx.Conn) error {
	for _, t := range totals {
		if err := expect(ctx, conn, t.query, t.answer); err != nil {
			return err
		}
	}
	return nil
}

func checkCommits(ctx context.Context, conn *pgx.Conn, least, most [writers]int64) error {
	for writer := range writers {
		var commits int64
		if err := conn.QueryRow(ctx, "SELECT commits FROM writer WHERE id = $1", writer).Scan(&commits); err != nil {
			return err
		} else if commits < least[writer] || commits > most[writer] {
			return fmt.Errorf("writer %d has %d commits, want %d to %d", writer, commits, least[writer], most[writer])
		}
	}
	return nil
}

func execute(ctx context.Context, conn *pgx.Conn, sql string) error {
	return conn.PgConn().Exec(ctx, sql).Close()
}

// expect runs statements, of which the last must return one row with the wanted values.
func expect(ctx context.Context, conn *pgx.Conn, sql, want string) error {
	results, err := conn.PgConn().Exec(ctx, sql).ReadAll()
	if err != nil {
		return fmt.Errorf("%s: %w", sql, err)
	}
	if rows := results[len(results)-1].Rows; len(rows) != 1 || string(bytes.Join(rows[0], []byte(" "))) != want {
		return fmt.Errorf("%s: got %s, want %s", sql, rows, want)
	}
	return nil
}
