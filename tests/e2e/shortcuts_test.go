package e2e

import (
	"testing"

	"pimento/tests/server"
)

// The scripts' tables are too small for the paths that these queries take.
func TestShortcutsOfLargeTablesChangeNoAnswer(t *testing.T) {
	t.Parallel()
	for _, limit := range []string{"1GB", "16MB"} {
		conn := server.Connect(t, server.Start(t, "--memory-limit", limit).Uncached().URL("postgres"))
		_, err := conn.Exec(t.Context(), `CREATE TABLE t AS SELECT CASE WHEN g % 1000 > 0 THEN g / 3 - 1000 END AS k, g, g % 7 AS few, timestamp '2020-01-01' + g / 2 * interval '1 s' AS at
				FROM generate_series(1, 400000) g;
			UPDATE t SET few = -1 WHERE g BETWEEN 100000 AND 100500; DELETE FROM t WHERE g % 11 = 0`)
		must(t, err)
		for _, query := range []string{
			"SELECT k, count(*), sum(g) FROM t GROUP BY 1",
			"SELECT few, at, min(g::text) FROM t WHERE few <> 3 GROUP BY 1, 2 HAVING sum(g) % 2 = 0",
			"SELECT k, n, count(*) FROM t, generate_series(1, 3) n GROUP BY 1, 2",
			"SELECT a.k, count(b.g) FROM t a LEFT JOIN t b ON b.g = a.g + 11 * a.few GROUP BY 1",
			"SELECT a.k, count(*) FROM t a FULL JOIN t b ON b.g = 2 * a.g GROUP BY 1",
			"SELECT count(*) FROM (SELECT k FROM t GROUP BY 1 LIMIT 70000) s",
		} {
			var answers [2]string
			for i, setting := range []string{"on", "off"} {
				_, err := conn.Exec(t.Context(), "SET pimento.shortcuts = "+setting)
				must(t, err)
				must(t, conn.QueryRow(t.Context(), "SELECT count(*) || ' ' || sum(hashtext(r::text)) FROM ("+query+") r").Scan(&answers[i]))
			}
			if answers[0] != answers[1] {
				t.Errorf("under %s, %s gives %s with shortcuts and %s without", limit, query, answers[0], answers[1])
			}
		}
		var wrong int
		must(t, conn.QueryRow(t.Context(), `SELECT count(*) FILTER (WHERE picked <> sorted) FROM (SELECT percentile_disc(ARRAY[0, 0.5, 1]) WITHIN GROUP (ORDER BY g) AS picked,
			ARRAY[min(g), (array_agg(g ORDER BY g))[(count(*) + 1) / 2], max(g)] AS sorted FROM t WHERE g < 120000 GROUP BY few) s`).Scan(&wrong))
		if wrong > 0 {
			t.Errorf("under %s, %d groups have other percentiles than their sorted values", limit, wrong)
		}
	}
}
