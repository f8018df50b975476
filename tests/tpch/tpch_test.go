//go:build integration

package tpch

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"testing"

	"pimento/tests/peers"
	"pimento/tests/server"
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
	scale, err := strconv.ParseFloat(cmp.Or(os.Getenv("PIMENTO_TPCH_SCALE"), "1"), 64)
	if err != nil {
		t.Fatalf("PIMENTO_TPCH_SCALE: %v", err)
	}
	data, err := Open(scale)
	if err != nil {
		t.Fatal(err)
	}
	queries := askOracle(t, data)

	pimento := server.Start(t)
	if err := data.Load(t.Context(), server.Connect(t, pimento.URL("postgres")).PgConn(), true); err != nil {
		t.Fatal(err)
	}
	t.Run("loaded", func(t *testing.T) { check(t, pimento, queries) })
	if err := pimento.Restart(); err != nil {
		t.Fatal(err)
	}
	t.Run("killed", func(t *testing.T) { check(t, pimento, queries) })
}

func askOracle(t *testing.T, data Dataset) []query {
	oracle := peers.StartOracle(t, "shared_buffers=1GB", "work_mem=128MB", "maintenance_work_mem=512MB",
		"wal_level=minimal", "max_wal_senders=0", "autovacuum=off", "jit=off", "random_page_cost=1.1")
	conn := server.Connect(t, oracle.URL("postgres")).PgConn()
	if err := data.Load(t.Context(), conn, false); err != nil {
		t.Fatal(err)
	}
	if err := conn.Exec(t.Context(), oracleIndexes).Close(); err != nil {
		t.Fatal(err)
	}
	queries := make([]query, QueryCount)
	for i := range queries {
		sql, err := data.Query(i + 1)
		if err != nil {
			t.Fatal(err)
		}
		want, err := Ask(t.Context(), conn, sql)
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
			got, err := Ask(t.Context(), conn, q.sql)
			if err != nil {
				t.Fatal(err)
			}
			if err := Compare(got, q.want, func(got, want string) bool { return got == want }); err != nil {
				t.Error(err)
			}
		})
	}
}
