package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/tests/peers"
	"pimento/tests/tpc"
)

const backlogTables = `CREATE TABLE orders (id bigint PRIMARY KEY, customer int, total numeric(12, 2), status text, placed timestamptz);
CREATE TABLE probe (id int PRIMARY KEY, n int);`

// backlogProcedure makes groups of ten changes: six updates of scattered rows, three inserts, and the delete of an earlier insert.
const backlogProcedure = `CREATE SEQUENCE ids START 100000000; CREATE PROCEDURE change(changes int, size int, rows int) LANGUAGE plpgsql AS $$BEGIN
	FOR i IN 1..changes / size LOOP
		FOR j IN 1..size / 10 LOOP
			UPDATE orders SET total = total + 1, status = 'paid' WHERE id = ANY (ARRAY(SELECT 1 + (random() * (rows - 1))::int FROM generate_series(1, 6)));
			INSERT INTO orders SELECT nextval('ids'), j, 9.99, 'open', now() FROM generate_series(1, 3);
			DELETE FROM orders WHERE id = (SELECT currval('ids') - 3);
		END LOOP;
		COMMIT;
	END LOOP; END$$`

const backlogCheck = "SELECT status, count(*), sum(id), sum(total), sum(customer), max(placed) FROM orders GROUP BY status ORDER BY status"

// benchBacklog times how fast Pimento and a PostgreSQL subscriber apply the changes that they have missed.
func benchBacklog(ctx context.Context, o options) error {
	rows := int(o.scale * 1e6)
	return withSource(ctx, streamSettings, func(cluster *peers.Cluster, source *pgconn.PgConn, dir string) (err error) {
		replica, err := cluster.Start(append(transactionSettings, "wal_retrieve_retry_interval=10ms")...)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, replica.Close()) }()
		if err := source.Exec(ctx, backlogTables+backlogProcedure+fmt.Sprintf(`; SET synchronous_commit = off; CREATE PUBLICATION everything FOR ALL TABLES;
			INSERT INTO orders SELECT g, g %% 50000, g %% 9999 / 7.0, 'open', '2024-01-01'::timestamptz + g * interval '1 s' FROM generate_series(1, %d) g;
			INSERT INTO probe VALUES (1, 0); ANALYZE`, rows)).Close(); err != nil {
			return err
		}
		fmt.Printf("\n## A backlog of %d changes\n\nMedians of %d rounds, on a table of as many rows. Both copies are checked.\n", rows, o.loadRounds)
		printHeader("Changes in a transaction", "Pimento", "PostgreSQL "+source.ParameterStatus("server_version"), "Ratio")
		return withConnection(ctx, replica.URL("postgres"), func(subscriber *pgconn.PgConn) error {
			r := &backlogRace{source: source, subscriber: subscriber, dir: dir, datasets: followedTables(cluster, "orders", "probe"), rows: rows}
			if err := r.start(ctx, cluster.URL("postgres")); err != nil {
				return err
			}
			return cmp.Or(r.run(ctx, 10, o.loadRounds), r.run(ctx, 1000, o.loadRounds))
		})
	})
}

type backlogRace struct {
	source, subscriber *pgconn.PgConn
	dir, datasets      string
	rows, round        int
}

func (r *backlogRace) start(ctx context.Context, sourceURL string) error {
	return cmp.Or(r.subscriber.Exec(ctx, backlogTables).Close(),
		r.subscriber.Exec(ctx, "CREATE SUBSCRIPTION s CONNECTION '"+sourceURL+"' PUBLICATION everything").Close(),
		pollFor(ctx, r.subscriber, "SELECT count(*) FROM pg_subscription_rel WHERE srsubstate <> 'r'", "0", 100*time.Millisecond),
		r.subscriber.Exec(ctx, "ALTER SUBSCRIPTION s DISABLE").Close(),
		withPod(ctx, r.dir, r.datasets, func(*pgconn.PgConn) error { return nil }))
}

func (r *backlogRace) run(ctx context.Context, size, rounds int) error {
	var ours, theirs []time.Duration
	for range rounds {
		r.round++
		log.Printf("backlog %d", r.round)
		if err := cmp.Or(r.source.Exec(ctx, fmt.Sprintf("CALL change(%d, %d, %[1]d)", r.rows, size)).Close(),
			r.source.Exec(ctx, fmt.Sprint("UPDATE probe SET n = ", r.round)).Close(), r.source.Exec(ctx, "CHECKPOINT").Close()); err != nil {
			return err
		}
		start := time.Now() // with the server's own start
		err := withPod(ctx, r.dir, r.datasets, func(conn *pgconn.PgConn) error { return r.await(ctx, conn, start, &ours) })
		start = time.Now()
		if err := cmp.Or(err, r.subscriber.Exec(ctx, "ALTER SUBSCRIPTION s ENABLE").Close(), r.await(ctx, r.subscriber, start, &theirs),
			r.subscriber.Exec(ctx, "ALTER SUBSCRIPTION s DISABLE").Close(), r.subscriber.Exec(ctx, "CHECKPOINT").Close()); err != nil {
			return err
		}
	}
	printRow(strconv.Itoa(size), seconds(median(ours)), seconds(median(theirs)), times(median(ours).Seconds()/median(theirs).Seconds()))
	return nil
}

// await adds to taken the time until a copy has the round's last change.
func (r *backlogRace) await(ctx context.Context, conn *pgconn.PgConn, start time.Time, taken *[]time.Duration) error {
	if err := pollFor(ctx, conn, "SELECT n FROM probe", strconv.Itoa(r.round), 10*time.Millisecond); err != nil {
		return err
	}
	*taken = append(*taken, time.Since(start))
	want, theirErr := tpc.Ask(ctx, r.source, backlogCheck)
	got, ourErr := tpc.Ask(ctx, conn, backlogCheck)
	return cmp.Or(theirErr, ourErr, tpc.Compare(got, want, sameText))
}
