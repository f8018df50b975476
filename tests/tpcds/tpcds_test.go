//go:build integration

// Package tpcds compares Pimento's answers to the TPC-DS queries with PostgreSQL's.
package tpcds

import (
	"fmt"
	"math"
	"strconv"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/tests/peers"
	"pimento/tests/server"
	"pimento/tests/tpc"
)

// oracleTuning keeps PostgreSQL from scanning a table for each row of a
// correlated subquery, or of a join whose size it underestimates.
const oracleTuning = `
	CREATE INDEX ON store_sales (ss_customer_sk);
	CREATE INDEX ON web_sales (ws_bill_customer_sk);
	CREATE INDEX ON catalog_sales (cs_ship_customer_sk);
	CREATE INDEX ON web_sales (ws_item_sk);
	CREATE INDEX ON catalog_sales (cs_item_sk);
	CREATE INDEX ON item (i_manufact);
	ANALYZE;
	SET enable_nestloop = off`

func TestAnswersEqualPostgres(t *testing.T) {
	data := tpc.DS.OpenForTest(t, "0.1")
	oracle := data.StartOracle(t, oracleTuning)
	pimento := server.Connect(t, server.Start(t).Uncached().URL("postgres")).PgConn()
	if err := data.Load(t.Context(), pimento, true); err != nil {
		t.Fatal(err)
	}
	for number := 1; number <= tpc.DS.QueryCount; number++ {
		t.Run(fmt.Sprintf("q%02d", number), func(t *testing.T) {
			sql, err := data.Query(number)
			if err != nil {
				t.Fatal(err)
			}
			got, want := ask(t, pimento, sql), ask(t, oracle, sql)
			t.Logf("%d rows in %v; PostgreSQL takes %v", len(want.Rows), got.Elapsed, want.Elapsed)
			if tpc.Compare(got, want, nearlyEqual) != nil && len(got.Rows) == len(want.Rows) {
				sql = tpc.WithoutTies(sql, len(want.Rows[0]))
				got, want = ask(t, pimento, sql), ask(t, oracle, sql)
			}
			if err := tpc.Compare(got, want, nearlyEqual); err != nil {
				t.Error(err)
			}
		})
	}
}

func ask(t *testing.T, conn *pgconn.PgConn, sql string) peers.Answer {
	t.Helper()
	answer, err := tpc.Ask(t.Context(), conn, sql)
	if err != nil {
		t.Fatalf("%s: %v", conn.Conn().RemoteAddr(), err)
	}
	return answer
}

// floatTolerance allows for sums of floats that are taken in another order.
const floatTolerance = 1e-12

func nearlyEqual(got, want string) bool {
	x, errX := strconv.ParseFloat(got, 64)
	y, errY := strconv.ParseFloat(want, 64)
	return got == want || errX == nil && errY == nil && x != y && math.Abs(x-y) <= floatTolerance*math.Abs(y)
}
