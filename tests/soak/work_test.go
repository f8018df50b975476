//go:build integration

package soak

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"github.com/jackc/pgx/v5"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"pimento/tests/server"
)

// twoOf picks two rows in the order of their keys, so that writers cannot deadlock.
func twoOf(rows int) (low, high int) { return rand.N(rows / 2), rows/2 + rand.N(rows/2) }

// transfer moves money, and rolls every tenth transfer back.
func (s *soak) transfer(writer int) func(context.Context, *pgx.Conn, int) error {
	return func(ctx context.Context, conn *pgx.Conn, n int) error {
		from, to := twoOf(accounts)
		amount, next := rand.N(99)-49, s.commits[writer].Load()+1
		var batch pgx.Batch
		batch.Queue("BEGIN")
		batch.Queue("UPDATE account SET balance = balance - $2 WHERE id = $1", from, amount)
		batch.Queue("UPDATE account SET balance = balance + $2 WHERE id = $1", to, amount)
		batch.Queue("UPDATE writer SET commits = commits + 1 WHERE id = $1", writer)
		batch.Queue("INSERT INTO ledger VALUES ($1, $2, jsonb_build_object('amount', $3::int))", writer, next, amount)
		batch.Queue("DELETE FROM ledger WHERE writer = $1 AND n = $2", writer, next-ledgerRows)
		if err := conn.SendBatch(ctx, &batch).Close(); err != nil {
			return err
		} else if n%10 == 9 {
			return execute(ctx, conn, "ROLLBACK")
		} else if err := execute(ctx, conn, "COMMIT"); err != nil {
			return err
		}
		s.commits[writer].Store(next)
		return expect(ctx, conn, fmt.Sprintf("SELECT detail ->> 'amount' FROM ledger WHERE writer = %d AND n = %d", writer, next), fmt.Sprint(amount))
	}
}

// replaceBatch gives a slot new rows, by COPY and by MERGE in turn.
func replaceBatch(ctx context.Context, conn *pgx.Conn, n int) error {
	slot, tag := n/2%slots, fmt.Sprint("batch ", n)
	err := pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		if n%2 == 1 {
			_, err := tx.Exec(ctx, `MERGE INTO event e USING generate_series(1, $3::int) g ON e.slot = $1 AND e.n = g
				WHEN MATCHED THEN UPDATE SET tag = $2`, slot, tag, batchRows)
			return err
		} else if _, err := tx.Exec(ctx, "DELETE FROM event WHERE slot = $1", slot); err != nil {
			return err
		}
		_, err := tx.CopyFrom(ctx, pgx.Identifier{"event"}, []string{"slot", "n", "tag"},
			pgx.CopyFromSlice(batchRows, func(i int) ([]any, error) { return []any{slot, i + 1, tag}, nil }))
		return err
	})
	if err == nil && n%30 == 29 {
		err = execute(ctx, conn, "REFRESH MATERIALIZED VIEW branch")
	}
	if err != nil {
		return err
	}
	return expect(ctx, conn, fmt.Sprintf("SELECT count(*), max(slot) FROM event WHERE tag = '%s'", tag), fmt.Sprint(batchRows, " ", slot))
}

// comeAndGo makes objects with new names in a new session, and leaves none.
func (s *soak) comeAndGo(ctx context.Context, _ *pgx.Conn, n int) error {
	conn, err := pgx.Connect(ctx, s.server.URL("postgres"))
	if err != nil {
		return err
	}
	return errors.Join(
		expect(ctx, conn, fmt.Sprintf(`CREATE SCHEMA s%[1]d; SET search_path = s%[1]d; LISTEN c%[1]d; NOTIFY c%[1]d;
			CREATE TABLE t (id serial PRIMARY KEY, v text); INSERT INTO t (v) SELECT md5(g::text) FROM generate_series(1, 5000) g;
			CREATE INDEX ON t (v); ALTER TABLE t ADD one int DEFAULT 1; CREATE TEMP TABLE mine AS TABLE t;
			CREATE FUNCTION f() RETURNS bigint LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT sum(one) FROM t); END';
			SELECT f(), count(*), pg_try_advisory_lock(%[1]d) FROM mine`, n), "5000 5000 t"),
		execute(ctx, conn, fmt.Sprintf("DROP SCHEMA s%d CASCADE", n)), conn.Close(ctx))
}

func transferAtSource(ctx context.Context, source *pgx.Conn, _ int) error {
	from, to := twoOf(wallets)
	return execute(ctx, source, fmt.Sprintf(`UPDATE wallet SET balance = balance - %[3]d WHERE id = %[1]d;
		WITH gone AS (DELETE FROM wallet WHERE id = %[2]d RETURNING *) INSERT INTO wallet SELECT id, balance + %[3]d FROM gone`, from, to, rand.N(99)-49))
}

// analyze asks for each total twice, so that the second may come from the results cache.
// The comment makes each round's text new to the caches of parses and plans.
func analyze(ctx context.Context, conn *pgx.Conn, n int) error {
	t := totals[n/2%len(totals)]
	return expect(ctx, conn, fmt.Sprintf("%s -- %d", t.query, n/2), t.answer)
}

const (
	sumQuery  = "SELECT sum(balance)::bigint AS sum FROM account"
	sumAnswer = 100 * accounts
)

// askOverHTTP also leaves async queries to expire.
func (s *soak) askOverHTTP(ctx context.Context, _ *pgx.Conn, n int) error {
	if n%5 == 4 {
		_, err := request(ctx, s.server, http.MethodPost, "/v1/queries", `{"sql": "SELECT * FROM ledger"}`)
		return err
	}
	body, err := request(ctx, s.server, http.MethodPost, "/v1/sql", sumQuery)
	if want := fmt.Sprintf(`[{"sum":%d}]`, sumAnswer); err == nil && strings.TrimSpace(body) != want {
		return fmt.Errorf("got %s, want %s", body, want)
	}
	return err
}

func request(ctx context.Context, s *server.Server, method, path, body string) (string, error) {
	r, err := http.NewRequestWithContext(ctx, method, "http://"+s.HTTPAddr+path, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s %s: %s: %s", method, path, response.Status, text)
	}
	return string(text), errors.Join(err, response.Body.Close())
}

// askOverFlight reads only the first batch, which every other round is a small part of the result.
func (s *soak) askOverFlight(ctx context.Context, _ *pgx.Conn, n int) (err error) {
	client, err := flightsql.NewClient(s.server.FlightAddr, nil, nil, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, client.Close()) }()
	query := sumQuery
	if n%2 == 1 {
		query = "SELECT (" + sumQuery + "), note FROM account, generate_series(1, 1000)"
	}
	info, err := client.Execute(ctx, query)
	if err != nil {
		return err
	}
	reader, err := client.DoGet(ctx, info.Endpoint[0].Ticket)
	if err != nil {
		return err
	}
	defer reader.Release()
	if !reader.Next() {
		return errors.Join(errors.New("no batch"), reader.Err())
	} else if got := reader.RecordBatch().Column(0).ValueStr(0); got != fmt.Sprint(sumAnswer) {
		return fmt.Errorf("got %s, want %d", got, sumAnswer)
	}
	return nil
}
