package parse

import "testing"

func TestNormalize(t *testing.T) {
	for sql, want := range map[string]string{
		`SELECT 1, 'a', E'b', $$c$$, -2.5, a - 1, true, NULL;`:         `SELECT $1, $2, $3, $4, $5, a - $6, $7, $8`,
		`SELECT $2, 7 WHERE a IS NOT NULL AND "b1" = $1`:               `SELECT $2, $3 WHERE a IS NOT NULL AND "b1" = $1`,
		`SELECT f(a, 1)::numeric(5, 2) GROUP BY 1, g(a, 2), 3 LIMIT 4`: `SELECT f(a, $1)::numeric(5, 2) GROUP BY 1, g(a, $2), 3 LIMIT $3`,
		`INSERT INTO t VALUES (1, 'cu`:                                 `INSERT INTO t VALUES ($1, $2`,
		`SET work_mem = '1MB'`:                                         `SET work_mem = '1MB'`,
	} {
		if got := Normalize(sql); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestFingerprint(t *testing.T) {
	for pair, isSame := range map[[2]string]bool{
		{`SELECT a FROM t WHERE b = 1`, `select A /* c */ from t where b = -20;`}: true,
		{`ALTER ROLE a PASSWORD 'x'`, `ALTER ROLE a PASSWORD 'y'`}:                true,
		{`SELECT a, b ORDER BY 1`, `SELECT a, b ORDER BY 2`}:                      false,
		{`SELECT "a"`, `SELECT "A"`}:                                              false,
		{`SELECT a b`, `SELECT ab`}:                                               false,
		{`SET a = 1`, `SET a = 2`}:                                                false,
	} {
		if (Fingerprint(pair[0]) == Fingerprint(pair[1])) != isSame {
			t.Errorf("%q: same is not %t", pair, isSame)
		}
	}
}
