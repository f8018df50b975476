package e2e

import (
	"testing"

	"pimento/tests/server"
)

func TestKillEndsTemporaryTables(t *testing.T) {
	t.Parallel()
	pimento := server.Start(t)
	open := server.Connect(t, pimento.URL("postgres")).PgConn()
	must(t, open.Exec(t.Context(), `
		CREATE TEMP TABLE t (id serial PRIMARY KEY, v int);
		INSERT INTO t (v) SELECT generate_series(1, 300000);
		CREATE TABLE kept AS SELECT max(id) FROM t;
		COMMIT; UPDATE t SET v = 0 WHERE id = 1; COMMIT; CHECKPOINT`).Close())
	before := countFiles(t, pimento.DataDir, ".vortex")

	must(t, pimento.Restart())
	wantOutput(t, pimento.URL("postgres"), "TABLE kept; SELECT count(*) FROM pg_namespace WHERE nspname LIKE 'pg_temp%'",
		"max 300000 (1 row) count 0 (1 row)")
	if after := countFiles(t, pimento.DataDir, ".vortex"); after != 1 || before <= after {
		t.Errorf("%d files became %d", before, after)
	}
}

func TestTemporaryTablesGoWithAnyCatalog(t *testing.T) {
	t.Parallel()
	pimento, reconfigure := startLake(t)
	wantOutput(t, pimento.URL("postgres"), `
		BEGIN;
		CREATE TEMP TABLE staged AS SELECT 3 AS id, 30 AS total;
		SAVEPOINT s;
		DELETE FROM lake.sales.orders;
		DELETE FROM staged;
		ROLLBACK TO s;
		INSERT INTO lake.sales.orders TABLE staged;
		COMMIT;
		SELECT count(*) FROM staged, lake.sales.orders;`, "count 3 (1 row)")
	reconfigure("access: read")
	wantOutput(t, pimento.URL("lake"), `
		CREATE TEMP TABLE copied (n serial, id int);
		INSERT INTO copied (id) SELECT id FROM sales.orders;
		SELECT max(n) FROM copied;`, "max 3 (1 row)")
}
