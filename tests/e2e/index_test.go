package e2e

import (
	"testing"

	"pimento/tests/server"
)

func TestComputedIndexesSurviveRestarts(t *testing.T) {
	t.Parallel()
	pimento := server.Start(t).Uncached()
	wantOutput(t, pimento.URL("postgres"), `
		CREATE TABLE t (id int, email text, live bool DEFAULT true) PARTITION BY (bucket(3, id));
		INSERT INTO t SELECT i, 'User' || i FROM generate_series(1, 9000) i;
		CREATE UNIQUE INDEX ON t (lower(email)) WHERE live;
		CREATE STATISTICS ON id, email FROM t;
		UPDATE t SET live = false WHERE id % 3 = 0;
		CHECKPOINT;
		INSERT INTO t VALUES (9001, 'Before');
		ALTER TABLE t ADD COLUMN n int DEFAULT 1;
		INSERT INTO t VALUES (9002, 'After');`, "")
	for _, maintenance := range []string{"", "VACUUM FULL t;"} {
		pimento.Kill()
		must(t, pimento.Restart())
		wantOutput(t, pimento.URL("postgres"), maintenance+`
			BEGIN;
			INSERT INTO t VALUES (-1, 'USER1'), (-2, 'BEFORE'), (-3, 'USER3'), (-4, 'AFTER') ON CONFLICT DO NOTHING RETURNING id;
			SELECT id, n FROM t WHERE live AND lower(email) IN ('user2', 'user6', 'before') ORDER BY id;
			SELECT stxname FROM pg_statistic_ext;
			ROLLBACK;`, "id -3 (1 row) id|n 2|1 9001|1 (2 rows) stxname t_id_email_stat (1 row)")
	}
}
