package tpc

import (
	"cmp"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"pimento/tests/peers"
	"pimento/tests/server"
)

// OpenForTest is Open at the scale factor in PIMENTO_TPCH_SCALE or PIMENTO_TPCDS_SCALE, or else the given one.
func (b *Benchmark) OpenForTest(t testing.TB, scale string) Dataset {
	t.Helper()
	variable := "PIMENTO_" + strings.ToUpper(b.name) + "_SCALE"
	factor, err := strconv.ParseFloat(cmp.Or(os.Getenv(variable), scale), 64)
	if err != nil {
		t.Fatalf("%s: %v", variable, err)
	}
	data, err := b.Open(factor)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// StartOracle loads the dataset, without keys, into a PostgreSQL of the test's own, and then runs tuning there.
func (d Dataset) StartOracle(t testing.TB, tuning string) *pgconn.PgConn {
	t.Helper()
	oracle := peers.StartOracle(t, "shared_buffers=1GB", "work_mem=128MB", "maintenance_work_mem=512MB",
		"wal_level=minimal", "max_wal_senders=0", "autovacuum=off", "jit=off", "random_page_cost=1.1")
	conn := server.Connect(t, oracle.URL("postgres")).PgConn()
	if err := d.Load(t.Context(), conn, false); err != nil {
		t.Fatal(err)
	}
	if err := conn.Exec(t.Context(), tuning).Close(); err != nil {
		t.Fatal(err)
	}
	return conn
}
