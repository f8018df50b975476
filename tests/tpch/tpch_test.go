//go:build integration

// Package tpch compares Pimento's answers to the TPC-H queries with PostgreSQL's.
package tpch

import (
	"fmt"
	"testing"

	"pimento/tests/peers"
	"pimento/tests/server"
	"pimento/tests/tpc"
)

// oracleIndexes keep PostgreSQL from scanning a table for each row of a
// correlated subquery.
const oracleIndexes = `
	CREATE INDEX ON lineitem (l_partkey, l_suppkey);
	CREATE INDEX ON lineitem (l_orderkey);
	CREATE INDEX ON partsupp (ps_partkey);
	CREATE INDEX ON orders (o_custkey);
	CREATE UNIQUE INDEX ON orders (o_orderkey);
	CREATE UNIQUE INDEX ON supplier (s_suppkey);
	ANALYZE`

type query struct {
	sql  string
	want peers.Answer
}

func TestAnswersEqualPostgres(t *testing.T) {
	data := tpc.H.OpenForTest(t, "1")
	queries := askOracle(t, data)

	pimento := server.Start(t).Uncached()
	if err := data.Load(t.Context(), server.Connect(t, pimento.URL("postgres")).PgConn(), true); err != nil {
		t.Fatal(err)
	}
	t.Run("loaded", func(t *testing.T) { check(t, pimento, queries) })
	if err := pimento.Restart(); err != nil {
		t.Fatal(err)
	}
	t.Run("killed", func(t *testing.T) { check(t, pimento, queries) })
}

func askOracle(t *testing.T, data tpc.Dataset) []query {
	conn := data.StartOracle(t, oracleIndexes)
	queries := make([]query, data.QueryCount)
	for i := range queries {
		sql, err := data.Query(i + 1)
		if err != nil {
			t.Fatal(err)
		}
		want, err := tpc.Ask(t.Context(), conn, sql)
		if err != nil {
			t.Fatalf("PostgreSQL: query %d: %v", i+1, err)
		}
		t.Logf("PostgreSQL: query %d: %d rows in %v", i+1, len(want.Rows), want.Elapsed)
		queries[i] = query{sql, want}
	}
	return queries
}

func check(t *testing.T, pimento *server.Server, queries []query) {
	conn := server.Connect(t, pimento.URL("postgres")).PgConn()
	for i, q := range queries {
		t.Run(fmt.Sprintf("q%02d", i+1), func(t *testing.T) {
			got, err := tpc.Ask(t.Context(), conn, q.sql)
			if err != nil {
				t.Fatal(err)
			}
			if err := tpc.Compare(got, q.want, func(got, want string) bool { return got == want }); err != nil {
				t.Error(err)
			}
		})
	}
}
